#include "config.h"

#include "views/hl-workspace.h"

#include <glib/gi18n.h>

#include "views/hl-callers-view.h"
#include "views/hl-changes-view.h"
#include "views/hl-filter-view.h"
#include "views/hl-flame-pair-view.h"
#include "views/hl-flame-view.h"
#include "views/hl-function-view.h"
#include "views/hl-notes-view.h"
#include "views/hl-pane.h"
#include "views/hl-search-view.h"
#include "views/hl-timeline-view.h"
#include "views/hl-verdict-view.h"
#include "views/hl-versions-view.h"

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
  gboolean is_divided;
};

G_DEFINE_FINAL_TYPE (HlWorkspace, hl_workspace, ADW_TYPE_BIN)

static gpointer
make_view (GType type, HlDocument *document)
{
  HlView *view = g_object_new (type, NULL);

  hl_view_set_document (view, document);
  return view;
}

static gpointer
add_view (HlWorkspace *self, HlDocument *document, Pane pane, GType type, const char *title)
{
  HlView *view = make_view (type, document);

  hl_pane_add (self->panes[pane], view, title);
  return view;
}

static void
fit_panes (HlWorkspace *self, HlDocument *document)
{
  for (guint i = 0; i < N_PANES; i++)
    hl_pane_fit (self->panes[i], hl_document_get_graph (document));
}

/* Until there is a profile, only a compiler's error can be shown. */
static void
show_panes (HlWorkspace *self, HlDocument *document)
{
  gboolean has_graph = hl_document_get_graph (document) != NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->panes[PANE_TOP]), has_graph);
  gtk_widget_set_visible (GTK_WIDGET (self->panes[PANE_LEFT]), has_graph);
  fit_panes (self, document);
}

static void
on_location_requested (HlWorkspace *self, const char *path, guint line, HlDocument *document)
{
  show_panes (self, document);
  hl_pane_show (self->panes[PANE_RIGHT], HL_VIEW (self->source));
  hl_source_view_show_location (self->source, path, line);
}

static void
hl_workspace_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HlWorkspace *self = HL_WORKSPACE (widget);

  if (!self->is_divided)
    {
      gtk_paned_set_position (self->rows, height * 42 / 100);
      gtk_paned_set_position (self->columns, width * 47 / 100);
      self->is_divided = TRUE;
    }
  gtk_widget_allocate (adw_bin_get_child (ADW_BIN (self)), width, height, baseline, NULL);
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

  widget_class->size_allocate = hl_workspace_size_allocate;
  widget_class->measure = hl_workspace_measure;
  widget_class->grab_focus = hl_workspace_grab_focus;

  g_type_ensure (HL_TYPE_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-workspace.ui");
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, bars);
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, rows);
  gtk_widget_class_bind_template_child (widget_class, HlWorkspace, columns);
  for (guint i = 0; i < N_PANES; i++)
    gtk_widget_class_bind_template_child_full (widget_class, pane_names[i], FALSE,
                                               G_STRUCT_OFFSET (HlWorkspace, panes)
                                                   + i * sizeof (HlPane *));
}

static void
hl_workspace_init (HlWorkspace *self)
{
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
}

HlWorkspace *
hl_workspace_new (HlDocument *document)
{
  HlWorkspace *self = g_object_new (HL_TYPE_WORKSPACE, NULL);

  self->search = make_view (HL_TYPE_SEARCH_VIEW, document);
  gtk_box_append (self->bars, GTK_WIDGET (self->search));
  gtk_box_append (self->bars, make_view (HL_TYPE_VERDICT_VIEW, document));
  gtk_box_append (self->bars, make_view (HL_TYPE_NOTES_VIEW, document));
  gtk_box_append (self->bars, make_view (HL_TYPE_TIMELINE_VIEW, document));
  gtk_box_append (self->bars, make_view (HL_TYPE_FILTER_VIEW, document));

  self->flames = add_view (self, document, PANE_TOP, HL_TYPE_FLAME_VIEW, _ ("Flame Graph"));
  hl_flame_view_order_by_time (
      add_view (self, document, PANE_TOP, HL_TYPE_FLAME_VIEW, _ ("Time Order")));
  add_view (self, document, PANE_LEFT, HL_TYPE_FUNCTION_VIEW, _ ("Functions"));
  add_view (self, document, PANE_LEFT, HL_TYPE_CALLERS_VIEW, _ ("Callers"));
  self->source = add_view (self, document, PANE_RIGHT, HL_TYPE_SOURCE_VIEW, _ ("Source"));
  add_view (self, document, PANE_TOP, HL_TYPE_FLAME_PAIR_VIEW, _ ("Before and After"));
  add_view (self, document, PANE_LEFT, HL_TYPE_CHANGES_VIEW, _ ("Changes"));
  add_view (self, document, PANE_TOP, HL_TYPE_VERSIONS_VIEW, _ ("Edits"));

  g_object_connect (document, "swapped-object-signal::graph-changed", show_panes, self,
                    "swapped-object-signal::comparison-changed", fit_panes, self,
                    "swapped-object-signal::location-requested", on_location_requested, self, NULL);
  return self;
}

HlSourceView *
hl_workspace_get_source_view (HlWorkspace *self)
{
  return self->source;
}

void
hl_workspace_find (HlWorkspace *self)
{
  hl_search_view_open (self->search);
}
