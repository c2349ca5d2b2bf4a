/* The split of Python's lines into the time in the interpreter, in native code, and waiting. */

#include "support/hl-test-timed-stacks.h"

#include "analysis/graph/hl-line-split.h"

/* Lists each line of main.py as "LINE=python/native/waiting/gil". */
static char *
describe (HlProfile *profile, const HlQuery *query, const char *function)
{
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, query, NULL, NULL);
  g_autoptr (HlLines) lines = hl_lines_new (
      graph, function ? hl_test_find_function (graph, function) : HL_NONE, HL_NONE, NULL);
  g_autoptr (HlLineSplits) splits = hl_line_splits_new (graph, lines, NULL);
  GString *text = g_string_new (NULL);

  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    {
      const HlLineSplit *split = hl_line_splits_get (splits, line);

      if (!split || !g_str_has_suffix (graph->profile->files[line->file], "main.py"))
        continue;
      g_string_append_printf (text, "%s%u=%d/%d/%d", text->len ? " " : "", line->line,
                              (int) split->time_ns[HL_TIME_PYTHON],
                              (int) split->time_ns[HL_TIME_NATIVE],
                              (int) split->time_ns[HL_TIME_WAITING]);
      if (split->gil_ns != HL_UNKNOWN)
        g_string_append_printf (text, "/%d", (int) split->gil_ns);
    }
  return g_string_free (text, FALSE);
}

static void
check (HlProfile *profile, HlQuery query, const char *function, const char *wanted)
{
  g_autofree char *found = describe (profile, &query, function);

  g_assert_cmpstr (found, ==, wanted);
}

static const HlTestTimedStack samples[] = {
  { .stack = "main:1;work:5", .wall = 10, .cpu = 10, .gil = 7 },
  { .stack = "main:1;work:5;" HL_GARBAGE_COLLECTOR, .wall = 2, .cpu = 2 },
  { .stack = "main:1;work:6;lib.dot:90", .wall = 4, .cpu = 4 },
  { .stack = "main:1;work:6;lib.dot:90;gemm", .wall = 20, .cpu = 20, .gil = 1 },
  { .stack = "main:2;sleep", .wall = 30, .cpu = 2 },
  { .stack = "main:3;" HL_IMPORT, .wall = 6, .cpu = 5 },
  { .stack = "work:5;" HL_GIL_WAIT, .wall = 8, .cpu = 0, .thread = 1 },
};

#define WHOLE "1=16/20/0/8 2=0/2/28/0 3=5/0/1/0 5=12/0/8/7 6=4/20/0/1"

static void
test_kinds (void)
{
  g_autoptr (HlProfile) profile = hl_test_timed_stacks_new (samples, G_N_ELEMENTS (samples));

  check (profile, (HlQuery){ 0 }, NULL, WHOLE);
  check (profile, (HlQuery){ .metric = "cpu" }, "main", "1=16/20/0/8 2=0/2/0/0 3=5/0/0/0");
  check (profile, (HlQuery){ .metric = "gil" }, NULL, "");
}

static void
test_query (void)
{
  g_autoptr (HlProfile) profile = hl_test_timed_stacks_new (samples, G_N_ELEMENTS (samples));

  check (profile, (HlQuery){ .transforms = (char *[]){ "mine", NULL } }, NULL, WHOLE);
  check (profile, (HlQuery){ .transforms = (char *[]){ "merge:gemm", "merge:work", NULL } }, NULL,
         "1=16/20/0/8 2=0/2/28/0 3=5/0/1/0");
  check (profile, (HlQuery){ .transforms = (char *[]){ "drop:gemm", "focus:work", NULL } }, NULL,
         "5=12/0/8/7 6=4/0/0/0");
  check (profile, (HlQuery){ .threads = (char *[]){ "101", NULL } }, NULL, "5=0/0/8/0");
  /* The second half of the sleep. */
  check (profile,
         (HlQuery){ .from_ns = 4.5 * HL_TEST_STEP_NS,
                    .to_ns = 5 * HL_TEST_STEP_NS,
                    .transforms = (char *[]){ "mine", NULL } },
         NULL, "2=0/1/14/0");
}

/* A callback is Python again, and counts once although its line is on the stack twice. */
static void
test_shared_line (void)
{
  static const HlTestTimedStack shared[] = {
    { .stack = "main:1;sorted", .wall = 3, .cpu = 3 },
    { .stack = "main:1;sorted;lambda:1", .wall = 5, .cpu = 5 },
  };
  g_autoptr (HlProfile) profile = hl_test_timed_stacks_new (shared, G_N_ELEMENTS (shared));

  check (profile, (HlQuery){ 0 }, NULL, "1=5/3/0");
  check (profile, (HlQuery){ 0 }, "lambda", "1=5/0/0");
}

