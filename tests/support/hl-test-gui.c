#include "support/hl-test-gui.h"

#include <gdk/x11/gdkx.h>

#include "app/hl-application.h"
#include "views/flame/hl-flame-graph-private.h"
#include "views/source/hl-code-view-private.h"
#include "widgets/hl-table-private.h"

/* Longer than the time within which two clicks count as a double click. */
#define CLICK_GAP_MS 450

static GtkWindow *window;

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

void
hl_gui_spin (gint64 deadline_us, const char *condition)
{
  if (g_get_monotonic_time () > deadline_us)
    {
      g_spawn_command_line_sync ("sh -c 'import -window root \"$BUILD/failed-window.png\"'", NULL,
                                 NULL, NULL, NULL);
      g_error ("Waited in vain at %s; see failed-window.png in the build folder", condition);
    }
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (2000);
}

static void
pause_ms (int ms)
{
  gint64 end_us = g_get_monotonic_time () + ms * G_TIME_SPAN_MILLISECOND;

  hl_gui_wait_for (g_get_monotonic_time () > end_us && !g_main_context_pending (NULL));
}

static gulong
get_xid (void)
{
  return gdk_x11_surface_get_xid (gtk_native_get_surface (GTK_NATIVE (window)));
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

  g_log_set_writer_func (write_log, NULL, NULL);
  g_test_log_set_fatal_handler (is_fatal, NULL);
  g_assert_true (g_shell_parse_argv (line, NULL, &argv, NULL));
  g_assert_cmpint (chdir (hl_test_get_folder ()), ==, 0);
  g_assert_true (
      G_APPLICATION_GET_CLASS (application)->local_command_line (application, &argv, &(int){ 0 }));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
  g_set_weak_pointer (&window, gtk_application_get_active_window (GTK_APPLICATION (application)));
  hl_gui_wait_for (gdk_surface_get_mapped (gtk_native_get_surface (GTK_NATIVE (window))));
  hl_gui_send ("windowfocus --sync %lu", get_xid ());
}

void
hl_gui_close (void)
{
  hl_gui_send ("key ctrl+q");
  hl_gui_wait_for (window == NULL);
}

static gboolean
has_text (GtkWidget *widget, const char *text)
{
  const char *tooltip = gtk_widget_get_tooltip_text (widget);

  return (GTK_IS_LABEL (widget) && strstr (gtk_label_get_text (GTK_LABEL (widget)), text))
         || (tooltip && g_str_has_prefix (tooltip, text));
}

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
  return search_windows (0, text);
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
  return hl_gui_get_document () ? hl_document_get_graph (hl_gui_get_document ()) : NULL;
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

void
hl_gui_send (const char *format, ...)
{
  g_autofree char *words = NULL;
  va_list arguments;

  va_start (arguments, format);
  words = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  pause_ms (50);
  g_free (hl_test_run ("xdotool %s", words));
  pause_ms (100);
}

void
hl_gui_point_at (gpointer widget, double x, double y)
{
  GtkNative *native = gtk_widget_get_native (widget);
  double dx, dy;

  pause_ms (100); /* for a new layout to take effect */
  gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), x, y, &x, &y);
  gtk_native_get_surface_transform (native, &dx, &dy);
  hl_gui_send ("mousemove --window %lu %d %d",
               gdk_x11_surface_get_xid (gtk_native_get_surface (native)), (int) (x + dx),
               (int) (y + dy));
}

void
hl_gui_click_text (const char *text)
{
  GtkWidget *widget;

  hl_gui_wait_for (hl_gui_find_text (text));
  pause_ms (CLICK_GAP_MS);
  hl_gui_wait_for ((widget = hl_gui_find_text (text)) && gtk_widget_get_width (widget) > 0);
  hl_gui_point_at (widget, gtk_widget_get_width (widget) / 2.0,
                   gtk_widget_get_height (widget) / 2.0);
  hl_gui_send ("click 1");
}

static gboolean
point_at_cell (const char *function)
{
  HlFlameGraph *flames = hl_gui_find (HL_TYPE_FLAME_GRAPH);

  for (int y = 4; flames && y < gtk_widget_get_height (GTK_WIDGET (flames)); y += 7)
    for (int x = 4; x < gtk_widget_get_width (GTK_WIDGET (flames)); x += 7)
      {
        const HlFlameCell *cell = hl_flame_graph_pick (flames, x, y);

        if (cell && hl_flame_graph_pick (flames, x + 4, y + 4) == cell && !cell->is_crowd
            && g_str_equal (hl_flame_get_name (flames->tree, cell->node), function))
          {
            hl_gui_point_at (flames, x + 2, y + 2);
            return TRUE;
          }
      }
  return FALSE;
}

void
hl_gui_click_cell (const char *function, int n_clicks)
{
  hl_gui_wait_for (point_at_cell (function));
  pause_ms (CLICK_GAP_MS);
  hl_gui_wait_for (point_at_cell (function));
  hl_gui_send ("click --repeat %d --delay 30 1", n_clicks);
}

gboolean
hl_gui_table_has (guint row, guint column, const char *text)
{
  HlTable *table = hl_gui_find (HL_TYPE_TABLE);
  g_auto (HlTableCell) cell = { 0 };

  if (table && row < table->n_rows)
    table->get_cell (table->owner, row,
                     g_array_index (table->columns, HlPlacedColumn, column).spec.id, &cell);
  return g_strcmp0 (cell.text, text) == 0;
}
