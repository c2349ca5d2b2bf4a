/* A window keeps its tabs, and has the "win" actions, by which profiles and programs come in. */

#include "config.h"

#include "app/hl-window.h"

#include <glib/gi18n.h>

#include "app/hl-header.h"
#include "app/hl-start-page.h"
#include "app/hl-tab-queue.h"
#include "state/hl-preferences.h"
#include "views/run/hl-process-chooser.h"
#include "widgets/hl-dialogs.h"

struct _HlWindow
{
  AdwApplicationWindow parent_instance;

  HlHeader *header;
  AdwToastOverlay *toasts;
  AdwTabView *tabs;
  AdwBin *start; /* holds the start page while there is no tab */

  HlTabQueue *tab_queue;
};

G_DEFINE_FINAL_TYPE (HlWindow, hl_window, ADW_TYPE_APPLICATION_WINDOW)

static HlPage *
get_page (HlWindow *self, int position)
{
  return HL_PAGE (adw_tab_page_get_child (adw_tab_view_get_nth_page (self->tabs, position)));
}

/* Makes the header, the title and the "page" actions those of the current tab. */
static void
follow_tab (HlWindow *self)
{
  AdwTabPage *tab = adw_tab_view_get_selected_page (self->tabs);
  HlPage *page = tab ? HL_PAGE (adw_tab_page_get_child (tab)) : NULL;

  hl_header_set_page (self->header, page);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "page",
                                  page ? hl_page_get_actions (page) : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->tabs), page != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->start), page == NULL);
  adw_bin_set_child (self->start, page ? NULL : g_object_new (HL_TYPE_START_PAGE, NULL));
  gtk_window_set_title (GTK_WINDOW (self), tab ? adw_tab_page_get_title (tab) : "Hotline");
}

/* Making the start page means listing every project, which a window that awaits a tab can skip. */
static void
show_start_page_if_empty (HlWindow *self)
{
  if (adw_tab_view_get_n_pages (self->tabs) == 0 && hl_tab_queue_is_empty (self->tab_queue))
    follow_tab (self);
}

