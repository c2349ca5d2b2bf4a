/* Times each feature of the window on one profile, from the command until every view has been
 * drawn.
 *
 * Usage: in-xvfb bench-features FILE. For each feature it prints that time and the longest hold of
 * the main loop, in milliseconds. */

#include "support/hl-test-gui.h"

#include "analysis/graph/hl-ranking.h"
#include "views/flame/hl-flame-graph.h"
#include "views/source/hl-code-view.h"

#define N_FRAMES 60
#define N_SLOW_FRAMES 3 /* 5% */
#define IDLE_WORK_US (300 * G_TIME_SPAN_MILLISECOND)
#define POLL_US 200

static gint64 longest_turn_us;
static guint n_painted;

static gboolean
is_busy (GtkWidget *widget)
{
  if (HL_IS_VIEW (widget) && hl_view_is_busy (HL_VIEW (widget)))
    return TRUE;
  if (HL_IS_CODE_VIEW (widget) && gtk_widget_get_mapped (widget))
    return !hl_code_view_get_place (HL_CODE_VIEW (widget));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    if (is_busy (child))
      return TRUE;
  return FALSE;
}

/* Runs one turn of the main loop, and times it. */
static void
turn (void)
{
  gint64 start_us = g_get_monotonic_time ();

  if (g_main_context_iteration (NULL, FALSE))
    longest_turn_us = MAX (longest_turn_us, g_get_monotonic_time () - start_us);
  else
    g_usleep (POLL_US);
}

static void
count_frame (void)
{
  n_painted++;
}

static void
await_frame (void)
{
  guint before = n_painted;

  gdk_frame_clock_request_phase (gtk_widget_get_frame_clock (hl_gui_find (HL_TYPE_WINDOW)),
                                 GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  while (n_painted == before)
    turn ();
}

static void
settle (void)
{
  GtkWidget *window = hl_gui_find (HL_TYPE_WINDOW);

  while (hl_document_is_busy (hl_gui_get_document ()) || !hl_gui_get_graph () || is_busy (window))
    turn ();
  await_frame ();
}

static void
report (const char *feature, gint64 start_us)
{
  settle ();
  g_print ("%s\t%.0f\t%.0f\n", feature, (g_get_monotonic_time () - start_us) / 1e3,
           longest_turn_us / 1e3);
  /* Work that this feature left for idle moments must not count against the next feature. */
  for (gint64 end_us = g_get_monotonic_time () + IDLE_WORK_US; g_get_monotonic_time () < end_us;)
    turn ();
  longest_turn_us = 0;
}

#define TIME(feature, action)                                                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gint64 start_us = g_get_monotonic_time ();                                                     \
    action;                                                                                        \
    longest_turn_us = g_get_monotonic_time () - start_us;                                          \
    report (feature, start_us);                                                                    \
  }                                                                                                \
  G_STMT_END

static void
press (const char *text)
{
  GtkWidget *button = gtk_widget_get_ancestor (hl_gui_find_text (text), GTK_TYPE_BUTTON);

  g_signal_emit_by_name (button, "clicked");
}

static int
compare_times (const void *a, const void *b)
{
  gint64 first = *(const gint64 *) a;
  gint64 second = *(const gint64 *) b;

  if (first == second)
    return 0;
  return first < second ? -1 : 1;
}

/* Prints the work of a frame at the 95th percentile and at worst, without the time spent waiting
 * for the display. */
static void
time_frames (const char *feature, gboolean moves)
{
  HlFlameGraph *flames = hl_gui_find (HL_TYPE_FLAME_GRAPH);
  gint64 times_us[N_FRAMES];

  for (guint i = 0; i < N_FRAMES; i++)
    {
      gint64 start_us = g_get_monotonic_time ();

      longest_turn_us = 0;
      hl_flame_graph_hover (flames, 20 * i, gtk_widget_get_height (GTK_WIDGET (flames)) - 50);
      gtk_widget_queue_draw (GTK_WIDGET (flames));
      if (moves)
        hl_flame_graph_set_range (flames, 0.005 * i, 1 / (1 + 0.2 * i));
      times_us[i] = g_get_monotonic_time () - start_us;
      await_frame ();
      times_us[i] += longest_turn_us;
    }
  qsort (times_us, N_FRAMES, sizeof *times_us, compare_times);
  g_print ("%s, a frame\t%.0f\t%.0f\n", feature, times_us[N_FRAMES - 1 - N_SLOW_FRAMES] / 1e3,
           times_us[N_FRAMES - 1] / 1e3);
  longest_turn_us = 0;
}

