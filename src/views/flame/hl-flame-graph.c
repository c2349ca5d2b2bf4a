/* Lays out and paints only the cells in sight, into a texture that is kept until the graph moves.
 * In order: geometry, moving about, drawing, the pointer, the keyboard, and the type itself. */

#include "views/flame/hl-flame-graph.h"

#include <glib/gi18n.h>
#include <math.h>

#include "state/hl-job.h"
#include "views/flame/hl-flame-painter.h"

#define ZOOM_STEP 1.4
#define PAN_STEP 0.1 /* of the width */
#define LEAST_DRAG_PX 4
/* How far a touchpad scrolls to do what one notch of a wheel does. */
#define NOTCHES_PER_PX 0.03

struct _HlFlameGraph
{
  GtkWidget parent_instance;

  HlCallTree *tree;        /* nullable */
  HlFlameChanges *changes; /* nullable */
  HlMatches *matches;      /* nullable */
  HlId selected_function;
  HlId cursor;  /* the node that was clicked or moved to, or HL_NONE */
  HlId hovered; /* or HL_NONE */
  gboolean is_icicle;

  HlId root;    /* the node that fills the width when nothing is zoomed */
  double start; /* the stretch on show, as fractions of the root node */
  double span;
  double offset_px; /* how far it is scrolled away from depth 0 */
  GtkAdjustment *vadjustment;
  GtkAdjustment *hadjustment; /* GtkScrollable demands one; it stays empty */

  HlFlamePainter *painter;
  GArray *cells;       /* HlFlameCell; NULL until they are needed */
  GdkTexture *picture; /* all but the outlines, so that hovering paints no cell; nullable */

  double pointer_x;
  double gesture_start; /* start, span and offset as they were when a drag or pinch began */
  double gesture_span;
  double gesture_offset_px;
};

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

/* Geometry */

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
    .start = root->start + self->start * root->total,
    .span = self->span * root->total,
    .width = gtk_widget_get_width (widget),
    .first_depth = self->offset_px / get_row_height (self),
    .last_depth = (self->offset_px + gtk_widget_get_height (widget)) / get_row_height (self),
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

/* Lays out the cells anew, and has the scrollbar follow. This is not left to a queued allocation:
 * if the scrollbar moves during one, GTK 4.8 can lose the next, and then draws no graph at all. */
static void
lay_out (HlFlameGraph *self)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  double most;

  invalidate (self);
  if (height == 0)
    return;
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

static void
hl_flame_graph_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  lay_out (HL_FLAME_GRAPH (widget));
}

/* Moving about */

/* At the deepest zoom, one unit of cost fills the width. */
static double
clamp_span (HlFlameGraph *self, double span)
{
  double least = 1.0 / MAX (1, hl_call_tree_get_node (self->tree, self->root)->total);

  return CLAMP (span, MAX (least, 1e-12), 1);
}

/* Shows another stretch of the tree. Each value is brought within its bounds. */
static void
move_to (HlFlameGraph *self, double start, double span, double offset_px)
{
  self->span = clamp_span (self, span);
  self->start = CLAMP (start, 0, 1 - self->span);
  self->offset_px = round (CLAMP (offset_px, 0, get_max_offset (self)));
  lay_out (self);
}

/* The depth at which the calls under a node first fan out. */
static guint
find_branching_depth (HlFlameGraph *self, HlId node)
{
  gint64 least = hl_call_tree_get_node (self->tree, node)->total / 2;
  HlId first;

  while (hl_call_tree_get_children (self->tree, node, &first) > 0
         && hl_call_tree_get_node (self->tree, first)->total > least)
    node = first;
  return hl_call_tree_get_node (self->tree, node)->depth;
}

static char *
describe_node (HlFlameGraph *self, HlId node)
{
  g_autofree char *costs = hl_flame_describe (self->tree, node);
  g_autofree char *change = self->changes ? hl_flame_changes_describe (self->changes, node) : NULL;

  return g_strjoin ("\n", costs, change, NULL);
}

/* Moves the cursor to a node, scrolls it into view, and emits node-chosen. */
static void
choose_node (HlFlameGraph *self, HlId node)
{
  g_autofree char *description = describe_node (self, node);
  HlCallNode found = *hl_call_tree_get_node (self->tree, node);
  HlFlameViewport viewport = get_viewport (self);
  double distance = (double) found.depth * get_row_height (self);
  double room = gtk_widget_get_height (GTK_WIDGET (self)) - get_row_height (self);

  self->cursor = node;
  if (found.start >= viewport.start + viewport.span || found.start + found.total <= viewport.start)
    hl_flame_graph_set_root (self, found.parent == HL_NONE ? node : found.parent);
  if (distance < self->offset_px || distance > self->offset_px + room)
    move_to (self, self->start, self->span,
             distance < self->offset_px ? distance : distance - room);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  /* Screen readers speak the name of the focused widget when it changes. */
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, description,
                                  -1);
  if (found.function != HL_NONE)
    g_signal_emit (self, node_chosen_signal, 0, found.function);
}

