#include "state/hl-session.h"

#include <glib/gi18n.h>

#include "run/record/hl-recorder.h"

#define POLL_MS 100
/* By the end of a longer run, the user may be doing something else. */
#define LONG_RUN_US (10 * G_TIME_SPAN_SECOND)

struct _HlSession
{
  GObject parent_instance;

  HlRunConfig *config;
  HlRunResult *result;

  /* These are of the run that is going on. */
  HlRunRequest request;
  HlConfirmation *confirmation; /* nullable */
  HlRunProgress progress;
  GCancellable *cancellable; /* NULL unless there is one */
  char *status;
  guint poll_source;
  gint64 start_us;
};

G_DEFINE_FINAL_TYPE (HlSession, hl_session, G_TYPE_OBJECT)

enum
{
  CHANGED,
  PROGRESSED,
  LIVE,
  FINISHED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static char *
describe_progress (HlSession *self)
{
  HlRunStage stage = g_atomic_int_get (&self->progress.stage);
  int repeat = g_atomic_int_get (&self->progress.repeat);
  int n_repeats = g_atomic_int_get (&self->progress.n_repeats);

  if (g_cancellable_is_cancelled (self->cancellable))
    return g_strdup (_ ("Stopping…"));
  if (stage == HL_RUN_STAGE_TIMING_BASELINE)
    /* Translators: the number of this repeat, and of all */
    return g_strdup_printf (_ ("Timing the old version, %d of %d…"), repeat + 1, n_repeats);
  if (stage == HL_RUN_STAGE_TIMING)
    /* Translators: the number of this repeat, and of all */
    return g_strdup_printf (_ ("Timing the new version, %d of %d…"), repeat + 1, n_repeats);
  if (repeat > 0)
    /* Translators: the number of this repeat, and of all */
    return g_strdup_printf (_ ("Repeating, %d of %d…"), repeat + 1, n_repeats);
  if (stage == HL_RUN_STAGE_RECORDING)
    return g_strdup (hl_session_is_paused (self) ? _ ("Running, not recording…") : _ ("Running…"));
  return g_strdup (stage == HL_RUN_STAGE_BUILDING ? _ ("Building…") : _ ("Reading the profile…"));
}

static gboolean
poll_progress (gpointer data)
{
  HlSession *self = data;
  g_autoptr (HlProfile) live = g_atomic_pointer_exchange (&self->progress.live, NULL);
  g_autofree char *old = self->status;

  self->status = describe_progress (self);
  if (g_strcmp0 (old, self->status) != 0)
    g_signal_emit (self, signals[PROGRESSED], 0);
  if (live)
    g_signal_emit (self, signals[LIVE], 0, live);
  return G_SOURCE_CONTINUE;
}

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  HlSession *self = source;

  g_task_return_pointer (task, hl_runner_run (&self->request, self->cancellable),
                         (GDestroyNotify) hl_run_result_free);
}

static void
notify_desktop (HlSession *self, GApplication *application)
{
  g_autoptr (GNotification) notification =
      g_notification_new (self->result->failure ? _ ("The run failed") : _ ("The run has ended"));
  g_autofree char *name = g_filename_display_basename (self->request.config->program);

  g_notification_set_body (notification,
                           self->result->failure ? self->result->failure->text : name);
  g_application_send_notification (application, "run", notification);
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer data)
{
  HlSession *self = HL_SESSION (source);
  GApplication *application = g_application_get_default ();

  self->result = g_task_propagate_pointer (G_TASK (result), NULL);
  if (g_get_monotonic_time () - self->start_us > LONG_RUN_US
      && !g_cancellable_is_cancelled (self->cancellable))
    notify_desktop (self, application);
  close (self->request.terminal_fd);
  hl_run_config_free ((HlRunConfig *) self->request.config);
  g_clear_pointer (&self->confirmation, hl_confirmation_free);
  g_clear_pointer (&self->progress.live, hl_profile_unref);
  g_clear_handle_id (&self->poll_source, g_source_remove);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->status, g_free);
  g_signal_emit (self, signals[CHANGED], 0);
  g_signal_emit (self, signals[FINISHED], 0);
  /* The application outlives its windows until the run is stored. */
  g_application_release (application);
}

static void
hl_session_finalize (GObject *object)
{
  HlSession *self = HL_SESSION (object);

  hl_run_config_free (self->config);
  g_clear_pointer (&self->result, hl_run_result_free);

  G_OBJECT_CLASS (hl_session_parent_class)->finalize (object);
}

static void
hl_session_class_init (HlSessionClass *klass)
{
  static const char *const names[N_SIGNALS] = { "changed", "progressed", "live", "finished" };

  G_OBJECT_CLASS (klass)->finalize = hl_session_finalize;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, i == LIVE, G_TYPE_POINTER);
}

static void
hl_session_init (HlSession *self)
{
  self->config = hl_run_config_new ();
}

HlSession *
hl_session_new (void)
{
  return g_object_new (HL_TYPE_SESSION, NULL);
}

HlRunConfig *
hl_session_get_config (HlSession *self)
{
  return self->config;
}

void
hl_session_set_config (HlSession *self, const HlRunConfig *config)
{
  g_autoptr (HlRunConfig) old = self->config;

  self->config = hl_run_config_copy (config);
  if (!g_str_equal (old->program, config->program))
    g_clear_pointer (&self->result, hl_run_result_free);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
hl_session_ignore (HlSession *self, const HlIgnoring *ignoring)
{
  hl_ignoring_apply (ignoring, self->config);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
hl_session_start (HlSession *self, int terminal_fd, HlConfirmation *confirmation)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (self->cancellable == NULL);

  g_clear_pointer (&self->result, hl_run_result_free);
  self->progress = (HlRunProgress){ 0 };
  self->confirmation = confirmation;
  self->request = (HlRunRequest){ .config = hl_run_config_copy (self->config),
                                  .terminal_fd = terminal_fd,
                                  .progress = &self->progress,
                                  .confirmation = confirmation };
  self->cancellable = g_cancellable_new ();
  self->status = describe_progress (self);
  self->start_us = g_get_monotonic_time ();
  self->poll_source = g_timeout_add (POLL_MS, poll_progress, self);
  g_application_hold (g_application_get_default ());
  task = g_task_new (self, NULL, on_finished, NULL);
  g_task_run_in_thread (task, run_in_thread);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
hl_session_stop (HlSession *self)
{
  g_cancellable_cancel (self->cancellable);
}

void
hl_session_note_typing (HlSession *self)
{
  g_atomic_int_set (&self->progress.was_typed_to, TRUE);
}

gboolean
hl_session_can_pause (HlSession *self)
{
  const HlRecorder *recorder =
      self->cancellable ? hl_recorder_find (self->request.config->recorder) : NULL;

  return recorder && recorder->traits & HL_RECORDER_CAN_PAUSE && !*self->request.config->launcher
         && g_atomic_int_get (&self->progress.stage) == HL_RUN_STAGE_RECORDING
         && g_atomic_int_get (&self->progress.repeat) == 0;
}

gboolean
hl_session_is_paused (HlSession *self)
{
  return self->cancellable
         && (g_atomic_int_get (&self->progress.pause_toggles)
             + (*self->request.config->start_paused != '\0'))
                % 2;
}

void
hl_session_toggle_pause (HlSession *self)
{
  g_atomic_int_inc (&self->progress.pause_toggles);
}

const char *
hl_session_get_status (HlSession *self)
{
  return self->status;
}

const HlRunResult *
hl_session_get_result (HlSession *self)
{
  return self->result;
}