static void
tell (HlWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

/* Opening tabs */

static void
add_profile (HlWindow *self, GFile *file)
{
  g_autoptr (HlOpener) opener = hl_opener_new_for_files (&file, 1, NULL);

  hl_window_add_opener (self, opener);
}

static void
on_tab_failed (HlWindow *self, const char *message)
{
  AdwMessageDialog *dialog = hl_dialog_new (self, _ ("Cannot Open It"), message);

  show_start_page_if_empty (self);
  adw_message_dialog_set_response_label (dialog, "cancel", _ ("_Close"));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_files_chosen (gpointer widget, GListModel *files)
{
  for (guint i = 0; i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      hl_tab_queue_add_file (HL_WINDOW (widget)->tab_queue, file);
    }
}

static void
open_files (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (data, &(HlFileQuestion){ .title = _ ("Open Profiles"), .takes_several = TRUE },
                    on_files_chosen);
}

static void
open_folder (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HlFileQuestion question = { .title = _ ("Choose the Folder of a Project"),
                              .action = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER };

  hl_ask_for_files (data, &question, on_files_chosen);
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
  hl_ask_for_files (
      data, &(HlFileQuestion){ .title = _ ("Open Several Profiles as One"), .takes_several = TRUE },
      on_parts_chosen);
}

static void
open_path (GSimpleAction *action, GVariant *path, gpointer data)
{
  g_autoptr (GFile) file = g_file_new_for_path (g_variant_get_bytestring (path));

  hl_tab_queue_add_file (HL_WINDOW (data)->tab_queue, file);
}

static void
open_configuration (GSimpleAction *action, GVariant *folder, gpointer data)
{
  hl_tab_queue_add_configuration (HL_WINDOW (data)->tab_queue, g_variant_get_bytestring (folder));
}

static void
new_configuration (GSimpleAction *action, GVariant *project, gpointer data)
{
  hl_tab_queue_add_new_configuration (HL_WINDOW (data)->tab_queue,
                                      g_variant_get_bytestring (project));
}

static void
on_program_chosen (gpointer widget, GListModel *files)
{
  g_autofree char *path = hl_dup_chosen_path (files);

  if (path)
    hl_tab_queue_add_program (HL_WINDOW (widget)->tab_queue, path);
}

static void
new_run (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_files (data, &(HlFileQuestion){ .title = _ ("Choose a Program or a Source File") },
                    on_program_chosen);
}

static void
on_process_chosen (gpointer widget, const HlProcess *process)
{
  hl_tab_queue_add_process (HL_WINDOW (widget)->tab_queue, process);
}

static void
attach (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_ask_for_process (data, on_process_chosen);
}

static void
run_example (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_tab_queue_add_example (HL_WINDOW (data)->tab_queue);
}

/* Opens the files or the text that were dropped or pasted. It accepts every drop. */
static gboolean
take_value (HlWindow *self, const GValue *value)
{
  g_autoptr (HlOpener) opener = NULL;

  if (G_VALUE_HOLDS (value, GDK_TYPE_FILE_LIST))
    for (GSList *item = g_value_get_boxed (value); item; item = item->next)
      hl_tab_queue_add_file (self->tab_queue, item->data);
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

  /* The window may have been closed while the clipboard was read. */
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

static void
add_actions (HlWindow *self)
{
  static const GActionEntry entries[] = {
    { .name = "open", .activate = open_files },
    { .name = "open-path", .activate = open_path, .parameter_type = "ay" },
    { .name = "new-run", .activate = new_run },
    { .name = "attach", .activate = attach },
    { .name = "open-folder", .activate = open_folder },
    { .name = "open-configuration", .activate = open_configuration, .parameter_type = "ay" },
    { .name = "new-configuration", .activate = new_configuration, .parameter_type = "ay" },
    { .name = "example", .activate = run_example },
    { .name = "paste", .activate = paste },
    { .name = "close-tab", .activate = close_tab },
    { .name = "open-together", .activate = open_together },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
}

static void
accept_drops (HlWindow *self)
{
  GtkDropTarget *drops = gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY);

  gtk_drop_target_set_gtypes (drops, (GType[]){ GDK_TYPE_FILE_LIST, G_TYPE_STRING }, 2);
  g_signal_connect_swapped (drops, "drop", G_CALLBACK (take_value), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drops));
}

/* Closing */

static void
close_tab_of (gpointer page)
{
  AdwTabView *tabs = HL_WINDOW (gtk_widget_get_root (page))->tabs;

  adw_tab_view_close_page (tabs, adw_tab_view_get_page (tabs, page));
}

/* A tab with edits refuses to close, and asks again once they are saved. */
static gboolean
on_close_page (HlWindow *self, AdwTabPage *tab)
{
  HlPage *page = HL_PAGE (adw_tab_page_get_child (tab));
  gboolean has_edits = hl_source_view_has_edits (hl_page_get_source_view (page));

  if (has_edits)
    hl_source_view_save_then (hl_page_get_source_view (page), close_tab_of, page);
  else
    hl_session_leave (hl_page_get_session (page));
  adw_tab_view_close_page_finish (self->tabs, tab, !has_edits);
  return GDK_EVENT_STOP;
}

static void
remember_size (GtkWindow *window)
{
  int width, height;

  gtk_window_get_default_size (window, &width, &height);
  hl_preferences_set ("width", width);
  hl_preferences_set ("height", height);
  hl_preferences_set ("maximized", gtk_window_is_maximized (window));
  hl_preferences_save ();
}

static gboolean
hl_window_close_request (GtkWindow *window)
{
  HlWindow *self = HL_WINDOW (window);

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      HlSourceView *source = hl_page_get_source_view (get_page (self, i));

      if (hl_source_view_has_edits (source))
        {
          hl_source_view_save_then (source, (HlAfterSaving) gtk_window_close, self);
          return GDK_EVENT_STOP;
        }
    }
  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    hl_session_leave (hl_page_get_session (get_page (self, i)));
  /* The tabs go one by one as the window is destroyed, and none may come meanwhile. */
  g_signal_handlers_disconnect_by_data (self->tabs, self);
  g_signal_handlers_disconnect_by_data (self->tab_queue, self);
  remember_size (window);
  return GTK_WINDOW_CLASS (hl_window_parent_class)->close_request (window);
}

/* The object */

static void
hl_window_map (GtkWidget *widget)
{
  show_start_page_if_empty (HL_WINDOW (widget));
  GTK_WIDGET_CLASS (hl_window_parent_class)->map (widget);
}

static void
hl_window_dispose (GObject *object)
{
  g_clear_object (&HL_WINDOW (object)->tab_queue);

  G_OBJECT_CLASS (hl_window_parent_class)->dispose (object);
}

static void
hl_window_class_init (HlWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = hl_window_close_request;
  widget_class->map = hl_window_map;

  g_type_ensure (HL_TYPE_HEADER);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-window.ui");
  gtk_widget_class_bind_template_child (widget_class, HlWindow, header);
  gtk_widget_class_bind_template_child (widget_class, HlWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, HlWindow, tabs);
  gtk_widget_class_bind_template_child (widget_class, HlWindow, start);
  gtk_widget_class_bind_template_callback (widget_class, follow_tab);
  gtk_widget_class_bind_template_callback (widget_class, on_close_page);
}

static void
hl_window_init (HlWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* The editor and the tables need these keys. */
  adw_tab_view_remove_shortcuts (self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME
                                                 | ADW_TAB_VIEW_SHORTCUT_CONTROL_END
                                                 | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME
                                                 | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);
  add_actions (self);
  accept_drops (self);

  self->tab_queue = hl_tab_queue_new ();
  g_signal_connect_swapped (self->tab_queue, "profile-found", G_CALLBACK (add_profile), self);
  g_signal_connect_swapped (self->tab_queue, "program-found", G_CALLBACK (hl_window_add_run), self);
  g_signal_connect_swapped (self->tab_queue, "failed", G_CALLBACK (on_tab_failed), self);
}

HlWindow *
hl_window_new (GtkApplication *application)
{
  g_return_val_if_fail (GTK_IS_APPLICATION (application), NULL);

  return g_object_new (HL_TYPE_WINDOW, "application", application, "default-width",
                       hl_preferences_get ("width", 1280), "default-height",
                       hl_preferences_get ("height", 800), "maximized",
                       hl_preferences_get ("maximized", FALSE) != 0, NULL);
}

static void
add_page (HlWindow *self, HlPage *page)
{
  AdwTabPage *tab = adw_tab_view_append (self->tabs, GTK_WIDGET (page));

  g_signal_connect_object (tab, "notify::title", G_CALLBACK (follow_tab), self, G_CONNECT_SWAPPED);
  g_object_bind_property (hl_page_get_document (page), "title", tab, "title",
                          G_BINDING_SYNC_CREATE);
  adw_tab_view_set_selected_page (self->tabs, tab);
}

/* Returns the tab that shows a profile from this file alone, or NULL. */
static AdwTabPage *
find_tab (HlWindow *self, GFile *file)
{
  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      HlPage *page = get_page (self, i);

      if (hl_page_get_file (page) && g_file_equal (hl_page_get_file (page), file)
          && hl_document_get_graph (hl_page_get_document (page)))
        return adw_tab_view_get_nth_page (self->tabs, i);
    }
  return NULL;
}

