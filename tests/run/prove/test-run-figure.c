/* Each figure of a run says what it is. */

#include "support/hl-test.h"

#include "model/record/hl-record.h"
#include "present/hl-figure-words.h"
#include "run/prove/hl-run-figure.h"

static void
check_figure (const char *recorder, const char *metric, const char *wanted)
{
  g_autoptr (HlRunFacts) facts = hl_run_facts_new ();
  HlRepeat repeat = HL_UNKNOWN_REPEAT;
  g_autofree char *figure = NULL;

  g_assert_null (hl_run_figure_dup (facts));
  g_free (facts->config->recorder);
  facts->config->recorder = g_strdup (recorder);
  facts->metric = g_strdup (metric);
  repeat.wall_ns = 319000000;
  repeat.cost = 2 << 20;
  g_array_append_val (facts->repeats, repeat);
  figure = hl_run_figure_dup (facts);
  g_assert_cmpstr (figure, ==, wanted);
}

static void
test_stored (void)
{
  check_figure ("sampler", "wall", "319 ms elapsed");
  check_figure ("callgrind", "Ir", "2.10 M Ir");
  check_figure ("heaptrack", "peak", "2.00 MiB peak");
}

static void
test_recorded (void)
{
  g_autofree char *said = hl_test_run ("$HOTLINE_CLI record --repeat 3 -o run -- true 2>&1");
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "run", NULL);
  g_autoptr (HlCallGraph) wall = hl_test_load_file (path, NULL, "wall");
  g_autoptr (HlCallGraph) cpu = hl_test_load_file (path, NULL, "cpu");
  g_autofree char *figure = hl_run_figure_dup (hl_profile_get_run_facts (wall->original));

  g_assert_true (g_str_has_suffix (figure, " elapsed"));
  g_assert_nonnull (strstr (said, figure));
  g_assert_cmpstr (hl_call_graph_name_cost (wall), ==, "sampled time");
  g_assert_cmpstr (hl_call_graph_name_cost (cpu), ==, "processor time");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/run-figure/stored", test_stored);
  g_test_add_func ("/run-figure/recorded", test_recorded);
  return g_test_run ();
}