/* Drawing */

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
    .tree = self->tree,
    .cells = get_cells (self),
    .matches = self->matches,
    .root_depth = hl_call_tree_get_node (self->tree, self->root)->depth,
    .root_y = get_row_y (self, 0),
    .step_y = get_row_y (self, 1) - get_row_y (self, 0),
    .changes = self->changes,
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
  static const GdkRGBA shade = { .alpha = 0.1F };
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

/* The pointer */

static double
to_fraction (HlFlameGraph *self, double x)
{
  return x / MAX (1, gtk_widget_get_width (GTK_WIDGET (self)));
}

/* The point that lies `anchor` of the way across the widget stays where it is. */
static void
zoom_to (HlFlameGraph *self, double span, double anchor)
{
  double fixed = self->start + anchor * self->span;

  span = clamp_span (self, span);
  move_to (self, fixed - anchor * span, span, self->offset_px);
}

static void
on_motion (HlFlameGraph *self, double x, double y)
{
  self->pointer_x = x;
  hl_flame_graph_hover (self, x, y);
}

static void
on_leave (HlFlameGraph *self)
{
  on_motion (self, -1, -1);
}

static gboolean
on_query_tooltip (HlFlameGraph *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const HlFlameCell *cell = hl_flame_graph_pick (self, x, y);
  g_autofree char *text = NULL;

  if (!cell)
    return FALSE;
  text = cell->is_crowd ? g_strdup (_ ("Smaller calls. Zoom in to see them."))
                        : describe_node (self, cell->node);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
on_released (HlFlameGraph *self, int n_presses, double x, double y)
{
  const HlFlameCell *cell = hl_flame_graph_pick (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (cell && n_presses == 1 && !cell->is_crowd)
    choose_node (self, cell->node);
  else if (cell && n_presses == 2)
    hl_flame_graph_set_root (
        self, cell->is_crowd ? hl_call_tree_get_node (self->tree, cell->node)->parent : cell->node);
}

static void
on_secondary_press (HlFlameGraph *self, int n_presses, double x, double y)
{
  on_released (self, 1, x, y);
}

static void
on_gesture_begin (HlFlameGraph *self)
{
  self->gesture_start = self->start;
  self->gesture_span = self->span;
  self->gesture_offset_px = self->offset_px;
}

static void
on_drag (HlFlameGraph *self, double dx, double dy, GtkGesture *gesture)
{
  if (!self->tree || hypot (dx, dy) < LEAST_DRAG_PX)
    return;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  move_to (self, self->gesture_start - to_fraction (self, dx) * self->span, self->span,
           self->gesture_offset_px + (self->is_icicle ? -dy : dy));
}

static void
on_pinch (HlFlameGraph *self, double scale, GtkGesture *gesture)
{
  double x, y;

  if (self->tree && gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    zoom_to (self, self->gesture_span / scale, to_fraction (self, x));
}

static gboolean
on_scroll (HlFlameGraph *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  /* A touchpad reports pixels, and a wheel notches. */
  double steps = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL
                     ? 1
                     : NOTCHES_PER_PX;
  double sideways = state & GDK_SHIFT_MASK ? dy : dx;

  if (!self->tree)
    return FALSE;
  if (state & GDK_CONTROL_MASK)
    zoom_to (self, self->span * pow (ZOOM_STEP, dy * steps), to_fraction (self, self->pointer_x));
  else if (state & GDK_SHIFT_MASK || fabs (dx) > fabs (dy))
    move_to (self, self->start + sideways * steps * PAN_STEP * self->span, self->span,
             self->offset_px);
  else
    return FALSE;
  return TRUE;
}

/* The keyboard */

/* The node that keys act on: the cursor, or else the widest cell of the selected function. */
static HlId
find_current_node (HlFlameGraph *self)
{
  const HlFlameCell *widest = NULL;

  if (self->cursor != HL_NONE)
    return self->cursor;
  for (guint i = 0; self->cells && i < self->cells->len; i++)
    {
      const HlFlameCell *cell = &g_array_index (self->cells, HlFlameCell, i);

      if (!cell->is_crowd && (!widest || cell->width > widest->width)
          && hl_call_tree_get_node (self->tree, cell->node)->function == self->selected_function)
        widest = cell;
    }
  return widest ? widest->node : self->root;
}

static gboolean
move_cursor (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);
  HlId node, parent, first;
  int towards_callees = self->is_icicle ? -1 : 1;
  int right, up;
  guint n;

  if (!self->tree)
    return FALSE;
  g_variant_get (arguments, "(ii)", &right, &up);
  node = find_current_node (self);
  parent = hl_call_tree_get_node (self->tree, node)->parent;
  if (up == towards_callees)
    {
      if (hl_call_tree_get_children (self->tree, node, &first) > 0)
        node = first;
    }
  else if (parent != HL_NONE && up != 0)
    node = parent;
  else if (parent != HL_NONE)
    {
      n = hl_call_tree_get_children (self->tree, parent, &first);
      node = CLAMP (node + right, first, first + n - 1);
    }
  choose_node (self, node);
  return TRUE;
}

static gboolean
zoom_into_cursor (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);

  if (self->tree)
    hl_flame_graph_set_root (self, find_current_node (self));
  return TRUE;
}

/* The first time undoes the zoom, and the second goes back to the root of the whole tree. */
static gboolean
zoom_out_fully (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);

  if (!self->tree || (self->span == 1 && self->root == HL_CALL_TREE_ROOT))
    return FALSE;
  hl_flame_graph_set_root (self, self->span < 1 ? self->root : HL_CALL_TREE_ROOT);
  return TRUE;
}