void
hl_window_add_opener (HlWindow *self, HlOpener *opener)
{
  AdwTabPage *tab = NULL;

  g_return_if_fail (HL_IS_WINDOW (self) && HL_IS_OPENER (opener));

  if (hl_opener_get_n_files (opener) == 1)
    tab = find_tab (self, hl_opener_get_file (opener));
  if (tab)
    adw_tab_view_set_selected_page (self->tabs, tab);
  else
    add_page (self, hl_page_new_for_opener (opener));
}

void
hl_window_add_file (HlWindow *self, GFile *file)
{
  g_return_if_fail (HL_IS_WINDOW (self));

  hl_tab_queue_add_file (self->tab_queue, file);
}

/* Returns the tab that shows this very configuration of a project, or else one that may give way to
 * it; or NULL. A tab that was opened for a file is not the project's. */
static AdwTabPage *
find_project_tab (HlWindow *self, const HlRunConfig *config, gboolean *is_same)
{
  AdwTabPage *idle = NULL;

  for (int i = 0; *config->id && i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      AdwTabPage *tab = adw_tab_view_get_nth_page (self->tabs, i);
      HlSession *session = hl_page_get_session (get_page (self, i));
      const HlRunConfig *shown = hl_session_get_config (session);

      if (!g_str_equal (shown->project, config->project) || hl_page_get_file (get_page (self, i)))
        continue;
      *is_same = g_str_equal (shown->id, config->id);
      if (*is_same)
        return tab;
      if (!hl_session_get_status (session) && (!idle || adw_tab_page_get_selected (tab)))
        idle = tab;
    }
  return idle;
}

void
hl_window_add_run (HlWindow *self, const HlRunConfig *config, gboolean starts)
{
  gboolean is_same = FALSE;
  AdwTabPage *old;
  HlPage *page;

  g_return_if_fail (HL_IS_WINDOW (self) && config != NULL);

  old = find_project_tab (self, config, &is_same);
  if (is_same)
    {
      adw_tab_view_set_selected_page (self->tabs, old);
      return;
    }
  page = hl_page_new_for_config (config);
  add_page (self, page);
  if (old)
    {
      adw_tab_view_reorder_page (self->tabs, adw_tab_view_get_selected_page (self->tabs),
                                 adw_tab_view_get_page_position (self->tabs, old));
      adw_tab_view_close_page (self->tabs, old);
    }
  if (starts)
    g_action_group_activate_action (hl_page_get_actions (page), "run", NULL);
  else
    hl_page_focus_panel (page);
}

void
hl_window_add_command (HlWindow *self, const char *const *argv, const char *folder)
{
  g_return_if_fail (HL_IS_WINDOW (self));

  hl_tab_queue_add_command (self->tab_queue, argv, folder);
}
