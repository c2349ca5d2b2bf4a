/* Steps from each frame to its caller by a rule that is cached for the address. libdw runs a
 * function's whole program of call frame information (CFI) for each look-up, so its answer is kept,
 * for nearly all addresses as a few offsets from the canonical frame address (CFA). */

#include "symbols/unwind/hl-unwinder.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/hl-id-table.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/unwind/hl-cfi-expression.h"

#define MAX_SAVES 12
/* The dynamic loader's entry point has no CFI to say that nothing called it. */
#define ENTRY_CODE_BYTES 96
/* Pointer authentication keeps its signature in the upper bits of a return address. */
#define AARCH64_ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << 48) - 1)

typedef enum
{
  RULE_FRAME_POINTER, /* there is no usable CFI */
  RULE_OFFSETS,       /* the CFA and the saved registers lie at fixed offsets */
  RULE_EXPRESSIONS,   /* DWARF expressions must be evaluated */
  RULE_OUTERMOST,     /* the function has no caller */
} RuleKind;

/* How to find the caller of the code at one place. */
typedef struct
{
  const HlImage *image;
  guint64 place;
  Dwarf_Frame *frame; /* for RULE_EXPRESSIONS */
  gint32 cfa_offset;
  guint8 kind; /* a RuleKind */
  guint8 cfa_register;
  guint8 is_signal_frame;
  guint8 n_saves;
  guint8 saved_registers[MAX_SAVES];
  gint16 saved_offsets[MAX_SAVES]; /* from the CFA */
} Rule;

typedef struct
{
  guint machine;
  guint fp, sp, ra; /* the numbers of the frame pointer, stack pointer and return address */
  guint n_registers;
  guint64 address_mask; /* the bits of a return address that are the address */
} Abi;

static const Abi x86_64 = {
  .machine = EM_X86_64,
  .fp = HL_X86_64_FP,
  .sp = HL_X86_64_SP,
  .ra = HL_X86_64_RA,
  .n_registers = HL_X86_64_RA + 1,
  .address_mask = G_MAXUINT64,
};
static const Abi aarch64 = {
  .machine = EM_AARCH64,
  .fp = HL_AARCH64_FP,
  .sp = HL_AARCH64_SP,
  .ra = HL_AARCH64_RA,
  .n_registers = HL_N_REGISTERS,
  .address_mask = AARCH64_ADDRESS_MASK,
};

struct _HlUnwinder
{
  GArray *rules;
  HlIdTable rule_index;
  GHashTable *eh_frames; /* from a binary to its Dwarf_CFI, or to NULL */
};

static void
clear_rule (gpointer data)
{
  free (((Rule *) data)->frame);
}

static void
free_cfi (gpointer cfi)
{
  dwarf_cfi_end (cfi);
}

HlUnwinder *
hl_unwinder_new (void)
{
  HlUnwinder *self = g_new0 (HlUnwinder, 1);

  self->rules = g_array_new (FALSE, FALSE, sizeof (Rule));
  g_array_set_clear_func (self->rules, clear_rule);
  self->eh_frames = g_hash_table_new_full (NULL, NULL, NULL, free_cfi);
  return self;
}

void
hl_unwinder_free (HlUnwinder *self)
{
  g_array_unref (self->rules);
  hl_id_table_clear (&self->rule_index);
  g_hash_table_unref (self->eh_frames);
  g_free (self);
}

/* Making rules */

static Dwarf_Frame *
find_frame (HlUnwinder *self, HlBinary *binary, guint64 address)
{
  Dwarf_Frame *frame = NULL;
  HlBinary *debug_file;
  gpointer cfi;

  if (!g_hash_table_lookup_extended (self->eh_frames, binary, NULL, &cfi))
    {
      cfi = dwarf_getcfi_elf (binary->elf);
      g_hash_table_insert (self->eh_frames, binary, cfi);
    }
  if (dwarf_cfi_addrframe (cfi, address, &frame) == 0)
    return frame;

  /* Opening DWARF unpacks all of it, so first see that there is something to find. */
  debug_file = hl_binary_get_debug_file (binary);
  if (hl_binary_find_section (debug_file ? debug_file : binary, ".debug_frame")
      && dwarf_cfi_addrframe (dwarf_getcfi (hl_binary_get_dwarf (binary)), address, &frame) == 0)
    return frame;
  return NULL;
}

