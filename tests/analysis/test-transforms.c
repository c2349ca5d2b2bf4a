/* Each transform, on stacks and on arcs; and the classes and origins that are read from names. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"
#include "analysis/graph/hl-ranking.h"
#include "analysis/query/hl-name-parts.h"
#include "run/project/hl-user-settings.h"

static HlCallGraph *
reshape (const char *text, const char *transform)
{
  g_autoptr (HlProfile) profile = hl_test_try_load (text, -1, NULL);
  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  char *transforms[] = { (char *) transform, NULL };
  HlCallGraph *graph =
      hl_call_graph_new (profile, &(HlQuery){ .transforms = transforms }, context, NULL);

  hl_test_check_invariants (graph);
  return graph;
}

/* `wanted` lists the functions by name, each with its self cost and its total. */
static void
assert_table (const char *text, const char *transform, const char *wanted)
{
  g_autoptr (HlCallGraph) graph = reshape (text, transform);
  g_autoptr (GArray) ranking = hl_rank_functions (graph, HL_RANK_BY_NAME, TRUE, NULL, NULL);
  g_autoptr (GString) table = g_string_new (NULL);

  for (const HlId *f = (HlId *) ranking->data; f < (HlId *) ranking->data + ranking->len; f++)
    g_string_append_printf (table, "%s %d/%d ", graph->profile->functions[*f].name,
                            (int) graph->costs[*f].self, (int) graph->costs[*f].total);
  g_assert_cmpstr (g_strchomp (table->str), ==, wanted);
}

static void
test_stacks (void)
{
  static const char text[] = "_start;main;A::f;qsort;cmp;strcmp 8\n_start;main;A::f;qsort 4\n"
                             "_start;main;A::g;A::g;malloc 2\n_start 1\n";

  assert_table (text, "mine", "(outside my code) 1/1 A::f 4/12 A::g 2/2 cmp 8/8 main 0/14");
  assert_table (text, "focus:qsort", "cmp 0/8 qsort 4/12 strcmp 8/8");
  assert_table (text, "drop:qsort", "_start 1/3 A::g 0/2 main 0/2 malloc 2/2");
  assert_table (text, "merge:qsort",
                "_start 1/15 A::f 4/12 A::g 0/2 cmp 0/8 main 0/14 malloc 2/2 strcmp 8/8");
  assert_table (text, "group:class", "(others) 15/15 A 0/14");
  assert_table ("a;b;a;c 1\na;c 2\n", "fold", "a 0/3 c 3/3");
}

