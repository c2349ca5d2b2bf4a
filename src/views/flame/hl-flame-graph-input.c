/* What the pointer and the keyboard do to a flame graph. */

#include "views/flame/hl-flame-graph-private.h"

#include <glib/gi18n.h>
#include <math.h>

#define ZOOM_STEP 1.4
#define PAN_STEP 0.1
#define LEAST_DRAG_PX 4

static double
to_fraction (HlFlameGraph *self, double x)
{
  return x / MAX (1, gtk_widget_get_width (GTK_WIDGET (self)));
}

/* What lies `anchor` of the way across stays there. */
static void
zoom_to (HlFlameGraph *self, double span, double anchor)
{
  double fixed = self->start + anchor * self->span;

  hl_flame_graph_move (self, 0, span, self->offset_px);
  hl_flame_graph_move (self, fixed - anchor * self->span, self->span, self->offset_px);
}

static void
on_motion (HlFlameGraph *self, double x, double y)
{
  const HlFlameCell *cell = hl_flame_graph_pick (self, x, y);
  HlId node = cell && !cell->is_crowd ? cell->node : HL_NONE;

  self->pointer_x = x;
  if (node != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = node;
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
                        : hl_flame_graph_describe (self, cell->node);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
on_released (HlFlameGraph *self, int n_presses, double x, double y)
{
  const HlFlameCell *cell = hl_flame_graph_pick (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (cell && n_presses == 1 && !cell->is_crowd)
    hl_flame_graph_choose (self, cell->node);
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
  hl_flame_graph_move (self, self->gesture_start - to_fraction (self, dx) * self->span, self->span,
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
  double steps =
      gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? 1 : 0.03;
  double sideways = state & GDK_SHIFT_MASK ? dy : dx;

  if (!self->tree)
    return FALSE;
  if (state & GDK_CONTROL_MASK)
    zoom_to (self, self->span * pow (ZOOM_STEP, dy * steps), to_fraction (self, self->pointer_x));
  else if (state & GDK_SHIFT_MASK || fabs (dx) > fabs (dy))
    hl_flame_graph_move (self, self->start + sideways * steps * PAN_STEP * self->span, self->span,
                         self->offset_px);
  else
    return FALSE;
  return TRUE;
}

/* Where the keys start from: the cursor, or else the widest cell of the selected function. */
static HlId
find_origin (HlFlameGraph *self)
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
step (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);
  HlId node, parent, first;
  int right, up;
  guint n;

  if (!self->tree)
    return FALSE;
  g_variant_get (arguments, "(ii)", &right, &up);
  node = find_origin (self);
  parent = hl_call_tree_get_node (self->tree, node)->parent;
  if (up == (self->is_icicle ? -1 : 1))
    node = hl_call_tree_get_children (self->tree, node, &first) > 0 ? first : node;
  else if (parent != HL_NONE && up != 0)
    node = parent;
  else if (parent != HL_NONE)
    {
      n = hl_call_tree_get_children (self->tree, parent, &first);
      node = CLAMP (node + right, first, first + n - 1);
    }
  hl_flame_graph_choose (self, node);
  return TRUE;
}

static gboolean
enter (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);

  if (self->tree)
    hl_flame_graph_set_root (self, find_origin (self));
  return TRUE;
}

static gboolean
leave (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);

  if (!self->tree || (self->span == 1 && self->root == HL_CALL_TREE_ROOT))
    return FALSE;
  hl_flame_graph_set_root (self, self->span < 1 ? self->root : HL_CALL_TREE_ROOT);
  return TRUE;
}

static gboolean
zoom_and_pan (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  HlFlameGraph *self = HL_FLAME_GRAPH (widget);
  int out, right;

  if (!self->tree)
    return FALSE;
  g_variant_get (arguments, "(ii)", &out, &right);
  zoom_to (self, self->span * pow (ZOOM_STEP, out), 0.5);
  hl_flame_graph_move (self, self->start + right * PAN_STEP * self->span, self->span,
                       self->offset_px);
  return TRUE;
}

void
hl_flame_graph_class_init_input (GtkWidgetClass *klass)
{
  static const struct
  {
    guint key;
    GdkModifierType modifiers;
    GtkShortcutFunc function;
    int first, second;
  } keys[] = {
    { GDK_KEY_Left, 0, step, -1, 0 },
    { GDK_KEY_Right, 0, step, 1, 0 },
    { GDK_KEY_Up, 0, step, 0, 1 },
    { GDK_KEY_Down, 0, step, 0, -1 },
    { GDK_KEY_Return, 0, enter },
    { GDK_KEY_KP_Enter, 0, enter },
    { GDK_KEY_Escape, 0, leave },
    { GDK_KEY_plus, 0, zoom_and_pan, -1, 0 },
    { GDK_KEY_equal, 0, zoom_and_pan, -1, 0 },
    { GDK_KEY_minus, 0, zoom_and_pan, 1, 0 },
    { GDK_KEY_Left, GDK_SHIFT_MASK, zoom_and_pan, 0, -1 },
    { GDK_KEY_Right, GDK_SHIFT_MASK, zoom_and_pan, 0, 1 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_widget_class_add_binding (klass, keys[i].key, keys[i].modifiers, keys[i].function, "(ii)",
                                  keys[i].first, keys[i].second);
}

void
hl_flame_graph_init_input (HlFlameGraph *self)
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
