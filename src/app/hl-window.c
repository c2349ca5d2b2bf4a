#include "config.h"

#include "app/hl-window-private.h"

#include "app/hl-start-page.h"
#include "state/hl-preferences.h"

G_DEFINE_FINAL_TYPE (HlWindow, hl_window, ADW_TYPE_APPLICATION_WINDOW)

static HlPage *
get_page (HlWindow *self, int position)
{
  return HL_PAGE (adw_tab_page_get_child (adw_tab_view_get_nth_page (self->tabs, position)));
}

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

static void
close_tab_of (gpointer page)
{
  AdwTabView *tabs = HL_WINDOW (gtk_widget_get_root (page))->tabs;

  adw_tab_view_close_page (tabs, adw_tab_view_get_page (tabs, page));
}

static gboolean
on_close_page (HlWindow *self, AdwTabPage *tab)
{
  HlPage *page = HL_PAGE (adw_tab_page_get_child (tab));
  gboolean has_edits = hl_source_view_has_edits (hl_page_get_source_view (page));

  if (has_edits)
    hl_source_view_save_then (hl_page_get_source_view (page), close_tab_of, page);
  else
    hl_session_stop (hl_page_get_session (page));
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
    hl_session_stop (hl_page_get_session (get_page (self, i)));
  g_signal_handlers_disconnect_by_data (self->tabs, self);
  remember_size (window);
  return GTK_WINDOW_CLASS (hl_window_parent_class)->close_request (window);
}

/* The start page is made only for a window that really opens empty. */
static void
hl_window_map (GtkWidget *widget)
{
  if (adw_tab_view_get_n_pages (HL_WINDOW (widget)->tabs) == 0)
    follow_tab (HL_WINDOW (widget));
  GTK_WIDGET_CLASS (hl_window_parent_class)->map (widget);
}

static void
hl_window_class_init (HlWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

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
  hl_window_init_actions (self);
}

HlWindow *
hl_window_new (GtkApplication *application)
{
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

void
hl_window_add_opener (HlWindow *self, HlOpener *opener)
{
  GFile *file = hl_opener_get_n_files (opener) == 1 ? hl_opener_get_file (opener) : NULL;

  for (int i = 0; file && i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      HlPage *page = get_page (self, i);

      if (hl_page_get_file (page) && g_file_equal (hl_page_get_file (page), file)
          && hl_document_get_graph (hl_page_get_document (page)))
        {
          adw_tab_view_set_selected_page (self->tabs, adw_tab_view_get_nth_page (self->tabs, i));
          return;
        }
    }
  add_page (self, hl_page_new_for_opener (opener));
}

void
hl_window_add_run (HlWindow *self, const HlRunConfig *config, gboolean starts)
{
  HlPage *page = hl_page_new_for_config (config);

  add_page (self, page);
  if (starts)
    g_action_group_activate_action (hl_page_get_actions (page), "run", NULL);
  else
    hl_page_focus_panel (page);
}
