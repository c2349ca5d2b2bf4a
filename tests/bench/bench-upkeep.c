/* Measures what the window costs over time: memory after many opens and runs, processor time while
 * idle, and how long a load goes on after Cancel.
 *
 * Usage: in-xvfb bench-upkeep SMALL LARGE, both profiles. It prints a Markdown table. */

#include "support/hl-test-gui.h"

#include <malloc.h>
#include <time.h>

#include "views/flame/hl-flame-graph.h"

#define N_WARMUPS 10
#define N_ROUNDS 100
/* The step in which the end of the work after Cancel is looked for. */
#define STEP_MS 10

static gboolean
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
  return G_SOURCE_REMOVE;
}

/* Runs the main loop for a time, and returns the processor time used in it, in milliseconds. */
static double
rest (guint ms)
{
  clock_t start = clock ();
  gboolean is_over = FALSE;

  g_timeout_add (ms, set_flag, &is_over);
  while (!is_over)
    g_main_context_iteration (NULL, TRUE);
  return (double) (clock () - start) * 1e3 / CLOCKS_PER_SEC;
}

static void
activate (const char *action)
{
  gtk_widget_activate_action (hl_gui_find (HL_TYPE_WINDOW), action, NULL);
}

static HlOpener *
start_opening (GFile *file)
{
  HlOpener *opener = hl_opener_new_for_files (&file, 1, NULL);

  hl_window_add_opener (hl_gui_find (HL_TYPE_WINDOW), opener);
  return opener;
}

static void
await_flames (void)
{
  HlFlameGraph *flames = hl_gui_await (HL_TYPE_FLAME_GRAPH);

  hl_gui_wait_for (hl_flame_graph_is_painted (flames));
}

static void
open_and_close (gpointer file)
{
  g_object_unref (start_opening (file));
  await_flames ();
  activate ("win.close-tab");
}

static void
run_again (gpointer session)
{
  activate ("page.run");
  hl_gui_wait_for (!hl_session_get_status (session));
  await_flames ();
}

static double
get_allocated_mib (void)
{
  struct mallinfo2 heap;

  rest (1000);
  heap = mallinfo2 ();
  return (double) (heap.uordblks + heap.hblkhd) / (1 << 20);
}

static void
measure_growth (const char *title, void (*round) (gpointer), gpointer data)
{
  double before;

  for (guint i = 0; i < N_WARMUPS; i++)
    round (data);
  before = get_allocated_mib ();
  for (guint i = 0; i < N_ROUNDS; i++)
    round (data);
  g_print ("| Heap before and after %d %s | %.1f and %.1f MiB |\n", N_ROUNDS, title, before,
           get_allocated_mib ());
}

static void
measure_cancel (GFile *file)
{
  g_autoptr (HlOpener) opener = start_opening (file);
  gint64 start_us;

  hl_gui_wait_for (hl_opener_get_progress (opener) > 0.3 || !hl_opener_is_loading (opener));
  if (!hl_opener_is_loading (opener))
    g_error ("The large profile loads too soon to be cancelled");
  start_us = g_get_monotonic_time ();
  hl_opener_cancel (opener);
  while (rest (STEP_MS) > STEP_MS / 2.0)
    continue;
  g_print ("| From Cancel until no thread works | %.0f ms |\n",
           (g_get_monotonic_time () - start_us) / 1e3);
  activate ("win.close-tab");
}

static void
measure_runs (void)
{
  g_autofree char *source = hl_test_write_file (
      "p.c", "int main (void) { for (volatile int i = 0; i < 20000000;) i++; }\n");

  hl_gui_add_program (source, "repeats", "1", FALSE);
  measure_growth ("runs", run_again, hl_page_get_session (hl_gui_await (HL_TYPE_PAGE)));
}

int
main (int argc, char **argv)
{
  g_autoptr (GFile) small = argc == 3 ? g_file_new_for_commandline_arg (argv[1]) : NULL;
  g_autoptr (GFile) large = argc == 3 ? g_file_new_for_commandline_arg (argv[2]) : NULL;

  if (!small)
    {
      g_printerr ("Usage: bench-upkeep SMALL LARGE\n");
      return 2;
    }
  hl_test_init (&argc, &argv);
  hl_gui_start ("");
  g_print ("| Measure | Result |\n|---|--:|\n");
  measure_growth ("opens", open_and_close, small);
  measure_cancel (large);
  measure_runs ();
  rest (10000); /* the text cursor blinks for so long */
  g_print ("| Processor time in 5 idle seconds | %.0f ms |\n", rest (5000));
  return 0;
}
