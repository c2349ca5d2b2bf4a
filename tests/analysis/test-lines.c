/* Lines in profiles that know less than stacks of lines. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"

#define CALLGRIND "events: Ir\nfl=a.c\n"

typedef struct
{
  const char *name;
  const char *text;
  gint64 total; /* of line 2 */
  gboolean is_estimated;
} SharedLine;

/* clang-format off */
static const SharedLine shared_lines[] = {
  { .name = "direct", .text =
    CALLGRIND "fn=f\n1 90\n2 1\ncfn=lambda\ncalls=1 2\n2 9\n"
              "fn=lambda\n2 9\n",
    .total = 10, .is_estimated = FALSE },
  { .name = "through-a-library", .text =
    CALLGRIND "fn=f\n1 56\n2 1\ncfn=sort\ncalls=1 20\n2 43\n"
              "fn=sort\n20 3\ncfn=lambda\ncalls=9 2\n20 40\n"
              "fn=lambda\n2 10\ncfn=key\ncalls=9 30\n2 30\n"
              "fn=key\n30 30\n",
    .total = 44, .is_estimated = FALSE },
  { .name = "nested", .text =
    CALLGRIND "fn=f\n1 50\n2 1\ncfn=outer\ncalls=1 2\n2 20\n"
              "fn=outer\n2 5\ncfn=inner\ncalls=4 2\n2 15\n"
              "fn=inner\n2 15\n",
    .total = 21, .is_estimated = FALSE },
  { .name = "called-from-another-line", .text =
    CALLGRIND "fn=f\n1 50\ncfn=make\ncalls=1 20\n2 4\ncfn=lambda\ncalls=1 2\n3 9\n"
              "fn=make\n20 4\n"
              "fn=lambda\n2 9\n",
    .total = 13, .is_estimated = FALSE },
  { .name = "called-from-both", .text =
    CALLGRIND "fn=f\n1 50\ncfn=lambda\ncalls=1 2\n2 3\ncfn=lambda\ncalls=2 2\n3 6\n"
              "fn=lambda\n2 9\n",
    .total = 9, .is_estimated = TRUE },
  { .name = "library-serves-two-lines", .text =
    CALLGRIND "fn=f\n1 50\ncfn=sort\ncalls=1 20\n2 12\ncfn=sort\ncalls=1 20\n3 30\n"
              "fn=sort\n20 32\ncfn=lambda\ncalls=9 2\n20 10\n"
              "fn=lambda\n2 10\n",
    .total = 12, .is_estimated = TRUE },
  { .name = "recursive", .text =
    CALLGRIND "fn=main\n1 70\ncfn=f\ncalls=1 2\n1 30\n"
              "fn=f\n2 10\ncfn=lambda\ncalls=3 2\n2 60\n"
              "fn=lambda\n2 20\ncfn=f\ncalls=2 2\n2 40\n",
    .total = 30, .is_estimated = TRUE },
};
/* clang-format on */

static void
test_shared_line (gconstpointer data)
{
  const SharedLine *wanted = data;
  g_autoptr (HlCallGraph) graph = hl_test_load_text (wanted->text, NULL);
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, 0, NULL);
  const HlLine *line = hl_lines_find (lines, 0, 2);

  g_assert_cmpint (line->total, ==, wanted->total);
  g_assert_cmpint (line->is_estimated, ==, wanted->is_estimated);
}

#define N_FUNCTIONS 9
#define N_LINES 4

/* Each function has one caller, so the arcs tell the stacks, from which the right totals come. */
static void
test_trees (void)
{
  for (int round = 0; round < 200; round++)
    {
      g_autoptr (GString) text = g_string_new (CALLGRIND "fn=f0\n99 1\n98 1\n");
      g_autoptr (HlCallGraph) graph = NULL;
      g_autoptr (HlLines) lines = NULL;
      int parent[N_FUNCTIONS] = { 0 }, site[N_FUNCTIONS] = { 0 }, total[N_FUNCTIONS] = { 0 };
      int own_line[N_FUNCTIONS], own[N_FUNCTIONS], wanted[N_LINES + 1] = { 0 };

      for (int f = N_FUNCTIONS - 1; f >= 0; f--)
        {
          own_line[f] = g_test_rand_int_range (1, N_LINES + 1);
          own[f] = g_test_rand_int_range (1, 100);
          total[f] += own[f];
          g_string_append_printf (text, "fn=f%d\n%d %d\n", f, own_line[f], own[f]);
          if (f == 0)
            break;
          parent[f] = g_test_rand_int_range (0, f);
          site[f] = g_test_rand_int_range (1, N_LINES + 1);
          total[parent[f]] += total[f];
          g_string_append_printf (text, "fn=f%d\ncfn=f%d\ncalls=1 1\n%d %d\n", parent[f], f,
                                  site[f], total[f]);
        }
      for (int f = 0; f < N_FUNCTIONS; f++)
        {
          guint on_stack = 1 << own_line[f];

          for (int frame = f; frame != 0; frame = parent[frame])
            on_stack |= 1 << site[frame];
          for (int line = 1; line <= N_LINES; line++)
            if (on_stack & (1 << line))
              wanted[line] += own[f];
        }

      graph = hl_test_load_text (text->str, NULL);
      lines = hl_lines_new (graph, HL_NONE, 0, NULL);
      for (int number = 1; number <= N_LINES; number++)
        {
          const HlLine *line = hl_lines_find (lines, 0, number);

          g_assert_cmpint (line ? line->total : 0, ==, wanted[number]);
          g_assert_false (line && line->is_estimated);
        }
    }
}

/* Takes the graph. */
static guint
count_lines (HlCallGraph *graph)
{
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, 0, NULL);

  hl_call_graph_unref (graph);
  return lines->n_lines;
}

#define SPEEDSCOPE(second_name)                                                                    \
  "{'shared': {'frames': [{'name': 'f', 'file': 'm.py', 'line': 1},"                               \
  " {'name': '" second_name "', 'file': 'm.py', 'line': 5}]},"                                     \
  " 'profiles': [{'type': 'sampled', 'unit': 'none', 'samples': [[0], [1]], 'weights': [1, 2]}]}"
#define CONVERTED CALLGRIND "fn=a\n1 1\nfn=b\n5 1\nfn=c\n9 1\nfn=d\n13 1\n"

static void
test_only_starts (void)
{
  g_assert_cmpuint (count_lines (hl_test_load_json (SPEEDSCOPE ("g"), NULL)), ==, 0);
  g_assert_cmpuint (count_lines (hl_test_load_json (SPEEDSCOPE ("f"), NULL)), ==, 2);
  g_assert_cmpuint (count_lines (hl_test_load_text (CONVERTED, NULL)), ==, 0);
  g_assert_cmpuint (count_lines (hl_test_load_text (CONVERTED "14 1\n", NULL)), ==, 5);
}

static void
test_only_calls (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text (CONVERTED "fn=a\ncfn=b\ncalls=1 5\n3 1\n", NULL);
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, 0, NULL);

  g_assert_false (lines->has_self_costs);
  g_assert_cmpuint (lines->n_lines, ==, 1);
  g_assert_cmpint (hl_lines_find (lines, 0, 3)->total, ==, 1);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (shared_lines); i++)
    {
      g_autofree char *path = g_strconcat ("/lines/shared/", shared_lines[i].name, NULL);

      g_test_add_data_func (path, &shared_lines[i], test_shared_line);
    }
  g_test_add_func ("/lines/trees", test_trees);
  g_test_add_func ("/lines/only-starts", test_only_starts);
  g_test_add_func ("/lines/only-calls", test_only_calls);
  return g_test_run ();
}
