/* The opener does the loading. This file shows the outcome, and passes the user's answers on. */

#include "app/hl-opening.h"

#include <glib/gi18n.h>

#include "app/hl-recent.h"
#include "widgets/hl-dialogs.h"

/* A load that is over within the first step shows no progress bar. */
#define PROGRESS_STEP_MS 250

struct _HlOpening
{
  GObject parent_instance;

  HlDocument *document;
  HlPlaceholder *placeholder;
  GActionMap *actions;

  HlOpener *opener; /* nullable */
  guint progress_source;
};

G_DEFINE_FINAL_TYPE (HlOpening, hl_opening, G_TYPE_OBJECT)

static guint progressed_signal;

/* Returns the folder of the first file, or NULL if there is none on this machine. */
static char *
dup_folder (HlOpening *self)
{
  GFile *file = hl_opener_get_file (self->opener);
  const char *path = file ? g_file_peek_path (file) : NULL;

  return path ? g_path_get_dirname (path) : NULL;
}

static gboolean
report_progress (gpointer data)
{
  HlOpening *self = data;

  g_signal_emit (self, progressed_signal, 0, TRUE, hl_opener_get_progress (self->opener));
  return G_SOURCE_CONTINUE;
}

static void
stop_reporting_progress (HlOpening *self)
{
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_signal_emit (self, progressed_signal, 0, FALSE, 0.0);
}

static void
show_error (HlOpening *self, const GError *error)
{
  HlPlaceholderContent content = { .text = error->message };

  /* A failed reload leaves the earlier profile on show, which hides the placeholder. */
  if (hl_document_get_graph (self->document))
    {
      hl_document_tell (self->document, "%s", error->message);
      return;
    }

  if (g_error_matches (error, HL_ERROR, HL_ERROR_NEEDS_EXECUTABLE)
      || g_error_matches (error, HL_ERROR, HL_ERROR_WRONG_EXECUTABLE))
    {
      content.icon_name = "dialog-question-symbolic";
      content.title = _ ("Which Program Wrote This?");
      content.offers_executable = TRUE;
    }
  else
    {
      content.icon_name = "dialog-warning-symbolic";
      content.title = _ ("Cannot Open the Profile");
      content.offers_retry = hl_opener_get_file (self->opener) != NULL;
    }
  hl_placeholder_show (self->placeholder, &content);
}

static void
show_profile (HlOpening *self, HlProfile *profile)
{
  GFile *file = hl_opening_get_file (self);
  g_autofree char *folder = dup_folder (self);

  hl_document_show_profile (self->document, profile, file ? g_file_peek_path (file) : NULL, folder,
                            FALSE);
  if (file)
    hl_recent_add (file);
}

static void
on_opener_changed (HlOpening *self)
{
  HlProfile *profile = hl_opener_get_profile (self->opener);

  stop_reporting_progress (self);
  hl_placeholder_show (self->placeholder, &(HlPlaceholderContent){ 0 });
  if (hl_opener_is_loading (self->opener))
    self->progress_source = g_timeout_add (PROGRESS_STEP_MS, report_progress, self);
  else if (profile)
    show_profile (self, profile);
  else
    show_error (self, hl_opener_get_error (self->opener));
}

static void
reload (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_opener_reload (HL_OPENING (data)->opener);
}

static void
cancel_loading (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_opener_cancel (HL_OPENING (data)->opener);
}

static void
on_executable_chosen (gpointer owner, GListModel *files)
{
  HlOpening *self = owner;
  g_autofree char *path = hl_dup_chosen_path (files);

  if (path && self->opener)
    hl_opener_set_executable (self->opener, path);
}

static void
choose_executable (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlOpening *self = data;
  g_autofree char *folder = dup_folder (self);
  HlFileQuestion question = { .title = _ ("Choose the Profiled Program"),
                              .folder = folder,
                              .owner = self };

  hl_ask_for_files (self->placeholder, &question, on_executable_chosen);
}

static void
on_binaries_chosen (gpointer owner, GListModel *files)
{
  HlOpening *self = owner;
  g_autofree char *path = hl_dup_chosen_path (files);

  if (path && self->opener)
    hl_opener_add_binaries (self->opener, path);
}