static gboolean
zoom_or_pan (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);
  int out, right;

  if (!self->tree)
    return FALSE;
  g_variant_get (arguments, "(ii)", &right, &out);
  if (out != 0)
    zoom_to (self, self->span * pow (ZOOM_STEP, out), 0.5);
  else
    move_to (self, self->start + right * PAN_STEP * self->span, self->span, self->offset_px);
  return TRUE;
}

static void
add_key_bindings (GtkWidgetClass *klass)
{
  /* `across` is 1 for rightwards. `up` is 1 for upwards, or for zooming out. */
  static const struct
  {
    guint key;
    GdkModifierType modifiers;
    GtkShortcutFunc function;
    int across;
    int up;
  } keys[] = {
    { .key = GDK_KEY_Left, .function = move_cursor, .across = -1 },
    { .key = GDK_KEY_Right, .function = move_cursor, .across = 1 },
    { .key = GDK_KEY_Up, .function = move_cursor, .up = 1 },
    { .key = GDK_KEY_Down, .function = move_cursor, .up = -1 },
    { .key = GDK_KEY_Return, .function = zoom_into_cursor },
    { .key = GDK_KEY_KP_Enter, .function = zoom_into_cursor },
    { .key = GDK_KEY_Escape, .function = zoom_out_fully },
    { .key = GDK_KEY_plus, .function = zoom_or_pan, .up = -1 },
    { .key = GDK_KEY_equal, .function = zoom_or_pan, .up = -1 },
    { .key = GDK_KEY_minus, .function = zoom_or_pan, .up = 1 },
    { .key = GDK_KEY_Left, .modifiers = GDK_SHIFT_MASK, .function = zoom_or_pan, .across = -1 },
    { .key = GDK_KEY_Right, .modifiers = GDK_SHIFT_MASK, .function = zoom_or_pan, .across = 1 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_widget_class_add_binding (klass, keys[i].key, keys[i].modifiers, keys[i].function, "(ii)",
                                  keys[i].across, keys[i].up);
}

static void
add_controllers (HlFlameGraph *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkGesture *click = gtk_gesture_click_new ();
  GtkEventController *secondary =
      g_object_new (GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *pinch = gtk_gesture_zoom_new ();

  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_released), self);
  g_signal_connect_swapped (secondary, "pressed", G_CALLBACK (on_secondary_press), self);
  g_signal_connect_swapped (drag, "begin", G_CALLBACK (on_gesture_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_gesture_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);

  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, scroll);
  gtk_widget_add_controller (widget, secondary);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (pinch));
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_set_focusable (widget, TRUE);
}

/* The type */

static void
hl_flame_graph_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  GTK_WIDGET_CLASS (hl_flame_graph_parent_class)->system_setting_changed (widget, setting);
  g_clear_pointer (&HL_FLAME_GRAPH (widget)->painter, hl_flame_painter_free);
  lay_out (HL_FLAME_GRAPH (widget));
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
  lay_out (self);
}

static void
hl_flame_graph_finalize (GObject *object)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (object);

  g_clear_pointer (&self->changes, hl_flame_changes_free);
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
  add_key_bindings (widget_class);
}

static void
hl_flame_graph_init (HlFlameGraph *self)
{
  self->selected_function = HL_NONE;
  self->cursor = HL_NONE;
  self->hovered = HL_NONE;
  self->span = 1;
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (invalidate), NULL);
  add_controllers (self);
}

