/* libdw runs a function's whole program of call frame information for each look-up, so its answer
 * is kept, for nearly all addresses as a few offsets. The places at which a stack ends, or goes on
 * elsewhere, often have no such information, and are known by their instructions. */

#include "symbols/unwind/hl-unwind-rule.h"

#include <dwarf.h>
#include <stdlib.h>

#include "symbols/elf/hl-binary-private.h"
#include "symbols/unwind/hl-epilogue.h"

/* The dynamic loader's entry point has no CFI to say that nothing called it. */
#define ENTRY_CODE_BYTES 96

/* Instructions */

/* The code that a signal handler returns to: it loads the number of rt_sigreturn, and makes that
 * system call. */
static const struct
{
  guint machine;
  guint length, call_offset;
  const char *bytes;
} signal_returns[] = {
  { .machine = EM_X86_64,
    .length = 9,
    .call_offset = 7,
    .bytes = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05" },
  { .machine = EM_X86_64, .length = 7, .call_offset = 5, .bytes = "\xb8\x0f\0\0\0\x0f\x05" },
  { .machine = EM_AARCH64, .length = 8, .call_offset = 4, .bytes = "\x68\x11\x80\xd2\x01\0\0\xd4" },
};

/* Whether that code starts at an address or, with `is_at_call`, makes its system call there. */
static gboolean
is_signal_return (const HlBinary *binary, guint64 address, gboolean is_at_call)
{
  for (guint i = 0; i < G_N_ELEMENTS (signal_returns); i++)
    {
      guint64 start = address - (is_at_call ? signal_returns[i].call_offset : 0);
      const guint8 *code = hl_binary_get_bytes (binary, start, signal_returns[i].length);

      if (code && signal_returns[i].machine == binary->facts.machine
          && memcmp (code, signal_returns[i].bytes, signal_returns[i].length) == 0)
        return TRUE;
    }
  return FALSE;
}

/* A direct call is 0xe8 and four bytes. An indirect one is 0xff, a byte with 2 in its bits 3 to 5,
 * and up to five more. Instructions cannot be decoded backwards, so this errs towards a call. */
static gboolean
follows_x86_64_call (const HlBinary *binary, guint64 address)
{
  const guint longest = 7;
  const guint8 *code = hl_binary_get_bytes (binary, address - longest, longest);

  if (!code || code[longest - 5] == 0xe8)
    return TRUE;
  for (guint i = 0; i + 1 < longest; i++)
    {
      guint mode = code[i + 1] >> 6, operation = code[i + 1] >> 3 & 7;

      /* In mode 3 the target is a register, and no more bytes follow. */
      if (code[i] == 0xff && operation == 2 && (mode != 3 || i + 2 == longest))
        return TRUE;
    }
  return FALSE;
}

/* The calls are BL, and BLR with or without pointer authentication. */
static gboolean
follows_aarch64_call (const HlBinary *binary, guint64 address)
{
  guint32 word;
  const guint8 *code = hl_binary_get_bytes (binary, address - sizeof word, sizeof word);

  if (!code)
    return TRUE;
  memcpy (&word, code, sizeof word);
  word = GUINT32_FROM_LE (word);
  return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

/* `frame`, which may be NULL, is the CFI of the byte before `address`. */
static gboolean
is_return_from_fiber (const HlBinary *binary, Dwarf_Frame *frame, guint64 address)
{
  Dwarf_Addr end;

  if (frame && dwarf_frame_info (frame, NULL, &end, NULL) >= 0 && end > address)
    return FALSE;
  return binary->facts.machine == EM_X86_64 ? !follows_x86_64_call (binary, address)
                                            : !follows_aarch64_call (binary, address);
}

/* Call frame information */

static Dwarf_Frame *
find_frame (HlBinary *binary, Dwarf_CFI *eh_frame, guint64 address)
{
  Dwarf_Frame *frame = NULL;
  HlBinary *debug_file;

  if (dwarf_cfi_addrframe (eh_frame, address, &frame) == 0)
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
add_save (HlRule *rule, guint number, gint64 offset)
{
  if (rule->n_saves == HL_MAX_SAVES || offset != (gint16) offset)
    return FALSE;
  rule->saved_registers[rule->n_saves] = number;
  rule->saved_offsets[rule->n_saves++] = offset;
  return TRUE;
}

/* Reduces libdw's answer to offsets if it can, and returns the kind of rule that results. A
 * register that libdw calls undefined is taken to be unchanged: its defaults miss some of those
 * that the ABI preserves. */
static HlRuleKind
compile_frame (HlRule *rule, const HlAbi *abi, Dwarf_Frame *frame)
{
  Dwarf_Op room[3], *ops;
  bool is_signal_frame = false;
  gsize n;

  if (dwarf_frame_info (frame, NULL, NULL, &is_signal_frame) != (int) abi->ra
      || dwarf_frame_register (frame, (int) abi->ra, room, &ops, &n) != 0)
    return HL_RULE_FRAME_POINTER;
  /* libdw gives no operations but an array for "undefined", which marks the end of a stack. */
  if (n == 0 && ops)
    return HL_RULE_OUTERMOST;

  rule->interrupts = is_signal_frame;
  if (is_signal_frame || dwarf_frame_cfa (frame, &ops, &n) != 0 || n != 1
      || ops[0].atom != DW_OP_bregx || ops[0].number >= abi->n_registers
      || (gint64) ops[0].number2 != (gint32) ops[0].number2)
    return HL_RULE_EXPRESSIONS;
  rule->cfa_register = ops[0].number;
  rule->cfa_offset = (gint32) ops[0].number2;

  for (guint number = 0; number < abi->n_registers; number++)
    {
      if (dwarf_frame_register (frame, (int) number, room, &ops, &n) != 0)
        return HL_RULE_EXPRESSIONS;
      if (n == 0 || (number == abi->sp && n == 2 && ops[1].atom == DW_OP_stack_value))
        continue;
      if (n > 2 || ops[0].atom != DW_OP_call_frame_cfa
          || (n == 2 && ops[1].atom != DW_OP_plus_uconst)
          || !add_save (rule, number, n == 2 ? (gint64) ops[1].number : 0))
        return HL_RULE_EXPRESSIONS;
    }
  return HL_RULE_OFFSETS;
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

/* Makes a rule for code that has no CFI. */
static HlRuleKind
guess_rule (HlRule *rule, const HlAbi *abi, const HlBinary *binary, guint64 address)
{
  GElf_Ehdr header;

  if (gelf_getehdr (binary->elf, &header) && header.e_entry != 0
      && address - header.e_entry < ENTRY_CODE_BYTES && !binary->facts.is_dynamic)
    return HL_RULE_OUTERMOST;
  if (!is_in_plt (binary, address))
    return HL_RULE_FRAME_POINTER;

  /* A stub finds the stack as the call left it. */
  rule->cfa_register = abi->sp;
  if (abi->machine == EM_X86_64)
    {
      rule->cfa_offset = 8;
      add_save (rule, abi->ra, -8);
    }
  return HL_RULE_OFFSETS;
}

/* Go */

static gboolean
is_one_of (const char *name, const char *const *names)
{
  return name && g_strv_contains (names, name);
}

/* Go keeps the caller's frame pointer below the return address, which on AArch64 is at the bottom
 * of the frame. A function that has no frame saves neither. */
static HlRuleKind
compile_go_frame (HlRule *rule, const HlAbi *abi, const HlGoFrame *frame)
{
  /* These leave a goroutine for the scheduler, and it may then run elsewhere. */
  static const char *const leavers[] = { "runtime.mcall", "runtime.morestack", "gogo", NULL };
  /* A signal handler has made it look as if the goroutine had called these. */
  static const char *const intruders[] = { "runtime.asyncPreempt", "runtime.sigpanic", NULL };
  /* Go ends its own stacks here, but the kernel's frame for the signal lies beyond. */
  gboolean is_handler = g_strcmp0 (frame->name, "runtime.sigtramp") == 0;
  gboolean is_x86_64 = abi->machine == EM_X86_64;
  gint64 ra_offset = is_x86_64 ? -8 : -(gint64) frame->size;

  if (is_one_of (frame->name, leavers) || (frame->is_outermost && !is_handler))
    return HL_RULE_OUTERMOST;
  if (frame->switches_stack)
    return HL_RULE_STACK_SWITCH;

  rule->interrupts = is_one_of (frame->name, intruders);
  rule->cfa_register = abi->sp;
  rule->cfa_offset = (gint32) frame->size + (is_x86_64 ? 8 : 0);
  if (ra_offset != 0 && !add_save (rule, abi->ra, ra_offset))
    return HL_RULE_FRAME_POINTER;
  if (frame->size > 0)
    add_save (rule, abi->fp, ra_offset - 8);
  return rule->interrupts && !is_x86_64 ? HL_RULE_GO_INTRUSION : HL_RULE_OFFSETS;
}

/* Go's own table comes before DWARF, which is slow to unpack and shows no switch of stacks. */
static void
compile_function (HlRule *rule,
                  const HlAbi *abi,
                  HlBinary *binary,
                  Dwarf_CFI *eh_frame,
                  guint64 address)
{
  const HlGoTable *go_table = hl_binary_get_go_table (binary);
  HlGoFrame go_frame;
  Dwarf_Frame *frame;

  if (go_table && hl_go_table_find_frame (go_table, address, &go_frame))
    {
      rule->kind = compile_go_frame (rule, abi, &go_frame);
      return;
    }
  frame = find_frame (binary, eh_frame, address);
  rule->kind = frame ? compile_frame (rule, abi, frame) : guess_rule (rule, abi, binary, address);
  if (rule->kind == HL_RULE_FRAME_POINTER && abi->machine == EM_X86_64)
    hl_epilogue_infer_rule (rule, binary, address + rule->is_calling, rule->is_calling);
  if (is_return_from_fiber (binary, frame, address + 1))
    rule->return_kind = HL_RETURN_FROM_FIBER;
  if (rule->kind == HL_RULE_EXPRESSIONS)
    rule->frame = frame;
  else
    free (frame);
}

void
hl_rule_compile (HlRule *self,
                 const HlAbi *abi,
                 HlBinary *binary,
                 Dwarf_CFI *eh_frame,
                 guint64 address)
{
  if (is_signal_return (binary, address, FALSE) || is_signal_return (binary, address, TRUE))
    {
      self->kind = HL_RULE_SIGNAL_RETURN;
      self->interrupts = TRUE;
      return;
    }
  compile_function (self, abi, binary, eh_frame, address);
  self->follows_no_call = abi->machine == EM_X86_64 && !follows_x86_64_call (binary, address + 1);
  if (is_signal_return (binary, address + 1, FALSE))
    self->return_kind = HL_RETURN_FROM_SIGNAL;
}
