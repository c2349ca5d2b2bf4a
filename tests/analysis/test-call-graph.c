/* Analysis of random stacks, against the plainest sums over them. */

#include "support/hl-test.h"

#include "analysis/compare/hl-counterparts.h"
#include "analysis/graph/hl-call-tree.h"
#include "analysis/graph/hl-lines.h"
#include "analysis/graph/hl-matches.h"
#include "analysis/graph/hl-ranking.h"

#define ROUNDS 200
#define N_STACKS 12
#define MAX_DEPTH 7
#define NAMES "abcde"

/* A stack is a string, with a letter for each frame. */
typedef struct
{
  char frames[N_STACKS][MAX_DEPTH + 1];
  gint64 weights[N_STACKS];
} Stacks;

static Stacks
make_stacks (void)
{
  Stacks stacks = { 0 };

  for (guint s = 0; s < N_STACKS; s++)
    {
      for (int i = g_test_rand_int_range (0, MAX_DEPTH); i >= 0; i--)
        stacks.frames[s][i] = NAMES[g_test_rand_int_range (0, strlen (NAMES))];
      stacks.weights[s] = g_test_rand_int_range (1, 1000);
    }
  return stacks;
}

/* The weight of the stacks that match a pattern such as "*ab*". */
static gint64 G_GNUC_PRINTF (2, 3) sum (const Stacks *stacks, const char *format, ...)
{
  g_autofree char *pattern = NULL;
  va_list arguments;
  gint64 total = 0;

  va_start (arguments, format);
  pattern = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  for (guint s = 0; s < N_STACKS; s++)
    total += g_pattern_match_simple (pattern, stacks->frames[s]) ? stacks->weights[s] : 0;
  return total;
}

static HlCallGraph *
load_folded (const Stacks *stacks)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint s = 0; s < N_STACKS; s++)
    {
      for (const char *p = stacks->frames[s]; *p; p++)
        g_string_append_printf (text, "%c%c", *p, p[1] ? ';' : ' ');
      g_string_append_printf (text, "%d\n", (int) stacks->weights[s]);
    }
  return hl_test_load_text (text->str, NULL);
}

static HlCallGraph *
load_callgrind (const Stacks *stacks)
{
  g_autoptr (GString) text = g_string_new ("events: Ir\n");

  for (guint s = 0; s < N_STACKS; s++)
    for (const char *p = stacks->frames[s]; *p; p++)
      {
        g_string_append_printf (text, "fn=%c\n", *p);
        if (p[1])
          g_string_append_printf (text, "cfn=%c\ncalls=1 1\n", p[1]);
        g_string_append_printf (text, "1 %d\n", (int) stacks->weights[s]);
      }
  return hl_test_load_text (text->str, NULL);
}

static const char *
get_name (const HlCallGraph *graph, HlId function)
{
  return graph->profile->functions[function].name;
}

static void
test_functions (const Stacks *stacks)
{
  g_autoptr (HlCallGraph) graph = load_folded (stacks);

  g_assert_cmpint (graph->total, ==, sum (stacks, "*"));
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      const char *name = get_name (graph, f);
      g_autoptr (GArray) callers = hl_call_graph_list_callers (graph, f);
      g_autoptr (GArray) callees = hl_call_graph_list_callees (graph, f);
      guint n_callers = 0, n_callees = 0;

      hl_assert_costs (graph, name, sum (stacks, "*%s", name), sum (stacks, "*%s*", name),
                       HL_UNKNOWN);
      for (const char *other = NAMES; *other; other++)
        {
          if (sum (stacks, "*%c%s*", *other, name) > 0)
            n_callers++;
          if (sum (stacks, "*%s%c*", name, *other) > 0)
            n_callees++;
        }
      g_assert_cmpuint (callers->len, ==, n_callers);
      g_assert_cmpuint (callees->len, ==, n_callees);
      for (guint i = 0; i < callers->len; i++)
        {
          const HlCall *call = &g_array_index (callers, HlCall, i);

          g_assert_cmpint (call->total, ==,
                           sum (stacks, "*%s%s*", get_name (graph, call->function), name));
          g_assert_true (i == 0 || call[-1].total >= call->total);
        }
    }
}

