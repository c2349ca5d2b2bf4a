/* A program that is built with -pg records itself, and writes a gmon.out as it exits. Hotline's
 * preloaded library lets it start paused, and has the file written at other endings too. */

#include <glib/gi18n.h>

#include "run/record/hl-recorder-support.h"

/* A gap of a few 10 ms samples, or of a tenth of the run, may be sampling error. */
#define LEAST_GAP_S 0.05
#define LEAST_GAP_SHARE 0.1

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  gboolean starts_paused = *plan->config->start_paused != '\0';
  gboolean is_preloaded;

  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  hl_run_plan_set_variable (plan, "GMON_OUT_PREFIX", plan->output);
  hl_run_plan_set_variable (plan, "HOTLINE_GPROF", "1");
  if (starts_paused)
    hl_run_plan_set_variable (plan, "HOTLINE_START_PAUSED", "1");
  is_preloaded = hl_recorder_preload_own (plan);
  if (starts_paused && !is_preloaded)
    return hl_run_result_fail (result,
                               _ ("Link it dynamically, or call hotline_pause() at its start."),
                               _ ("gprof cannot start this program paused"));
  return TRUE;
}

static double
get_sampled_s (const HlProfile *profile)
{
  HlId metric = hl_profile_find_metric (profile, "time");
  gint64 total_ns = 0;

  for (guint i = 0; metric != HL_NONE && i < profile->n_samples; i++)
    total_ns += profile->sample_values[metric][i];
  return total_ns / 1e9;
}

/* gprof samples only the executable, and only while it runs. The figures of the process tell how
 * much that misses. */
static void
review (const HlRunConfig *config,
        const HlProfile *profile,
        const HlRepeat *repeat,
        HlRunResult *result)
{
  double wall_s = repeat->wall_ns / 1e9;
  double cpu_s = (repeat->user_ns + repeat->system_ns) / 1e9;
  double unseen_s = cpu_s - get_sampled_s (profile);

  if (!*config->start_paused && unseen_s > MAX (LEAST_GAP_S, cpu_s * LEAST_GAP_SHARE))
    hl_run_result_warn (
        result,
        *config->link_static
            ? _ ("It misses other processes, and part of the time in threads and the kernel.")
            : _ ("It misses shared libraries, other processes, and part of the time in threads and "
                 "the kernel. "
                 "Record with the sampler, or turn on “Link Statically” to see the libraries."),
        /* Translators: the time that was missed, and the whole */
        _ ("gprof did not see %.2f s of %.2f s of processor time"), unseen_s, cpu_s);
  if (wall_s - cpu_s > MAX (LEAST_GAP_S, wall_s * LEAST_GAP_SHARE))
    hl_run_result_warn (result,
                        _ ("gprof does not see time spent asleep, or waiting for input or for a "
                           "free processor."),
                        /* Translators: the time spent waiting, and the whole */
                        _ ("The program waited for %.2f s of %.2f s"), wall_s - cpu_s, wall_s);
}

const HlRecorder hl_gprof_recorder = {
  .name = "gprof",
  .title = "gprof",
  .summary = N_ ("Measures time, in a program that is built for it"),
  .traits = HL_RECORDER_NEEDS_GPROF | HL_RECORDER_REPEATS_FORKS | HL_RECORDER_CAN_START_PAUSED,
  .compile_flags = "-g -pg",
  .plan = make_plan,
  .review = review,
};
