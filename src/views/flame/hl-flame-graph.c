#include "views/flame/hl-flame-graph-private.h"

#include <math.h>

#include "state/hl-job.h"

G_DEFINE_FINAL_TYPE_WITH_CODE (HlFlameGraph,
                               hl_flame_graph,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

enum
{
  PROP_ICICLE = 1,
  PROP_HADJUSTMENT,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static guint node_chosen_signal;

static int
get_row_height (HlFlameGraph *self)
{
  if (!self->painter)
    self->painter = hl_flame_painter_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  return hl_flame_painter_get_row_height (self->painter);
}

static double
get_row_y (HlFlameGraph *self, guint depth)
{
  double distance = (double) depth * get_row_height (self) - self->offset_px;

  if (self->is_icicle)
    return distance;
  return gtk_widget_get_height (GTK_WIDGET (self)) - get_row_height (self) - distance;
}

static double
get_max_offset (HlFlameGraph *self)
{
  double rows = self->tree ? hl_call_tree_get_max_depth (self->tree) + 1.0 : 0;

  return MAX (0, rows * get_row_height (self) - gtk_widget_get_height (GTK_WIDGET (self)));
}

static void
invalidate (HlFlameGraph *self)
{
  g_clear_pointer (&self->cells, g_array_unref);
  g_clear_object (&self->picture);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_scrolled (HlFlameGraph *self)
{
  double value = gtk_adjustment_get_value (self->vadjustment);
  double most = gtk_adjustment_get_upper (self->vadjustment)
                - gtk_adjustment_get_page_size (self->vadjustment);

  self->offset_px = round (self->is_icicle ? value : most - value);
  invalidate (self);
}

static HlFlameViewport
get_viewport (HlFlameGraph *self)
{
  const HlCallNode *root = hl_call_tree_get_node (self->tree, self->root);
  GtkWidget *widget = GTK_WIDGET (self);

  return (HlFlameViewport){
    root->start + self->start * root->total,
    self->span * root->total,
    gtk_widget_get_width (widget),
    self->offset_px / get_row_height (self),
    (self->offset_px + gtk_widget_get_height (widget)) / get_row_height (self),
  };
}

static const GArray *
get_cells (HlFlameGraph *self)
{
  HlFlameViewport viewport = get_viewport (self);

  if (!self->cells)
    self->cells = hl_flame_lay_out (self->tree, &viewport);
  return self->cells;
}

static void
hl_flame_graph_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);
  double most;

  invalidate (self);
  self->offset_px = CLAMP (self->offset_px, 0, get_max_offset (self));
  /* Laying out expands nodes, and so may find the tree deeper. */
  if (self->tree)
    get_cells (self);
  most = get_max_offset (self);
  if (!self->vadjustment)
    return;
  g_signal_handlers_block_by_func (self->vadjustment, on_scrolled, self);
  gtk_adjustment_configure (self->vadjustment,
                            self->is_icicle ? self->offset_px : most - self->offset_px, 0,
                            most + height, get_row_height (self), height * 0.9, height);
  g_signal_handlers_unblock_by_func (self->vadjustment, on_scrolled, self);
}

static GdkTexture *
paint_picture (HlFlameGraph *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int scale = gtk_widget_get_scale_factor (widget);
  int width = gtk_widget_get_width (widget) * scale;
  int height = gtk_widget_get_height (widget) * scale;
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  gsize stride = cairo_image_surface_get_stride (surface);
  HlFlameScene scene = {
    self->tree,          get_cells (self),
    self->matches,       hl_call_tree_get_node (self->tree, self->root)->depth,
    get_row_y (self, 0), get_row_y (self, 1) - get_row_y (self, 0),
    self->rival,
  };
  g_autoptr (GBytes) bytes = NULL;
  cairo_t *cr;

  cairo_surface_set_device_scale (surface, scale, scale);
  cr = cairo_create (surface);
  hl_flame_painter_paint (self->painter, cr, &scene);
  cairo_destroy (cr);
  cairo_surface_flush (surface);
  bytes = g_bytes_new_with_free_func (cairo_image_surface_get_data (surface), stride * height,
                                      (GDestroyNotify) cairo_surface_destroy, surface);
  return gdk_memory_texture_new (width, height, GDK_MEMORY_DEFAULT, bytes, stride);
}

static void
outline (GtkSnapshot *snapshot, graphene_rect_t box, float thickness, const GdkRGBA *color)
{
  float x = box.origin.x, y = box.origin.y, width = box.size.width, height = box.size.height;

  gtk_snapshot_append_color (snapshot, color, &GRAPHENE_RECT_INIT (x, y, width, thickness));
  gtk_snapshot_append_color (snapshot, color,
                             &GRAPHENE_RECT_INIT (x, y + height - thickness, width, thickness));
  thickness = MIN (thickness, width);
  gtk_snapshot_append_color (snapshot, color, &GRAPHENE_RECT_INIT (x, y, thickness, height));
  gtk_snapshot_append_color (snapshot, color,
                             &GRAPHENE_RECT_INIT (x + width - thickness, y, thickness, height));
}

static void
hl_flame_graph_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  static const GdkRGBA shade = { 0, 0, 0, 0.1F };
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);
  graphene_rect_t bounds =
      GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget));
  GdkRGBA accent;

  if (!self->tree || bounds.size.width < 1 || bounds.size.height < 1)
    return;
  if (!self->picture)
    self->picture = paint_picture (self);
  gtk_snapshot_append_texture (snapshot, self->picture, &bounds);

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &accent);
  for (guint i = 0; i < self->cells->len; i++)
    {
      const HlFlameCell *cell = &g_array_index (self->cells, HlFlameCell, i);
      HlId function = hl_call_tree_get_node (self->tree, cell->node)->function;
      gboolean is_selected = function == self->selected_function && function != HL_NONE;
      graphene_rect_t box;

      if (cell->is_crowd
          || (!is_selected && cell->node != self->hovered && cell->node != self->cursor))
        continue;
      box = GRAPHENE_RECT_INIT (roundf (cell->x), get_row_y (self, cell->depth),
                                MAX (1, roundf (cell->x + cell->width) - roundf (cell->x) - 1),
                                get_row_height (self) - 1);
      if (cell->node == self->hovered)
        gtk_snapshot_append_color (snapshot, &shade, &box);
      if (is_selected || cell->node == self->cursor)
        outline (snapshot, box, cell->node == self->cursor ? 3 : 2, &accent);
    }
}