/* Notes where the caller's value of a register is saved. Returns FALSE if the rule cannot hold it.
 */
static gboolean
add_save (Rule *rule, guint number, gint64 offset)
{
  if (rule->n_saves == MAX_SAVES || offset != (gint16) offset)
    return FALSE;
  rule->saved_registers[rule->n_saves] = number;
  rule->saved_offsets[rule->n_saves++] = offset;
  return TRUE;
}

/* Reduces libdw's answer to offsets if it can, and returns the kind of rule that results. A
 * register that libdw calls undefined is taken to be unchanged: its defaults miss some of those
 * that the ABI preserves. */
static RuleKind
compile_frame (Rule *rule, const Abi *abi, Dwarf_Frame *frame)
{
  Dwarf_Op room[3], *ops;
  bool is_signal_frame = false;
  gsize n;

  if (dwarf_frame_info (frame, NULL, NULL, &is_signal_frame) != (int) abi->ra
      || dwarf_frame_register (frame, (int) abi->ra, room, &ops, &n) != 0)
    return RULE_FRAME_POINTER;
  /* libdw gives no operations but an array for "undefined", which marks the end of a stack. */
  if (n == 0 && ops)
    return RULE_OUTERMOST;

  rule->is_signal_frame = is_signal_frame;
  if (is_signal_frame || dwarf_frame_cfa (frame, &ops, &n) != 0 || n != 1
      || ops[0].atom != DW_OP_bregx || ops[0].number >= abi->n_registers
      || (gint64) ops[0].number2 != (gint32) ops[0].number2)
    return RULE_EXPRESSIONS;
  rule->cfa_register = ops[0].number;
  rule->cfa_offset = (gint32) ops[0].number2;

  for (guint number = 0; number < abi->n_registers; number++)
    {
      if (dwarf_frame_register (frame, (int) number, room, &ops, &n) != 0)
        return RULE_EXPRESSIONS;
      if (n == 0 || (number == abi->sp && n == 2 && ops[1].atom == DW_OP_stack_value))
        continue;
      if (n > 2 || ops[0].atom != DW_OP_call_frame_cfa
          || (n == 2 && ops[1].atom != DW_OP_plus_uconst)
          || !add_save (rule, number, n == 2 ? (gint64) ops[1].number : 0))
        return RULE_EXPRESSIONS;
    }
  return RULE_OFFSETS;
}

static gboolean
is_in_plt (const HlBinary *binary, guint64 address)
{
  static const char *const names[] = { ".plt", ".plt.sec", ".plt.got" };
  GElf_Shdr header;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (gelf_getshdr (hl_binary_find_section (binary, names[i]), &header)
        && address - header.sh_addr < header.sh_size)
      return TRUE;
  return FALSE;
}

/* Go keeps the caller's frame pointer below the return address, which on AArch64 is at the bottom
 * of the frame. A function that has no frame saves neither. */
static RuleKind
compile_go_frame (Rule *rule, const Abi *abi, const HlGoFrame *frame)
{
  gint64 ra_offset = abi == &x86_64 ? -8 : -(gint64) frame->size;

  if (frame->is_outermost)
    return RULE_OUTERMOST;
  if (frame->switches_stack)
    return RULE_FRAME_POINTER;
  rule->cfa_register = abi->sp;
  rule->cfa_offset = (gint32) frame->size + (abi == &x86_64 ? 8 : 0);
  if (ra_offset != 0 && !add_save (rule, abi->ra, ra_offset))
    return RULE_FRAME_POINTER;
  if (frame->size > 0)
    add_save (rule, abi->fp, ra_offset - 8);
  return RULE_OFFSETS;
}