const HlFlameCell *
hl_flame_graph_pick (HlFlameGraph *self, double x, double y)
{
  const GArray *cells;
  double distance, depth;

  g_return_val_if_fail (HL_IS_FLAME_GRAPH (self), NULL);

  if (!self->tree)
    return NULL;
  cells = get_cells (self);
  distance = self->is_icicle ? y : gtk_widget_get_height (GTK_WIDGET (self)) - y;
  depth = floor ((distance + self->offset_px) / get_row_height (self));
  for (guint i = 0; i < cells->len; i++)
    {
      const HlFlameCell *cell = &g_array_index (cells, HlFlameCell, i);

      if (cell->depth == depth && x >= cell->x && x < cell->x + cell->width)
        return cell;
    }
  return NULL;
}

void
hl_flame_graph_set_root (HlFlameGraph *self, HlId node)
{
  double row, rows_in_sight, depth;

  g_return_if_fail (HL_IS_FLAME_GRAPH (self));
  g_return_if_fail (self->tree != NULL);

  row = get_row_height (self);
  rows_in_sight = floor (gtk_widget_get_height (GTK_WIDGET (self)) / row);
  depth = node == HL_CALL_TREE_ROOT ? find_branching_depth (self, node)
                                    : hl_call_tree_get_node (self->tree, node)->depth;
  self->root = node;
  /* A long chain of single calls is scrolled out of sight, to leave the height to its branches. */
  move_to (self, 0, 1, (depth - floor (rows_in_sight / 3)) * row);
}

void
hl_flame_graph_set_tree (HlFlameGraph *self, HlCallTree *tree, HlFlameChanges *changes)
{
  HlCallTree *old;
  HlId root = HL_CALL_TREE_ROOT;
  gboolean keeps_zoom = FALSE;

  g_return_if_fail (HL_IS_FLAME_GRAPH (self));
  g_return_if_fail (tree != NULL);

  old = self->tree;
  if (old && hl_call_tree_get_direction (old) == hl_call_tree_get_direction (tree))
    {
      root = hl_flame_find_counterpart (tree, old, self->root);
      keeps_zoom = hl_call_tree_get_node (tree, root)->depth
                   == hl_call_tree_get_node (old, self->root)->depth;
    }
  g_clear_pointer (&self->changes, hl_flame_changes_free);
  hl_job_discard (old, (GDestroyNotify) hl_call_tree_free);
  self->changes = changes;
  self->tree = tree;
  self->root = root;
  self->selected_function = HL_NONE;
  self->cursor = HL_NONE;
  self->hovered = HL_NONE;
  g_clear_pointer (&self->matches, hl_matches_unref);
  g_clear_pointer (&self->painter, hl_flame_painter_free);
  if (keeps_zoom)
    move_to (self, self->start, self->span, self->offset_px);
  else
    hl_flame_graph_set_root (self, root);
}

void
hl_flame_graph_set_selected (HlFlameGraph *self, HlId function)
{
  g_return_if_fail (HL_IS_FLAME_GRAPH (self));

  self->selected_function = function;
  if (self->cursor != HL_NONE
      && hl_call_tree_get_node (self->tree, self->cursor)->function != function)
    self->cursor = HL_NONE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
hl_flame_graph_set_matches (HlFlameGraph *self, HlMatches *matches)
{
  g_return_if_fail (HL_IS_FLAME_GRAPH (self));

  g_clear_pointer (&self->matches, hl_matches_unref);
  self->matches = matches ? hl_matches_ref (matches) : NULL;
  invalidate (self);
}

HlCallTree *
hl_flame_graph_get_tree (HlFlameGraph *self)
{
  g_return_val_if_fail (HL_IS_FLAME_GRAPH (self), NULL);

  return self->tree;
}

HlId
hl_flame_graph_get_root (HlFlameGraph *self)
{
  g_return_val_if_fail (HL_IS_FLAME_GRAPH (self), HL_NONE);

  return self->root;
}

double
hl_flame_graph_get_span (HlFlameGraph *self)
{
  g_return_val_if_fail (HL_IS_FLAME_GRAPH (self), 1);

  return self->span;
}

void
hl_flame_graph_set_range (HlFlameGraph *self, double start, double span)
{
  g_return_if_fail (HL_IS_FLAME_GRAPH (self));
  g_return_if_fail (self->tree != NULL);

  move_to (self, start, span, self->offset_px);
}

void
hl_flame_graph_hover (HlFlameGraph *self, double x, double y)
{
  const HlFlameCell *cell;
  HlId node;

  g_return_if_fail (HL_IS_FLAME_GRAPH (self));

  cell = hl_flame_graph_pick (self, x, y);
  node = cell && !cell->is_crowd ? cell->node : HL_NONE;
  if (node != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = node;
}

gboolean
hl_flame_graph_is_painted (HlFlameGraph *self)
{
  g_return_val_if_fail (HL_IS_FLAME_GRAPH (self), FALSE);

  return self->picture != NULL;
}
