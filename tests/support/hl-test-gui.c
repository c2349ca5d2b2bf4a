/* The application runs inside the test's process, so that a test can look into its widgets. Input
 * comes from outside, through xdotool and the X server, as a person's would. */

#include "support/hl-test-gui.h"

#include <gdk/x11/gdkx.h>

#include "app/hl-application.h"
#include "state/hl-write-queue.h"
#include "views/flame/hl-flame-graph.h"
#include "views/hl-view.h"
#include "views/source/hl-code-view.h"
#include "widgets/hl-table.h"

/* How often a condition is looked at while the main loop has nothing to do. It may be one that
 * wakes nothing, such as a file's existence. */
#define POLL_MS 10
/* The step in which the flame graph is searched for a cell, and how far inside it the click is. */
#define CELL_SEARCH_STEP_PX 7
#define CELL_MARGIN_PX 2

static GtkWindow *main_window;

static void
run_alone (gconstpointer test)
{
  if (g_test_subprocess ())
    {
      ((GTestFunc) test) ();
      return;
    }
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
}

void
hl_gui_add (const char *path, GTestFunc test)
{
  g_test_add_data_func (path, test, run_alone);
}

static void
print_labels (gpointer widget, gpointer unused)
{
  if (!gtk_widget_get_mapped (widget))
    return;
  if (GTK_IS_LABEL (widget))
    g_printerr ("On show: %s\n", gtk_label_get_text (widget));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    print_labels (child, NULL);
}

static void
fail_with_screenshot (const char *condition)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();
  /* Tests run side by side, so each names its picture after itself. */
  g_autofree char *name = g_strdelimit (g_strconcat ("failed", g_test_get_path (), NULL), "/", '-');

  /* Often only the log of a failed run is kept. */
  g_list_foreach (windows, print_labels, NULL);
  g_free (hl_test_run ("import -window root \"$BUILD/%s.png\" || true", name));
  g_error ("Waited in vain at %s; see %s.png in the build folder", condition, name);
}

static gboolean
wake_up (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

void
hl_gui_iterate (gint64 deadline_us, const char *condition)
{
  guint poll_source;

  if (g_get_monotonic_time () > deadline_us)
    fail_with_screenshot (condition);
  poll_source = g_timeout_add (POLL_MS, wake_up, NULL);
  g_main_context_iteration (NULL, TRUE);
  g_source_remove (poll_source);
}

static GdkSurface *
get_surface (gpointer widget)
{
  return gtk_native_get_surface (gtk_widget_get_native (widget));
}

static void
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
}

/* Waits until the main loop has done everything more urgent than an idle callback. */
static void
await_idle (void)
{
  gboolean is_idle = FALSE;

  g_idle_add_once (set_flag, &is_idle);
  hl_gui_wait_for (is_idle);
}

/* A frame lays the window out, and delivers the pointer's motion, which GDK holds back till then.
 */
static void
await_frame (GtkWidget *window)
{
  g_autoptr (GdkFrameClock) clock = g_object_ref (gtk_widget_get_frame_clock (window));
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  hl_gui_wait_for (gdk_frame_clock_get_frame_counter (clock) > frame
                   || !gtk_widget_get_mapped (window));
}

static void
await_frames (void)
{
  GList *windows = gtk_window_list_toplevels ();

  /* A window may close while another is waited for. */
  for (GList *item = windows; item; item = item->next)
    g_object_ref (item->data);
  for (GList *item = windows; item; item = item->next)
    if (gtk_widget_get_mapped (item->data))
      await_frame (item->data);
  g_list_free_full (windows, g_object_unref);
}

/* The server has made its events by the time that xdotool ends, so one round trip fetches all. */
static void
await_input (void)
{
  GdkDisplay *display = gdk_display_get_default ();

  gdk_display_sync (display);
  hl_gui_wait_for (XPending (gdk_x11_display_get_xdisplay (display)) == 0);
  await_idle ();
}

static gboolean
has_busy_view (GtkWidget *widget)
{
  if (!gtk_widget_get_mapped (widget))
    return FALSE;
  if (HL_IS_VIEW (widget) && hl_view_is_busy (HL_VIEW (widget)))
    return TRUE;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    if (has_busy_view (child))
      return TRUE;
  return FALSE;
}

static gboolean
is_busy (void)
{
  HlDocument *document = hl_gui_get_document ();

  if (!hl_write_queue_is_empty () || (document && hl_document_is_busy (document)))
    return TRUE;
  return main_window && has_busy_view (GTK_WIDGET (main_window));
}

void
hl_gui_settle (void)
{
  await_input ();
  hl_gui_wait_for (!is_busy ());
  await_frames ();
  await_idle ();
}

/* On a slow machine, a run may last long enough for a notification, which nobody here shows. */
static gboolean
is_fatal (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  return strstr (message, "org.freedesktop.Notifications") == NULL;
}

