/* Takes a profile through analysis, presenting and export, along a path that its hash picks. */

#include "hl-fuzz.h"

#include "analysis/code/hl-loops.h"
#include "analysis/code/hl-remarks.h"
#include "analysis/findings/hl-findings.h"
#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-matches.h"
#include "analysis/graph/hl-neighbourhood.h"
#include "analysis/graph/hl-ranking.h"
#include "analysis/graph/hl-timeline.h"
#include "analysis/parallel/hl-time-split.h"
#include "analysis/parallel/hl-wait-list.h"
#include "export/hl-export.h"
#include "model/hl-merge.h"
#include "model/hl-profile-variant.h"
#include "present/findings/hl-finding-words.h"
#include "present/hl-code-words.h"
#include "present/hl-flame-changes.h"
#include "present/hl-flame-layout.h"
#include "run/prove/hl-report.h"
#include "support/hl-test.h"
#include "symbols/hl-source-finder.h"

#define MAX_DESCRIBED 6

/* Returns a number below `n`. `choice` is the state of a linear congruential generator. */
static guint
pick (guint *choice, guint n)
{
  *choice = *choice * 1664525 + 1013904223;
  return (*choice >> 8) % MAX (n, 1);
}

static void
draw_tree (HlCallGraph *graph, HlTreeDirection direction)
{
  g_autoptr (HlCallTree) tree = hl_call_tree_new (graph, direction, NULL);
  gint64 total = hl_call_tree_get_node (tree, HL_CALL_TREE_ROOT)->total;
  HlFlameViewport viewport = { .span = MAX (total, 1), .width = 200, .last_depth = 40 };
  g_autoptr (GArray) cells = hl_flame_lay_out (tree, &viewport);

  for (guint i = 0; i < MIN (cells->len, MAX_DESCRIBED); i++)
    g_free (hl_flame_describe (tree, g_array_index (cells, HlFlameCell, i).node));
}

static void
list_loops (HlCallGraph *graph, HlId function)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlListing) listing = hl_listing_is_possible (graph->profile)
                                      ? hl_listing_new (graph, function, NULL, &error)
                                      : NULL;
  g_autoptr (HlLoops) loops = listing ? hl_loops_new (listing) : NULL;
  g_autoptr (GPtrArray) remarks = listing ? hl_remarks_restore (listing) : NULL;

  for (guint i = 0; listing && i < MIN (listing->n_rows, MAX_DESCRIBED); i++)
    g_free (hl_listing_present_row (listing, i, FALSE));
  for (guint i = 0; loops && i < loops->n_loops; i++)
    {
      g_free (hl_loop_present_mix (&loops->loops[i]));
      g_ptr_array_unref (hl_remarks_select (remarks, loops, &loops->loops[i]));
    }
}

static void
study_function (HlCallGraph *graph, HlId function)
{
  const HlFunction *about = &graph->profile->functions[function];
  g_autoptr (HlLines) lines = hl_lines_new (graph, function, HL_NONE, NULL);

  hl_lines_find_costliest_own (lines, graph);
  g_ptr_array_unref (hl_count_lines (graph, lines, NULL));
  g_array_unref (hl_call_graph_list_callees (graph, function));
  hl_neighbourhood_free (hl_neighbourhood_new_around (graph, function, 2, 4, NULL));
  hl_matches_unref (hl_matches_new (graph, about->name, NULL));
  list_loops (graph, function);
  if (about->file != HL_NONE)
    {
      hl_lines_free (hl_lines_new (graph, HL_NONE, about->file, NULL));
      hl_source_free (hl_source_find (graph->profile, about->file, NULL));
    }
}

static void
study_graph (HlCallGraph *graph, guint *choice)
{
  g_autoptr (GArray) ranking =
      hl_rank_functions (graph, pick (choice, HL_RANK_BY_MODULE + 1), FALSE, NULL, NULL);
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  g_autoptr (GBytes) exported = NULL;
  g_autoptr (GError) error = NULL;
  HlId function = hl_call_graph_find_hot_function (graph);
  guint n_exporters = 0;

  hl_test_check_invariants (graph);
  draw_tree (graph, pick (choice, 2) ? HL_TREE_TOP_DOWN : HL_TREE_INVERTED);
  if (graph->profile->shape == HL_SHAPE_STACKS && graph->profile->sample_time_ns)
    draw_tree (graph, HL_TREE_TIME_ORDER);
  hl_timeline_free (hl_timeline_new (graph, NULL));
  hl_wait_list_free (hl_wait_list_new (graph, NULL));
  g_array_unref (hl_split_time (graph, NULL));
  g_ptr_array_unref (hl_count_functions (graph, NULL));
  g_ptr_array_unref (hl_count_spread (graph, NULL));
  for (guint i = 0; i < findings->len; i++)
    hl_finding_words_free (hl_finding_words_new (&g_array_index (findings, HlFinding, i), graph));
  if (function != HL_NONE && ranking->len > 0 && pick (choice, 2) == 0)
    function = g_array_index (ranking, HlId, pick (choice, ranking->len));
  if (function != HL_NONE)
    study_function (graph, function);

  while (hl_exporters[n_exporters])
    n_exporters++;
  exported = hl_export (hl_exporters[pick (choice, n_exporters)], graph, &error);
  g_assert_true (exported ? !error : error != NULL);
}

