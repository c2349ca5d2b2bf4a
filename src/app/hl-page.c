/* A page only puts a tab together: its state, its widgets, and the parts that open, run,
 * compare, prove and export. The parts do not know each other; the page passes their signals on. */

#include "config.h"

#include "app/hl-page.h"

#include "app/hl-comparing.h"
#include "app/hl-exporting.h"
#include "app/hl-opening.h"
#include "app/hl-proving.h"
#include "app/hl-revisions.h"
#include "app/hl-running.h"
#include "views/run/hl-target-chooser.h"

struct _HlPage
{
  AdwBin parent_instance;

  GtkWidget *sidebar;
  AdwBin *panel_holder;
  AdwToastOverlay *toasts;
  GtkStack *stack; /* the placeholder, the workspace, or a project's targets */
  HlPlaceholder *placeholder;
  HlWorkspace *workspace;
  GtkWidget *loading;
  GtkProgressBar *progress;
  HlConsole *console;

  HlDocument *document;
  HlSession *session;
  HlProver *prover;
  GActionMap *actions;

  HlOpening *opening;
  HlRunning *running;
  HlComparing *comparing;
  HlProving *proving;
  HlRevisions *revisions;
  HlExporting *exporting;
};

G_DEFINE_FINAL_TYPE (HlPage, hl_page, ADW_TYPE_BIN)

static void
update_find_action (HlPage *self)
{
  g_object_set (g_action_map_lookup_action (self->actions, "find"), "enabled",
                hl_document_get_graph (self->document) != NULL, NULL);
}

static void
show_workspace (HlPage *self)
{
  GtkWidget *workspace = GTK_WIDGET (self->workspace);
  gboolean is_first = gtk_stack_get_visible_child (self->stack) != workspace;

  gtk_stack_set_visible_child (self->stack, workspace);
  update_find_action (self);
  /* While the program runs, the focus stays in its terminal. */
  if (is_first && !hl_running_is_live (self->running) && gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_grab_focus (workspace);
}

static void
show_message (HlPage *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

static void
show_progress (HlPage *self, gboolean is_slow, double fraction)
{
  gtk_progress_bar_set_fraction (self->progress, fraction);
  gtk_widget_set_visible (self->loading, is_slow);
}

/* A tab keeps the name and the placeholder of its file until a run replaces that file's profile. */
static void
show_session_status (HlPage *self)
{
  const HlRunConfig *config = hl_session_get_config (self->session);
  GtkWidget *shown = gtk_stack_get_visible_child (self->stack);

  /* The user has said what to run in the panel instead. */
  if (HL_IS_TARGET_CHOOSER (shown) && (*config->program || *config->attach))
    {
      gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->placeholder));
      gtk_stack_remove (self->stack, shown);
    }
  if (!hl_opening_has_opener (self->opening))
    hl_running_show_status (self->running, self->placeholder);
}

/* A file that could not be opened gives up its placeholder to a proof. */
static void
show_proof_status (HlPage *self)
{
  if (!hl_document_get_profile (self->document))
    hl_opening_set_opener (self->opening, NULL);
  show_session_status (self);
}

static void
show_run (HlPage *self, HlProfile *profile, const char *path, const char *baseline_path)
{
  hl_opening_set_opener (self->opening, NULL);
  hl_running_show_run (self->running, profile, path);
  hl_comparing_load_baseline (self->comparing, baseline_path);
}

/* GtkPaned goes on taking clicks where its handle was, after one of its children has been hidden.
 */
static void
follow_console (GtkWidget *console)
{
  g_autoptr (GListModel) controllers =
      gtk_widget_observe_controllers (gtk_widget_get_parent (console));
  GtkPropagationPhase phase = gtk_widget_get_visible (console) ? GTK_PHASE_CAPTURE : GTK_PHASE_NONE;

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GtkEventController) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_GESTURE_DRAG (controller))
        gtk_event_controller_set_propagation_phase (controller, phase);
    }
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
add_actions (HlPage *self)
{
  static const GActionEntry entries[] = {
    { .name = "back", .activate = go_back },
    { .name = "forward", .activate = go_forward },
    { .name = "find", .activate = find },
    { .name = "save-source", .activate = save_source },
  };

  g_action_map_add_action_entries (self->actions, entries, G_N_ELEMENTS (entries), self);
  g_object_bind_property (self->document, "can-go-back",
                          g_action_map_lookup_action (self->actions, "back"), "enabled",
                          G_BINDING_SYNC_CREATE);
  g_object_bind_property (self->document, "can-go-forward",
                          g_action_map_lookup_action (self->actions, "forward"), "enabled",
                          G_BINDING_SYNC_CREATE);
  update_find_action (self);
}

static void
add_parts (HlPage *self)
{
  HlRunningWidgets widgets = { .sidebar = self->sidebar,
                               .panel_holder = self->panel_holder,
                               .console = self->console,
                               .workspace = self->workspace };

  self->opening = hl_opening_new (self->document, self->placeholder, self->actions);
  self->running = hl_running_new (self->document, self->session, &widgets, self->actions);
  self->comparing =
      hl_comparing_new (self->document, self->session, GTK_WIDGET (self), self->actions);
  self->proving = hl_proving_new (self->document, self->session, self->prover, GTK_WIDGET (self),
                                  self->actions);
  self->revisions = hl_revisions_new (self->document, self->session, self->prover, self->workspace);
  self->exporting = hl_exporting_new (self->document, GTK_WIDGET (self), self->actions);

  g_signal_connect_swapped (self->opening, "progressed", G_CALLBACK (show_progress), self);
  g_signal_connect_swapped (self->running, "run-ended", G_CALLBACK (show_run), self);
  g_signal_connect_swapped (self->running, "run-chosen", G_CALLBACK (hl_comparing_load_run),
                            self->comparing);
  g_signal_connect_swapped (self->running, "revisions-wanted", G_CALLBACK (hl_revisions_ask),
                            self->revisions);
  g_signal_connect_swapped (self->revisions, "compared", G_CALLBACK (hl_comparing_load_run),
                            self->comparing);
  g_signal_connect_swapped (self->comparing, "run-loaded", G_CALLBACK (show_run), self);
}

