/* How a page follows its opener. */

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

#include "app/hl-recent.h"
#include "widgets/hl-dialogs.h"

/* A load that is over sooner shows no progress bar. */
#define PROGRESS_STEP_MS 250

static char *
dup_folder (HlPage *self)
{
  GFile *file = hl_opener_get_file (self->opener);

  return file && g_file_peek_path (file) ? g_path_get_dirname (g_file_peek_path (file)) : NULL;
}

static gboolean
show_progress (gpointer data)
{
  HlPage *self = data;

  gtk_progress_bar_set_fraction (self->progress, hl_opener_get_progress (self->opener));
  gtk_widget_set_visible (self->loading, TRUE);
  return G_SOURCE_CONTINUE;
}

static void
show_error (HlPage *self, const GError *error)
{
  gboolean wants_program = g_error_matches (error, HL_ERROR, HL_ERROR_NEEDS_EXECUTABLE)
                           || g_error_matches (error, HL_ERROR, HL_ERROR_WRONG_EXECUTABLE);

  if (hl_document_get_graph (self->document))
    hl_document_tell (self->document, "%s", error->message);
  else if (wants_program)
    hl_page_show_status (self, "dialog-question-symbolic", _ ("Which Program Wrote This?"),
                         error->message);
  else
    hl_page_show_status (self, "dialog-warning-symbolic", _ ("Cannot Open the Profile"),
                         error->message);
  gtk_widget_set_visible (self->choose_executable, wants_program);
  gtk_widget_set_visible (self->try_again, !wants_program && hl_opener_get_file (self->opener));
}

static void
on_opener_changed (HlPage *self)
{
  HlProfile *profile = hl_opener_get_profile (self->opener);
  g_autofree char *folder = dup_folder (self);

  g_clear_handle_id (&self->progress_source, g_source_remove);
  gtk_widget_set_visible (self->loading, FALSE);
  hl_page_show_status (self, NULL, "", NULL);
  if (hl_opener_is_loading (self->opener))
    self->progress_source = g_timeout_add (PROGRESS_STEP_MS, show_progress, self);
  else if (!profile)
    show_error (self, hl_opener_get_error (self->opener));
  else
    hl_document_show_profile (
        self->document, profile,
        hl_page_get_file (self) ? g_file_peek_path (hl_page_get_file (self)) : NULL, folder, FALSE);
  if (profile && hl_page_get_file (self))
    hl_recent_add (hl_page_get_file (self));
}

static void
on_executable_chosen (gpointer widget, GListModel *files)
{
  g_autofree char *path = hl_dup_chosen_path (files);

  if (path && HL_PAGE (widget)->opener)
    hl_opener_set_executable (HL_PAGE (widget)->opener, path);
}

static void
on_choose_executable (HlPage *self)
{
  g_autofree char *folder = dup_folder (self);

  hl_ask_for_files (self, &(HlFileQuestion){ _ ("Choose the Profiled Program"), .folder = folder },
                    on_executable_chosen);
}

static void
on_cancel_loading (HlPage *self)
{
  hl_opener_cancel (self->opener);
}

static void
reload (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_opener_reload (HL_PAGE (data)->opener);
}

static void
on_binaries_chosen (gpointer widget, GListModel *files)
{
  g_autofree char *path = hl_dup_chosen_path (files);

  if (path && HL_PAGE (widget)->opener)
    hl_opener_add_binaries (HL_PAGE (widget)->opener, path);
}

static void
locate_binary (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (data,
                    &(HlFileQuestion){ _ ("Choose the Program or Library That Was Profiled") },
                    on_binaries_chosen);
}

static void
locate_sysroot (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (data,
                    &(HlFileQuestion){ _ ("Choose a Folder of Binaries, or a Sysroot"),
                                       GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER },
                    on_binaries_chosen);
}

static void
download_symbols (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  if (g_getenv ("DEBUGINFOD_URLS"))
    hl_opener_use_debuginfod (HL_PAGE (data)->opener);
  else
    hl_document_tell (HL_PAGE (data)->document,
                      _ ("Name a debuginfod server in DEBUGINFOD_URLS first"));
}

static const GActionEntry entries[] = {
  { "reload", reload },
  { "locate-binary", locate_binary },
  { "locate-sysroot", locate_sysroot },
  { "download-symbols", download_symbols },
};

void
hl_page_class_init_opening (GtkWidgetClass *klass)
{
  gtk_widget_class_bind_template_callback (klass, on_choose_executable);
  gtk_widget_class_bind_template_callback (klass, on_cancel_loading);
}

void
hl_page_init_opening (HlPage *self)
{
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
}

void
hl_page_set_opener (HlPage *self, HlOpener *opener)
{
  g_autofree char *title = opener ? hl_opener_dup_title (opener) : NULL;

  g_clear_handle_id (&self->progress_source, g_source_remove);
  gtk_widget_set_visible (self->loading, FALSE);
  if (self->opener)
    g_signal_handlers_disconnect_by_data (self->opener, self);
  g_set_object (&self->opener, opener);
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    hl_page_enable_action (self, entries[i].name, opener != NULL);
  if (!opener)
    return;
  hl_document_set_title (self->document, title);
  g_signal_connect_swapped (opener, "changed", G_CALLBACK (on_opener_changed), self);
  on_opener_changed (self);
}
