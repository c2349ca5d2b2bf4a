/* Finding callers in code that has neither call frame information nor frame pointers. */

#include <stdlib.h>

#include "support/hl-test-runner.h"
#include "symbols/disasm/hl-code-reader.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/unwind/hl-epilogue.h"

#define NO_TABLES "-fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer"

static HlBinary *
open_binary (const char *name)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);
  HlBinary *binary = hl_binary_open (path, NULL, NULL);

  g_assert_nonnull (binary);
  return binary;
}

/* Returns whether the inferred rule could be compared with the compiler's own. */
static gboolean
compare_rules (HlBinary *binary, Dwarf_CFI *cfi, guint64 address, gboolean is_calling)
{
  g_autofree Dwarf_Frame *frame = NULL;
  HlRule rule = { 0 };
  Dwarf_Op *ops;
  gsize n;

  hl_epilogue_infer_rule (&rule, binary, address, is_calling);
  if (!rule.is_inferred || dwarf_cfi_addrframe (cfi, address - is_calling, &frame) != 0
      || dwarf_frame_cfa (frame, &ops, &n) != 0 || n != 1 || ops[0].number != rule.cfa_register)
    return FALSE;
  if ((gint64) ops[0].number2 != rule.cfa_offset)
    g_test_fail_printf ("The frame at %#" G_GINT64_MODIFIER "x is not %d bytes", address,
                        rule.cfa_offset);
  return TRUE;
}

/* At each instruction, what is inferred without names must be what the compiler says. */
static void
test_against_compiler (gconstpointer flags)
{
  g_autoptr (HlBinary) binary = NULL;
  g_autoptr (HlCodeReader) reader = NULL;
  guint n_instructions = 0, n_compared = 0;
  Dwarf_CFI *cfi;
  GElf_Shdr text;

  g_free (hl_test_run ("cc %s -s -o program \"$PROGRAMS/untabled.c\"", (const char *) flags));
  binary = open_binary ("program");
  reader = hl_code_reader_new (binary);
  cfi = dwarf_getcfi_elf (binary->elf);
  g_assert_nonnull (gelf_getshdr (hl_binary_find_section (binary, ".text"), &text));
  for (guint64 address = text.sh_addr; address < text.sh_addr + text.sh_size; n_instructions++)
    {
      const HlInstruction *instruction = hl_code_reader_get (reader, address);

      if (instruction->work != HL_WORK_PADDING)
        n_compared += compare_rules (binary, cfi, address, FALSE);
      address += instruction->size;
      if (instruction->flow == HL_FLOW_CALL)
        compare_rules (binary, cfi, address, TRUE);
    }
  dwarf_cfi_end (cfi);
  g_assert_cmpuint (n_compared, >, n_instructions / 5);
}

static double
get_share (const HlCallGraph *graph, const char *name)
{
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (g_str_equal (graph->profile->functions[f].name, name))
      return (double) graph->costs[f].total / graph->total;
  return 0;
}

static void
test_recorded (gconstpointer compiler)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_program (compiler))
    return;
  g_free (hl_test_run ("%s -O2 " NO_TABLES " -o program \"$PROGRAMS/untabled.c\"",
                       (const char *) compiler));
  result = hl_test_record_or_skip ("sampler", "program", "program");
  if (!result)
    return;
  graph = hl_test_analyse (result->profile, NULL);
  g_assert_cmpfloat (get_share (graph, "main"), >, 0.9);
  g_assert_cmpfloat (get_share (graph, HL_BROKEN_STACK), <, 0.1);
  g_assert_cmpfloat (get_share (graph, "doze"), >, 0);
  g_assert_cmpfloat (get_share (graph, "grow_frame"), >, get_share (graph, "format"));
}

/* In a stripped library, a symbol without a size must not cover the hidden function after it. */
static void
test_symbol_without_size (void)
{
  g_autoptr (HlBinary) binary = NULL;
  GElf_Shdr text;

  g_free (hl_test_write_file ("code.s", ".globl shown\n.type shown, @function\n"
                                        "shown: jz 1f\nret\n1: ret\nhidden: nop\nret\n"));
  g_free (hl_test_run ("cc -shared -nostdlib -s -o library code.s"));
  binary = open_binary ("library");
  g_assert_nonnull (gelf_getshdr (hl_binary_find_section (binary, ".text"), &text));
  g_assert_cmpstr (hl_binary_find_symbol (binary, text.sh_addr + 3)->name, ==, "shown");
  g_assert_null (hl_binary_find_symbol (binary, text.sh_addr + 4));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/epilogues/against-compiler/O0", "-O0", test_against_compiler);
  g_test_add_data_func ("/epilogues/against-compiler/O2", "-O2", test_against_compiler);
  g_test_add_data_func ("/epilogues/against-compiler/Os", "-Os -fstack-protector-all",
                        test_against_compiler);
  g_test_add_data_func ("/epilogues/recorded/glibc", "cc", test_recorded);
  g_test_add_data_func ("/epilogues/recorded/musl", "musl-gcc", test_recorded);
  g_test_add_func ("/epilogues/symbol-without-size", test_symbol_without_size);
  return g_test_run ();
}