static void
test_classes (void)
{
  /* A name, and its class if it has one. */
  static const char *const cases[][2] = {
    { "geo::Grid<double>::at(int, std::string const&) const", "geo::Grid" },
    { "void geo::Grid::fill<int>(int) [clone .isra.0]", "geo::Grid" },
    { "Grid::operator()(int)", "Grid" },
    { "Grid::operator[](int)", "Grid" },
    { "Grid::operator/(Grid const&)", "Grid" },
    { "Grid::operator std::string() const", "Grid" },
    { "Grid::name[abi:cxx11]() const", "Grid" },
    { "Grid::sum() const::{lambda(int)#1}::operator()(int) const", "Grid" },
    { "shop.cart.Basket.total", "shop.cart.Basket" },
    { "shop.cart.Basket.total(int, java.lang.String)", "shop.cart.Basket" },
    { "long shop.cart.Basket.total(int[], java.lang.String)", "shop.cart.Basket" },
    { "shop.cart.Basket.<init>", "shop.cart.Basket" },
    { "shop.cart.Basket$Item.price:42", "shop.cart.Basket$Item" },
    { "shop/cart/Basket.lambda$total$0_[i]", "shop/cart/Basket" },
    { "shop/cart/Basket$$Lambda$14/0x0000000800c03000.apply", "shop/cart/Basket" },
    { "shop/cart/Basket:.total_[j]", "shop/cart/Basket" },
    { "Lshop/cart/Basket:::total", "shop/cart/Basket" },
    { "Lshop/cart/Basket;.total", "shop/cart/Basket" },
    { "Lshop/cart/Basket;::<init>", "shop/cart/Basket" },
    { "Ledger.add", "Ledger" },
    { "example.org/shop/cart.(*Basket).Total", "example.org/shop/cart.Basket" },
    { "example.org/shop/cart.Basket.Len", "example.org/shop/cart.Basket" },
    { "main.(*Basket).Total.func1.2", "main.Basket" },
    { "main.(*Basket).Total-fm", "main.Basket" },
    { "main.(*Heap[go.shape.[]int]).Push", "main.Heap" },
    { "main.Largest[...]", "main" },
    { "main.work.func3", "main" },
    { "main.func1", "main" },
    { "shop::Basket::total::h0123456789abcdef", "shop::Basket" },
    { "shop::Basket<T>::total::{{closure}}", "shop::Basket" },
    { "shop::Basket::<u8>::total::{closure#0}", "shop::Basket" },
    { "<shop::Basket<T> as core::fmt::Display>::fmt", "shop::Basket" },
    { "_$LT$shop..Basket$LT$T$GT$$u20$as$u20$core..ops..Drop$GT$::drop::h0123456789abcdef",
      "shop::Basket" },
    { "<shop::Basket>::total::<u8>", "shop::Basket" },
    { "shop::sums::<impl core::ops::Add<u8> for shop::Basket>::add", "shop::Basket" },
    { "Basket.total (shop/cart.py:12)", "Basket" },
    { "py::Basket.total.<locals>.<genexpr>:/shop/cart.py", "Basket" },
    { "<method 'sort' of 'list' objects>", "list" },
    { "JS:*Basket.total /shop/cart.js:3:8", "Basket" },
    { "Shop\\Basket->total", "Shop\\Basket" },
    { "Shop::Basket#total - cart.rb:3", "Shop::Basket" },
    { "-[Basket addItem:count:]", "Basket" },
    { "total" },
    { "Total.constprop.0" },
    { "total.cold" },
    { "MAIN__._omp_fn.0" },
    { "total (cart.py:12)" },
    { "<built-in method time.sleep>" },
    { "[libcart.so.1]" },
    { "libcart.so.1" },
    { "cart.js" },
    { "require::/shop/cart.php" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *class = hl_name_dup_class (cases[i][0]);

      if (g_strcmp0 (class, cases[i][1]) != 0)
        g_test_fail_printf ("%s is in %s", cases[i][0], class ? class : "no class");
    }
  assert_table ("main.main;main.(*T).a;main.T.b 3\nmain.main;main.(*U).a 2\n", "group:class",
                "main 0/5 main.T 3/3 main.U 2/2");
  assert_table ("f (a/x.py:1);g (a/x.py:7) 3\nf (a/x.py:2);h (y.py:1) 2\n", "group:file",
                "x.py 3/5 y.py 2/2");
}

static void
check_origins (const char *const *names, HlOrigin wanted)
{
  for (; *names; names++)
    {
      g_autofree char *text = g_strdup_printf ("main;%s 1\n", *names);
      g_autoptr (HlCallGraph) graph = hl_test_load_text (text, NULL);

      for (HlId f = 0; f < graph->profile->n_functions; f++)
        if (graph->costs[f].self > 0 && graph->origins[f] != wanted)
          g_test_fail_printf ("%s has the wrong origin", *names);
    }
}

static void
test_origins_by_name (void)
{
  check_origins ((const char *[]){ "__call__ (net.py:4)", "__helper (net.py:9)", "__len__",
                                   "read (io/wav.py:3)", "PyList_wrapper (wrap.py:2)",
                                   "PyTorchNet.forward", "Pythagoras", "_int_to_text",
                                   "core::Engine::step()", "alloc::Arena::take(int)",
                                   "node::insert(int)", "__grid_MOD_fill", "net.py:4 - __call__",
                                   "JS:*open /srv/door.js:1:9", "serve (/usr/src/app/web.py:8)",
                                   "<shop::Basket as core::fmt::Display>::fmt", NULL },
                 HL_ORIGIN_USER);
  check_origins (
      (const char *[]){ "__libc_start_main", "__memcpy_avx_unaligned", "_int_malloc",
                        "PyObject_Call", "_PyEval_EvalFrameDefault (ceval.c:90)", "Py_RunMain",
                        "malloc (libc.so.6)", "core::ptr::drop_in_place", "node::Start(int)",
                        "<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop",
                        "jdk/internal/Misc.f", "fit (/opt/env/site-packages/learn/base.py:70)",
                        "_find_and_load (<frozen importlib._bootstrap>:1)",
                        "JS:~emit node:events:4:2", NULL },
      HL_ORIGIN_LIBRARY);
}

/* main calls qsort on line 3, which calls back cmp; and malloc on line 4, which cmp calls too. */
static const char arcs[] = "events: Ir\nob=/p\nfl=/p.c\nfn=main\n2 10\n"
                           "cob=/usr/lib/c\ncfi=q.c\ncfn=qsort\ncalls=1 1\n3 700\n"
                           "cob=/usr/lib/c\ncfi=q.c\ncfn=malloc\ncalls=3 1\n4 300\n"
                           "fn=cmp\n8 400\ncob=/usr/lib/c\ncfi=q.c\ncfn=malloc\ncalls=1 1\n9 100\n"
                           "ob=/usr/lib/c\nfl=q.c\nfn=malloc\n1 400\n"
                           "fn=qsort\n1 200\ncob=/p\ncfi=/p.c\ncfn=cmp\ncalls=50 8\n1 500\n";

static void
test_arcs (void)
{
  g_autoptr (HlCallGraph) graph = reshape (arcs, "mine");
  g_autoptr (HlLines) lines =
      hl_lines_new (graph, hl_test_find_function (graph, "main"), HL_NONE, NULL);

  assert_table (arcs, "mine", "cmp 500/500 main 510/1010");
  assert_table (arcs, "focus:qsort", "cmp 400/500 malloc 100/100 qsort 200/700");
  assert_table (arcs, "drop:qsort", "main 10/310 malloc 300/300");
  assert_table (arcs, "merge:qsort", "cmp 400/500 main 210/1010 malloc 400/400");
  g_assert_true (graph->profile->is_estimated);
  g_assert_cmpint (lines->lines[1].self, ==, 200);
  g_assert_cmpint (lines->lines[1].total, ==, 700);
  g_assert_cmpint (lines->lines[2].self, ==, 300);
}

static void
test_conservation (void)
{
  static const char *const names[] = { "main", "f", "g", "malloc", "qsort", "std::find" };
  static const char *const whole[] = { "mine", "merge:f", "fold", "group:module", "group:class" };

  for (guint round = 0; round < 200; round++)
    {
      gboolean has_arcs = round % 2 == 1;
      g_autoptr (GString) text = g_string_new (has_arcs ? "events: Ir\n" : "");
      g_autoptr (HlCallGraph) plain = NULL;
      g_autoptr (HlCallGraph) focused = NULL;
      g_autoptr (HlCallGraph) dropped = NULL;

      for (int i = 0; i < 8; i++)
        {
          const char *a = names[g_test_rand_int_range (0, 6)],
                     *b = names[g_test_rand_int_range (0, 6)];
          int cost = g_test_rand_int_range (1, 1000);

          if (has_arcs)
            g_string_append_printf (text, "fn=%s\ncfn=%s\ncalls=1 1\n1 %d\nfn=%s\n1 %d\n", a, b,
                                    cost, b, cost);
          else
            g_string_append_printf (text, "%s;%s;%s %d\n", a, b, a, cost);
        }
      plain = hl_test_load_text (text->str, NULL);
      for (guint i = 0; i < G_N_ELEMENTS (whole); i++)
        {
          g_autoptr (HlCallGraph) graph = reshape (text->str, whole[i]);

          g_assert_cmpint (graph->total, ==, plain->total);
        }
      focused = reshape (text->str, "focus:f");
      dropped = reshape (text->str, "drop:f");
      /* Among arcs, each function's share is rounded. */
      g_assert_cmpint (ABS (focused->total + dropped->total - plain->total), <=, has_arcs ? 6 : 0);
    }
}

static void
test_marks (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (arcs, NULL);

  hl_test_get_folder ();
  g_assert_true (hl_user_settings_set_mark (graph->profile, hl_test_find_function (graph, "qsort"),
                                            HL_MARK_MODULE, TRUE, NULL));
  g_assert_true (hl_user_settings_set_mark (graph->profile, hl_test_find_function (graph, "malloc"),
                                            HL_MARK_FUNCTION, FALSE, NULL));
  assert_table (arcs, "mine", "cmp 500/500 main 310/1010 qsort 200/700");
  g_assert_true (hl_user_settings_clear_marks (NULL));
  assert_table (arcs, "mine", "cmp 500/500 main 510/1010");
}

static void
test_command_line (void)
{
  g_autofree char *output = hl_test_run (
      "printf 'main;a;malloc 5\\nmain;b 3\\nmain;c 1\\n' >p; "
      "$HOTLINE_CLI report --format csv --my-code --drop b --merge c p | cut -d, -f1,6,7; "
      "$HOTLINE_CLI report --focus nobody p; echo $?; $HOTLINE_CLI report --group-by colour p; "
      "echo $?");

  g_assert_cmpstr (output, ==, "name,self,total\na,5,5\nmain,1,6\n1\n2\n");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/transforms/stacks", test_stacks);
  g_test_add_func ("/transforms/arcs", test_arcs);
  g_test_add_func ("/transforms/conservation", test_conservation);
  g_test_add_func ("/transforms/marks", test_marks);
  g_test_add_func ("/transforms/command-line", test_command_line);
  g_test_add_func ("/transforms/classes", test_classes);
  g_test_add_func ("/transforms/origins-by-name", test_origins_by_name);
  return g_test_run ();
}
