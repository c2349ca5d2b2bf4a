#include "config.h"

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (HlPage, hl_page, ADW_TYPE_BIN)

void
hl_page_show_status (HlPage *self, const char *icon, const char *title, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text ? text : "", -1);

  g_object_set (self->status, "icon-name", icon, "title", title, "description", markup, NULL);
  gtk_widget_set_visible (self->choose_executable, FALSE);
  gtk_widget_set_visible (self->try_again, FALSE);
}

void
hl_page_enable_action (HlPage *self, const char *name, gboolean is_enabled)
{
  g_object_set (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name), "enabled",
                is_enabled, NULL);
}

static void
show_workspace (HlPage *self)
{
  gboolean is_first = gtk_stack_get_visible_child (self->stack) != GTK_WIDGET (self->workspace);

  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->workspace));
  hl_page_enable_action (self, "find", hl_document_get_graph (self->document) != NULL);
  if (is_first && !self->is_live && gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self->workspace));
}

static void
on_message (HlPage *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

static void
go_back (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_document_go_back (HL_PAGE (data)->document);
}

static void
go_forward (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_document_go_forward (HL_PAGE (data)->document);
}

static void
find (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_workspace_find (HL_PAGE (data)->workspace);
}

static void
save_source (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_source_view_save_then (hl_page_get_source_view (data), NULL, NULL);
}

static void
hl_page_dispose (GObject *object)
{
  HlPage *self = HL_PAGE (object);

  hl_job_cancel (&self->loading_job);
  hl_job_cancel (&self->ignoring_job);
  g_clear_pointer (&self->confirmation, hl_confirmation_free);
  hl_page_stop_exporting (self);
  if (self->session)
    {
      hl_page_set_opener (self, NULL);
      g_signal_handlers_disconnect_by_data (self->session, self);
      g_signal_handlers_disconnect_by_data (self->document, self);
      hl_session_stop (self->session);
    }
  g_clear_object (&self->session);
  g_clear_object (&self->document);
  g_clear_object (&self->actions);

  G_OBJECT_CLASS (hl_page_parent_class)->dispose (object);
}

static void
hl_page_class_init (HlPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_page_dispose;

  g_type_ensure (HL_TYPE_CONSOLE);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HlPage, sidebar);
  gtk_widget_class_bind_template_child (widget_class, HlPage, panel_holder);
  gtk_widget_class_bind_template_child (widget_class, HlPage, stack);
  gtk_widget_class_bind_template_child (widget_class, HlPage, status);
  gtk_widget_class_bind_template_child (widget_class, HlPage, choose_executable);
  gtk_widget_class_bind_template_child (widget_class, HlPage, try_again);
  gtk_widget_class_bind_template_child (widget_class, HlPage, loading);
  gtk_widget_class_bind_template_child (widget_class, HlPage, progress);
  gtk_widget_class_bind_template_child (widget_class, HlPage, console);
  gtk_widget_class_bind_template_child (widget_class, HlPage, toasts);
  hl_page_class_init_opening (widget_class);
}

static void
hl_page_init (HlPage *self)
{
  static const GActionEntry entries[] = {
    { "back", go_back },
    { "forward", go_forward },
    { "find", find },
    { "save-source", save_source },
  };
  GActionMap *map;

  self->document = hl_document_new ();
  self->actions = g_simple_action_group_new ();
  map = G_ACTION_MAP (self->actions);
  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  g_object_bind_property (self->document, "can-go-back", g_action_map_lookup_action (map, "back"),
                          "enabled", G_BINDING_SYNC_CREATE);
  g_object_bind_property (self->document, "can-go-forward",
                          g_action_map_lookup_action (map, "forward"), "enabled",
                          G_BINDING_SYNC_CREATE);
  hl_page_enable_action (self, "find", FALSE);

  gtk_widget_init_template (GTK_WIDGET (self));
  self->workspace = hl_workspace_new (self->document);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->workspace));
  g_object_connect (self->document, "swapped-signal::graph-changed", show_workspace, self,
                    "swapped-signal::location-requested", show_workspace, self,
                    "swapped-signal::message", on_message, self, NULL);
  hl_page_init_opening (self);
  hl_page_init_running (self);
  hl_page_init_comparing (self);
  hl_page_init_exporting (self);
  hl_page_init_experimenting (self);
}

HlPage *
hl_page_new_for_opener (HlOpener *opener)
{
  HlPage *self = g_object_new (HL_TYPE_PAGE, NULL);

  hl_page_set_opener (self, opener);
  return self;
}

HlPage *
hl_page_new_for_config (const HlRunConfig *config)
{
  HlPage *self = g_object_new (HL_TYPE_PAGE, NULL);

  hl_page_set_opener (self, NULL);
  hl_session_set_config (self->session, config);
  hl_page_show_panel (self);
  return self;
}

HlDocument *
hl_page_get_document (HlPage *self)
{
  return self->document;
}

HlSession *
hl_page_get_session (HlPage *self)
{
  return self->session;
}

GActionGroup *
hl_page_get_actions (HlPage *self)
{
  return G_ACTION_GROUP (self->actions);
}

HlSourceView *
hl_page_get_source_view (HlPage *self)
{
  return hl_workspace_get_source_view (self->workspace);
}

GFile *
hl_page_get_file (HlPage *self)
{
  return self->opener && hl_opener_get_n_files (self->opener) == 1
             ? hl_opener_get_file (self->opener)
             : NULL;
}
