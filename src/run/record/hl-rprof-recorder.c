/* Records R with its own profiler. The command is left as it is: each R process that it starts
 * finds helpers/hotline-rprof.R through a variable, and writes a file of its own. */

#include <glib/gi18n.h>

#include "run/record/hl-recorder-support.h"

#define PROCESS_FILE_NAME "process"

/* R's own start, which comes before the first sample, takes a good part of this. */
#define LEAST_GAP_S 0.5
#define LEAST_WAIT_S 0.1
#define LEAST_GAP_SHARE 0.1

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *program = hl_run_config_dup_program (config);
  g_auto (GStrv) shebang = hl_program_read_shebang (program, HL_LANGUAGE_R);

  /* Any other program brings an R of its own, which need not be on PATH. */
  if (shebang || hl_program_find_script_language (program) != HL_LANGUAGE_R)
    return TRUE;
  return hl_recorder_require ("Rscript", "r-base-core", result);
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *starter = hl_recorder_find_helper ("hotline-rprof.R", result);
  g_autofree char *library =
      starter ? hl_recorder_find_helper ("libhotline-rprof.so", result) : NULL;
  g_autofree char *output = g_build_filename (plan->scratch, PROCESS_FILE_NAME, NULL);
  g_autofree char *users = hl_recorder_dup_users_variable (plan, "R_TESTS");

  if (!library)
    return FALSE;
  if (users && *users && !g_str_equal (users, starter))
    hl_run_plan_set_variable (plan, "HOTLINE_RPROF_R_TESTS", users);
  hl_run_plan_set_variable (plan, "R_TESTS", starter);
  hl_run_plan_set_variable (plan, "HOTLINE_RPROF_LIBRARY", library);
  hl_run_plan_set_variable (plan, "HOTLINE_RPROF_OUTPUT", output);
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  return TRUE;
}

/* A worker may outlive the program, and be in the middle of a line. */
static gboolean
append_whole_lines (GOutputStream *output, const char *path, GError **error)
{
  g_autofree char *text = NULL;
  const char *last;
  gsize length;

  if (!g_file_get_contents (path, &text, &length, error))
    return FALSE;
  last = memrchr (text, '\n', length);
  return !last || g_output_stream_write_all (output, text, last + 1 - text, NULL, NULL, error);
}

/* The files are joined, and not merged, as one process may show whose a function of another is. */
static gboolean
collect (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) paths = hl_run_plan_list_files (plan, PROCESS_FILE_NAME);
  g_autoptr (GFile) file = g_file_new_for_path (plan->output);
  g_autoptr (GFileOutputStream) output = NULL;
  g_autoptr (GError) error = NULL;

  if (paths->len == 0)
    return hl_run_result_fail (result,
                               _ ("Choose an R script, or a program that starts R and passes on "
                                  "its environment. The terminal may say more."),
                               _ ("No R process was recorded"));
  output = g_file_create (file, G_FILE_CREATE_PRIVATE, cancellable, &error);
  for (guint i = 0; !error && i < paths->len; i++)
    append_whole_lines (G_OUTPUT_STREAM (output), paths->pdata[i], &error);
  return !error || hl_run_result_fail (result, NULL, "%s", error->message);
}

/* Rprof samples only R, and only while it runs. The figures of the process tell how much that
 * misses. */
static void
review (const HlRunConfig *config,
        const HlProfile *profile,
        const HlRepeat *repeat,
        HlRunResult *result)
{
  double wall_s = repeat->wall_ns / 1e9;
  double cpu_s = (repeat->user_ns + repeat->system_ns) / 1e9;
  double seen_s = repeat->cost / 1e9;
  /* The figures lack the workers that nobody waited for, and the profile has them. */
  double waited_s = wall_s - MAX (cpu_s, seen_s);

  if (repeat->user_ns == HL_UNKNOWN || hl_run_config_is_for_server (config))
    return;
  if (cpu_s - seen_s > MAX (LEAST_GAP_S, cpu_s * LEAST_GAP_SHARE))
    hl_run_result_warn (result,
                        _ ("It misses R’s start with your .Rprofile, other programs, and workers "
                           "that end within 10 ms."),
                        /* Translators: the time that was missed, and the whole */
                        _ ("Rprof did not see %.2f s of %.2f s of processor time"), cpu_s - seen_s,
                        cpu_s);
  if (waited_s > MAX (LEAST_WAIT_S, wall_s * LEAST_GAP_SHARE))
    hl_run_result_warn (result,
                        _ ("Rprof does not see time spent asleep, or waiting for input or for a "
                           "free processor."),
                        /* Translators: the time spent waiting, and the whole */
                        _ ("The program waited for %.2f s of %.2f s"), waited_s, wall_s);
}

const HlRecorder hl_rprof_recorder = {
  .name = "rprof",
  .title = "Rprof",
  .summary = N_ ("Samples the functions and lines of an R script"),
  .languages = HL_LANGUAGE_R,
  .probe = probe,
  .probed_fields = (const char *const[]){ "program", "folder", NULL },
  .plan = make_plan,
  .collect = collect,
  .review = review,
};
