/* How a page loads stored runs, and baselines. */

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

#include "views/hl-dialogs.h"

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

void
hl_page_init_comparing (HlPage *self)
{
  static const GActionEntry entries[] = { { "compare", compare },
                                          { "stop-comparing", stop_comparing } };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
}
