/* The ways in which profiles and programs come into a window. */

#include "app/hl-window-private.h"

#include <glib/gi18n.h>

#include "app/hl-example.h"
#include "run/build/hl-build.h"
#include "run/project/hl-project.h"
#include "widgets/hl-dialogs.h"

static void
tell (HlWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

static void
add_program (HlWindow *self, const char *path)
{
  g_autoptr (HlRunConfig) config = hl_project_propose (path);

  hl_window_add_run (self, config, FALSE);
}

static void
add_file (HlWindow *self, GFile *file)
{
  const char *path = g_file_peek_path (file);
  g_autoptr (HlOpener) opener = NULL;

  if (path && (hl_build_find_compiler (path) || hl_program_inspect (path)))
    {
      add_program (self, path);
      return;
    }
  opener = hl_opener_new_for_files (&file, 1, NULL);
  hl_window_add_opener (self, opener);
}

static void
on_files_chosen (gpointer widget, GListModel *files)
{
  for (guint i = 0; i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      add_file (widget, file);
    }
}

static void
open_files (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (data, &(HlFileQuestion){ _ ("Open Profiles"), .takes_several = TRUE },
                    on_files_chosen);
}

static void
on_parts_chosen (gpointer widget, GListModel *list)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (HlOpener) opener = NULL;

  for (guint i = 0; i < g_list_model_get_n_items (list); i++)
    g_ptr_array_add (files, g_list_model_get_item (list, i));
  opener = hl_opener_new_for_files ((GFile **) files->pdata, files->len, NULL);
  hl_window_add_opener (widget, opener);
}

static void
open_together (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (data,
                    &(HlFileQuestion){ _ ("Open Several Profiles as One"), .takes_several = TRUE },
                    on_parts_chosen);
}

static void
open_path (GSimpleAction *action, GVariant *path, gpointer data)
{
  g_autoptr (GFile) file = g_file_new_for_path (g_variant_get_bytestring (path));

  add_file (data, file);
}

static void
open_project (GSimpleAction *action, GVariant *folder, gpointer data)
{
  g_autoptr (HlRunConfig) config = hl_project_load (g_variant_get_bytestring (folder));

  hl_window_add_run (data, config, FALSE);
}

static void
on_program_chosen (gpointer widget, GListModel *files)
{
  g_autofree char *path = hl_dup_chosen_path (files);

  if (path)
    add_program (widget, path);
}

static void
new_run (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (data, &(HlFileQuestion){ _ ("Choose a Program or a Source File") },
                    on_program_chosen);
}

static void
run_example (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlRunConfig) config = hl_example_prepare (&error);

  if (config)
    hl_window_add_run (data, config, TRUE);
  else
    tell (data, error->message);
}

/* `value` holds files or text. */
static gboolean
take_value (HlWindow *self, const GValue *value)
{
  g_autoptr (HlOpener) opener = NULL;

  if (G_VALUE_HOLDS (value, GDK_TYPE_FILE_LIST))
    for (GSList *item = g_value_get_boxed (value); item; item = item->next)
      add_file (self, item->data);
  else if (g_value_get_string (value))
    {
      opener = hl_opener_new_for_text (g_value_get_string (value));
      hl_window_add_opener (self, opener);
    }
  return TRUE;
}

static void
on_pasted (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (HlWindow) self = data;
  const GValue *value = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, NULL);

  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    return;
  if (value)
    take_value (self, value);
  else
    tell (self, _ ("The clipboard holds neither text nor files"));
}

static void
paste (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  GdkClipboard *clipboard = gtk_widget_get_clipboard (data);
  gboolean has_files =
      gdk_content_formats_contain_gtype (gdk_clipboard_get_formats (clipboard), GDK_TYPE_FILE_LIST);

  gdk_clipboard_read_value_async (clipboard, has_files ? GDK_TYPE_FILE_LIST : G_TYPE_STRING,
                                  G_PRIORITY_DEFAULT, NULL, on_pasted, g_object_ref (data));
}

static void
close_tab (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  AdwTabView *tabs = HL_WINDOW (data)->tabs;

  if (adw_tab_view_get_selected_page (tabs))
    adw_tab_view_close_page (tabs, adw_tab_view_get_selected_page (tabs));
  else
    gtk_window_close (data);
}

void
hl_window_init_actions (HlWindow *self)
{
  static const GActionEntry entries[] = {
    { "open", open_files },     { "open-path", open_path, "ay" },
    { "new-run", new_run },     { "open-project", open_project, "ay" },
    { "example", run_example }, { "paste", paste },
    { "close-tab", close_tab }, { "open-together", open_together },
  };
  GtkDropTarget *drops = gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  gtk_drop_target_set_gtypes (drops, (GType[]){ GDK_TYPE_FILE_LIST, G_TYPE_STRING }, 2);
  g_signal_connect_swapped (drops, "drop", G_CALLBACK (take_value), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drops));
}
