/* Makes the call tree on a worker, and passes it, the selection and the matches to an HlFlameGraph.
 */

#include "config.h"

#include "views/flame/hl-flame-view.h"

#include "views/flame/hl-flame-graph.h"

struct _HlFlameView
{
  HlView parent_instance;

  HlFlameGraph *flames;
  GtkToggleButton *inverted;
  GtkWidget *estimate;
  gboolean is_time_ordered;
};

G_DEFINE_FINAL_TYPE (HlFlameView, hl_flame_view, HL_TYPE_VIEW)

static gpointer
make_tree (const HlViewRequest *request)
{
  return hl_call_tree_new (request->graph, request->option, request->cancellable);
}

static void
show_selection (HlView *view)
{
  if (!hl_view_is_busy (view))
    hl_flame_graph_set_selected (HL_FLAME_VIEW (view)->flames,
                                 hl_document_get_selection (hl_view_get_document (view))->function);
}

static void
show_matches (HlView *view)
{
  if (!hl_view_is_busy (view))
    hl_flame_graph_set_matches (HL_FLAME_VIEW (view)->flames,
                                hl_document_get_matches (hl_view_get_document (view)));
}

static void
show_tree (HlView *view, const HlViewRequest *request, gpointer tree)
{
  HlFlameView *self = HL_FLAME_VIEW (view);

  gtk_widget_set_visible (self->estimate, hl_call_tree_is_estimated (tree));
  hl_flame_graph_set_tree (self->flames, tree, NULL);
  show_selection (view);
  show_matches (view);
}

static void
request_tree (HlView *view)
{
  static const HlViewWork work = { .work = make_tree,
                                   .show = show_tree,
                                   .free_result = (GDestroyNotify) hl_call_tree_free };
  HlFlameView *self = HL_FLAME_VIEW (view);
  HlTreeDirection direction = HL_TREE_TOP_DOWN;

  if (self->is_time_ordered)
    direction = HL_TREE_TIME_ORDER;
  else if (gtk_toggle_button_get_active (self->inverted))
    direction = HL_TREE_INVERTED;
  hl_view_start_work (view, &work, direction);
}

static void
on_node_chosen (HlView *view, guint function)
{
  if (!hl_view_is_busy (view))
    hl_document_select (hl_view_get_document (view), function);
}

static void
hl_flame_view_class_init (HlFlameViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  HlViewClass *view_class = HL_VIEW_CLASS (klass);

  view_class->graph_changed = request_tree;
  view_class->selection_changed = show_selection;
  view_class->matches_changed = show_matches;

  g_type_ensure (HL_TYPE_FLAME_GRAPH);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-flame-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlFlameView, flames);
  gtk_widget_class_bind_template_child (widget_class, HlFlameView, inverted);
  gtk_widget_class_bind_template_child (widget_class, HlFlameView, estimate);
  gtk_widget_class_bind_template_callback (widget_class, request_tree);
  gtk_widget_class_bind_template_callback (widget_class, on_node_chosen);
}

static void
hl_flame_view_init (HlFlameView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hl_flame_view_order_by_time (HlView *view)
{
  HlFlameView *self = (HlFlameView *) view;

  g_return_if_fail (HL_IS_FLAME_VIEW (view));

  self->is_time_ordered = TRUE;
  gtk_widget_set_visible (GTK_WIDGET (self->inverted), FALSE);
}
