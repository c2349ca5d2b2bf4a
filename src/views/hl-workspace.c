/* Lists which view goes in which pane, and stacks the bars above them. A new view gets a row in
 * one of the tables of entries below. */

#include "config.h"

#include "views/hl-workspace.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/code/hl-listing.h"
#include "state/hl-preferences.h"
#include "views/compare/hl-changes-view.h"
#include "views/compare/hl-flame-pair-view.h"
#include "views/compare/hl-verdict-view.h"
#include "views/compare/hl-versions-view.h"
#include "views/flame/hl-flame-view.h"
#include "views/graph/hl-graph-view.h"
#include "views/hl-callers-view.h"
#include "views/hl-filter-view.h"
#include "views/hl-findings-view.h"
#include "views/hl-function-view.h"
#include "views/hl-notes-view.h"
#include "views/hl-pane.h"
#include "views/hl-reshape-actions.h"
#include "views/hl-search-view.h"
#include "views/hl-tree-view.h"
#include "views/hl-waits-view.h"
#include "views/source/hl-loops-view.h"
#include "views/source/hl-machine-view.h"
#include "views/timeline/hl-timeline-view.h"

typedef enum
{
  PANE_TOP,
  PANE_LEFT,
  PANE_RIGHT,
  N_PANES,
} Pane;

struct _HlWorkspace
{
  AdwBin parent_instance;

  GtkBox *bars;
  GtkPaned *rows;
  GtkPaned *columns;
  HlPane *panes[N_PANES];
  HlSearchView *search;
  HlSourceView *source;
  HlView *flames;
  GtkWidget *common_tools;
  GMenuModel *reshape_menu;
  GtkWidget *popover;  /* made when it is first asked for */
  gboolean is_divided; /* the panes have got their remembered sizes */
};

G_DEFINE_FINAL_TYPE (HlWorkspace, hl_workspace, ADW_TYPE_BIN)

static gpointer
make_view (GType type, HlDocument *document)
{
  HlView *view = g_object_new (type, NULL);

  hl_view_set_document (view, document);
  return view;
}

static gboolean
has_times (HlDocument *document)
{
  const HlProfile *profile = hl_document_get_graph (document)->profile;

  return profile->sample_time_ns && profile->shape == HL_SHAPE_STACKS;
}

static gboolean
has_code (HlDocument *document)
{
  return hl_listing_is_possible (hl_document_get_graph (document)->profile);
}

static const HlPaneEntry top_views[] = {
  { .title = N_ ("Flame Graph"), .get_type = hl_flame_view_get_type },
  { .title = N_ ("Call Tree"), .get_type = hl_tree_view_get_type },
  { .title = N_ ("Call Graph"), .get_type = hl_graph_view_get_type },
  { .title = N_ ("Time Order"),
    .get_type = hl_flame_view_get_type,
    .suits = has_times,
    .set_up = hl_flame_view_order_by_time },
  { .title = N_ ("Before and After"),
    .get_type = hl_flame_pair_view_get_type,
    .suits = hl_document_has_baseline },
  { .title = N_ ("Edits"),
    .get_type = hl_versions_view_get_type,
    .suits = hl_document_has_baseline },
  { 0 },
};

static const HlPaneEntry left_views[] = {
  { .title = N_ ("Functions"), .get_type = hl_function_view_get_type },
  { .title = N_ ("Callers"), .get_type = hl_callers_view_get_type },
  { .title = N_ ("Findings"), .get_type = hl_findings_view_get_type },
  { .title = N_ ("Waits"), .get_type = hl_waits_view_get_type, .suits = hl_waits_view_suits },
  { .title = N_ ("Changes"),
    .get_type = hl_changes_view_get_type,
    .suits = hl_document_has_baseline },
  { 0 },
};

static const HlPaneEntry right_views[] = {
  { .title = N_ ("Source"), .get_type = hl_source_view_get_type },
  { .title = N_ ("Machine Code"), .get_type = hl_machine_view_get_type, .suits = has_code },
  { .title = N_ ("Loops"), .get_type = hl_loops_view_get_type, .suits = has_code },
  { 0 },
};