static void
hl_flame_graph_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  GTK_WIDGET_CLASS (hl_flame_graph_parent_class)->system_setting_changed (widget, setting);
  g_clear_pointer (&HL_FLAME_GRAPH (widget)->painter, hl_flame_painter_free);
  gtk_widget_queue_allocate (widget);
}

static void
hl_flame_graph_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (object);

  if (id == PROP_ICICLE)
    g_value_set_boolean (value, self->is_icicle);
  else if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object (value, id == PROP_HADJUSTMENT ? self->hadjustment : self->vadjustment);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
hl_flame_graph_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (object);

  if (id == PROP_ICICLE)
    self->is_icicle = g_value_get_boolean (value);
  else if (id == PROP_HADJUSTMENT)
    g_set_object (&self->hadjustment, g_value_get_object (value));
  else if (id == PROP_VADJUSTMENT)
    {
      if (self->vadjustment)
        g_signal_handlers_disconnect_by_func (self->vadjustment, on_scrolled, self);
      g_set_object (&self->vadjustment, g_value_get_object (value));
      if (self->vadjustment)
        g_signal_connect_object (self->vadjustment, "value-changed", G_CALLBACK (on_scrolled), self,
                                 G_CONNECT_SWAPPED);
    }
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
hl_flame_graph_finalize (GObject *object)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (object);

  g_clear_pointer (&self->rival, hl_rival_free);
  hl_job_discard (self->tree, (GDestroyNotify) hl_call_tree_free);
  g_clear_pointer (&self->matches, hl_matches_unref);
  g_clear_pointer (&self->painter, hl_flame_painter_free);
  g_clear_pointer (&self->cells, g_array_unref);
  g_clear_object (&self->picture);
  g_clear_object (&self->hadjustment);
  g_clear_object (&self->vadjustment);

  G_OBJECT_CLASS (hl_flame_graph_parent_class)->finalize (object);
}

static void
hl_flame_graph_class_init (HlFlameGraphClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = hl_flame_graph_get_property;
  object_class->set_property = hl_flame_graph_set_property;
  object_class->finalize = hl_flame_graph_finalize;
  widget_class->size_allocate = hl_flame_graph_size_allocate;
  widget_class->snapshot = hl_flame_graph_snapshot;
  widget_class->system_setting_changed = hl_flame_graph_system_setting_changed;

  g_object_class_install_property (
      object_class, PROP_ICICLE,
      g_param_spec_boolean ("icicle", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  node_chosen_signal = g_signal_new ("node-chosen", HL_TYPE_FLAME_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);

  gtk_widget_class_set_css_name (widget_class, "flamegraph");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_TREE);
  hl_flame_graph_class_init_input (widget_class);
}

static void
hl_flame_graph_init (HlFlameGraph *self)
{
  self->selected_function = self->cursor = self->hovered = HL_NONE;
  self->span = 1;
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (invalidate), NULL);
  hl_flame_graph_init_input (self);
}

const HlFlameCell *
hl_flame_graph_pick (HlFlameGraph *self, double x, double y)
{
  const GArray *cells = self->tree ? get_cells (self) : NULL;
  double distance = self->is_icicle ? y : gtk_widget_get_height (GTK_WIDGET (self)) - y;
  double depth = floor ((distance + self->offset_px) / get_row_height (self));

  for (guint i = 0; cells && i < cells->len; i++)
    {
      const HlFlameCell *cell = &g_array_index (cells, HlFlameCell, i);

      if (cell->depth == depth && x >= cell->x && x < cell->x + cell->width)
        return cell;
    }
  return NULL;
}

