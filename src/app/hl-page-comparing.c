/* How a page loads stored runs and baselines, and changes what is compared. */

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

#include "run/project/hl-history.h"
#include "run/project/hl-project.h"
#include "widgets/hl-dialogs.h"

/* The input is the path to load, and then perhaps that of its baseline. */
static gpointer
load_first (gpointer paths, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (*(GStrv) paths);

  return hl_load_file (file, NULL, NULL, cancellable, error);
}

static void
take_baseline (gpointer owner, gpointer paths, gpointer result, const GError *error)
{
  g_autoptr (HlProfile) profile = result;

  if (profile)
    hl_document_set_baseline (HL_PAGE (owner)->document, profile, *(GStrv) paths);
  else
    hl_document_tell (HL_PAGE (owner)->document, "%s", error->message);
}

void
hl_page_compare_with_path (HlPage *self, const char *path)
{
  static const HlJobKind kind = { load_first, take_baseline, (GDestroyNotify) g_strfreev,
                                  (GDestroyNotify) hl_profile_unref };

  hl_job_cancel (&self->loading_job);
  hl_document_set_baseline (self->document, NULL, NULL);
  if (path)
    hl_job_start (&self->loading_job, self, &kind, g_strdupv ((char *[]){ (char *) path, NULL }));
}

static void
take_run (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  g_autoptr (HlProfile) profile = result;
  GStrv paths = input;

  if (profile)
    hl_page_show_run (owner, profile, paths[0], paths[1]);
  else
    hl_document_tell (HL_PAGE (owner)->document, "%s", error->message);
}

void
hl_page_open_run (HlPage *self, const char *path, const char *baseline_path)
{
  static const HlJobKind kind = { load_first, take_run, (GDestroyNotify) g_strfreev,
                                  (GDestroyNotify) hl_profile_unref };

  hl_job_start (&self->loading_job, self, &kind,
                g_strdupv ((char *[]){ (char *) path, (char *) baseline_path, NULL }));
}

static void
on_baseline_chosen (gpointer widget, GListModel *files)
{
  g_autofree char *path = hl_dup_chosen_path (files);

  hl_page_compare_with_path (widget, path);
}

static void
compare (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (
      data,
      &(HlFileQuestion){ _ ("Choose the Earlier Profile"),
                         .folder = hl_document_get_folder (HL_PAGE (data)->document) },
      on_baseline_chosen);
}

static void
stop_comparing (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_page_compare_with_path (data, NULL);
}

/* A rule to add to the run on show, and to those to come. */
typedef struct
{
  HlIgnoring ignoring;
  HlRunConfig *config;
  char *path;
  char *baseline_path;
} RuleChange;

static void
rule_change_free (gpointer data)
{
  RuleChange *change = data;

  hl_ignoring_clear (&change->ignoring);
  hl_run_config_free (change->config);
  g_free (change->path);
  g_free (change->baseline_path);
  g_free (change);
}

static gpointer
store_rule (gpointer input, GCancellable *cancellable, GError **error)
{
  const RuleChange *change = input;

  if (hl_history_ignore (change->config, change->path, &change->ignoring, error))
    hl_project_save (change->config, error);
  return NULL;
}

static void
on_rule_stored (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlPage *self = owner;
  const RuleChange *change = input;

  if (error)
    {
      hl_document_tell (self->document, "%s", error->message);
      return;
    }
  hl_session_ignore (self->session, &change->ignoring);
  if (g_strcmp0 (hl_document_get_path (self->document, HL_AFTER), change->path) == 0)
    hl_page_open_run (self, change->path, change->baseline_path);
}

static void
ignore (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  static const HlJobKind kind = { store_rule, on_rule_stored, rule_change_free };
  HlPage *self = data;
  const HlReport *report = hl_document_get_report (self->document);
  RuleChange *change;

  if (!report || !report->check.ignoring.key || !hl_document_get_path (self->document, HL_AFTER))
    return;
  change = g_new (RuleChange, 1);
  *change = (RuleChange){
    .ignoring = { .key = report->check.ignoring.key,
                  .value = g_strdup (report->check.ignoring.value) },
    .config = hl_run_config_copy (hl_session_get_config (self->session)),
    .path = g_strdup (hl_document_get_path (self->document, HL_AFTER)),
    .baseline_path = g_strdup (hl_document_get_path (self->document, HL_BEFORE)),
  };
  hl_ignoring_apply (&change->ignoring, change->config);
  hl_job_start (&self->ignoring_job, self, &kind, change);
}

void
hl_page_init_comparing (HlPage *self)
{
  static const GActionEntry entries[] = { { "compare", compare },
                                          { "stop-comparing", stop_comparing },
                                          { "ignore", ignore } };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
}
