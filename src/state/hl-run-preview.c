/* Two jobs put their questions to the runner, and their answers are joined when they are read. */

#include "state/hl-run-preview.h"

#include "state/hl-job.h"

#define TYPING_PAUSE_MS 300

typedef struct
{
  char *command_line; /* nullable */
  HlRunResult *result;
} Plan;

typedef struct
{
  HlProbeFunc function;
  HlRunConfig *config;
} Probe;

struct _HlRunPreview
{
  GObject parent_instance;

  HlJob planning;
  Plan *plan; /* NULL until the first answer */

  HlProbeFunc probe;
  HlRunConfig *probed_config; /* for which a probe was last asked; nullable */
  guint pause_source;
  HlJob probing;
  HlRunResult *probe_result; /* NULL until the first answer */
};

G_DEFINE_FINAL_TYPE (HlRunPreview, hl_run_preview, G_TYPE_OBJECT)

static guint changed_signal;

static void
plan_free (gpointer data)
{
  Plan *plan = data;

  g_free (plan->command_line);
  hl_run_result_free (plan->result);
  g_free (plan);
}

static gpointer
make_plan (gpointer config, GCancellable *cancellable, GError **error)
{
  Plan *plan = g_new (Plan, 1);

  plan->result = hl_run_result_new ();
  plan->command_line = hl_runner_dup_command_line (config, plan->result);
  return plan;
}

static void
take_plan (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlRunPreview *self = owner;

  g_clear_pointer (&self->plan, plan_free);
  self->plan = result;
  g_signal_emit (self, changed_signal, 0);
}

static void
probe_free (gpointer data)
{
  Probe *probe = data;

  hl_run_config_free (probe->config);
  g_free (probe);
}

static gpointer
run_probe (gpointer input, GCancellable *cancellable, GError **error)
{
  /* An overtaken probe takes a moment to stop, and other tabs have probes too. */
  static GMutex one_at_a_time;
  const Probe *probe = input;
  HlRunResult *result = hl_run_result_new ();

  g_mutex_lock (&one_at_a_time);
  if (!g_cancellable_is_cancelled (cancellable))
    probe->function (probe->config, result, cancellable);
  g_mutex_unlock (&one_at_a_time);
  return result;
}

static void
take_probe_result (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlRunPreview *self = owner;

  g_clear_pointer (&self->probe_result, hl_run_result_free);
  self->probe_result = result;
  g_signal_emit (self, changed_signal, 0);
}

static void
start_probe (HlRunPreview *self)
{
  static const HlJobKind kind = { .work = run_probe,
                                  .done = take_probe_result,
                                  .free_input = probe_free,
                                  .free_result = (GDestroyNotify) hl_run_result_free };
  Probe *probe = g_new (Probe, 1);

  probe->function = self->probe;
  probe->config = hl_run_config_copy (self->probed_config);
  hl_job_start (&self->probing, self, &kind, probe);
}

static gboolean
on_typing_paused (gpointer data)
{
  HlRunPreview *self = data;

  self->pause_source = 0;
  start_probe (self);
  return G_SOURCE_REMOVE;
}

static void
stop_probing (HlRunPreview *self)
{
  g_clear_handle_id (&self->pause_source, g_source_remove);
  hl_job_cancel (&self->probing);
}

static void
hl_run_preview_finalize (GObject *object)
{
  HlRunPreview *self = HL_RUN_PREVIEW (object);

  hl_job_cancel (&self->planning);
  stop_probing (self);
  g_clear_pointer (&self->plan, plan_free);
  g_clear_pointer (&self->probed_config, hl_run_config_free);
  g_clear_pointer (&self->probe_result, hl_run_result_free);

  G_OBJECT_CLASS (hl_run_preview_parent_class)->finalize (object);
}

static void
hl_run_preview_class_init (HlRunPreviewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_run_preview_finalize;
  changed_signal = g_signal_new ("changed", HL_TYPE_RUN_PREVIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
hl_run_preview_init (HlRunPreview *self)
{
}

HlRunPreview *
hl_run_preview_new (HlProbeFunc probe)
{
  HlRunPreview *self;

  g_return_val_if_fail (probe != NULL, NULL);

  self = g_object_new (HL_TYPE_RUN_PREVIEW, NULL);
  self->probe = probe;
  return self;
}

void
hl_run_preview_set_config (HlRunPreview *self, const HlRunConfig *config)
{
  static const HlJobKind kind = { .work = make_plan,
                                  .done = take_plan,
                                  .free_input = (GDestroyNotify) hl_run_config_free,
                                  .free_result = plan_free };

  g_return_if_fail (HL_IS_RUN_PREVIEW (self));
  g_return_if_fail (config != NULL);

  hl_job_start (&self->planning, self, &kind, hl_run_config_copy (config));

  /* The first configuration was not typed, so there is no pause to wait for. */
  if (!self->probed_config)
    {
      self->probed_config = hl_run_config_copy (config);
      start_probe (self);
    }
  else if (!hl_runner_needs_same_probe (config, self->probed_config))
    {
      stop_probing (self);
      hl_run_config_free (self->probed_config);
      self->probed_config = hl_run_config_copy (config);
      self->pause_source = g_timeout_add (TYPING_PAUSE_MS, on_typing_paused, self);
    }
}

void
hl_run_preview_retry (HlRunPreview *self)
{
  g_return_if_fail (HL_IS_RUN_PREVIEW (self));

  if (self->probe_result && self->probe_result->failure && self->pause_source == 0)
    start_probe (self);
}

gboolean
hl_run_preview_is_busy (HlRunPreview *self)
{
  g_return_val_if_fail (HL_IS_RUN_PREVIEW (self), FALSE);

  return hl_job_is_running (&self->planning) || hl_job_is_running (&self->probing)
         || self->pause_source != 0;
}

const char *
hl_run_preview_get_command_line (HlRunPreview *self)
{
  g_return_val_if_fail (HL_IS_RUN_PREVIEW (self), NULL);

  if (!self->plan || hl_run_preview_get_obstacle (self))
    return NULL;
  return self->plan->command_line;
}

const HlRunProblem *
hl_run_preview_get_obstacle (HlRunPreview *self)
{
  g_return_val_if_fail (HL_IS_RUN_PREVIEW (self), NULL);

  if (!self->plan)
    return NULL;
  /* A run would meet a wrong field first, then the recorder's trouble, then any other. */
  if (!self->plan->result->has_wrong_field && self->probe_result && self->probe_result->failure)
    return self->probe_result->failure;
  return self->plan->result->failure;
}
