/* A program that is built with --coverage counts its own lines. The helper hotline-gcov then has
 * gcov turn those counts into a profile. */

#include <glib/gi18n.h>

#include "run/record/hl-recorder-support.h"

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  return hl_recorder_require ("gcov", "gcc", result);
}

static char *
dup_counts_folder (const HlRunPlan *plan)
{
  return g_build_filename (plan->scratch, "counts", NULL);
}

/* Left alone, the program would add to the user's own counts, beside its objects. Processes and
 * ranks add to the same files, under a lock. */
static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *counts = dup_counts_folder (plan);

  hl_run_plan_set_variable (plan, "GCOV_PREFIX", counts);
  hl_run_plan_set_variable (plan, "GCOV_PREFIX_STRIP", "0");
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  return TRUE;
}

static gboolean
collect (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *counts = dup_counts_folder (plan);

  if (!g_file_test (counts, G_FILE_TEST_IS_DIR))
    return hl_run_result_fail (result,
                               _ ("It must be built with --coverage, which Hotline adds to a build "
                                  "command, and must end by itself."),
                               _ ("The program left no counts"));
  return hl_recorder_call_helper (plan, "hotline-gcov",
                                  (const char *[]){ counts, plan->output, NULL }, result);
}

const HlRecorder hl_gcov_recorder = {
  .name = "gcov",
  .title = "gcov",
  .summary = N_ ("Counts exactly how often each line runs, in a program that GCC builds for it"),
  .traits = HL_RECORDER_COUNTS,
  /* Optimising merges lines and inlines functions before they are counted. */
  .compile_flags = "-g -O0 --coverage -fprofile-update=atomic",
  .probe = probe,
  .plan = make_plan,
  .collect = collect,
};