/* A part borrows from the page, so it must stop now even if a pending call still refers to it. */
static void
destroy_part (gpointer part)
{
  g_object_run_dispose (part);
  g_object_unref (part);
}

static void
hl_page_dispose (GObject *object)
{
  HlPage *self = HL_PAGE (object);

  if (self->session)
    {
      g_signal_handlers_disconnect_by_data (self->session, self);
      g_signal_handlers_disconnect_by_data (self->document, self);
    }
  g_clear_pointer (&self->prover, destroy_part);
  g_clear_pointer (&self->proving, destroy_part);
  g_clear_pointer (&self->revisions, destroy_part);
  g_clear_pointer (&self->opening, destroy_part);
  g_clear_pointer (&self->running, destroy_part);
  g_clear_pointer (&self->comparing, destroy_part);
  g_clear_pointer (&self->exporting, destroy_part);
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
  g_type_ensure (HL_TYPE_PLACEHOLDER);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HlPage, sidebar);
  gtk_widget_class_bind_template_child (widget_class, HlPage, panel_holder);
  gtk_widget_class_bind_template_child (widget_class, HlPage, toasts);
  gtk_widget_class_bind_template_child (widget_class, HlPage, stack);
  gtk_widget_class_bind_template_child (widget_class, HlPage, placeholder);
  gtk_widget_class_bind_template_child (widget_class, HlPage, loading);
  gtk_widget_class_bind_template_child (widget_class, HlPage, progress);
  gtk_widget_class_bind_template_child (widget_class, HlPage, console);
}

static void
hl_page_init (HlPage *self)
{
  self->document = hl_document_new ();
  self->session = hl_session_new ();
  self->prover = hl_prover_new (self->document, self->session);
  self->actions = G_ACTION_MAP (g_simple_action_group_new ());

  gtk_widget_init_template (GTK_WIDGET (self));
  self->workspace = hl_workspace_new (self->document);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->workspace));
  add_actions (self);
  add_parts (self);

  g_signal_connect (self->console, "notify::visible", G_CALLBACK (follow_console), NULL);
  g_signal_connect_swapped (self->document, "graph-changed", G_CALLBACK (show_workspace), self);
  g_signal_connect_swapped (self->document, "location-requested", G_CALLBACK (show_workspace),
                            self);
  g_signal_connect_swapped (self->document, "message", G_CALLBACK (show_message), self);
  g_signal_connect_swapped (self->document, "proof-progressed", G_CALLBACK (show_proof_status),
                            self);
  g_signal_connect_swapped (self->session, "changed", G_CALLBACK (show_session_status), self);
  g_signal_connect_swapped (self->session, "progressed", G_CALLBACK (show_session_status), self);
}

HlPage *
hl_page_new_for_opener (HlOpener *opener)
{
  HlPage *self;

  g_return_val_if_fail (HL_IS_OPENER (opener), NULL);

  self = g_object_new (HL_TYPE_PAGE, NULL);
  hl_opening_set_opener (self->opening, opener);
  return self;
}

HlPage *
hl_page_new_for_config (const HlRunConfig *config)
{
  HlPage *self;

  g_return_val_if_fail (config != NULL, NULL);

  self = g_object_new (HL_TYPE_PAGE, NULL);
  hl_session_set_config (self->session, config);
  hl_running_show_panel (self->running);
  if (*config->project && !*config->program && !*config->attach)
    {
      GtkWidget *chooser = GTK_WIDGET (hl_target_chooser_new (config->project, self->console));

      gtk_stack_add_child (self->stack, chooser);
      gtk_stack_set_visible_child (self->stack, chooser);
    }
  return self;
}

HlDocument *
hl_page_get_document (HlPage *self)
{
  g_return_val_if_fail (HL_IS_PAGE (self), NULL);

  return self->document;
}

HlSession *
hl_page_get_session (HlPage *self)
{
  g_return_val_if_fail (HL_IS_PAGE (self), NULL);

  return self->session;
}

GActionGroup *
hl_page_get_actions (HlPage *self)
{
  g_return_val_if_fail (HL_IS_PAGE (self), NULL);

  return G_ACTION_GROUP (self->actions);
}

HlSourceView *
hl_page_get_source_view (HlPage *self)
{
  g_return_val_if_fail (HL_IS_PAGE (self), NULL);

  return hl_workspace_get_source_view (self->workspace);
}

GFile *
hl_page_get_file (HlPage *self)
{
  g_return_val_if_fail (HL_IS_PAGE (self), NULL);

  return hl_opening_get_file (self->opening);
}

void
hl_page_focus_panel (HlPage *self)
{
  g_return_if_fail (HL_IS_PAGE (self));

  hl_running_focus_panel (self->running);
}