static void
test_trees (const Stacks *stacks)
{
  g_autoptr (HlCallGraph) graph = load_folded (stacks);

  for (HlTreeDirection direction = HL_TREE_TOP_DOWN; direction <= HL_TREE_INVERTED; direction++)
    {
      g_autoptr (HlCallTree) tree = hl_call_tree_new (graph, direction, NULL);

      for (HlId id = 0; id < hl_call_tree_get_n_nodes (tree); id++)
        {
          g_autoptr (GString) path = g_string_new (NULL);
          gint64 self = hl_call_tree_get_self (tree, id);

          for (HlId up = id; up != HL_CALL_TREE_ROOT; up = hl_call_tree_get_node (tree, up)->parent)
            g_string_insert (path, direction == HL_TREE_INVERTED ? -1 : 0,
                             get_name (graph, hl_call_tree_get_node (tree, up)->function));
          g_assert_cmpint (self, ==, sum (stacks, "%s", path->str));
          g_assert_cmpint (hl_call_tree_get_node (tree, id)->total, ==,
                           sum (stacks, direction == HL_TREE_INVERTED ? "*%s" : "%s*", path->str));
        }
    }
}

/* Each letter is a line, and two lines make a function. */
static void
test_lines (const Stacks *stacks)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  guint metric = hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  HlId file = hl_builder_intern_file (builder, "a.c", -1);
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlLines) lines = NULL;

  for (guint s = 0; s < N_STACKS; s++)
    {
      HlId stack = HL_NONE;

      for (const char *p = stacks->frames[s]; *p; p++)
        {
          HlId function = hl_builder_intern_function (
              builder, &(HlFunction){ .name = "f", .module = HL_NONE, .file = file }, *p / 2);

          stack = hl_builder_intern_stack (
              builder, stack,
              hl_builder_intern_location (
                  builder, &(HlLocation){ .function = function, .file = file, .line = *p }));
        }
      hl_builder_add_sample_value (builder, hl_builder_intern_sample (builder, stack), metric,
                                   stacks->weights[s]);
    }
  profile = hl_builder_finish (builder, NULL);
  graph = hl_test_analyse (profile, NULL);
  lines = hl_lines_new (graph, HL_NONE, file, NULL);

  for (const char *p = NAMES; *p; p++)
    {
      const HlLine *line = hl_lines_find (lines, file, *p);

      g_assert_cmpint (line ? line->self : 0, ==, sum (stacks, "*%c", *p));
      g_assert_cmpint (line ? line->total : 0, ==, sum (stacks, "*%c*", *p));
      g_assert_cmpint (line && line->n_calls > 0, ==, sum (stacks, "*%c?*", *p) > 0);
      g_assert_true (!line || line->total <= hl_lines_find_hottest (lines, file)->total);
    }
}

static void
test_ranking (const Stacks *stacks)
{
  g_autoptr (HlCallGraph) graph = load_folded (stacks);
  g_autoptr (GArray) by_self = hl_rank_functions (graph, HL_RANK_BY_SELF, FALSE, NULL, NULL);
  g_autoptr (GArray) by_total = hl_rank_functions (graph, HL_RANK_BY_TOTAL, TRUE, NULL, NULL);
  const HlId *self = (const HlId *) by_self->data;
  const HlId *total = (const HlId *) by_total->data;

  g_assert_cmpuint (by_self->len, ==, graph->profile->n_functions);
  for (guint n = 1, n_listed; n <= by_self->len; n++)
    {
      g_autoptr (GArray) first = hl_rank_costliest (graph, n, &n_listed, NULL);

      g_assert_cmpmem (first->data, first->len * sizeof (HlId), self, n * sizeof (HlId));
      g_assert_cmpuint (n_listed, ==, by_self->len);
    }
  for (guint i = 1; i < by_self->len; i++)
    {
      g_assert_cmpint (graph->costs[self[i - 1]].self, >=, graph->costs[self[i]].self);
      g_assert_cmpint (graph->costs[total[i - 1]].total, <=, graph->costs[total[i]].total);
    }
}

/* Arcs lose the stacks, so what is not marked as an estimate must still be exact. */
static void
test_arcs (const Stacks *stacks)
{
  g_autoptr (HlCallGraph) graph = load_callgrind (stacks);

  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      const HlFunctionCost *cost = &graph->costs[f];

      g_assert_cmpint (cost->self, ==, sum (stacks, "*%s", get_name (graph, f)));
      if (cost->is_estimated)
        g_assert_cmpint (cost->total, >=, sum (stacks, "*%s*", get_name (graph, f)));
      else
        g_assert_cmpint (cost->total, ==, sum (stacks, "*%s*", get_name (graph, f)));
    }
}

