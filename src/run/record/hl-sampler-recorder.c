/* Records with Hotline's own sampler, a helper that traces the program as a debugger does. Its
 * source is in src/sampler. */

#include <glib/gi18n.h>

#include "run/record/hl-recorder-support.h"

#define SAMPLER_NAME "hotline-sampler"
#define YAMA_SETTING "/proc/sys/kernel/yama/ptrace_scope"
/* Names a rank's live profile by the sampler's process, as the sampler itself names its output. */
#define RANK_SCRIPT "sampler=$1; shift; exec \"$sampler\" --live \"$0.$$\" \"$@\""

static const HlPreset presets[] = {
  { .name = "time", .title = N_ ("Time") },
  { .name = "interpreter", .title = N_ ("Time, with Python’s own C functions") },
  { 0 },
};

static char *
find_sampler (HlRunResult *result)
{
  char *path = hl_host_find_helper (SAMPLER_NAME);

  if (!path)
    hl_run_result_fail (result,
                        _ ("It is built for x86-64 and AArch64 only. Choose another recorder."),
                        _ ("The sampler is not installed"));
  return path;
}

/* Guesses why tracing was refused. */
static const char *
find_remedy (const HlRunConfig *config)
{
  g_autofree char *scope = NULL;

  g_file_get_contents (YAMA_SETTING, &scope, NULL, NULL);
  if (scope && *scope >= '2')
    return _ ("The setting kernel.yama.ptrace_scope forbids tracing. Have it set to 1, or choose "
              "another recorder.");
  if (scope && *scope == '1' && *config->attach)
    return _ ("The setting kernel.yama.ptrace_scope allows tracing only the programs that Hotline "
              "starts. Start the program from Hotline, record with perf, or have it set to 0.");
  if (*config->attach)
    return _ ("The process must be your own, and not be under a debugger.");
  return _ ("A debugger, or the rules of a container, may forbid tracing. Choose another recorder "
            "if so.");
}

/* Behind a launcher the plan has no FIFOs, and the sampler is resumed only through those. */
static gboolean
check_config (const HlRunConfig *config, HlRunResult *result)
{
  if (*config->start_paused && *config->launcher)
    return hl_run_result_fail (result, _ ("Record with perf, gprof or Callgrind."),
                               _ ("Behind a launcher, nothing could resume the sampler"));
  return TRUE;
}

static gboolean
probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autofree char *sampler = find_sampler (result);
  const char *starting[] = { sampler, "--probe", NULL };
  const char *attaching[] = { sampler, "--probe", "--attach", config->attach, NULL };
  g_autofree char *answer = NULL;
  gboolean has_succeeded;

  if (!sampler)
    return FALSE;
  answer = hl_host_ask ("/", *config->attach ? attaching : starting, &has_succeeded, cancellable);
  if (has_succeeded)
    return TRUE;
  return hl_run_result_fail (result, find_remedy (config),
                             _ ("The sampler cannot trace the program (%s)"), g_strstrip (answer));
}

static gboolean
make_plan (HlRunPlan *plan, HlRunResult *result)
{
  g_autofree char *sampler = find_sampler (result);

  if (!sampler)
    return FALSE;
  if (plan->rank_live)
    g_strv_builder_add_many (plan->argv, "/bin/sh", "-c", RANK_SCRIPT, plan->rank_live, NULL);
  g_strv_builder_add_many (plan->argv, sampler, "--output", plan->output, NULL);
  if (plan->live)
    g_strv_builder_add_many (plan->argv, "--live", plan->live, NULL);
  if (plan->control)
    g_strv_builder_add_many (plan->argv, "--control", plan->control, "--acknowledge",
                             plan->acknowledgement, NULL);
  if (g_str_equal (plan->config->preset, "interpreter"))
    g_strv_builder_add (plan->argv, "--interpreter");
  if (plan->starts_paused)
    g_strv_builder_add (plan->argv, "--paused");
  if (*plan->config->attach)
    g_strv_builder_add_many (plan->argv, "--attach", plan->config->attach, NULL);
  else
    g_strv_builder_add (plan->argv, "--");
  g_strv_builder_addv (plan->argv, (const char **) plan->command);
  return TRUE;
}

const HlRecorder hl_sampler_recorder = {
  .name = "sampler",
  .title = N_ ("Sampler"),
  .summary = N_ ("Measures running and waiting, in any program as it is"),
  .traits = HL_RECORDER_CAN_PAUSE | HL_RECORDER_CAN_START_PAUSED | HL_RECORDER_CAN_ATTACH
            | HL_RECORDER_SEES_INTERPRETER,
  .languages = HL_LANGUAGE_PYTHON | HL_LANGUAGE_JAVASCRIPT,
  .presets = presets,
  .check_config = check_config,
  .probe = probe,
  .plan = make_plan,
};
