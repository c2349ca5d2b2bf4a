/* Plans an execution, relays between the user and the recorder while it runs, and then corrects its
 * figures by what the profile tells. */

#include "run/record/hl-recording.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#include "analysis/compare/hl-disturbance.h"
#include "run/record/hl-recorder-output.h"

/* A program can end before its first sample, but it never takes no time. */
#define LEAST_TIMED_NS 1000000
/* As perf sends it: "ack\n" and a NUL. */
#define ACKNOWLEDGEMENT_BYTES 5

/* Passes live profiles from the recorder to the user, and pauses from the user to the recorder. */
typedef struct
{
  const HlRunPlan *plan;
  const HlRunControls *controls;
  struct timespec live_time; /* of the last live profile that was passed on */
  int control_fd;            /* -1 if the recorder cannot pause */
  int acknowledgement_fd;
  int pause_toggles; /* how many of the user's have been passed on */
  /* Acknowledgements of our own orders, which the program must not take for those of its own. */
  int n_awaited;
} Relay;

static void
relay_live_profile (Relay *self)
{
  GStatBuf info;

  if (g_stat (self->plan->live, &info) != 0
      || memcmp (&info.st_mtim, &self->live_time, sizeof self->live_time) == 0)
    return;
  self->live_time = info.st_mtim;
  hl_run_controls_show_live_profile (self->controls, hl_recorder_output_load_live (self->plan));
}

static gboolean
is_paused (const Relay *self)
{
  gboolean started_paused = *self->plan->config->start_paused != '\0';

  return self->pause_toggles % 2 == 0 ? started_paused : !started_paused;
}

static void
relay_pause (Relay *self)
{
  const char *order = is_paused (self) ? "enable\n" : "disable\n";
  char answer[ACKNOWLEDGEMENT_BYTES];

  if (self->n_awaited > 0 && read (self->acknowledgement_fd, answer, sizeof answer) > 0)
    self->n_awaited--;
  if (self->pause_toggles >= hl_run_controls_get_pause_toggles (self->controls))
    return;
  if (write (self->control_fd, order, strlen (order)) > 0)
    {
      self->pause_toggles++;
      self->n_awaited++;
    }
}

static void
relay_tick (gpointer data)
{
  Relay *self = data;

  if (self->plan->live)
    relay_live_profile (self);
  if (self->control_fd >= 0)
    relay_pause (self);
}

/* The FIFO is held open at both ends, so that nobody blocks on opening it or sees it end. `path`
 * may be NULL. */
