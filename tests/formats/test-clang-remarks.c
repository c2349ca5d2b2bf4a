/* Clang's optimisation records: YAML's kinds of scalars, damage, and what Clang really writes. */

#include "formats/remarks/hl-remark-records.h"
#include "support/hl-test.h"

#define HEAD "--- !Missed\nPass: loop-vectorize\nDebugLoc: { File: a.c, Line: 3 }\nFunction: f\n"
#define REMARK(scalar) HEAD "Args:\n  - String: " scalar "\n...\n"

/* Lists the remarks, a line each, as in "f a.c:3 missed: text". */
static char *
describe (const char *record, gsize length)
{
  static const char *const kinds[] = {
    [HL_REMARK_DONE] = "done",
    [HL_REMARK_NOT_VECTORIZED] = "missed",
    [HL_REMARK_NOTE] = "note",
  };
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (record, length, NULL);
  g_autoptr (HlInput) input = hl_input_new (stream, NULL, NULL, NULL);
  g_autoptr (GPtrArray) remarks = hl_remarks_new ();
  GString *list = g_string_new (NULL);

  hl_read_clang_remarks (input, remarks);
  for (guint i = 0; i < remarks->len; i++)
    {
      const HlRemark *remark = remarks->pdata[i];

      g_string_append_printf (list, "%s %s:%u %s: %s\n", remark->symbol, remark->file, remark->line,
                              kinds[remark->kind], remark->text);
    }
  return g_string_free (list, FALSE);
}

static void
check (const char *record, const char *wanted)
{
  g_autofree char *found = describe (record, strlen (record));

  g_assert_cmpstr (found, ==, wanted);
}

/* A remark is kept on one line, so a line end in it reads as a space. */
static void
test_scalars (void)
{
  check (REMARK ("\"one\\ntwo\""), "f a.c:3 missed: one two\n");
  check (REMARK ("\"\\\"\\xE9\\u20AC\\\\\""), "f a.c:3 missed: \"é€\\\n");
  check (REMARK ("'it''s \\n'"), "f a.c:3 missed: it's \\n\n");
  check (REMARK ("'one\ntwo'"), "f a.c:3 missed: one two\n");
  check (REMARK ("|\n      one\n      two"), "f a.c:3 missed: one two\n");
  check (REMARK ("g\n    DebugLoc: { File: b.c,\n      Line: 9 }\n  - Cost: '4'"),
         "f a.c:3 missed: g4\n");
}

static void
test_damage (void)
{
  static const char record[] = REMARK ("first") REMARK ("second");

  check (REMARK ("'unclosed") REMARK ("whole"), "f a.c:3 missed: whole\n");
  check ("--- [a]\n...\n--- \n...\n" HEAD "Args: 3\n...\n", "f a.c:3 missed: \n");
  for (gsize length = strlen (REMARK ("first")); length < strlen (record) - 1; length++)
    {
      g_autofree char *found = describe (record, length);

      g_assert_cmpstr (found, ==, "f a.c:3 missed: first\n");
    }
}

/* Clang quotes and escapes these names, and folds the place over two lines. */
static void
test_real (void)
{
  g_autofree char *record = NULL;
  g_autofree char *found = NULL;

  if (!hl_test_needs_program ("clang"))
    return;
  g_free (hl_test_write_file (
      "a.c", "#line 1 \"a folder with a name so long that the place is folded/it's.c\"\n"
             "void scale (float *a, int n) { for (int i = 0; i < n; i++) a[i] *= 2; }\n"
             "#line 7 \"é\\t.c\"\n"
             "void g (int); void call (int n) { for (int i = 0; i < n; i++) g (i); }\n"));
  record = hl_test_run ("clang -O2 -g -c -fsave-optimization-record a.c && cat a.opt.yaml");
  found = describe (record, strlen (record));
  g_assert_nonnull (strstr (found, "is folded/it's.c:1 done: vectorized loop (vectorization"));
  g_assert_nonnull (strstr (found, "call é\t.c:7 missed: loop not vectorized"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/clang-remarks/scalars", test_scalars);
  g_test_add_func ("/clang-remarks/damage", test_damage);
  g_test_add_func ("/clang-remarks/real", test_real);
  return g_test_run ();
}
