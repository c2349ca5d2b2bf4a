/* The reader of folded stacks: weights, differences, mangled names and damage. */

#include "support/hl-test.h"

static const HlTestCase cases[] = {
  { .name = "repeats-add", .text = "a;b 1\na 4\na;b 2\n", .functions = "a=4/7/-; b=3/3/-" },
  { .name = "recursion-counts-once",
    .text = "a;b;a;b 5\na;a 1\n",
    .functions = "a=1/6/-; b=5/5/-" },
  { .name = "spaces-and-digits",
    .text = "thread 1;f(int, 2) 7\nthread 1;g 3\n",
    .functions = "f(int, 2)=7/7/-; g=3/3/-; thread 1=0/10/-" },
  { .name = "name-extends-the-one-before",
    .text = "a;b 1\na;bc 2\na;b;c 4\nab;c 8\n",
    .functions = "a=0/7/-; ab=0/8/-; b=1/5/-; bc=2/2/-; c=12/12/-" },
  { .name = "comments",
    .text = "# made by hand; 2\na;b 1\n#rate 99\n",
    .functions = "a=0/1/-; b=1/1/-" },
  { .name = "empty-frames",
    .text = "a;;b; 2\n; 1\n",
    .functions = "(no stack)=1/1/-; a=0/2/-; b=2/2/-" },
  { .name = "no-frames",
    .text = "a;b 1\n 2\na;b 4\n",
    .functions = "(no stack)=2/2/-; a=0/5/-; b=5/5/-" },
  { .name = "beyond-32-bits",
    .text = "a;b 5000000000\na;b 5000000000",
    .functions = "a=0/10000000000/-; b=10000000000/10000000000/-" },
  { .name = "fractions",
    .text = "a;b 1.5\na 2,25\na 1e1\n",
    .functions = "a=12250000/13750000/-; b=1500000/1500000/-" },
  { .name = "fractions-rounded",
    .text = "a;b 0.4\na;b 0.4\n",
    .functions = "a=0/1/-; b=1/1/-",
    .metric = "samples" },
  { .name = "difference-after", .text = "a;b 1 5\na 2 0\n", .functions = "a=0/5/-; b=5/5/-" },
  { .name = "difference-before",
    .text = "a;b 1 5\na 2 0\n",
    .functions = "a=2/3/-; b=1/1/-",
    .metric = "before" },
  { .name = "negative", .text = "a;b -3\na;c 5\n", .functions = "a=0/2/-; b=-3/-3/-; c=5/5/-" },
  { .name = "mangled",
    .text = "_ZN2io4readEi;__mesh_MOD_cut 2\n_ZN2io4readEi.cold 1\n_RNvCs9z_3app4spin 4\n",
    .functions = "app::spin=4/4/-; io::read(int)=1/3/-; mesh::cut=2/2/-" },
  { .name = "mangled-with-marks",
    .text = "libz.so`_Z1fv;_Z1gv_[i];_Z1hv (h.cc:3) 1\n",
    .functions = "g()_[i]=0/1/-; h() (h.cc:3)=1/1/-; libz.so`f()=0/1/-" },
  { .name = "not-mangled",
    .text = "_Run;_io.part.x;_ 1\n",
    .functions = "_=1/1/-; _io.part.x=0/1/-; _Run=0/1/-" },
  { .name = "invalid-utf-8",
    .text = "a;caf\xe9 1\n",
    .functions = "a=0/1/-; caf\xef\xbf\xbd=1/1/-" },
  { .name = "cut-short",
    .text = "a;b 1\na;c",
    .functions = "a=0/1/-; b=1/1/-",
    .damage = "Line 2 is left out" },
  { .name = "damage-after-no-stack",
    .text = "; 1\na;c\na;b 1\n",
    .functions = "(no stack)=1/1/-; a=0/1/-; b=1/1/-",
    .damage = "Line 2 is left out" },
  { .name = "first-stack-damaged",
    .text = "a;c\na;b 1\n",
    .functions = "a=0/1/-; b=1/1/-",
    .damage = "Line 1 is left out" },
};

static void
test_refused (void)
{
  hl_test_check_refused ("a;b 1\na;c 1,234\n", -1, "Line 2: The comma in “1,234”");
  hl_test_check_refused ("a;b 99999999999999999999\n", -1, "Line 1: “99999999999999999999”");
  hl_test_check_refused ("a;b 9223372036854775807\na;c 1\n", -1, "more than 64 bits");
}

/* One line is longer than both the prefix that is scored and a block of input. */
static void
test_deep (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (HlCallGraph) graph = NULL;

  for (guint i = 0; i < 100000; i++)
    g_string_append (text, "f;g;");
  g_string_append (text, "leaf 3\nf;g;leaf 1\n");
  graph = hl_test_load_text (text->str, NULL);
  g_assert_cmpint (graph->unit, ==, HL_UNIT_COUNT);
  hl_assert_costs (graph, "g", 0, 4, HL_UNKNOWN);
  hl_assert_costs (graph, "leaf", 4, 4, HL_UNKNOWN);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_test_add_cases ("folded", cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/folded/refused", test_refused);
  g_test_add_func ("/folded/deep", test_deep);
  return g_test_run ();
}