static int
open_fifo (const char *path)
{
  if (!path || mkfifo (path, 0600) != 0)
    return -1;
  return open (path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

static HlExecution
execute_plan (const HlRunPlan *plan,
              const HlBuiltProgram *program,
              gboolean is_quiet,
              const HlRunControls *controls,
              HlRunResult *result)
{
  int pause_toggles = hl_run_controls_get_pause_toggles (controls);
  /* A pause that has been resumed belongs to an earlier repeat, but one that lasts goes on. */
  Relay relay = { .plan = plan,
                  .controls = controls,
                  .pause_toggles = pause_toggles - pause_toggles % 2 };
  HlExecutionOptions options = { .argv = (const char *const *) plan->command_line,
                                 .is_quiet = is_quiet,
                                 .load_report = plan->load_report,
                                 .tick = relay_tick,
                                 .data = &relay };
  HlExecution execution;

  hl_host_remove (plan->scratch);
  g_mkdir (plan->scratch, 0700);
  relay.control_fd = open_fifo (plan->control);
  relay.acknowledgement_fd = open_fifo (plan->acknowledgement);
  execution = hl_execute (program, &options, controls, result);
  if (relay.control_fd >= 0)
    close (relay.control_fd);
  if (relay.acknowledgement_fd >= 0)
    close (relay.acknowledgement_fd);
  return execution;
}

/* Elapsed time is that from the first sample or wait to the last. The other figures of the process
 * are the recorder's as much as the program's, so they are dropped. */
static void
time_by_profile (HlRepeat *figures, const HlProfile *profile)
{
  gint64 start_ns = profile->n_samples > 0 ? profile->start_ns : G_MAXINT64;
  gint64 end_ns = profile->end_ns;

  for (const HlWait *wait = profile->waits; wait < profile->waits + profile->n_waits; wait++)
    {
      start_ns = MIN (start_ns, wait->start_ns);
      end_ns = MAX (end_ns, wait->end_ns);
    }
  figures->wall_ns = MAX (end_ns - MIN (start_ns, end_ns), LEAST_TIMED_NS);
  figures->user_ns = HL_UNKNOWN;
  figures->system_ns = HL_UNKNOWN;
  figures->peak_bytes = HL_UNKNOWN;
}

/* A recorder that times the program itself leaves out its own start and finish. */
static void
prefer_recorders_figures (HlRepeat *figures, const HlProfile *profile)
{
  const GArray *repeats = hl_profile_get_run_facts (profile)->repeats;
  const HlRepeat *recorded;

  if (repeats->len != 1)
    return;
  recorded = &g_array_index (repeats, HlRepeat, 0);
  figures->wall_ns = recorded->wall_ns;
  figures->user_ns = recorded->user_ns;
  figures->system_ns = recorded->system_ns;
  figures->peak_bytes = recorded->peak_bytes;
  figures->overhead_ns = recorded->overhead_ns;
  figures->queued_ns = recorded->queued_ns;
}

static void
time_without_recorder (HlRepeat *figures, const HlRecorder *recorder, const HlProfile *profile)
{
  double whole_ns = MAX (figures->wall_ns, 1);

  if (recorder->traits & HL_RECORDER_TIMES_BY_PROFILE)
    time_by_profile (figures, profile);
  prefer_recorders_figures (figures, profile);
  /* Other work was measured over the recorder's start and end as well. */
  if (figures->others_ns != HL_UNKNOWN)
    figures->others_ns = (gint64) (figures->others_ns * CLAMP (figures->wall_ns / whole_ns, 0, 1));
}

static void
complete_figures (HlExecution *execution, const HlRecorder *recorder)
{
  const HlProfile *profile = execution->profile;
  HlRepeat *figures = &execution->figures;

  figures->overhead_ns = hl_bound_overhead_ns (profile);
  figures->queued_ns = HL_UNKNOWN;
  if (!execution->is_timed_by_load)
    time_without_recorder (figures, recorder, profile);
  for (HlId i = 0; i < profile->n_samples; i++)
    figures->cost += profile->sample_values[profile->default_metric][i];
}

static HlLiveProfiles
choose_live_profiles (const HlRunSetup *setup, gboolean is_repeat, const HlRunControls *controls)
{
  if (*setup->launcher)
    return HL_LIVE_RANKS;
  return controls->progress && !is_repeat ? HL_LIVE_WHOLE : HL_LIVE_NONE;
}

HlExecution
hl_execute_recorded (const HlBuiltProgram *program,
                     gboolean is_repeat,
                     const HlRunControls *controls,
                     HlRunResult *result)
{
  HlExecution execution = { 0 };
  g_autoptr (HlRunPlan) plan = NULL;
  const HlRecorder *recorder;

  g_return_val_if_fail (program != NULL && controls != NULL && result != NULL, execution);

  recorder = program->setup->recorder;
  hl_run_controls_show_stage (controls, HL_RUN_STAGE_RECORDING);
  plan =
      hl_run_plan_new (program->setup, program->path, program->arguments, program->scratch->folder,
                       choose_live_profiles (program->setup, is_repeat, controls), result);
  if (!plan)
    return execution;
  execution = execute_plan (plan, program, is_repeat, controls, result);
  if (!execution.outcome)
    return execution;

  /* Stopping the program must not lose its profile, so the rest cannot be cancelled. */
  hl_run_controls_show_stage (controls, HL_RUN_STAGE_LOADING);
  if (recorder->collect && !recorder->collect (plan, result, NULL))
    return execution;
  execution.profile = hl_recorder_output_load (plan, program, execution.pid, result);
  if (!execution.profile)
    return execution;

  complete_figures (&execution, recorder);
  hl_execution_read_written_files (&execution, program->setup, execution.profile);
  if (recorder->review)
    recorder->review (plan->config, execution.profile, &execution.figures, result);
  return execution;
}