/* GtkTextView sometimes moves its scrollbars while it is drawn, and GTK then warns of them. */
static GLogWriterOutput
write_log (GLogLevelFlags level, const GLogField *fields, gsize n_fields, gpointer data)
{
  for (gsize i = 0; i < n_fields; i++)
    if (g_str_equal (fields[i].key, "MESSAGE")
        && g_str_has_prefix (fields[i].value, "Trying to snapshot GtkGizmo"))
      return G_LOG_WRITER_HANDLED;
  return g_log_writer_default (level, fields, n_fields, data);
}

void
hl_gui_start (const char *arguments)
{
  g_autofree char *line = g_strconcat ("hotline ", arguments, NULL);
  GApplication *application = G_APPLICATION (hl_application_new ());
  g_auto (GStrv) argv = NULL;
  int status = 0;

  g_log_set_writer_func (write_log, NULL, NULL);
  g_test_log_set_fatal_handler (is_fatal, NULL);
  g_assert_true (g_shell_parse_argv (line, NULL, &argv, NULL));
  g_assert_cmpint (chdir (hl_test_get_folder ()), ==, 0);
  g_assert_true (
      G_APPLICATION_GET_CLASS (application)->local_command_line (application, &argv, &status));
  /* Two clicks are a double click however far a busy machine sets them apart. end_click_series()
   * is what separates them. */
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE,
                "gtk-double-click-time", HL_GUI_TIMEOUT_S * 1000, NULL);
  g_set_weak_pointer (&main_window, hl_gui_await (HL_TYPE_WINDOW));
  hl_gui_focus (main_window);
}

void
hl_gui_add_program (const char *program, const char *key, const char *value, gboolean runs)
{
  g_autoptr (HlRunConfig) config =
      hl_run_config_new_for_command ((const char *[]){ program, NULL }, hl_test_get_folder ());

  hl_run_config_set (config, key, value);
  hl_window_add_run (HL_WINDOW (main_window), config, runs);
}

void
hl_gui_close (void)
{
  hl_gui_send ("key ctrl+q");
  hl_gui_wait_for (main_window == NULL && hl_write_queue_is_empty ());
}

static gboolean
has_text (GtkWidget *widget, const char *text)
{
  const char *tooltip = gtk_widget_get_tooltip_text (widget);

  return (GTK_IS_LABEL (widget) && strstr (gtk_label_get_text (GTK_LABEL (widget)), text))
         || (tooltip && g_str_has_prefix (tooltip, text));
}

/* Looks for the text or, if that is NULL, for the type. */
static GtkWidget *
search (GtkWidget *widget, GType type, const char *text)
{
  GtkWidget *found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (text ? has_text (widget, text) : G_TYPE_CHECK_INSTANCE_TYPE (widget, type))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child && !found;
       child = gtk_widget_get_next_sibling (child))
    found = search (child, type, text);
  return found;
}

static GtkWidget *
search_windows (GType type, const char *text)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();
  GtkWidget *found = NULL;

  for (GList *item = windows; item && !found; item = item->next)
    found = search (item->data, type, text);
  return found;
}

gpointer
hl_gui_find (GType type)
{
  return search_windows (type, NULL);
}

GtkWidget *
hl_gui_find_text (const char *text)
{
  return search_windows (G_TYPE_INVALID, text);
}

gpointer
hl_gui_await (GType type)
{
  hl_gui_wait_for (hl_gui_find (type));
  return hl_gui_find (type);
}

HlDocument *
hl_gui_get_document (void)
{
  HlPage *page = hl_gui_find (HL_TYPE_PAGE);

  return page ? hl_page_get_document (page) : NULL;
}

HlCallGraph *
hl_gui_get_graph (void)
{
  HlDocument *document = hl_gui_get_document ();

  return document ? hl_document_get_graph (document) : NULL;
}

gboolean
hl_gui_has_selected (const char *function)
{
  const HlCallGraph *graph = hl_gui_get_graph ();
  HlId selected = graph ? hl_document_get_selection (hl_gui_get_document ())->function : HL_NONE;

  return selected != HL_NONE && g_str_equal (graph->profile->functions[selected].name, function);
}

gboolean
hl_gui_shows_line (const char *text)
{
  HlCodeView *view = hl_gui_find (HL_TYPE_CODE_VIEW);
  g_autofree char *line = NULL;
  GtkTextIter start, end;

  if (!view || !hl_code_view_get_note (view, hl_code_view_get_row (view)))
    return FALSE;
  gtk_text_buffer_get_iter_at_line (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), &start,
                                    hl_code_view_get_row (view));
  end = start;
  gtk_text_iter_forward_line (&end);
  line = gtk_text_iter_get_text (&start, &end);
  return strstr (line, text) != NULL;
}

gboolean
hl_gui_table_has (guint row, guint column, const char *text)
{
  HlTable *table = hl_gui_find (HL_TYPE_TABLE);
  g_autofree char *found = table ? hl_table_dup_text (table, row, column) : NULL;

  return g_strcmp0 (found, text) == 0;
}

static void
send_now (const char *words)
{
  g_free (hl_test_run ("xdotool %s", words));
  hl_gui_settle ();
}

void
hl_gui_send (const char *format, ...)
{
  g_autofree char *words = NULL;
  va_list arguments;

  va_start (arguments, format);
  words = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  hl_gui_settle ();
  send_now (words);
}