/* Until there is a profile, only a compiler's error can be shown. */
static void
show_panes (HlWorkspace *self, HlDocument *document)
{
  gboolean has_graph = hl_document_get_graph (document) != NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->panes[PANE_TOP]), has_graph);
  gtk_widget_set_visible (GTK_WIDGET (self->panes[PANE_LEFT]), has_graph);
}

static void
on_location_requested (HlWorkspace *self, const char *path, guint line, HlDocument *document)
{
  show_panes (self, document);
  hl_pane_show (self->panes[PANE_RIGHT], "Source");
  hl_source_view_show_location (self->source, path, line);
}

static void
show_findings (GtkWidget *widget, const char *action, GVariant *parameter)
{
  hl_pane_show (HL_WORKSPACE (widget)->panes[PANE_LEFT], "Findings");
}

static void
pop_up_menu (HlWorkspace *self, double x, double y)
{
  if (!self->popover)
    {
      self->popover = gtk_popover_menu_new_from_model (self->reshape_menu);
      g_object_set (self->popover, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
      gtk_widget_set_parent (self->popover, GTK_WIDGET (self));
    }
  gtk_popover_set_pointing_to (GTK_POPOVER (self->popover),
                               &(GdkRectangle){ .x = x, .y = y, .width = 1, .height = 1 });
  gtk_popover_popup (GTK_POPOVER (self->popover));
}

static void
show_menu (GtkWidget *widget, const char *action, GVariant *parameter)
{
  pop_up_menu (HL_WORKSPACE (widget), gtk_widget_get_width (widget) / 3.0,
               gtk_widget_get_height (widget) / 3.0);
}

/* The cell or row under the pointer has selected itself by now. */
static void
on_secondary_click (HlWorkspace *self, int n_presses, double x, double y, GtkEventController *click)
{
  gtk_widget_translate_coordinates (gtk_event_controller_get_widget (click), GTK_WIDGET (self), x,
                                    y, &x, &y);
  pop_up_menu (self, x, y);
}

static void
remember_division (HlWorkspace *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self->rows)),
      height = gtk_widget_get_height (GTK_WIDGET (self->rows));

  if (width == 0 || height == 0 || !gtk_widget_get_visible (GTK_WIDGET (self->panes[PANE_TOP])))
    return;
  hl_preferences_set ("top-percent", round (100.0 * gtk_paned_get_position (self->rows) / height));
  hl_preferences_set ("left-percent",
                      round (100.0 * gtk_paned_get_position (self->columns) / width));
}

static void
hl_workspace_dispose (GObject *object)
{
  g_clear_pointer (&HL_WORKSPACE (object)->popover, gtk_widget_unparent);

  G_OBJECT_CLASS (hl_workspace_parent_class)->dispose (object);
}

static void
hl_workspace_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HlWorkspace *self = HL_WORKSPACE (widget);

  if (!self->is_divided)
    {
      gtk_paned_set_position (self->rows, height * hl_preferences_get ("top-percent", 42) / 100);
      gtk_paned_set_position (self->columns, width * hl_preferences_get ("left-percent", 47) / 100);
      self->is_divided = TRUE;
    }
  gtk_widget_allocate (adw_bin_get_child (ADW_BIN (self)), width, height, baseline, NULL);
  if (self->popover)
    gtk_popover_present (GTK_POPOVER (self->popover));
}

static void
hl_workspace_measure (GtkWidget *widget,
                      GtkOrientation orientation,
                      int for_size,
                      int *minimum,
                      int *natural,
                      int *minimum_baseline,
                      int *natural_baseline)
{
  gtk_widget_measure (adw_bin_get_child (ADW_BIN (widget)), orientation, for_size, minimum, natural,
                      NULL, NULL);
}

static gboolean
hl_workspace_grab_focus (GtkWidget *widget)
{
  return gtk_widget_child_focus (GTK_WIDGET (HL_WORKSPACE (widget)->flames), GTK_DIR_TAB_FORWARD);
}

