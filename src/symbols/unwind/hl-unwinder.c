/* Steps from each frame to its caller, by a rule that is made once for each address. */

#include "symbols/unwind/hl-unwinder.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/hl-id-table.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/unwind/hl-cfi-expression.h"
#include "symbols/unwind/hl-unwind-rule.h"

/* Pointer authentication keeps its signature in the upper bits of a return address. */
#define AARCH64_ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << 48) - 1)
/* In code without frame pointers, the register may point anywhere, as into another thread's stack.
 */
#define MAX_UNDESCRIBED_FRAME_BYTES (1 << 20)
/* The kernel's frame for a signal is smaller than this, so a caller further off has its own stack.
 */
#define MAX_SIGNAL_FRAME_BYTES (32 << 10)
#define MAX_SWITCHES 64

static const HlAbi x86_64 = {
  .machine = EM_X86_64,
  .fp = HL_X86_64_FP,
  .sp = HL_X86_64_SP,
  .ra = HL_X86_64_RA,
  .n_registers = HL_X86_64_RA + 1,
  .address_mask = G_MAXUINT64,
};
static const HlAbi aarch64 = {
  .machine = EM_AARCH64,
  .fp = HL_AARCH64_FP,
  .sp = HL_AARCH64_SP,
  .ra = HL_AARCH64_RA,
  .n_registers = HL_N_REGISTERS,
  .address_mask = AARCH64_ADDRESS_MASK,
};

/* For a function that has put nothing on the stack. */
static const HlRule x86_64_leaf = {
  .kind = HL_RULE_OFFSETS,
  .cfa_register = HL_X86_64_SP,
  .cfa_offset = 8,
  .n_saves = 1,
  .saved_registers = { HL_X86_64_RA },
  .saved_offsets = { -8 },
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
  free (((HlRule *) data)->frame);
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

  self->rules = g_array_new (FALSE, FALSE, sizeof (HlRule));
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

static Dwarf_CFI *
get_eh_frame (HlUnwinder *self, HlBinary *binary)
{
  gpointer cfi;

  if (!g_hash_table_lookup_extended (self->eh_frames, binary, NULL, &cfi))
    {
      cfi = dwarf_getcfi_elf (binary->elf);
      g_hash_table_insert (self->eh_frames, binary, cfi);
    }
  return cfi;
}

static void
add_rule (HlUnwinder *self, const HlAbi *abi, HlImage *image, guint64 place, gboolean is_calling)
{
  HlRule rule = {
    .image = image, .place = place, .is_calling = is_calling, .kind = HL_RULE_FRAME_POINTER
  };
  guint64 address;

  hl_image_open (image);
  if (hl_image_find_address (image, place, &address) && image->code->facts.machine == abi->machine)
    hl_rule_compile (&rule, abi, image->code, get_eh_frame (self, image->code), address);
  g_array_append_val (self->rules, rule);
}

static inline gboolean
rule_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlRule *a = (const HlRule *) rows + id;
  const HlRule *b = key;

  return a->image == b->image && a->place == b->place && a->is_calling == b->is_calling;
}

static inline const HlRule *
find_rule (HlUnwinder *self, const HlAbi *abi, HlImage *image, guint64 place, gboolean is_calling)
{
  HlId id = hl_id_table_intern (
      &self->rule_index, hl_hash_pair (place, image->index), rule_equal, self->rules->data,
      &(HlRule){ .image = image, .place = place, .is_calling = is_calling }, self->rules->len);

  if (G_UNLIKELY (id == self->rules->len))
    add_rule (self, abi, image, place, is_calling);
  return &g_array_index (self->rules, HlRule, id);
}

/* Applying rules. Each step turns the state into the caller's, with the return address in its own
 * register, and returns HL_STACK_COMPLETE if it could. */

/* A walk up one thread's stack. */
typedef struct
{
  const HlAbi *abi;
  HlThreadState state;
  /* The innermost function, and one that a signal interrupted, are not in the middle of a call. */
  gboolean is_calling;
  gboolean followed_frame_pointer; /* in the last step */
  gboolean was_inferred;           /* the rule of the last step */
  HlStackExtent extent;
} Walk;

/* On AArch64 a frame pointer may point anywhere in its frame, so it does not tell the caller's
 * stack pointer. The caller's own frame pointer does, as it points to where its rule has a save. */
static guint64
find_cfa (const Walk *walk, const HlRule *rule)
{
  const HlAbi *abi = walk->abi;

  if (G_UNLIKELY (walk->followed_frame_pointer) && abi == &aarch64 && rule->cfa_register == abi->sp)
    for (guint i = 0; i < rule->n_saves; i++)
      if (rule->saved_registers[i] == abi->fp)
        return walk->state.registers[abi->fp] - rule->saved_offsets[i];
  return walk->state.registers[rule->cfa_register] + rule->cfa_offset;
}