/* However calls recurse, a function's cells hold its measured self cost, but for rounding. */
static void
test_estimated_trees (const Stacks *stacks)
{
  Stacks rooted = *stacks;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlCallTree) tree = NULL;
  gint64 selves[sizeof NAMES] = { 0 };

  for (guint s = 0; s < N_STACKS; s++)
    {
      rooted.frames[s][0] = 'r';
      rooted.weights[s] *= 1000;
    }
  graph = load_callgrind (&rooted);
  tree = hl_call_tree_new (graph, HL_TREE_TOP_DOWN, NULL);
  for (HlId id = 0; id < hl_call_tree_get_n_nodes (tree); id++)
    {
      gint64 self = hl_call_tree_get_self (tree, id);

      if (id != HL_CALL_TREE_ROOT)
        selves[hl_call_tree_get_node (tree, id)->function] += self;
    }
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    g_assert_cmpfloat_with_epsilon (selves[f], graph->costs[f].self, 20);
}

static void
test_matches (const Stacks *stacks)
{
  g_autoptr (HlCallGraph) exact = load_folded (stacks);
  g_autoptr (HlCallGraph) arcs = load_callgrind (stacks);
  g_autoptr (HlMatches) one = hl_matches_new (exact, "A", NULL);
  g_autoptr (HlMatches) none = hl_matches_new (exact, ".", NULL);
  g_autoptr (HlMatches) all = hl_matches_new (exact, "", NULL);
  g_autoptr (HlMatches) all_arcs = hl_matches_new (arcs, "", NULL);

  g_assert_cmpint (one->total, ==, sum (stacks, "*a*"));
  g_assert_cmpuint (none->n_matches, ==, 0);
  g_assert_cmpint (all->total, ==, exact->total);
  g_assert_cmpint (all_arcs->total, ==, exact->total);
}

typedef struct
{
  const char *path;
  void (*check) (const Stacks *stacks);
} Property;

static void
run_property (gconstpointer data)
{
  for (guint round = 0; round < ROUNDS; round++)
    {
      Stacks stacks = make_stacks ();

      /* Few stacks leave graphs without cycles, and many make one large cycle. */
      for (guint s = 1 + round % N_STACKS; s < N_STACKS; s++)
        stacks.frames[s][1] = '\0';
      stacks.frames[0][0] = 'a';
      stacks.frames[0][1] = 'b';
      ((const Property *) data)->check (&stacks);
    }
}

static void
test_own_code (void)
{
  g_autoptr (HlCallGraph) before =
      hl_test_load_text ("main;parse;malloc 9\nmain;sort(int) 5\nmain;read_[k] 1\n", NULL);
  g_autoptr (HlCallGraph) after = hl_test_load_text ("sort(int);parse 1\n", NULL);
  HlId parse = hl_test_find_function (before, "parse");
  g_autofree HlId *matches = hl_match_functions (before->profile, after->profile, NULL);

  g_assert_cmpint (before->origins[hl_test_find_function (before, "malloc")], ==,
                   HL_ORIGIN_LIBRARY);
  g_assert_cmpint (before->origins[hl_test_find_function (before, "read_[k]")], ==,
                   HL_ORIGIN_KERNEL);
  g_assert_cmpuint (hl_call_graph_find_hot_function (before), ==, parse);
  g_assert_cmpuint (matches[parse], ==, hl_test_find_function (after, "parse"));
  hl_assert_costs (before, "sort", 5, 5, HL_UNKNOWN);
}

int
main (int argc, char **argv)
{
  static const Property properties[] = {
    { .path = "/analysis/functions", .check = test_functions },
    { .path = "/analysis/trees", .check = test_trees },
    { .path = "/analysis/lines", .check = test_lines },
    { .path = "/analysis/ranking", .check = test_ranking },
    { .path = "/analysis/arcs", .check = test_arcs },
    { .path = "/analysis/matches", .check = test_matches },
    { .path = "/analysis/estimated-trees", .check = test_estimated_trees },
  };

  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
    g_test_add_data_func (properties[i].path, &properties[i], run_property);
  g_test_add_func ("/analysis/own-code", test_own_code);
  return g_test_run ();
}
