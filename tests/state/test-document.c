/* What a document shows after its profile, query, selection, search or baseline has changed. */

#include "state/hl-document.h"
#include "state/hl-test-waiting.h"

static const char first_stacks[] =
    "main;parse;scan 50\nmain;parse 10\nmain;draw 30\nmain;idle 10\n";
/* The functions come in another order, so their ids differ. */
static const char second_stacks[] = "main;new 500\nmain;draw 5\nmain;parse;scan 7\n";

typedef struct
{
  HlDocument *document;
  guint n_graphs;
  guint n_messages;
} Fixture;

static void
count_signal (guint *count)
{
  (*count)++;
}

static void
settle (Fixture *self)
{
  hl_test_wait_for (!hl_document_is_busy (self->document));
}

static HlCallGraph *
get_graph (Fixture *self)
{
  return hl_document_get_graph (self->document);
}

static void
show (Fixture *self, const char *text, const char *path)
{
  g_autoptr (HlProfile) profile = hl_test_try_load (text, -1, NULL);

  hl_document_show_profile (self->document, profile, path, NULL, FALSE);
}

static void
compare_with (Fixture *self, const char *text, const char *path)
{
  g_autoptr (HlProfile) profile = hl_test_try_load (text, -1, NULL);

  hl_document_set_baseline (self->document, profile, path);
}

/* `word` is NULL for the whole profile. */
static void
transform (Fixture *self, const char *word)
{
  char *words[] = { (char *) word, NULL };

  hl_document_set_query (self->document, &(HlQuery){ .transforms = word ? words : NULL });
}

static void
select_named (Fixture *self, const char *name)
{
  hl_document_select (self->document, hl_test_find_function (get_graph (self), name));
}

static const char *
get_selected (Fixture *self)
{
  HlId function = hl_document_get_selection (self->document)->function;

  g_assert_cmpuint (function, <, get_graph (self)->profile->n_functions);
  return get_graph (self)->profile->functions[function].name;
}

static gboolean
can_go (Fixture *self, const char *property)
{
  gboolean can;

  g_object_get (self->document, property, &can, NULL);
  return can;
}

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->document = hl_document_new ();
  show (self, first_stacks, "first");
  settle (self);
  g_signal_connect_swapped (self->document, "graph-changed", G_CALLBACK (count_signal),
                            &self->n_graphs);
  g_signal_connect_swapped (self->document, "message", G_CALLBACK (count_signal),
                            &self->n_messages);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_assert_finalize_object (self->document);
}

static void
test_query (Fixture *self, gconstpointer unused)
{
  transform (self, "drop:draw");
  g_assert_cmpint (get_graph (self)->total, ==, 100);
  settle (self);
  g_assert_cmpint (get_graph (self)->total, ==, 70);

  transform (self, "drop:draw");
  g_assert_false (hl_document_is_busy (self->document));
  g_assert_cmpuint (self->n_graphs, ==, 1);
}

static void
test_failed_query (Fixture *self, gconstpointer unused)
{
  transform (self, "drop:draw");
  settle (self);
  hl_document_set_query (self->document, &(HlQuery){ .metric = (char *) "no such metric" });
  settle (self);
  g_assert_cmpuint (self->n_messages, ==, 1);
  g_assert_cmpstr (hl_document_get_query (self->document)->transforms[0], ==, "drop:draw");
  g_assert_cmpint (get_graph (self)->total, ==, 70);
}

static void
test_overtaking (Fixture *self, gconstpointer unused)
{
  transform (self, "drop:draw");
  transform (self, "drop:idle");
  transform (self, "focus:parse");
  /* A selection made meanwhile must not give way to the one that the analysis started with. */
  select_named (self, "parse");
  settle (self);
  g_assert_cmpuint (self->n_graphs, ==, 1);
  g_assert_cmpint (get_graph (self)->total, ==, 60);
  g_assert_cmpstr (get_selected (self), ==, "parse");
}

static void
test_selection_across_transforms (Fixture *self, gconstpointer unused)
{
  select_named (self, "draw");
  transform (self, "drop:parse");
  settle (self);
  g_assert_cmpstr (get_selected (self), ==, "draw");

  transform (self, "drop:draw");
  settle (self);
  g_assert_cmpstr (get_selected (self), ==, "scan");
}

static void
test_selection_across_reloads (Fixture *self, gconstpointer unused)
{
  g_assert_cmpstr (get_selected (self), ==, "scan");
  show (self, second_stacks, NULL);
  settle (self);
  g_assert_cmpstr (get_selected (self), ==, "new");

  select_named (self, "draw");
  transform (self, "drop:idle");
  show (self, first_stacks, NULL);
  settle (self);
  g_assert_cmpstr (get_selected (self), ==, "draw");
  g_assert_cmpint (get_graph (self)->total, ==, 90);
  g_assert_false (can_go (self, "can-go-back"));
}

static void
test_back_and_forward (Fixture *self, gconstpointer unused)
{
  select_named (self, "draw");
  transform (self, "focus:parse");
  settle (self);

  hl_document_go_back (self->document);
  settle (self);
  g_assert_cmpint (get_graph (self)->total, ==, 100);
  g_assert_cmpstr (get_selected (self), ==, "draw");
  hl_document_go_back (self->document);
  settle (self);
  g_assert_cmpstr (get_selected (self), ==, "scan");
  g_assert_false (can_go (self, "can-go-back"));

  hl_document_go_forward (self->document);
  hl_document_go_forward (self->document);
  settle (self);
  g_assert_cmpint (get_graph (self)->total, ==, 60);
  g_assert_false (can_go (self, "can-go-forward"));
}