static void
test_not_interpreted (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text ("events: wall cpu\nfl=a.c\nfn=f\n1 9 4\n2 1 1\n", NULL);
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, HL_NONE, NULL);

  g_assert_cmpuint (lines->n_lines, ==, 2);
  g_assert_null (hl_line_splits_new (graph, lines, NULL));
}

static HlProfile *
make_random_profile (void)
{
  static const char *const frames[] = { "main:1", "main:2",     "work:2", "work:5",
                                        "gemm",   "lib.dot:90", "sorted", HL_GARBAGE_COLLECTOR };
  g_autoptr (GPtrArray) stacks = g_ptr_array_new_with_free_func (g_free);
  HlTestTimedStack random[40];

  for (guint i = 0; i < G_N_ELEMENTS (random); i++)
    {
      GString *stack = g_string_new ("main:1");
      int wall = g_test_rand_int_range (1, 1000);

      for (int depth = g_test_rand_int_range (0, 6); depth > 0; depth--)
        g_string_append_printf (stack, ";%s",
                                frames[g_test_rand_int_range (0, G_N_ELEMENTS (frames))]);
      g_ptr_array_add (stacks, g_string_free (stack, FALSE));
      random[i] = (HlTestTimedStack){ .stack = stacks->pdata[i],
                                      .wall = wall,
                                      .cpu = g_test_rand_int_range (0, wall + 50),
                                      .thread = i % 2 };
    }
  return hl_test_timed_stacks_new (random, G_N_ELEMENTS (random));
}

static void
test_adds_up (void)
{
  static char *const transforms[] = {
    NULL, "mine", "fold", "merge:work", "drop:gemm", "focus:work"
  };
  guint n_checked = 0;

  for (guint round = 0; round < 200; round++)
    {
      g_autoptr (HlProfile) profile = make_random_profile ();
      HlQuery query = {
        .metric = g_test_rand_bit () ? "cpu" : "wall",
        .from_ns = g_test_rand_int_range (0, 10 * HL_TEST_STEP_NS),
        .threads = g_test_rand_bit () ? (char *[]){ "100", NULL } : NULL,
        .transforms = (char *[]){ transforms[round % G_N_ELEMENTS (transforms)],
                                  transforms[g_test_rand_int_range (0, 3)], NULL },
      };
      g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, &query, NULL, NULL);
      HlId function = g_test_rand_bit () ? hl_call_graph_find_hot_function (graph) : HL_NONE;
      g_autoptr (HlLines) lines = hl_lines_new (graph, function, HL_NONE, NULL);
      g_autoptr (HlLineSplits) splits = hl_line_splits_new (graph, lines, NULL);

      for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
        {
          const gint64 *times = hl_line_splits_get (splits, line)->time_ns;

          g_assert_cmpint (MIN (times[0], MIN (times[1], times[2])), >=, 0);
          g_assert_cmpint (times[HL_TIME_PYTHON] + times[HL_TIME_NATIVE] + times[HL_TIME_WAITING],
                           ==, line->total);
          n_checked++;
        }
    }
  g_assert_cmpuint (n_checked, >, 200);
}

static void
test_annotate (void)
{
  hl_test_timed_stacks_write_run ("run.hotline", samples, G_N_ELEMENTS (samples));
  hl_test_check_output (
      "\"$HOTLINE_CLI\" annotate --format json work run.hotline"
      " | jq -c '[.lines[] | [.total, .python, .native, .waiting, .others_waiting]]'",
      "[[20,12,0,8,7],[24,4,20,0,1]]");
  hl_test_check_output ("\"$HOTLINE_CLI\" annotate --format csv --metric cpu work run.hotline",
                        "self,total,line,text,file,estimated,python,native,waiting,others_waiting\n"
                        "10,12,5,line5(),");
  hl_test_check_output ("\"$HOTLINE_CLI\" annotate work run.hotline | tr -s ' '",
                        "Self Total Python Native Waiting Others’ GIL Wait Line Source");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/line-split/kinds", test_kinds);
  g_test_add_func ("/line-split/query", test_query);
  g_test_add_func ("/line-split/shared-line", test_shared_line);
  g_test_add_func ("/line-split/not-interpreted", test_not_interpreted);
  g_test_add_func ("/line-split/adds-up", test_adds_up);
  g_test_add_func ("/line-split/annotate", test_annotate);
  return g_test_run ();
}