static void
hl_workspace_class_init (HlWorkspaceClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  static const char *const pane_names[N_PANES] = { "top", "left", "right" };

  G_OBJECT_CLASS (klass)->dispose = hl_workspace_dispose;
  gtk_widget_class_install_action (widget_class, "workspace.findings", NULL, show_findings);
  gtk_widget_class_install_action (widget_class, "workspace.menu", NULL, show_menu);
  widget_class->size_allocate = hl_workspace_size_allocate;
  widget_class->measure = hl_workspace_measure;
  widget_class->grab_focus = hl_workspace_grab_focus;

  g_type_ensure (HL_TYPE_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-workspace.ui");
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, bars);
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, rows);
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, columns);
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, common_tools);
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, reshape_menu);
  for (guint i = 0; i < N_PANES; i++)
    gtk_widget_class_bind_template_child_full (widget_class, pane_names[i], FALSE,
                                               G_STRUCT_OFFSET (HlWorkspace, panes)
                                                   + i * sizeof (HlPane *));
}

static void
hl_workspace_init (HlWorkspace *self)
{
  /* With AdwBin's layout manager, GTK would not call our own measure and size_allocate. */
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->rows, "notify::position", G_CALLBACK (remember_division), self);
  g_signal_connect_swapped (self->columns, "notify::position", G_CALLBACK (remember_division),
                            self);
  hl_pane_add_tools (self->panes[PANE_TOP], self->common_tools);
  for (Pane pane = PANE_TOP; pane <= PANE_LEFT; pane++)
    {
      GtkEventController *click =
          g_object_new (GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);

      g_signal_connect_swapped (click, "released", G_CALLBACK (on_secondary_click), self);
      gtk_widget_add_controller (GTK_WIDGET (self->panes[pane]), click);
    }
}

HlWorkspace *
hl_workspace_new (HlDocument *document)
{
  g_autoptr (GSimpleActionGroup) reshaping = NULL;
  HlWorkspace *self;
  gpointer banner;

  g_return_val_if_fail (HL_IS_DOCUMENT (document), NULL);

  self = g_object_new (HL_TYPE_WORKSPACE, NULL);
  reshaping = hl_reshape_actions_new (document);
  banner = make_view (HL_TYPE_FINDINGS_VIEW, document);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "reshape", G_ACTION_GROUP (reshaping));
  hl_findings_view_make_banner (banner);
  self->search = make_view (HL_TYPE_SEARCH_VIEW, document);
  gtk_box_append (self->bars, GTK_WIDGET (self->search));
  gtk_box_append (self->bars, make_view (HL_TYPE_VERDICT_VIEW, document));
  gtk_box_append (self->bars, banner);
  gtk_box_append (self->bars, make_view (HL_TYPE_NOTES_VIEW, document));
  gtk_box_append (self->bars, make_view (HL_TYPE_TIMELINE_VIEW, document));
  gtk_box_append (self->bars, make_view (HL_TYPE_FILTER_VIEW, document));

  hl_pane_fill (self->panes[PANE_TOP], document, top_views);
  hl_pane_fill (self->panes[PANE_LEFT], document, left_views);
  hl_pane_fill (self->panes[PANE_RIGHT], document, right_views);

  self->flames = hl_pane_show (self->panes[PANE_TOP], "Flame Graph");
  self->source = HL_SOURCE_VIEW (hl_pane_show (self->panes[PANE_RIGHT], "Source"));
  g_object_connect (document, "swapped-object-signal::graph-changed", show_panes, self,
                    "swapped-object-signal::location-requested", on_location_requested, self, NULL);
  return self;
}

HlSourceView *
hl_workspace_get_source_view (HlWorkspace *self)
{
  g_return_val_if_fail (HL_IS_WORKSPACE (self), NULL);

  return self->source;
}

void
hl_workspace_show_edits (HlWorkspace *self)
{
  g_return_if_fail (HL_IS_WORKSPACE (self));

  hl_pane_show (self->panes[PANE_TOP], "Edits");
  hl_pane_show (self->panes[PANE_LEFT], "Changes");
}

void
hl_workspace_add_bar (HlWorkspace *self, GtkWidget *bar)
{
  g_return_if_fail (HL_IS_WORKSPACE (self) && GTK_IS_WIDGET (bar));

  gtk_box_insert_child_after (self->bars, bar, GTK_WIDGET (self->search));
}

void
hl_workspace_find (HlWorkspace *self)
{
  g_return_if_fail (HL_IS_WORKSPACE (self));

  hl_search_view_open (self->search);
}
