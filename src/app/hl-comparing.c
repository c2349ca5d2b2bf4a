/* One job loads both runs and baselines, so that choosing another run drops the baseline that was
 * on its way for the last. */

#include "app/hl-comparing.h"

#include <glib/gi18n.h>

#include "formats/hl-loader.h"
#include "run/project/hl-history.h"
#include "run/project/hl-project.h"
#include "state/hl-write-queue.h"
#include "widgets/hl-dialogs.h"

struct _HlComparing
{
  GObject parent_instance;

  HlDocument *document;
  HlSession *session;
  GtkWidget *parent;
  GActionMap *actions;

  HlJob loading;
};

G_DEFINE_FINAL_TYPE (HlComparing, hl_comparing, G_TYPE_OBJECT)

static guint run_loaded_signal;

typedef struct
{
  char *path;
  char *baseline_path; /* nullable */
} Load;

static Load *
load_new (const char *path, const char *baseline_path)
{
  Load *load = g_new (Load, 1);

  load->path = g_strdup (path);
  load->baseline_path = g_strdup (baseline_path);
  return load;
}

static void
load_free (gpointer data)
{
  Load *load = data;

  g_free (load->path);
  g_free (load->baseline_path);
  g_free (load);
}

static gpointer
read_profile (gpointer input, GCancellable *cancellable, GError **error)
{
  const Load *load = input;
  g_autoptr (GFile) file = g_file_new_for_path (load->path);

  return hl_load_file (file, NULL, NULL, cancellable, error);
}

static void
take_baseline (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlComparing *self = owner;
  const Load *load = input;
  g_autoptr (HlProfile) profile = result;

  if (profile)
    hl_document_set_baseline (self->document, profile, load->path);
  else
    hl_document_tell (self->document, "%s", error->message);
}

static void
take_run (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlComparing *self = owner;
  const Load *load = input;
  g_autoptr (HlProfile) profile = result;

  if (profile)
    g_signal_emit (self, run_loaded_signal, 0, profile, load->path, load->baseline_path);
  else
    hl_document_tell (self->document, "%s", error->message);
}

static void
on_baseline_chosen (gpointer owner, GListModel *files)
{
  g_autofree char *path = hl_dup_chosen_path (files);

  hl_comparing_load_baseline (owner, path);
}

static void
compare (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlComparing *self = data;
  HlFileQuestion question = { .title = _ ("Choose the Earlier Profile"),
                              .folder = hl_document_get_folder (self->document),
                              .owner = self };

  hl_ask_for_files (self->parent, &question, on_baseline_chosen);
}

static void
stop_comparing (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_comparing_load_baseline (data, NULL);
}

/* A rule to add to the run on show, and to those to come. */
typedef struct
{
  HlIgnoreRule ignore_rule;
  HlRunConfig *config; /* with the rule added */
  Load *run;
} RuleChange;

static void
rule_change_free (gpointer data)
{
  RuleChange *change = data;

  hl_ignore_rule_clear (&change->ignore_rule);
  hl_run_config_free (change->config);
  load_free (change->run);
  g_free (change);
}

static gpointer
store_rule (gpointer input, GCancellable *cancellable, GError **error)
{
  const RuleChange *change = input;

  if (hl_history_ignore (change->config, change->run->path, &change->ignore_rule, error))
    hl_project_save (change->config, error);
  return NULL;
}

static void
on_rule_stored (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlComparing *self = owner;
  const RuleChange *change = input;

  if (error)
    {
      hl_document_tell (self->document, "%s", error->message);
      return;
    }
  hl_session_ignore (self->session, &change->ignore_rule);
  /* The rule is in the run's file, so the verdict changes only when that is read again. */
  if (g_strcmp0 (hl_document_get_path (self->document, HL_AFTER), change->run->path) == 0)
    hl_comparing_load_run (self, change->run->path, change->run->baseline_path);
}

/* Adds the rule that the report offers, which would make the two results equal. */
static void
ignore (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  static const HlJobKind kind = { .work = store_rule,
                                  .done = on_rule_stored,
                                  .free_input = rule_change_free };
  HlComparing *self = data;
  const HlReport *report = hl_document_get_report (self->document);
  const char *path = hl_document_get_path (self->document, HL_AFTER);
  RuleChange *change;

  if (!report || !report->check.ignore_rule.key || !path)
    return;

  change = g_new (RuleChange, 1);
  change->ignore_rule = (HlIgnoreRule){ .key = report->check.ignore_rule.key,
                                        .value = g_strdup (report->check.ignore_rule.value) };
  change->config = hl_run_config_copy (hl_session_get_config (self->session));
  change->run = load_new (path, hl_document_get_path (self->document, HL_BEFORE));
  hl_ignore_rule_apply (&change->ignore_rule, change->config);
  hl_write_queue_add (self, &kind, change);
}

static void
on_session_changed (HlComparing *self)
{
  gboolean is_running = hl_session_get_status (self->session) != NULL;

  g_object_set (g_action_map_lookup_action (self->actions, "ignore"), "enabled", !is_running, NULL);
}

static void
hl_comparing_dispose (GObject *object)
{
  hl_job_cancel (&HL_COMPARING (object)->loading);

  G_OBJECT_CLASS (hl_comparing_parent_class)->dispose (object);
}

static void
hl_comparing_class_init (HlComparingClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_comparing_dispose;
  run_loaded_signal =
      g_signal_new ("run-loaded", HL_TYPE_COMPARING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, G_TYPE_POINTER, G_TYPE_STRING, G_TYPE_STRING);
}

static void
hl_comparing_init (HlComparing *self)
{
}

HlComparing *
hl_comparing_new (HlDocument *document, HlSession *session, GtkWidget *parent, GActionMap *actions)
{
  static const GActionEntry entries[] = {
    { .name = "compare", .activate = compare },
    { .name = "stop-comparing", .activate = stop_comparing },
    { .name = "ignore", .activate = ignore },
  };
  HlComparing *self;

  g_return_val_if_fail (HL_IS_DOCUMENT (document) && HL_IS_SESSION (session), NULL);
  g_return_val_if_fail (GTK_IS_WIDGET (parent) && G_IS_ACTION_MAP (actions), NULL);

  self = g_object_new (HL_TYPE_COMPARING, NULL);
  self->document = document;
  self->session = session;
  self->parent = parent;
  self->actions = actions;
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);
  g_signal_connect_object (session, "changed", G_CALLBACK (on_session_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

void
hl_comparing_load_run (HlComparing *self, const char *path, const char *baseline_path)
{
  static const HlJobKind kind = { .work = read_profile,
                                  .done = take_run,
                                  .free_input = load_free,
                                  .free_result = (GDestroyNotify) hl_profile_unref };

  g_return_if_fail (HL_IS_COMPARING (self));
  g_return_if_fail (path != NULL);

  hl_job_start (&self->loading, self, &kind, load_new (path, baseline_path));
}

void
hl_comparing_load_baseline (HlComparing *self, const char *path)
{
  static const HlJobKind kind = { .work = read_profile,
                                  .done = take_baseline,
                                  .free_input = load_free,
                                  .free_result = (GDestroyNotify) hl_profile_unref };

  g_return_if_fail (HL_IS_COMPARING (self));

  hl_job_cancel (&self->loading);
  hl_document_set_baseline (self->document, NULL, NULL);
  if (path)
    hl_job_start (&self->loading, self, &kind, load_new (path, NULL));
}