void
hl_flame_graph_move (HlFlameGraph *self, double start, double span, double offset_px)
{
  /* At the deepest zoom, one unit of cost fills the width. */
  double least = 1.0 / MAX (1, hl_call_tree_get_node (self->tree, self->root)->total);

  self->span = CLAMP (span, MAX (least, 1e-12), 1);
  self->start = CLAMP (start, 0, 1 - self->span);
  self->offset_px = round (CLAMP (offset_px, 0, get_max_offset (self)));
  invalidate (self);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

/* The depth at which the calls under a node first fan out. */
static guint
find_crown (HlFlameGraph *self, HlId node)
{
  gint64 least = hl_call_tree_get_node (self->tree, node)->total / 2;
  HlId first;

  while (hl_call_tree_get_children (self->tree, node, &first) > 0
         && hl_call_tree_get_node (self->tree, first)->total > least)
    node = first;
  return hl_call_tree_get_node (self->tree, node)->depth;
}

void
hl_flame_graph_set_root (HlFlameGraph *self, HlId node)
{
  double row = get_row_height (self);
  double rows_in_sight = floor (gtk_widget_get_height (GTK_WIDGET (self)) / row);
  double depth = node == HL_CALL_TREE_ROOT ? find_crown (self, node)
                                           : hl_call_tree_get_node (self->tree, node)->depth;

  /* A tall trunk is scrolled out of sight, so that most of the height is left for its branches. */
  self->root = node;
  hl_flame_graph_move (self, 0, 1, (depth - floor (rows_in_sight / 3)) * row);
}

char *
hl_flame_graph_describe (HlFlameGraph *self, HlId node)
{
  g_autofree char *costs = hl_flame_describe (self->tree, node);
  g_autofree char *change = self->rival ? hl_rival_describe (self->rival, node) : NULL;

  return g_strjoin ("\n", costs, change, NULL);
}

void
hl_flame_graph_choose (HlFlameGraph *self, HlId node)
{
  g_autofree char *description = hl_flame_graph_describe (self, node);
  HlCallNode found = *hl_call_tree_get_node (self->tree, node);
  HlFlameViewport viewport = get_viewport (self);
  double distance = (double) found.depth * get_row_height (self);
  double room = gtk_widget_get_height (GTK_WIDGET (self)) - get_row_height (self);

  self->cursor = node;
  if (found.start >= viewport.start + viewport.span || found.start + found.total <= viewport.start)
    hl_flame_graph_set_root (self, found.parent == HL_NONE ? node : found.parent);
  if (distance < self->offset_px || distance > self->offset_px + room)
    hl_flame_graph_move (self, self->start, self->span,
                         distance < self->offset_px ? distance : distance - room);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  /* Screen readers speak the name of the focused widget when it changes. */
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, description,
                                  -1);
  if (found.function != HL_NONE)
    g_signal_emit (self, node_chosen_signal, 0, found.function);
}

void
hl_flame_graph_set_tree (HlFlameGraph *self, HlCallTree *tree, HlRival *rival)
{
  HlCallTree *old = self->tree;
  gboolean is_alike = old && hl_call_tree_get_direction (old) == hl_call_tree_get_direction (tree);
  HlId root = is_alike ? hl_flame_find_counterpart (tree, old, self->root) : HL_CALL_TREE_ROOT;

  is_alike = is_alike
             && hl_call_tree_get_node (tree, root)->depth
                    == hl_call_tree_get_node (old, self->root)->depth;
  g_clear_pointer (&self->rival, hl_rival_free);
  hl_job_discard (old, (GDestroyNotify) hl_call_tree_free);
  self->rival = rival;
  self->tree = tree;
  self->root = root;
  self->selected_function = self->cursor = self->hovered = HL_NONE;
  g_clear_pointer (&self->matches, hl_matches_unref);
  g_clear_pointer (&self->painter, hl_flame_painter_free);
  if (is_alike)
    hl_flame_graph_move (self, self->start, self->span, self->offset_px);
  else
    hl_flame_graph_set_root (self, root);
}

void
hl_flame_graph_set_selected (HlFlameGraph *self, HlId function)
{
  self->selected_function = function;
  if (self->cursor != HL_NONE
      && hl_call_tree_get_node (self->tree, self->cursor)->function != function)
    self->cursor = HL_NONE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
hl_flame_graph_set_matches (HlFlameGraph *self, HlMatches *matches)
{
  g_clear_pointer (&self->matches, hl_matches_unref);
  self->matches = matches ? hl_matches_ref (matches) : NULL;
  invalidate (self);
}