static inline HlStackEnd
step_by_offsets (Walk *walk, const HlRule *rule)
{
  HlThreadState *state = &walk->state;
  guint64 cfa, sp = state->registers[walk->abi->sp];

  if (!hl_thread_state_knows (state, rule->cfa_register))
    return HL_STACK_NEEDS_REGISTERS;
  cfa = find_cfa (walk, rule);

  for (guint i = 0; i < rule->n_saves; i++)
    {
      guint64 address = cfa + rule->saved_offsets[i];
      guint64 value;

      /* A slot below the stack pointer was popped by an epilogue, so the register has its value
       * again. */
      if (G_UNLIKELY (address < sp) && !walk->is_calling)
        continue;
      if (!hl_thread_state_read (state, address, &value))
        return HL_STACK_BROKEN;
      hl_thread_state_set (state, rule->saved_registers[i], value);
    }
  state->registers[walk->abi->sp] = cfa;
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
step_by_expressions (HlThreadState *state, const HlAbi *abi, const HlRule *rule)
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
step_by_frame_pointer (HlThreadState *state, const HlAbi *abi, gboolean may_switch)
{
  guint64 record, return_address;

  if (!hl_thread_state_knows (state, abi->fp))
    return HL_STACK_NEEDS_REGISTERS;
  record = state->registers[abi->fp];
  if (!may_switch && record + 16 - state->registers[abi->sp] > MAX_UNDESCRIBED_FRAME_BYTES)
    return HL_STACK_BROKEN;
  /* In code without frame pointers, a 0 here is chance and not the end of the stack. */
  if (!hl_thread_state_read (state, record + 8, &return_address) || return_address == 0
      || !hl_thread_state_read (state, record, &state->registers[abi->fp]))
    return HL_STACK_BROKEN;
  hl_thread_state_set (state, abi->ra, return_address);
  state->registers[abi->sp] = record + 16;
  return HL_STACK_COMPLETE;
}

/* Reads Linux's struct rt_sigframe. This step sets the program counter itself, since on AArch64 the
 * interrupted function may still have its own return address in the register. */
static HlStackEnd
step_out_of_signal (HlThreadState *state, const HlAbi *abi)
{
  /* The order of struct sigcontext. AArch64 has DWARF's. The program counter comes next in both. */
  static const guint8 x86_64_order[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7 };
  const guint x86_64_offset = 40, aarch64_offset = 312;
  gboolean is_x86_64 = abi == &x86_64;
  guint n = is_x86_64 ? G_N_ELEMENTS (x86_64_order) : HL_N_REGISTERS;
  guint64 address = state->registers[abi->sp] + (is_x86_64 ? x86_64_offset : aarch64_offset);

  for (guint i = 0; i < n; i++, address += 8)
    {
      guint64 value;

      if (!hl_thread_state_read (state, address, &value))
        return HL_STACK_BROKEN;
      hl_thread_state_set (state, is_x86_64 ? x86_64_order[i] : i, value);
    }
  return hl_thread_state_read (state, address, &state->pc) ? HL_STACK_COMPLETE : HL_STACK_BROKEN;
}

/* To fake a call, Go pushes the return address of the interrupted function, in 16 bytes. */
static HlStackEnd
step_out_of_go_intrusion (Walk *walk, const HlRule *rule)
{
  HlThreadState *state = &walk->state;
  guint64 *sp = &state->registers[HL_AARCH64_SP];

  if (step_by_offsets (walk, rule) != HL_STACK_COMPLETE
      || !hl_thread_state_knows (state, HL_AARCH64_RA))
    return HL_STACK_BROKEN;
  state->pc = state->registers[HL_AARCH64_RA];
  if (!hl_thread_state_read (state, *sp, &state->registers[HL_AARCH64_RA]))
    return HL_STACK_BROKEN;
  *sp += 16;
  return HL_STACK_COMPLETE;
}

/* Takes any step, and then moves the program counter to the caller. */
static inline HlStackEnd
step (Walk *walk, const HlRule *rule)
{
  HlThreadState *state = &walk->state;
  const HlAbi *abi = walk->abi;
  HlStackEnd end;

  if (G_LIKELY (rule->kind == HL_RULE_OFFSETS))
    end = step_by_offsets (walk, rule);
  else if (rule->kind == HL_RULE_SIGNAL_RETURN)
    return step_out_of_signal (state, abi);
  else if (rule->kind == HL_RULE_GO_INTRUSION)
    return step_out_of_go_intrusion (walk, rule);
  else if (rule->kind == HL_RULE_EXPRESSIONS)
    end = step_by_expressions (state, abi, rule);
  else
    end = step_by_frame_pointer (state, abi, rule->kind == HL_RULE_STACK_SWITCH);
  if (end != HL_STACK_COMPLETE)
    return end;

  if (!hl_thread_state_knows (state, abi->ra))
    return !walk->is_calling && abi == &aarch64 ? HL_STACK_NEEDS_REGISTERS : HL_STACK_BROKEN;
  state->pc = state->registers[abi->ra] & abi->address_mask;
  state->known &= ~(1U << abi->ra);
  return HL_STACK_COMPLETE;
}

/* Notes where a step has led. Returns FALSE if the stack pointer did not rise, which means a loop.
 */
static inline gboolean
track_stack_pointer (Walk *walk, const HlRule *rule, guint64 callee_sp)
{
  guint64 sp = walk->state.registers[walk->abi->sp];
  gboolean may_switch = rule->interrupts || rule->kind == HL_RULE_STACK_SWITCH;
  /* A function that makes a call has a frame. */
  gboolean has_risen = walk->is_calling ? sp > callee_sp : sp >= callee_sp;

  if (G_UNLIKELY (may_switch) && (!has_risen || sp - callee_sp > MAX_SIGNAL_FRAME_BYTES))
    return ++walk->extent.n_switches <= MAX_SWITCHES;
  if (has_risen && walk->extent.n_switches == 0)
    walk->extent.first_stack_bytes = sp - walk->state.stack_address;
  return has_risen;
}

/* Most of V8's builtins make no frame and have no CFI, so the frame pointer would skip the function
 * that called them. It shows by a return into generated code on top of the stack. A builtin that
 * does make a frame puts a small number, its type, first into that. */
static gboolean
is_frameless_builtin (const Walk *walk, HlAddressSpace *space, const HlRule *rule)
{
  const HlThreadState *state = &walk->state;
  guint64 top, first_word, place;
  const HlImage *caller;

  if (rule->kind != HL_RULE_FRAME_POINTER || rule->image->kind != HL_IMAGE_FILE
      || walk->abi != &x86_64 || !hl_address_space_get_jit_dump (space)
      || !hl_thread_state_knows (state, HL_X86_64_FP)
      || !hl_thread_state_read (state, state->registers[HL_X86_64_SP], &top)
      || !hl_thread_state_read (state, state->registers[HL_X86_64_FP] - 8, &first_word))
    return FALSE;
  caller = hl_address_space_find (space, top, &place);
  return first_word > G_MAXUINT8 && caller && caller->kind == HL_IMAGE_GENERATED;
}

static HlStackEnd
walk_stack (HlUnwinder *self, Walk *walk, HlAddressSpace *space, HlRawStack *stack)
{
  HlThreadState *state = &walk->state;

  for (gboolean is_first = TRUE;; is_first = FALSE)
    {
      /* A return address may lie past the end of the calling function. */
      guint64 address = walk->is_calling ? state->pc - 1 : state->pc;
      guint64 place, sp = state->registers[walk->abi->sp];
      HlImage *image = hl_address_space_find (space, address, &place);
      const HlRule *rule;
      HlStackEnd end;

      if (state->frame_addresses && stack->depth < HL_MAX_STACK_DEPTH)
        state->frame_addresses[stack->depth] = sp;
      if (!image)
        {
          /* The innermost address is real even if it is unmapped; any other was misread. */
          if (is_first)
            hl_raw_stack_push (stack, address);
          return HL_STACK_BROKEN;
        }
      rule = find_rule (self, walk->abi, image, place, walk->is_calling);
      if (is_first && is_frameless_builtin (walk, space, rule))
        rule = &x86_64_leaf;
      if (G_UNLIKELY (walk->was_inferred) && rule->follows_no_call
          && rule->return_kind != HL_RETURN_FROM_SIGNAL)
        return HL_STACK_BROKEN;
      if (G_UNLIKELY (rule->return_kind != HL_RETURN_AFTER_CALL) && walk->is_calling)
        {
          if (rule->return_kind == HL_RETURN_FROM_SIGNAL)
            {
              walk->is_calling = FALSE;
              continue;
            }
          /* What a frame pointer leads to may be any pointer to a function. */
          if (!walk->followed_frame_pointer)
            return hl_raw_stack_push (stack, state->pc) ? HL_STACK_COMPLETE : HL_STACK_BROKEN;
        }
      if (!hl_raw_stack_push (stack, address))
        return HL_STACK_BROKEN;
      if (rule->kind == HL_RULE_OUTERMOST)
        return HL_STACK_COMPLETE;

      end = step (walk, rule);
      if (end != HL_STACK_COMPLETE)
        return end;
      if (!track_stack_pointer (walk, rule, sp))
        return HL_STACK_BROKEN;
      if (state->pc == 0)
        return rule->is_inferred ? HL_STACK_BROKEN : HL_STACK_COMPLETE;
      walk->was_inferred = rule->is_inferred;
      walk->is_calling = !rule->interrupts;
      walk->followed_frame_pointer =
          rule->kind == HL_RULE_FRAME_POINTER || rule->kind == HL_RULE_STACK_SWITCH;
    }
}

HlStackExtent
hl_unwinder_unwind (HlUnwinder *self,
                    HlAddressSpace *space,
                    const HlThreadState *state,
                    HlRawStack *stack)
{
  Walk walk = { .abi = state->machine == EM_X86_64 ? &x86_64 : &aarch64, .state = *state };

  g_return_val_if_fail (state->machine == EM_X86_64 || state->machine == EM_AARCH64, walk.extent);

  stack->end = walk_stack (self, &walk, space, stack);
  return walk.extent;
}
