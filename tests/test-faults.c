/* Small inputs for the faults that fuzzing found. Most show only under the sanitizers. */

#include "hl-test.h"

#include "analysis/hl-findings.h"

static gboolean
has_too_few_samples (const char *text)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (text, "samples");
  g_autoptr (GArray) findings = hl_findings_new (graph);

  for (guint i = 0; i < findings->len; i++)
    if (g_str_equal (g_array_index (findings, HlFinding, i).kind, "few-samples"))
      return TRUE;
  return FALSE;
}

static void
test_negative_count (void)
{
  g_assert_true (has_too_few_samples ("a;b 1\na;c 0.25\n"));
  g_assert_false (has_too_few_samples ("a;b -1\na;c 0.25\n"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/faults/negative-count", test_negative_count);
  return g_test_run ();
}