/* Makes a rule for code that has no CFI. */
static RuleKind
guess_rule (Rule *rule, const Abi *abi, HlBinary *binary, guint64 address)
{
  const HlGoTable *go_table = hl_binary_get_go_table (binary);
  HlGoFrame go_frame;
  GElf_Ehdr header;

  if (go_table && hl_go_table_find_frame (go_table, address, &go_frame))
    return compile_go_frame (rule, abi, &go_frame);
  if (gelf_getehdr (binary->elf, &header) && header.e_entry != 0
      && address - header.e_entry < ENTRY_CODE_BYTES && !binary->facts.is_dynamic)
    return RULE_OUTERMOST;
  if (!is_in_plt (binary, address))
    return RULE_FRAME_POINTER;

  /* A stub finds the stack as the call left it. */
  rule->cfa_register = abi->sp;
  if (abi == &x86_64)
    {
      rule->cfa_offset = 8;
      add_save (rule, abi->ra, -8);
    }
  return RULE_OFFSETS;
}

static void
add_rule (HlUnwinder *self, const Abi *abi, HlImage *image, guint64 place)
{
  Rule rule = { .image = image, .place = place, .kind = RULE_FRAME_POINTER };
  guint64 address;

  hl_image_open (image);
  if (hl_image_find_address (image, place, &address) && image->code->facts.machine == abi->machine)
    {
      rule.frame = find_frame (self, image->code, address);
      rule.kind = rule.frame ? compile_frame (&rule, abi, rule.frame)
                             : guess_rule (&rule, abi, image->code, address);
      if (rule.kind != RULE_EXPRESSIONS)
        g_clear_pointer (&rule.frame, free);
    }
  g_array_append_val (self->rules, rule);
}

static inline gboolean
rule_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const Rule *a = (const Rule *) rows + id;
  const Rule *b = key;

  return a->image == b->image && a->place == b->place;
}

static inline const Rule *
find_rule (HlUnwinder *self, const Abi *abi, HlImage *image, guint64 place)
{
  HlId id = hl_id_table_intern (&self->rule_index, hl_hash_pair (place, image->index), rule_equal,
                                self->rules->data, &(Rule){ .image = image, .place = place },
                                self->rules->len);

  if (G_UNLIKELY (id == self->rules->len))
    add_rule (self, abi, image, place);
  return &g_array_index (self->rules, Rule, id);
}

/* Applying rules. Each step turns the state into the caller's, with the return address in its own
 * register, and returns HL_STACK_COMPLETE if it could. */

static inline HlStackEnd
step_by_offsets (HlThreadState *state, const Abi *abi, const Rule *rule)
{
  guint64 cfa;

  if (!hl_thread_state_knows (state, rule->cfa_register))
    return HL_STACK_NEEDS_REGISTERS;
  cfa = state->registers[rule->cfa_register] + rule->cfa_offset;

  for (guint i = 0; i < rule->n_saves; i++)
    {
      guint64 address = cfa + rule->saved_offsets[i];
      guint64 value;

      /* A slot below the copy was popped by an epilogue, so the register has its value again. */
      if (G_LIKELY (hl_thread_state_read (state, address, &value)))
        hl_thread_state_set (state, rule->saved_registers[i], value);
      else if (address >= state->stack_address)
        return HL_STACK_BROKEN;
    }
  state->registers[abi->sp] = cfa;
  return HL_STACK_COMPLETE;
}

/* An expression gives either the caller's value of a register, or the address where that is saved.
 */
static gboolean
recover_register (const Dwarf_Op *ops,
                  gsize n_ops,
                  const HlThreadState *callee,
                  guint64 cfa,
                  guint64 *value)
{
  guint last = ops[n_ops - 1].atom;

  if (!hl_cfi_evaluate (ops, n_ops, callee, cfa, value))
    return FALSE;
  if (last == DW_OP_stack_value || last == DW_OP_regx)
    return TRUE;
  return hl_thread_state_read (callee, *value, value);
}

