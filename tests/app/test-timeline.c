/* Narrowing a profile by time and thread in the timeline, showing more metrics as columns, and
 * following a wait to its holder. */

#include "support/hl-test-gui.h"

#include "views/flame/hl-flame-graph.h"
#include "views/timeline/hl-timeline-view.h"
#include "widgets/hl-table.h"

/* For a second, "boss" reads and then writes, while "helper" sorts at half the rate. */
static void
write_script (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i <= 100; i++)
    {
      g_string_append_printf (text,
                              "boss 1/1 %d.%02d0000: 1 cycles:\n\t1 %s (/p)\n\t2 main (/p)\n\n",
                              5 + i / 100, i % 100, i < 50 ? "reading" : "writing");
      if (i % 2)
        g_string_append_printf (text, "helper 1/2 5.%02d0000: 1 cycles:\n\t3 sorting (/p)\n\n", i);
    }
  g_free (hl_test_write_file ("script", text->str));
}

static void
test_filters (void)
{
  GtkWidget *area;
  HlFlameGraph *flames;
  int track_px;

  write_script ();
  hl_gui_start ("script");
  area = hl_timeline_view_get_area (hl_gui_await (HL_TYPE_TIMELINE_VIEW));
  hl_gui_settle ();
  track_px = gtk_widget_get_width (area) - HL_TRACK_LABEL_PX;

  hl_gui_point_at (area, HL_TRACK_LABEL_PX + track_px * 0.105, 10);
  hl_gui_send ("mousedown 1");
  hl_gui_point_at (area, HL_TRACK_LABEL_PX + track_px * 0.305, 10);
  hl_gui_send ("mouseup 1");
  hl_gui_wait_for (hl_gui_get_graph ()->total == 30 && hl_gui_table_has (0, 0, "reading"));

  hl_gui_click_at (area, 20, 1.5 * HL_TRACK_HEIGHT_PX);
  hl_gui_wait_for (hl_gui_get_graph ()->total == 10 && hl_gui_table_has (0, 0, "sorting"));
  hl_gui_click_text ("Remove “From");
  hl_gui_wait_for (hl_gui_get_graph ()->total == 50);
  hl_gui_click_text ("Remove “helper 2");
  hl_gui_wait_for (hl_gui_get_graph ()->total == 151);

  hl_gui_click_text ("Time Order");
  hl_gui_click_cell ("writing", 1);
  hl_gui_wait_for (hl_gui_has_selected ("writing"));
  flames = hl_gui_find (HL_TYPE_FLAME_GRAPH);
  g_assert_cmpint (hl_call_tree_get_direction (hl_flame_graph_get_tree (flames)), ==,
                   HL_TREE_TIME_ORDER);
  hl_gui_close ();
}

static void
test_counters (void)
{
  g_free (hl_test_write_file ("a", "events: Ir Dr\nfl=a.c\nfn=f\n1 100 30\n"));
  g_free (hl_test_write_file ("b", "events: Ir Dr\nfl=a.c\nfn=f\n1 300 30\n"));
  hl_gui_start ("--merge a b");
  hl_gui_wait_for (hl_gui_table_has (0, 5, "100") && hl_gui_table_has (0, 7, "300"));
  hl_gui_click_text ("Show more metrics");
  hl_gui_click_text ("Sums go in brackets");
  hl_gui_send ("type 'Reads=Dr/Ir%%'");
  hl_gui_send ("key Return Escape");
  hl_gui_wait_for (hl_gui_table_has (0, 5, "15.0%"));
  hl_gui_close ();
}

/* From the wait, one click leads to the holder's line and unfolds its stack. */
static void
test_waits (void)
{
  HlTable *table;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file (
      "p.c", "#include <pthread.h>\n#include <unistd.h>\n"
             "pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"
             "void *look_up (void *none) { pthread_mutex_lock (&lock); return none; }\n"
             "void flush (void) { usleep (400000); }\n"
             "int main (void) {\n"
             "  pthread_t threads[3];\n"
             "  pthread_mutex_lock (&lock);\n"
             "  for (int i = 0; i < 3; i++) pthread_create (&threads[i], 0, look_up, 0);\n"
             "  flush ();\n"
             "}\n"));
  g_free (hl_test_run ("gcc -g -pthread p.c -o p && $HOTLINE_CLI record -o run.hotline -- ./p"));
  hl_gui_start ("run.hotline");
  hl_gui_click_text ("Waits");
  hl_gui_wait_for (hl_gui_table_has (0, 1, "Lock")
                   && hl_gui_table_has (1, 0, "held in flush, p.c:5"));
  hl_gui_wait_for (hl_gui_find_text ("The critical path takes"));

  table = hl_gui_find (HL_TYPE_TABLE);
  g_signal_emit_by_name (table, "row-activated", 0);
  hl_gui_wait_for (hl_gui_shows_line ("void *look_up"));
  g_signal_emit_by_name (table, "row-activated", 1);
  hl_gui_wait_for (hl_gui_shows_line ("void flush") && hl_gui_table_has (2, 1, NULL));
  g_assert_cmpuint (hl_table_get_selected (table), ==, 1);
  hl_gui_close ();
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_gui_add ("/window/filters", test_filters);
  hl_gui_add ("/window/counters", test_counters);
  hl_gui_add ("/window/waits", test_waits);
  return g_test_run ();
}
