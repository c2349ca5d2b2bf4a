#include "app/hl-session.h"

#include <glib/gi18n.h>

struct _HlSession
{
  GObject parent_instance;

  HlRunConfig *config;
  GCancellable *cancellable; /* NULL unless it is running */
  const char *status;
  HlRunResult *result;
};

G_DEFINE_FINAL_TYPE (HlSession, hl_session, G_TYPE_OBJECT)

static guint changed_signal;
static guint finished_signal;

static void
set_status (HlSession *self, const char *status)
{
  self->status = status;
  g_signal_emit (self, changed_signal, 0);
}

static void
on_stage (HlRunStage stage, gpointer data)
{
  static const char *const names[] = {
    [HL_RUN_STAGE_BUILDING] = N_ ("Building…"),
    [HL_RUN_STAGE_RECORDING] = N_ ("Running…"),
    [HL_RUN_STAGE_LOADING] = N_ ("Reading the profile…"),
  };

  if (!g_cancellable_is_cancelled (HL_SESSION (data)->cancellable))
    set_status (data, _ (names[stage]));
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (HlSession) self = data;

  self->result = hl_runner_run_finish (result);
  g_clear_object (&self->cancellable);
  set_status (self, NULL);
  if (self->result)
    g_signal_emit (self, finished_signal, 0);
  /* The application outlives its windows until the run has cleaned up. */
  g_application_release (g_application_get_default ());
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

  changed_signal = g_signal_new ("changed", HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  finished_signal = g_signal_new ("finished", HL_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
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
  return self->config;
}

void
hl_session_set_config (HlSession *self, const HlRunConfig *config)
{
  g_autoptr (HlRunConfig) old = self->config;

  self->config = hl_run_config_copy (config);
  g_signal_emit (self, changed_signal, 0);
}

void
hl_session_start (HlSession *self, int terminal_fd)
{
  g_return_if_fail (self->cancellable == NULL);

  g_clear_pointer (&self->result, hl_run_result_free);
  self->cancellable = g_cancellable_new ();
  g_application_hold (g_application_get_default ());
  hl_runner_run_async (self->config, terminal_fd, self->cancellable, on_stage, on_finished,
                       g_object_ref (self));
  set_status (self, _ ("Starting…"));
}

void
hl_session_stop (HlSession *self)
{
  if (!self->cancellable)
    return;
  g_cancellable_cancel (self->cancellable);
  set_status (self, _ ("Stopping…"));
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