static void
locate_binary (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlOpening *self = data;
  HlFileQuestion question = { .title = _ ("Choose the Program or Library That Was Profiled"),
                              .owner = self };

  hl_ask_for_files (self->placeholder, &question, on_binaries_chosen);
}

static void
locate_sysroot (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlOpening *self = data;
  HlFileQuestion question = { .title = _ ("Choose a Folder of Binaries, or a Sysroot"),
                              .action = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                              .owner = self };

  hl_ask_for_files (self->placeholder, &question, on_binaries_chosen);
}

static void
download_symbols (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlOpening *self = data;

  if (g_getenv ("DEBUGINFOD_URLS"))
    hl_opener_use_debuginfod (self->opener);
  else
    hl_document_tell (self->document, _ ("Name a debuginfod server in DEBUGINFOD_URLS first"));
}

static const GActionEntry entries[] = {
  { .name = "reload", .activate = reload },
  { .name = "cancel-loading", .activate = cancel_loading },
  { .name = "choose-executable", .activate = choose_executable },
  { .name = "locate-binary", .activate = locate_binary },
  { .name = "locate-sysroot", .activate = locate_sysroot },
  { .name = "download-symbols", .activate = download_symbols },
};

static void
drop_opener (HlOpening *self)
{
  if (self->opener)
    g_signal_handlers_disconnect_by_data (self->opener, self);
  g_clear_object (&self->opener);
}

static void
hl_opening_dispose (GObject *object)
{
  HlOpening *self = HL_OPENING (object);

  g_clear_handle_id (&self->progress_source, g_source_remove);
  drop_opener (self);

  G_OBJECT_CLASS (hl_opening_parent_class)->dispose (object);
}

static void
hl_opening_class_init (HlOpeningClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_opening_dispose;
  progressed_signal = g_signal_new ("progressed", HL_TYPE_OPENING, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 2, G_TYPE_BOOLEAN, G_TYPE_DOUBLE);
}

static void
hl_opening_init (HlOpening *self)
{
}

HlOpening *
hl_opening_new (HlDocument *document, HlPlaceholder *placeholder, GActionMap *actions)
{
  HlOpening *self;

  g_return_val_if_fail (HL_IS_DOCUMENT (document), NULL);
  g_return_val_if_fail (HL_IS_PLACEHOLDER (placeholder), NULL);
  g_return_val_if_fail (G_IS_ACTION_MAP (actions), NULL);

  self = g_object_new (HL_TYPE_OPENING, NULL);
  self->document = document;
  self->placeholder = placeholder;
  self->actions = actions;
  g_action_map_add_action_entries (actions, entries, G_N_ELEMENTS (entries), self);
  hl_opening_set_opener (self, NULL);
  return self;
}

void
hl_opening_set_opener (HlOpening *self, HlOpener *opener)
{
  g_autofree char *title = NULL;

  g_return_if_fail (HL_IS_OPENING (self));
  g_return_if_fail (opener == NULL || HL_IS_OPENER (opener));

  stop_reporting_progress (self);
  drop_opener (self);
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    g_object_set (g_action_map_lookup_action (self->actions, entries[i].name), "enabled",
                  opener != NULL, NULL);
  if (!opener)
    return;

  self->opener = g_object_ref (opener);
  title = hl_opener_dup_title (opener);
  hl_document_set_title (self->document, title);
  g_signal_connect_swapped (opener, "changed", G_CALLBACK (on_opener_changed), self);
  on_opener_changed (self);
}

gboolean
hl_opening_has_opener (HlOpening *self)
{
  g_return_val_if_fail (HL_IS_OPENING (self), FALSE);

  return self->opener != NULL;
}

GFile *
hl_opening_get_file (HlOpening *self)
{
  g_return_val_if_fail (HL_IS_OPENING (self), NULL);

  if (!self->opener || hl_opener_get_n_files (self->opener) != 1)
    return NULL;
  return hl_opener_get_file (self->opener);
}
