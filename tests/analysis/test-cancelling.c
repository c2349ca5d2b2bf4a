/* Cancels each long call of analysis at every moment at which it could notice. Each must then fail
 * cleanly; that it leaks nothing is for the sanitizers to see. */

#include "support/hl-test.h"

#include "analysis/compare/hl-comparison.h"
#include "analysis/graph/hl-call-tree.h"
#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-matches.h"
#include "analysis/graph/hl-neighbourhood.h"
#include "analysis/graph/hl-ranking.h"
#include "analysis/graph/hl-sort.h"
#include "analysis/graph/hl-timeline.h"
#include "analysis/hl-synthetic-profile.h"
#include "analysis/query/hl-excerpt.h"
#include "model/hl-merge.h"

/* Enough for loops to be stopped in their middle, and not only at their start. */
#define N_FUNCTIONS 300
/* Where a call asks more often than this, only some of the later moments are tried. */
#define N_DENSE_MOMENTS 100

static GCancellable *watched;
static guint n_polls;
static guint n_polls_allowed;

/* These two take the place of GIO's own functions in the whole program, so that the moment of
 * cancelling does not depend on how threads are scheduled. */
gboolean
g_cancellable_is_cancelled (GCancellable *cancellable)
{
  if (!cancellable || cancellable != watched)
    return FALSE;
  n_polls++;
  return n_polls > n_polls_allowed;
}

gboolean
g_cancellable_set_error_if_cancelled (GCancellable *cancellable, GError **error)
{
  if (!g_cancellable_is_cancelled (cancellable))
    return FALSE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Cancelled");
  return TRUE;
}

/* A call under test. It frees its result, and returns whether there was one. */
typedef gboolean (*Call) (HlCallGraph *graph, const HlContext *context, gconstpointer data);

static void
cancel_at_each_moment (HlCallGraph *graph, Call call, gconstpointer data)
{
  for (guint moment = 0;; moment += moment < N_DENSE_MOMENTS ? 1 : moment / 10)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (HlContext) context = hl_context_new (NULL, cancellable);
      gboolean has_result, was_cancelled;

      watched = cancellable;
      n_polls = 0;
      n_polls_allowed = moment;
      has_result = call (graph, context, data);
      was_cancelled = n_polls > n_polls_allowed;
      watched = NULL;
      g_assert_cmpint (has_result, !=, was_cancelled);
      if (has_result)
        {
          g_assert_cmpuint (moment, >, 0);
          return;
        }
    }
}

static gboolean
check_error (gconstpointer result, const GError *error)
{
  if (result)
    g_assert_no_error (error);
  else
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  return result != NULL;
}

static gboolean
call_transform (HlCallGraph *graph, const HlContext *context, gconstpointer transform)
{
  char *transforms[] = { (char *) transform, NULL };
  g_autoptr (GError) error = NULL;
  g_autoptr (HlCallGraph) result =
      hl_call_graph_new (graph->profile, &(HlQuery){ .transforms = transforms }, context, &error);

  return check_error (result, error);
}

static gboolean
call_comparison (HlCallGraph *graph, const HlContext *context, gconstpointer other)
{
  g_autoptr (GPtrArray) repeats = g_ptr_array_new ();
  g_autoptr (HlComparison) result = NULL;
  g_autoptr (GError) error = NULL;

  g_ptr_array_add (repeats, graph->profile);
  g_ptr_array_add (repeats, (gpointer) other);
  result = hl_comparison_new (repeats, repeats, NULL, HL_LEAST_EFFECT, context, &error);
  return check_error (result, error);
}

static gboolean
call_excerpts (HlCallGraph *graph, const HlContext *context, gconstpointer unused)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) same = hl_excerpt_new (graph, context->cancellable, &error);
  g_autoptr (HlProfile) stacks = NULL;
  g_autoptr (HlProfile) arcs = NULL;

  if (!check_error (same, error))
    return FALSE;
  arcs = hl_excerpt_new_arcs (graph, context->cancellable, &error);
  if (!check_error (arcs, error))
    return FALSE;
  stacks = hl_excerpt_new_stacks (graph, HL_EXCERPT_THREADS, context->cancellable, &error);
  return check_error (stacks, error);
}

static gboolean
call_tree (HlCallGraph *graph, const HlContext *context, gconstpointer direction)
{
  g_autoptr (HlCallTree) result =
      hl_call_tree_new (graph, GPOINTER_TO_UINT (direction), context->cancellable);

  return result != NULL;
}

