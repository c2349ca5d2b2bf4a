/* Small inputs for the faults that fuzzing found. Most show only under the sanitizers. */

#include "support/hl-test.h"

#include "analysis/findings/hl-findings.h"
#include "base/hl-cursor.h"
#include "present/findings/hl-finding-words.h"

static gboolean
has_too_few_samples (const char *text)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (text, "samples");
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);

  for (guint i = 0; i < findings->len; i++)
    if (g_str_equal (hl_finding_get_kind (&g_array_index (findings, HlFinding, i)), "few-samples"))
      return TRUE;
  return FALSE;
}

static void
test_negative_count (void)
{
  g_assert_true (has_too_few_samples ("a;b 1\na;c 0.25\n"));
  g_assert_false (has_too_few_samples ("a;b -1\na;c 0.25\n"));
}

static void
test_frame_is_no_object (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_json ("{'shared': {'frames': [7]}, 'profiles': [{'type': 'sampled', 'samples': "
                         "[[0]], 'weights': [1]}]}",
                         NULL);

  g_assert_cmpuint (graph->profile->functions[0].module, ==, HL_NONE);
  g_assert_cmpuint (graph->profile->functions[0].file, ==, HL_NONE);
}

/* A cursor that has failed must refuse even 0 bytes. Otherwise a loop over a file's count of empty
 * items would go on past the file's end. */
static void
test_nothing_after_failure (void)
{
  HlCursor cursor = hl_cursor_new ("ab", 2, FALSE);

  g_assert_nonnull (hl_cursor_take (&cursor, 0, 1));
  g_assert_null (hl_cursor_take (&cursor, 3, 1));
  g_assert_null (hl_cursor_take (&cursor, 0, 1));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/faults/negative-count", test_negative_count);
  g_test_add_func ("/faults/frame-is-no-object", test_frame_is_no_object);
  g_test_add_func ("/faults/nothing-after-failure", test_nothing_after_failure);
  return g_test_run ();
}
