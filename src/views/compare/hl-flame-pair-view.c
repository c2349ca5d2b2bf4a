/* Two flame graph widgets. The selection is a function of the later side, which the comparison's
 * rows map to and from the earlier one. */

#include "config.h"

#include "views/compare/hl-flame-pair-view.h"

#include "views/flame/hl-flame-graph.h"

struct _HlFlamePairView
{
  HlView parent_instance;

  HlFlameGraph *before;
  HlFlameGraph *after;
  GtkWidget *estimate;
  HlComparison *comparison; /* of the trees on show; nullable */
};

G_DEFINE_FINAL_TYPE (HlFlamePairView, hl_flame_pair_view, HL_TYPE_VIEW)

typedef struct
{
  HlCallTree *trees[2];
  HlFlameChanges *changes[2];
} Pair;

static void
pair_free (gpointer data)
{
  Pair *pair = data;

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_clear_pointer (&pair->changes[side], hl_flame_changes_free);
      g_clear_pointer (&pair->trees[side], hl_call_tree_free);
    }
  g_free (pair);
}

static gpointer
make_pair (const HlViewRequest *request)
{
  Pair *pair = g_new0 (Pair, 1);

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      pair->trees[side] = hl_call_tree_new (request->comparison->graphs[side], HL_TREE_TOP_DOWN,
                                            request->cancellable);
      if (!pair->trees[side])
        break;
      pair->changes[side] =
          hl_flame_changes_new (request->comparison, side, pair->trees[side], request->cancellable);
    }
  return pair;
}

static gboolean
is_current (HlFlamePairView *self)
{
  return self->comparison
         && self->comparison == hl_document_get_comparison (hl_view_get_document (HL_VIEW (self)));
}

static void
show_selection (HlView *view)
{
  HlFlamePairView *self = HL_FLAME_PAIR_VIEW (view);
  HlId function = hl_document_get_selection (hl_view_get_document (view))->function;
  HlId row;

  if (!is_current (self) || function == HL_NONE)
    return;
  row = self->comparison->row_of[HL_AFTER][function];
  if (row == HL_NONE)
    return;
  hl_flame_graph_set_selected (self->before, self->comparison->rows[row].function[HL_BEFORE]);
  hl_flame_graph_set_selected (self->after, function);
}

static void
show_pair (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlFlamePairView *self = HL_FLAME_PAIR_VIEW (view);
  g_autoptr (HlComparison) old = self->comparison;
  g_autofree Pair *pair = result;

  self->comparison = hl_comparison_ref (request->comparison);
  gtk_widget_set_visible (self->estimate, hl_call_tree_is_estimated (pair->trees[HL_BEFORE])
                                              || hl_call_tree_is_estimated (pair->trees[HL_AFTER]));
  hl_flame_graph_set_tree (self->before, pair->trees[HL_BEFORE], pair->changes[HL_BEFORE]);
  hl_flame_graph_set_tree (self->after, pair->trees[HL_AFTER], pair->changes[HL_AFTER]);
  show_selection (view);
}

static void
request_pair (HlView *view)
{
  static const HlViewWork work = { .work = make_pair, .show = show_pair, .free_result = pair_free };

  if (hl_document_get_comparison (hl_view_get_document (view)))
    hl_view_start_work (view, &work, 0);
}

static void
on_node_chosen (HlFlamePairView *self, guint function, HlFlameGraph *flames)
{
  HlSide side = flames == self->after ? HL_AFTER : HL_BEFORE;
  HlId row = is_current (self) ? self->comparison->row_of[side][function] : HL_NONE;

  if (row != HL_NONE && self->comparison->rows[row].function[HL_AFTER] != HL_NONE)
    hl_document_select (hl_view_get_document (HL_VIEW (self)),
                        self->comparison->rows[row].function[HL_AFTER]);
}

static void
hl_flame_pair_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_FLAME_PAIR_VIEW (object)->comparison, hl_comparison_unref);

  G_OBJECT_CLASS (hl_flame_pair_view_parent_class)->finalize (object);
}

static void
hl_flame_pair_view_class_init (HlFlamePairViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  HlViewClass *view_class = HL_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_flame_pair_view_finalize;
  view_class->graph_changed = request_pair;
  view_class->comparison_changed = request_pair;
  view_class->selection_changed = show_selection;

  g_type_ensure (HL_TYPE_FLAME_GRAPH);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-flame-pair-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlFlamePairView, before);
  gtk_widget_class_bind_template_child (widget_class, HlFlamePairView, after);
  gtk_widget_class_bind_template_child (widget_class, HlFlamePairView, estimate);
  gtk_widget_class_bind_template_callback (widget_class, on_node_chosen);
}

static void
hl_flame_pair_view_init (HlFlamePairView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