static HlStackEnd
step_by_expressions (HlThreadState *state, const Abi *abi, const Rule *rule)
{
  const HlThreadState callee = *state;
  Dwarf_Op room[3], *ops;
  guint64 cfa, value;
  gsize n;

  if (dwarf_frame_cfa (rule->frame, &ops, &n) != 0 || !hl_cfi_evaluate (ops, n, &callee, 0, &cfa))
    return hl_thread_state_knows (state, abi->fp) ? HL_STACK_BROKEN : HL_STACK_NEEDS_REGISTERS;
  state->registers[abi->sp] = cfa;

  for (guint number = 0; number < abi->n_registers; number++)
    {
      if (dwarf_frame_register (rule->frame, (int) number, room, &ops, &n) != 0 || n == 0)
        continue;
      if (recover_register (ops, n, &callee, cfa, &value))
        hl_thread_state_set (state, number, value);
      else if (number == abi->ra)
        return HL_STACK_BROKEN;
    }
  return HL_STACK_COMPLETE;
}

/* A frame pointer points to a record of two words: the caller's frame pointer, and the return
 * address. */
static HlStackEnd
step_by_frame_pointer (HlThreadState *state, const Abi *abi)
{
  guint64 record, return_address;

  if (!hl_thread_state_knows (state, abi->fp))
    return HL_STACK_NEEDS_REGISTERS;
  record = state->registers[abi->fp];
  /* In code without frame pointers, a 0 here is chance and not the end of the stack. */
  if (!hl_thread_state_read (state, record + 8, &return_address) || return_address == 0
      || !hl_thread_state_read (state, record, &state->registers[abi->fp]))
    return HL_STACK_BROKEN;
  hl_thread_state_set (state, abi->ra, return_address);
  state->registers[abi->sp] = record + 16;
  return HL_STACK_COMPLETE;
}

static inline HlStackEnd
step (HlThreadState *state, const Abi *abi, const Rule *rule)
{
  if (G_LIKELY (rule->kind == RULE_OFFSETS))
    return step_by_offsets (state, abi, rule);
  if (rule->kind == RULE_EXPRESSIONS)
    return step_by_expressions (state, abi, rule);
  return step_by_frame_pointer (state, abi);
}

static HlStackEnd
walk (HlUnwinder *self, HlAddressSpace *space, HlThreadState *state, HlRawStack *stack)
{
  const Abi *abi = state->machine == EM_X86_64 ? &x86_64 : &aarch64;
  /* The innermost function, and one that a signal interrupted, are not in the middle of a call. */
  gboolean is_calling = FALSE;

  for (gboolean is_first = TRUE;; is_first = FALSE)
    {
      /* A return address may lie past the end of the calling function. */
      guint64 address = is_calling ? state->pc - 1 : state->pc;
      /* A function that makes a call has a frame, so its caller's stack pointer is higher. */
      guint64 least_caller_sp = state->registers[abi->sp] + (is_calling ? 1 : 0);
      guint64 place;
      HlImage *image = hl_address_space_find (space, address, &place);
      const Rule *rule;
      HlStackEnd end;

      if (!image)
        {
          /* The innermost address is real even if it is unmapped; any other was misread. */
          if (is_first)
            hl_raw_stack_push (stack, address);
          return HL_STACK_BROKEN;
        }
      if (!hl_raw_stack_push (stack, address))
        return HL_STACK_BROKEN;

      rule = find_rule (self, abi, image, place);
      if (rule->kind == RULE_OUTERMOST)
        return HL_STACK_COMPLETE;
      end = step (state, abi, rule);
      if (end != HL_STACK_COMPLETE)
        return end;
      if (!hl_thread_state_knows (state, abi->ra))
        return is_first && abi == &aarch64 ? HL_STACK_NEEDS_REGISTERS : HL_STACK_BROKEN;
      /* A stack pointer that does not rise means a loop, but a signal handler may have its own
       * stack. */
      if (state->registers[abi->sp] < least_caller_sp && !rule->is_signal_frame)
        return HL_STACK_BROKEN;

      state->pc = state->registers[abi->ra] & abi->address_mask;
      state->known &= ~(1U << abi->ra);
      is_calling = !rule->is_signal_frame;
      if (state->pc == 0)
        return HL_STACK_COMPLETE;
    }
}

void
hl_unwinder_unwind (HlUnwinder *self,
                    HlAddressSpace *space,
                    const HlThreadState *state,
                    HlRawStack *stack)
{
  HlThreadState copy = *state;

  g_return_if_fail (state->machine == EM_X86_64 || state->machine == EM_AARCH64);

  stack->end = walk (self, space, &copy, stack);
}