static void
time_queries (HlDocument *document, const char *name)
{
  const HlProfile *profile = hl_document_get_profile (document);
  gint64 span_ns = profile->end_ns - profile->start_ns;
  const struct
  {
    const char *verb;
    const char *function; /* nullable */
  } transforms[] = {
    { .verb = "mine" },
    { .verb = "fold" },
    { .verb = "group:module" },
    { .verb = "focus", .function = name },
    { .verb = "merge", .function = name },
    { .verb = "drop", .function = name },
  };

  if (span_ns > 0)
    TIME ("Range", hl_document_set_query (
                       document, &(HlQuery){ .from_ns = span_ns / 4, .to_ns = span_ns * 3 / 4 }));
  for (guint i = 0; i < G_N_ELEMENTS (transforms); i++)
    {
      g_autofree char *transform =
          g_strjoin (":", transforms[i].verb, transforms[i].function, NULL);
      g_autofree char *title = g_strconcat ("Transform: ", transforms[i].verb, NULL);
      HlQuery query = { .transforms = (char *[]){ transform, NULL } };

      TIME (title, hl_document_set_query (document, &query));
    }
  TIME ("Whole profile again", hl_document_set_query (document, &(HlQuery){ 0 }));
}

static void
time_features (void)
{
  HlDocument *document = hl_gui_get_document ();
  g_autoptr (HlCallGraph) graph = hl_call_graph_ref (hl_gui_get_graph ());
  g_autoptr (GArray) ranking = hl_rank_functions (graph, HL_RANK_BY_SELF, FALSE, NULL, NULL);
  HlId function = g_array_index (ranking, HlId, MIN (ranking->len - 1, 5));
  HlFlameGraph *flames = hl_gui_find (HL_TYPE_FLAME_GRAPH);

  TIME ("Select, with source", hl_document_select (document, function));
  time_frames ("Hover", FALSE);
  time_frames ("Pan and zoom", TRUE);
  TIME ("Re-root", hl_flame_graph_set_root (flames, 1));
  TIME ("Invert", press ("Inverted"));
  TIME ("Top-down again", press ("Inverted"));
  TIME ("Sort by total", press ("Total %"));
  TIME ("Search", hl_document_set_search (document, "in"));
  TIME ("Clear the search", hl_document_set_search (document, ""));
  time_queries (document, graph->profile->functions[function].name);
  TIME ("Findings", press ("Findings"));
  TIME ("Callers", press ("Callers"));
  TIME ("Call tree", press ("Call Tree"));
  TIME ("Call graph", press ("Call Graph"));
  if (hl_gui_find_text ("Time Order"))
    TIME ("Time order", press ("Time Order"));
  TIME ("Compare with itself", hl_document_set_baseline (document, graph->original, NULL));
}

static void
open_file (GFile *file)
{
  g_autoptr (HlOpener) opener = hl_opener_new_for_files (&file, 1, NULL);

  hl_window_add_opener (hl_gui_find (HL_TYPE_WINDOW), opener);
}

int
main (int argc, char **argv)
{
  g_autofree char *path = argc == 2 ? g_canonicalize_filename (argv[1], NULL) : NULL;
  g_autoptr (GFile) file = NULL;

  if (!path)
    {
      g_printerr ("Usage: bench-features FILE\n");
      return 2;
    }
  hl_test_init (&argc, &argv);
  hl_gui_start ("");
  g_signal_connect (gtk_widget_get_frame_clock (hl_gui_find (HL_TYPE_WINDOW)), "after-paint",
                    count_frame, NULL);
  file = g_file_new_for_path (path);
  TIME ("Open", open_file (file));
  time_features ();
  return 0;
}