static void
test_search (Fixture *self, gconstpointer unused)
{
  hl_document_set_search (self->document, "D");
  settle (self);
  g_assert_cmpint (hl_document_get_matches (self->document)->total, ==, 40);
  transform (self, "drop:idle");
  settle (self);
  g_assert_cmpint (hl_document_get_matches (self->document)->total, ==, 30);
  hl_document_set_search (self->document, "");
  g_assert_null (hl_document_get_matches (self->document));
}

static void
assert_compared (Fixture *self, gint64 total_before, gint64 total_after)
{
  const HlComparison *comparison = hl_document_get_comparison (self->document);

  g_assert_nonnull (comparison);
  g_assert_nonnull (hl_document_get_report (self->document));
  g_assert_cmpint (comparison->graphs[HL_BEFORE]->total, ==, total_before);
  g_assert_cmpint (comparison->graphs[HL_AFTER]->total, ==, total_after);
}

static void
test_comparing (Fixture *self, gconstpointer unused)
{
  compare_with (self, second_stacks, NULL);
  g_assert_true (hl_document_has_baseline (self->document));
  g_assert_null (hl_document_get_comparison (self->document));
  settle (self);
  assert_compared (self, 512, 100);

  transform (self, "focus:parse");
  settle (self);
  assert_compared (self, 7, 60);

  hl_document_set_baseline (self->document, NULL, NULL);
  g_assert_null (hl_document_get_comparison (self->document));
  g_assert_null (hl_document_get_report (self->document));
}

static void
test_unfit_baseline (Fixture *self, gconstpointer unused)
{
  compare_with (self, "events: Ir\nfn=main\n1 10\n", NULL);
  settle (self);
  g_assert_cmpuint (self->n_messages, ==, 1);
  g_assert_false (hl_document_has_baseline (self->document));
}

static void
test_live_profiles (Fixture *self, gconstpointer unused)
{
  compare_with (self, second_stacks, "second");
  hl_document_set_aside (self->document);
  show (self, "main;spin 3\n", NULL);
  settle (self);
  g_assert_cmpint (get_graph (self)->total, ==, 3);
  g_assert_false (hl_document_has_baseline (self->document));

  hl_document_bring_back (self->document);
  settle (self);
  assert_compared (self, 512, 100);
  g_assert_cmpstr (hl_document_get_path (self->document, HL_BEFORE), ==, "second");
  g_assert_cmpstr (hl_document_get_path (self->document, HL_AFTER), ==, "first");
}

static void
act_at_random (Fixture *self)
{
  static const char *const words[] = { NULL, "drop:draw", "focus:parse", "merge:scan", "fold" };
  const char *stacks = g_test_rand_bit () ? first_stacks : second_stacks;
  HlId function = g_test_rand_int_range (0, get_graph (self)->profile->n_functions);

  switch (g_test_rand_int_range (0, 8))
    {
    case 0:
      show (self, stacks, NULL);
      break;
    case 1:
      compare_with (self, stacks, NULL);
      break;
    case 2:
      if (get_graph (self)->costs[function].is_listed)
        hl_document_select (self->document, function);
      break;
    case 3:
      hl_document_go_back (self->document);
      break;
    case 4:
      hl_document_go_forward (self->document);
      break;
    case 5:
      hl_document_set_search (self->document, g_test_rand_bit () ? "a" : "");
      break;
    default:
      transform (self, words[g_test_rand_int_range (0, G_N_ELEMENTS (words))]);
    }
}

/* However requests and results interleave, the document comes to rest on the last of each. */
static void
test_random_use (Fixture *self, gconstpointer unused)
{
  HlDocument *document = self->document;

  for (guint round = 0; round < 150; round++)
    {
      g_autoptr (HlCallGraph) wanted = NULL;
      const HlCallGraph *graph;

      for (int n_acts = g_test_rand_int_range (1, 6); n_acts > 0; n_acts--)
        {
          act_at_random (self);
          if (g_test_rand_bit ())
            g_main_context_iteration (NULL, FALSE);
        }
      settle (self);

      graph = get_graph (self);
      wanted = hl_call_graph_new (hl_document_get_profile (document),
                                  hl_document_get_query (document), NULL, NULL);
      g_assert_true (graph->original == wanted->original);
      g_assert_true (hl_query_equal (graph->query, wanted->query));
      g_assert_true (graph->costs[hl_document_get_selection (document)->function].is_listed);
      g_assert_cmpint (hl_document_get_matches (document) != NULL, ==,
                       *hl_document_get_search (document) != '\0');
      if (hl_document_has_baseline (document))
        g_assert_cmpint (hl_document_get_comparison (document)->graphs[HL_AFTER]->total, ==,
                         wanted->total);
    }
  g_assert_cmpuint (self->n_messages, ==, 0);
}

static void
add (const char *path, void (*test) (Fixture *self, gconstpointer unused))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  add ("/document/query", test_query);
  add ("/document/failed-query", test_failed_query);
  add ("/document/overtaking", test_overtaking);
  add ("/document/selection-across-transforms", test_selection_across_transforms);
  add ("/document/selection-across-reloads", test_selection_across_reloads);
  add ("/document/back-and-forward", test_back_and_forward);
  add ("/document/search", test_search);
  add ("/document/comparing", test_comparing);
  add ("/document/unfit-baseline", test_unfit_baseline);
  add ("/document/live-profiles", test_live_profiles);
  add ("/document/random-use", test_random_use);
  return g_test_run ();
}