static void
study (HlProfile *profile, const HlQuery *query, guint *choice)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, query, NULL, &error);

  g_assert_true (graph ? !error : error != NULL);
  if (graph)
    study_graph (graph, choice);
}

static void
transform (HlProfile *profile, HlQuery *query, guint *choice)
{
  static const char *const words[] = { "mine",        "fold",   "group:module", "group:file",
                                       "group:class", "focus:", "merge:",       "drop:" };
  const char *word = words[pick (choice, G_N_ELEMENTS (words))];
  gboolean needs_name = g_str_has_suffix (word, ":") && profile->n_functions > 0;
  g_autofree char *whole = g_strconcat (
      word, needs_name ? profile->functions[pick (choice, profile->n_functions)].name : "", NULL);

  hl_strv_toggle (&query->transforms, whole);
}

static void
narrow (HlProfile *profile, HlQuery *query, guint *choice)
{
  g_autofree char *thread =
      profile->n_threads > 0
          ? hl_dup_thread_selector (profile, pick (choice, profile->n_threads), FALSE)
          : NULL;

  if (thread && pick (choice, 2))
    hl_strv_toggle (&query->threads, thread);
  query->from_ns = (profile->end_ns - profile->start_ns) / 4;
  query->to_ns = (profile->end_ns - profile->start_ns) / 2;
}

static void
compare (HlProfile *before, HlProfile *after, const HlQuery *query)
{
  g_autoptr (GPtrArray) befores = g_ptr_array_new ();
  g_autoptr (GPtrArray) afters = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (HlComparison) comparison = NULL;
  g_autoptr (HlCallTree) tree = NULL;
  HlReportedRun baseline = { .facts = hl_profile_get_run_facts (before) };
  HlReportedRun run = { .facts = hl_profile_get_run_facts (after) };
  HlFlameChanges *changes;

  g_ptr_array_add (befores, before);
  g_ptr_array_add (afters, after);
  comparison = hl_comparison_new (befores, afters, query, HL_LEAST_EFFECT, NULL, &error);
  if (!comparison)
    return;
  hl_report_free (hl_report_new (&baseline, &run, 1, comparison));
  tree = hl_call_tree_new (comparison->graphs[HL_AFTER], HL_TREE_TOP_DOWN, NULL);
  changes = hl_flame_changes_new (comparison, HL_AFTER, tree, NULL);
  for (HlId node = 0; node < MIN (hl_call_tree_get_n_nodes (tree), MAX_DESCRIBED); node++)
    g_free (hl_flame_changes_describe (changes, node));
  hl_flame_changes_free (changes);
}

static void
merge_and_compare (HlProfile *profile, const HlQuery *query, guint *choice)
{
  g_autoptr (GError) error = NULL;
  HlPart parts[] = { { .name = "a", .profile = profile }, { .name = "b", .profile = profile } };
  g_autoptr (HlProfile) merged = hl_merge_profiles (parts, G_N_ELEMENTS (parts), &error);

  compare (profile, merged ? merged : profile, query);
  if (merged)
    study (merged, query, choice);
}

static void
store_and_restore (HlProfile *profile, const HlQuery *query, guint *choice)
{
  g_autoptr (GVariant) stored = g_variant_ref_sink (hl_profile_encode (profile));
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) restored = hl_profile_decode (stored, &error);

  g_assert_no_error (error);
  study (restored, query, choice);
}

/* One path for each input keeps the fuzzer quick; mutants of an input take the others. */
void
hl_fuzz_profile (HlProfile *profile, guint choice)
{
  g_autoptr (HlQuery) query = hl_query_new ();

  query->metric = g_strdup (profile->metrics[pick (&choice, profile->n_metrics)].name);
  switch (pick (&choice, 8))
    {
    case 0:
      merge_and_compare (profile, query, &choice);
      return;
    case 1:
      store_and_restore (profile, query, &choice);
      return;
    case 2:
      narrow (profile, query, &choice);
      break;
    case 3:
      transform (profile, query, &choice);
      G_GNUC_FALLTHROUGH;
    case 4:
      transform (profile, query, &choice);
      break;
    default:
      break;
    }
  study (profile, query, &choice);
}