void
hl_gui_focus (GtkWindow *window)
{
  hl_gui_wait_for (gdk_surface_get_mapped (get_surface (window)));
  hl_gui_send ("windowfocus --sync %lu", gdk_x11_surface_get_xid (get_surface (window)));
  hl_gui_wait_for (gtk_window_is_active (window));
}

/* Has a widget and its ancestors forget the clicks that they have counted. */
static void
end_click_series (GtkWidget *widget)
{
  for (; widget; widget = gtk_widget_get_parent (widget))
    {
      g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

      for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
        {
          g_autoptr (GObject) controller = g_list_model_get_object (controllers, i);

          if (GTK_IS_GESTURE_CLICK (controller)
              && !gtk_gesture_is_active (GTK_GESTURE (controller)))
            gtk_event_controller_reset (GTK_EVENT_CONTROLLER (controller));
        }
    }
}

/* Returns TRUE if the pointer is at this place in the widget already. Otherwise it moves the
 * pointer there and lets the window settle, in which the widget may move or go away. */
static gboolean
approach (GtkWidget *widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  GdkSurface *surface = gtk_native_get_surface (native);
  GdkSeat *seat = gdk_display_get_default_seat (gdk_display_get_default ());
  g_autofree char *words = NULL;
  double native_x, native_y, shadow_x, shadow_y, pointer_x, pointer_y;
  int wanted_x, wanted_y;

  gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), x, y, &native_x, &native_y);
  gtk_native_get_surface_transform (native, &shadow_x, &shadow_y);
  wanted_x = (int) (native_x + shadow_x);
  wanted_y = (int) (native_y + shadow_y);

  gdk_surface_get_device_position (surface, gdk_seat_get_pointer (seat), &pointer_x, &pointer_y,
                                   NULL);
  if ((int) pointer_x == wanted_x && (int) pointer_y == wanted_y)
    {
      end_click_series (
          gtk_widget_pick (GTK_WIDGET (native), native_x, native_y, GTK_PICK_DEFAULT));
      return TRUE;
    }
  words = g_strdup_printf ("mousemove --window %lu %d %d", gdk_x11_surface_get_xid (surface),
                           wanted_x, wanted_y);
  send_now (words);
  return FALSE;
}

/* The main loop must not run between the last look at the pointer's place and the click. */
static void
click_now (int n_clicks)
{
  g_autofree char *words = g_strdup_printf ("click --repeat %d --delay 1 1", n_clicks);

  send_now (words);
}

void
hl_gui_point_at (gpointer widget, double x, double y)
{
  hl_gui_settle ();
  hl_gui_wait_for (approach (widget, x, y));
}

void
hl_gui_click_at (gpointer widget, double x, double y)
{
  hl_gui_point_at (widget, x, y);
  click_now (1);
}

static gboolean
approach_text (const char *text)
{
  GtkWidget *widget = hl_gui_find_text (text);

  if (!widget || !gtk_widget_is_sensitive (widget) || gtk_widget_get_width (widget) == 0
      || !gdk_surface_get_mapped (get_surface (widget)) || is_busy ())
    return FALSE;
  return approach (widget, gtk_widget_get_width (widget) / 2.0,
                   gtk_widget_get_height (widget) / 2.0);
}

void
hl_gui_click_text (const char *text)
{
  g_autofree char *condition = g_strdup_printf ("a click on “%s”", text);
  gint64 deadline_us = g_get_monotonic_time () + HL_GUI_TIMEOUT_S * G_TIME_SPAN_SECOND;

  hl_gui_settle ();
  while (!approach_text (text))
    hl_gui_iterate (deadline_us, condition);
  click_now (1);
}

/* Whether a cell of the function lies all around this point. */
static gboolean
is_inside_cell (HlFlameGraph *flames, int x, int y, const char *function)
{
  const HlFlameCell *cell = hl_flame_graph_pick (flames, x - CELL_MARGIN_PX, y - CELL_MARGIN_PX);
  g_autofree char *name = NULL;

  if (!cell || cell->is_crowd
      || cell != hl_flame_graph_pick (flames, x + CELL_MARGIN_PX, y + CELL_MARGIN_PX))
    return FALSE;
  name = hl_flame_dup_name (hl_flame_graph_get_tree (flames), cell->node);
  return g_str_equal (name, function);
}

static gboolean
approach_cell (const char *function)
{
  GtkWidget *flames = hl_gui_find (HL_TYPE_FLAME_GRAPH);

  if (!flames || is_busy ())
    return FALSE;
  for (int y = CELL_SEARCH_STEP_PX; y < gtk_widget_get_height (flames); y += CELL_SEARCH_STEP_PX)
    for (int x = CELL_SEARCH_STEP_PX; x < gtk_widget_get_width (flames); x += CELL_SEARCH_STEP_PX)
      if (is_inside_cell (HL_FLAME_GRAPH (flames), x, y, function))
        return approach (flames, x, y);
  return FALSE;
}

void
hl_gui_click_cell (const char *function, int n_clicks)
{
  hl_gui_settle ();
  hl_gui_wait_for (approach_cell (function));
  click_now (n_clicks);
}
