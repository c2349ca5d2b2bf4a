/* libdw runs a function's whole CFI program for each look-up. Its answer for an address is kept
 * here, for nearly all addresses as a few offsets. */

#include "symbols/unwind/hl-unwinder.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/hl-id-table.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/unwind/hl-cfi-expression.h"

#define MAX_SAVES 12
/* The dynamic loader's entry point has no CFI to say that nothing called it. */
#define ENTRY_CODE_BYTES 96
/* Pointer authentication keeps its signature in the bits above these. */
#define AARCH64_ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << 48) - 1)

typedef enum
{
  RULE_FRAME_POINTER,
  RULE_OFFSETS,
  RULE_EXPRESSIONS,
  RULE_OUTERMOST,
} RuleKind;

typedef struct
{
  const HlImage *image;
  guint64 place;
  Dwarf_Frame *frame; /* for RULE_EXPRESSIONS */
  gint32 cfa_offset;
  guint8 kind;
  guint8 cfa_register;
  guint8 is_signal_frame;
  guint8 n_saves;
  guint8 saved_registers[MAX_SAVES];
  gint16 saved_offsets[MAX_SAVES]; /* from the CFA */
} Rule;

typedef struct
{
  guint fp, sp, ra;
  guint n_registers;
} Abi;

static const Abi x86_64 = { HL_X86_64_FP, HL_X86_64_SP, HL_X86_64_RA, HL_X86_64_RA + 1 };
static const Abi aarch64 = { HL_AARCH64_FP, HL_AARCH64_SP, HL_AARCH64_RA, HL_N_REGISTERS };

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
    g_hash_table_insert (self->eh_frames, binary, cfi = dwarf_getcfi_elf (binary->elf));
  if (dwarf_cfi_addrframe (cfi, address, &frame) == 0)
    return frame;

  /* Opening DWARF unpacks all of it, so first see that there is something to find. */
  debug_file = hl_binary_get_debug_file (binary);
  if (hl_binary_find_section (debug_file ? debug_file : binary, ".debug_frame")
      && dwarf_cfi_addrframe (dwarf_getcfi (hl_binary_get_dwarf (binary)), address, &frame) == 0)
    return frame;
  return NULL;
}

static gboolean
add_save (Rule *rule, guint number, gint64 offset)
{
  if (rule->n_saves == MAX_SAVES || offset != (gint16) offset)
    return FALSE;
  rule->saved_registers[rule->n_saves] = number;
  rule->saved_offsets[rule->n_saves++] = offset;
  return TRUE;
}

/* A register that libdw calls undefined is taken to be unchanged: its defaults miss some of those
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

static RuleKind
guess_rule (Rule *rule, const Abi *abi, const HlBinary *binary, guint64 address)
{
  GElf_Ehdr header;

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
  Rule rule = { image, place };
  guint64 address;

  hl_image_open (image);
  if (hl_image_find_address (image, place, &address)
      && image->code->facts.machine == (abi == &x86_64 ? EM_X86_64 : EM_AARCH64))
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
                                self->rules->data, &(Rule){ image, place }, self->rules->len);

  if (G_UNLIKELY (id == self->rules->len))
    add_rule (self, abi, image, place);
  return &g_array_index (self->rules, Rule, id);
}

/* Applying them. Each step turns the state into the caller's, with the return address in its own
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
      if (hl_thread_state_read (state, address, &value))
        hl_thread_state_set (state, rule->saved_registers[i], value);
      else if (address >= state->stack_address)
        return HL_STACK_BROKEN;
    }
  state->registers[abi->sp] = cfa;
  return HL_STACK_COMPLETE;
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
      if (hl_cfi_evaluate (ops, n, &callee, cfa, &value)
          && (ops[n - 1].atom == DW_OP_stack_value || ops[n - 1].atom == DW_OP_regx
              || hl_thread_state_read (&callee, value, &value)))
        hl_thread_state_set (state, number, value);
      else if (number == abi->ra)
        return HL_STACK_BROKEN;
    }
  return HL_STACK_COMPLETE;
}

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

static HlStackEnd
walk (HlUnwinder *self, HlAddressSpace *space, HlThreadState *state, HlRawStack *stack)
{
  const Abi *abi = state->machine == EM_X86_64 ? &x86_64 : &aarch64;
  gboolean was_interrupted = TRUE; /* rather than making a call */

  for (gboolean is_first = TRUE;; is_first = FALSE)
    {
      guint64 address = state->pc - !was_interrupted;
      guint64 sp = state->registers[abi->sp];
      guint64 place;
      HlImage *image = hl_address_space_find (space, address, &place);
      const Rule *rule;
      HlStackEnd end;

      if (((image || is_first) && !hl_raw_stack_push (stack, address)) || !image)
        return HL_STACK_BROKEN;

      rule = find_rule (self, abi, image, place);
      if (rule->kind == RULE_OUTERMOST)
        return HL_STACK_COMPLETE;
      end = rule->kind == RULE_OFFSETS       ? step_by_offsets (state, abi, rule)
            : rule->kind == RULE_EXPRESSIONS ? step_by_expressions (state, abi, rule)
                                             : step_by_frame_pointer (state, abi);
      if (end != HL_STACK_COMPLETE)
        return end;
      if (!hl_thread_state_knows (state, abi->ra))
        return is_first && abi == &aarch64 ? HL_STACK_NEEDS_REGISTERS : HL_STACK_BROKEN;
      /* Only a function that has called nothing may have no frame; otherwise this is a loop. */
      if (state->registers[abi->sp] < sp + !was_interrupted && !rule->is_signal_frame)
        return HL_STACK_BROKEN;

      state->pc = state->registers[abi->ra] & (abi == &aarch64 ? AARCH64_ADDRESS_MASK : ~0ULL);
      state->known &= ~(1U << abi->ra);
      was_interrupted = rule->is_signal_frame;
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