/* Once one of these calls is cancelled, so are those after it. */
static gboolean
call_others (HlCallGraph *graph, const HlContext *context, gconstpointer unused)
{
  GCancellable *cancellable = context->cancellable;
  g_autoptr (GArray) found = hl_find_functions (graph, "app::Class0::method1", cancellable);
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, 0, cancellable);
  g_autoptr (HlMatches) matches = hl_matches_new (graph, "class1", cancellable);
  g_autoptr (HlTimeline) timeline = hl_timeline_new (graph, cancellable);
  g_autoptr (HlNeighbourhood) around = hl_neighbourhood_new_around (graph, 1, 2, 3, cancellable);
  g_autoptr (HlNeighbourhood) costliest = hl_neighbourhood_new_costliest (graph, 5, cancellable);
  g_autoptr (GPtrArray) counters = hl_count_functions (graph, cancellable);
  g_autoptr (GPtrArray) spread = hl_count_spread (graph, cancellable);

  return found && lines && matches && timeline && around && costliest && counters && spread;
}

static HlCallGraph *
make_graph (gconstpointer shape)
{
  g_autoptr (HlProfile) profile = hl_synthetic_profile_new (GPOINTER_TO_UINT (shape), N_FUNCTIONS);

  return hl_call_graph_new (profile, NULL, NULL, NULL);
}

static void
test_transforms (gconstpointer shape)
{
  g_autoptr (HlCallGraph) graph = make_graph (shape);

  for (guint i = 0; i < G_N_ELEMENTS (hl_synthetic_transforms); i++)
    cancel_at_each_moment (graph, call_transform, hl_synthetic_transforms[i]);
}

static void
test_derived (gconstpointer shape)
{
  g_autoptr (HlCallGraph) graph = make_graph (shape);
  g_autoptr (HlProfile) larger = hl_synthetic_profile_new (graph->profile->shape, N_FUNCTIONS + 9);
  HlPart parts[] = { { .name = "a", .profile = graph->profile },
                     { .name = "b", .profile = larger } };
  g_autoptr (HlProfile) merged = hl_merge_profiles (parts, G_N_ELEMENTS (parts), NULL);
  char *counters[] = { "time / time", NULL };
  g_autoptr (HlCallGraph) of_parts =
      hl_call_graph_new (merged, &(HlQuery){ .counters = counters }, NULL, NULL);

  cancel_at_each_moment (graph, call_comparison, larger);
  cancel_at_each_moment (graph, call_excerpts, NULL);
  cancel_at_each_moment (graph, call_tree, GUINT_TO_POINTER (HL_TREE_TOP_DOWN));
  cancel_at_each_moment (graph, call_tree, GUINT_TO_POINTER (HL_TREE_INVERTED));
  if (graph->profile->shape == HL_SHAPE_STACKS)
    cancel_at_each_moment (graph, call_tree, GUINT_TO_POINTER (HL_TREE_TIME_ORDER));
  cancel_at_each_moment (of_parts, call_others, NULL);
}

#define N_SORTED 20001
#define N_KEYS 100

/* Looks only at a part of each number, so that many are equal. */
static int
compare_keys (gconstpointer a, gconstpointer b, gpointer unused)
{
  return *(const int *) a % N_KEYS - *(const int *) b % N_KEYS;
}

static gboolean
call_sort (HlCallGraph *unused, const HlContext *context, gconstpointer data)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GArray) wanted = NULL;
  gint64 sum = 0;

  for (int i = 0; i < N_SORTED; i++)
    g_array_append_val (numbers, i);
  wanted = g_array_copy (numbers);
  hl_sort (numbers, compare_keys, NULL, context->cancellable);
  for (int i = 0; i < N_SORTED; i++)
    sum += g_array_index (numbers, int, i);
  g_assert_cmpint (sum, ==, (gint64) N_SORTED * (N_SORTED - 1) / 2);
  if (g_cancellable_is_cancelled (context->cancellable))
    return FALSE;
  g_array_sort_with_data (wanted, compare_keys, NULL);
  g_assert_cmpmem (numbers->data, N_SORTED * sizeof (int), wanted->data, N_SORTED * sizeof (int));
  return TRUE;
}

static void
test_sort (void)
{
  cancel_at_each_moment (NULL, call_sort, NULL);
}

int
main (int argc, char **argv)
{
  gpointer stacks = GUINT_TO_POINTER (HL_SHAPE_STACKS), arcs = GUINT_TO_POINTER (HL_SHAPE_ARCS);

  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/cancelling/transforms/stacks", stacks, test_transforms);
  g_test_add_data_func ("/cancelling/transforms/arcs", arcs, test_transforms);
  g_test_add_data_func ("/cancelling/derived/stacks", stacks, test_derived);
  g_test_add_data_func ("/cancelling/derived/arcs", arcs, test_derived);
  g_test_add_func ("/cancelling/sort", test_sort);
  return g_test_run ();
}
