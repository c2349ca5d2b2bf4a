/* The runner works on a thread of its own, and the session polls the progress that they share. */

#include "state/hl-session.h"

#include <glib/gi18n.h>

#include "run/record/hl-recorder.h"
#include "state/hl-write-queue.h"

#define POLL_MS 100
/* The end of a longer run is announced on the desktop, as the user may be doing something else. */
#define LONG_RUN_US (10 * G_TIME_SPAN_SECOND)

struct _HlSession
{
  GObject parent_instance;

  HlRunConfig *config;
  HlRunResult *result;

  /* The rest describes the run that is going on. Its worker reads `request` and what that names. */
  HlRunConfig *running_config; /* a copy, as the user may edit `config` meanwhile */
  char *ticket;                /* nullable */
  HlRunRequest request;
  HlRunProgress progress;
  GCancellable *cancellable; /* NULL between runs */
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
  EXPERIMENTED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static char *
describe_progress (HlSession *self)
{
  HlRunStage stage = g_atomic_int_get (&self->progress.stage);
  int repeat = g_atomic_int_get (&self->progress.repeat);
  int n_repeats = g_atomic_int_get (&self->progress.n_repeats);
  const char *waiting = g_atomic_pointer_get (&self->progress.waiting);

  if (g_cancellable_is_cancelled (self->cancellable))
    return g_strdup (_ ("Stopping…"));
  if (waiting)
    return g_strdup (waiting);
  if (repeat > 0)
    /* Translators: the number of this repeat, and of all */
    return g_strdup_printf (_ ("Repeating, %d of %d…"), repeat + 1, n_repeats);
  if (stage == HL_RUN_STAGE_RECORDING && hl_session_is_paused (self))
    return g_strdup (_ ("Running, not recording…"));
  if (stage == HL_RUN_STAGE_RECORDING)
    return g_strdup (_ ("Running…"));
  if (stage == HL_RUN_STAGE_BUILDING)
    return g_strdup (_ ("Building…"));
  return g_strdup (_ ("Reading the profile…"));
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

  /* The run must find the history as the user left it: a pin decides its baseline. */
  hl_write_queue_wait (self->cancellable);
  g_task_return_pointer (task, hl_runner_run (&self->request, self->cancellable),
                         (GDestroyNotify) hl_run_result_free);
}

static void
notify_desktop (HlSession *self, GApplication *application)
{
  g_autoptr (GNotification) notification =
      g_notification_new (self->result->failure ? _ ("The run failed") : _ ("The run has ended"));
  g_autofree char *name = hl_run_config_dup_title (self->running_config);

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
      && !g_cancellable_is_cancelled (self->cancellable) && !self->progress.is_left)
    notify_desktop (self, application);
  close (self->request.terminal_fd);
  g_clear_pointer (&self->running_config, hl_run_config_free);
  g_clear_pointer (&self->ticket, g_free);
  g_clear_pointer (&self->progress.live, hl_profile_unref);
  g_clear_handle_id (&self->poll_source, g_source_remove);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->status, g_free);
  g_signal_emit (self, signals[CHANGED], 0);
  g_signal_emit (self, signals[FINISHED], 0);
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
  G_OBJECT_CLASS (klass)->finalize = hl_session_finalize;
  signals[CHANGED] = g_signal_new ("changed", HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[PROGRESSED] = g_signal_new ("progressed", HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
  signals[EXPERIMENTED] = g_signal_new ("experimented", HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL,
                                        NULL, NULL, G_TYPE_NONE, 0);
  signals[LIVE] = g_signal_new ("live", HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[FINISHED] = g_signal_new ("finished", HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 0);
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
  g_return_val_if_fail (HL_IS_SESSION (self), NULL);

  return self->config;
}

void
hl_session_set_config (HlSession *self, const HlRunConfig *config)
{
  g_autoptr (HlRunConfig) old = NULL;

  g_return_if_fail (HL_IS_SESSION (self));
  g_return_if_fail (config != NULL);

  old = self->config;
  self->config = hl_run_config_copy (config);
  if (!g_str_equal (old->program, config->program)
      || !hl_run_config_agrees (old, config, HL_FIELD_NAMES_PROCESS))
    g_clear_pointer (&self->result, hl_run_result_free);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
hl_session_note_experiment (HlSession *self)
{
  g_return_if_fail (HL_IS_SESSION (self));

  g_signal_emit (self, signals[EXPERIMENTED], 0);
}

void
hl_session_ignore (HlSession *self, const HlIgnoreRule *ignore_rule)
{
  g_return_if_fail (HL_IS_SESSION (self));
  g_return_if_fail (ignore_rule != NULL);

  hl_ignore_rule_apply (ignore_rule, self->config);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
hl_session_start (HlSession *self, int terminal_fd, const char *ticket)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (HL_IS_SESSION (self));
  g_return_if_fail (self->cancellable == NULL);
  g_return_if_fail (terminal_fd >= 0);

  g_clear_pointer (&self->result, hl_run_result_free);
  self->progress = (HlRunProgress){ 0 };
  self->running_config = hl_run_config_copy (self->config);
  self->ticket = g_strdup (ticket);
  self->request = (HlRunRequest){ .config = self->running_config,
                                  .terminal_fd = terminal_fd,
                                  .progress = &self->progress,
                                  .ticket = self->ticket };
  self->cancellable = g_cancellable_new ();
  self->status = describe_progress (self);
  self->start_us = g_get_monotonic_time ();
  self->poll_source = g_timeout_add (POLL_MS, poll_progress, self);
  /* The application must outlive its windows until the run is stored. */
  g_application_hold (g_application_get_default ());
  task = g_task_new (self, NULL, on_finished, NULL);
  g_task_run_in_thread (task, run_in_thread);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
hl_session_stop (HlSession *self)
{
  g_return_if_fail (HL_IS_SESSION (self));

  g_cancellable_cancel (self->cancellable);
}

void
hl_session_leave (HlSession *self)
{
  g_return_if_fail (HL_IS_SESSION (self));

  if (self->ticket || (self->running_config && *self->running_config->slurm))
    g_atomic_int_set (&self->progress.is_left, TRUE);
  else
    hl_session_stop (self);
}

void
hl_session_note_typing (HlSession *self)
{
  g_return_if_fail (HL_IS_SESSION (self));

  g_atomic_int_set (&self->progress.was_typed_to, TRUE);
}

gboolean
hl_session_can_pause (HlSession *self)
{
  const HlRecorder *recorder;

  g_return_val_if_fail (HL_IS_SESSION (self), FALSE);

  if (!self->running_config || *self->running_config->launcher || *self->running_config->load)
    return FALSE;
  recorder = hl_recorder_find (self->running_config->recorder);
  return recorder && (recorder->traits & HL_RECORDER_CAN_PAUSE)
         && g_atomic_int_get (&self->progress.stage) == HL_RUN_STAGE_RECORDING
         && g_atomic_int_get (&self->progress.repeat) == 0;
}

gboolean
hl_session_is_paused (HlSession *self)
{
  gboolean started_paused, is_toggled;

  g_return_val_if_fail (HL_IS_SESSION (self), FALSE);

  if (!self->running_config)
    return FALSE;
  started_paused = *self->running_config->start_paused != '\0';
  is_toggled = g_atomic_int_get (&self->progress.pause_toggles) % 2 != 0;
  return started_paused != is_toggled;
}

void
hl_session_toggle_pause (HlSession *self)
{
  g_return_if_fail (HL_IS_SESSION (self));

  g_atomic_int_inc (&self->progress.pause_toggles);
}

const char *
hl_session_get_status (HlSession *self)
{
  g_return_val_if_fail (HL_IS_SESSION (self), NULL);

  return self->status;
}

const HlRunResult *
hl_session_get_result (HlSession *self)
{
  g_return_val_if_fail (HL_IS_SESSION (self), NULL);

  return self->result;
}
