/* The exporters: their files read back with the same costs, and other tools accept them. */

#include "support/hl-test.h"

#include "analysis/graph/hl-neighbourhood.h"
#include "base/hl-output-file.h"
#include "export/hl-export.h"
#include "model/hl-builder.h"
#include "model/record/hl-record.h"
#include "run/store/hl-export-run.h"

#define EXPORT "\"$HOTLINE_CLI\" export "
#define FLAMEGRAPH "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"

/* 1,000 in all, with recursion, and a name that is markup in every format. */
#define AWKWARD "a<b>&\"c\\N"
#define STACKS "main;parse 300\nmain;solve;solve 600\nmain;" AWKWARD " 100\n"
/* 100 in all. "even" and "odd" call each other. */
#define ARCS                                                                                       \
  "events: Ir\nfl=a.c\nfn=main\n1 10\ncfn=even\ncalls=2 5\n2 90\n"                                 \
  "fn=even\n5 50\ncfn=odd\ncalls=7 9\n6 60\nfn=odd\n9 40\ncfn=even\ncalls=5 5\n10 20\n"

static const char *const names[] = {
  "main", "std::map<int, long>::at(int const&)", AWKWARD, "größe", "(below main)", "f", "g", "h",
};

static HlId
add_random_stack (HlBuilder *builder, gboolean may_recurse)
{
  HlId stack = HL_NONE;
  guint name = 0;

  for (int depth = g_test_rand_int_range (1, 7); depth > 0 && name < G_N_ELEMENTS (names); depth--)
    {
      HlFunction function = {
        .module = hl_builder_intern_module (builder, &(HlModule){ .path = "/bin/p" }),
        .file = hl_builder_intern_file (builder, "p.c", -1),
      };
      HlLocation location = {
        .file = function.file,
        .line = g_test_rand_int_range (1, 4),
        .is_inlined = stack != HL_NONE && g_test_rand_bit (),
      };

      name = g_test_rand_int_range (may_recurse ? 0 : name, G_N_ELEMENTS (names));
      function.name = names[name];
      if (!may_recurse)
        name++;
      location.function = hl_builder_intern_function (builder, &function, 0);
      stack =
          hl_builder_intern_stack (builder, stack, hl_builder_intern_location (builder, &location));
    }
  return stack;
}

static HlCallGraph *
make_random_graph (gboolean may_recurse)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (HlQuery) query = hl_query_new ();

  hl_builder_intern_metric (builder, "Time_(10ns)", NULL, HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "memory", NULL, HL_UNIT_BYTES);
  for (int i = 0; i < 40; i++)
    {
      HlId thread = hl_builder_intern_thread (
          builder, &(HlThread){ .name = "worker", .pid = 1, .tid = 1 + i % 2 });
      HlId sample =
          hl_builder_add_sample (builder, add_random_stack (builder, may_recurse), thread, 10 * i);
      gint64 values[] = { (gint64) g_test_rand_int_range (1, G_MAXINT32) * 1001,
                          g_test_rand_int_range (0, 100) };

      hl_builder_set_sample_length (builder, sample, 10);
      hl_builder_add_sample_values (builder, sample, values, G_N_ELEMENTS (values));
    }
  profile = hl_builder_finish (builder, NULL);

  if (g_test_rand_bit ())
    query->metric = g_strdup ("memory");
  if (g_test_rand_bit ())
    {
      query->from_ns = g_test_rand_int_range (1, 100);
      query->to_ns = g_test_rand_int_range (300, 400);
    }
  if (g_test_rand_bit ())
    hl_strv_toggle (&query->threads, "2");
  if (g_test_rand_bit ())
    hl_strv_toggle (&query->transforms, "merge:f");
  return hl_call_graph_new (profile, query, NULL, NULL);
}

/* `exporter` is NULL for a .hotline file. */
static HlCallGraph *
read_back (const HlExporter *exporter, HlCallGraph *graph)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "out", NULL);
  g_autoptr (GBytes) bytes = NULL;

  if (!exporter)
    {
      g_autoptr (HlRedaction) run = hl_export_run (graph, &(HlExportOptions){ 0 }, path, NULL);

      g_assert_nonnull (run);
      return hl_test_load_file (path, NULL, graph->query->metric);
    }
  bytes = hl_export (exporter, graph, NULL);
  g_assert_true (hl_output_file_save (bytes, path, NULL));
  return hl_test_load_file (path, NULL, NULL);
}

static void
test_round_trip (gconstpointer exporter)
{
  for (int i = 0; i < 60; i++)
    {
      gboolean may_recurse = i % 2;
      g_autoptr (HlCallGraph) graph = make_random_graph (may_recurse);
      g_autoptr (HlCallGraph) copy = read_back (exporter, graph);

      g_assert_false (hl_profile_is_partial (copy->profile));
      g_assert_cmpint (copy->total, ==, graph->total);
      g_assert_cmpint (copy->unit, ==,
                       exporter == &hl_folded_exporter ? HL_UNIT_COUNT : graph->unit);
      for (HlId f = 0; f < graph->profile->n_functions; f++)
        if (graph->costs[f].is_listed)
          {
            const HlFunctionCost *cost =
                &copy->costs[hl_test_find_function (copy, graph->profile->functions[f].name)];

            g_assert_cmpint (cost->self, ==, graph->costs[f].self);
            /* Arcs cannot tell the totals inside a cycle. */
            if (exporter != &hl_callgrind_exporter || !may_recurse)
              g_assert_cmpint (cost->total, ==, graph->costs[f].total);
          }
    }
}

static void
test_arcs (void)
{
  const HlExporter *const estimators[] = { &hl_pprof_exporter, &hl_folded_exporter,
                                           &hl_speedscope_exporter };
  g_autoptr (HlCallGraph) graph = hl_test_load_text (ARCS, NULL);
  g_autoptr (HlCallGraph) same = read_back (&hl_callgrind_exporter, graph);
  g_autofree char *before = hl_test_describe (graph);
  g_autofree char *after = hl_test_describe (same);

  g_assert_cmpstr (after, ==, before);
  for (guint i = 0; i < G_N_ELEMENTS (estimators); i++)
    {
      g_autoptr (HlCallGraph) copy = read_back (estimators[i], graph);

      hl_assert_costs (copy, "(estimated stacks)", 0, 100, HL_UNKNOWN);
      hl_assert_costs (copy, "main", 10, 100, HL_UNKNOWN);
    }
}

static void
test_marks_stay (void)
{
  g_autoptr (HlCallGraph) arcs = hl_test_load_text (ARCS, NULL);
  g_autoptr (HlCallGraph) reshaped = hl_call_graph_new (
      arcs->profile, &(HlQuery){ .transforms = (char *[]){ "focus:odd", NULL } }, NULL, NULL);
  g_autoptr (HlCallGraph) stored = read_back (NULL, reshaped);
  g_autoptr (HlCallGraph) stacks = hl_test_load_text (STACKS, NULL);
  g_autoptr (HlCallGraph) counted = read_back (&hl_callgrind_exporter, stacks);

  g_assert_true (stored->profile->is_estimated);
  hl_test_check_note (counted->profile, HL_NOTE_INFO, "not measured");
}

static void
test_no_cost (void)
{
  const HlExporter *const readable[] = { &hl_pprof_exporter, &hl_folded_exporter,
                                         &hl_speedscope_exporter, &hl_callgrind_exporter, NULL };
  g_autoptr (HlCallGraph) graph = hl_test_load_text ("a;b 0\n", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (readable); i++)
    {
      g_autoptr (HlCallGraph) copy = read_back (readable[i], graph);

      g_assert_cmpint (copy->total, ==, 0);
    }
}

static void
test_folded_lines_are_distinct (void)
{
  g_autoptr (HlCallGraph) graph = make_random_graph (FALSE);
  g_autoptr (GBytes) bytes = hl_export (&hl_folded_exporter, graph, NULL);
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "out", NULL);
  g_autofree char *repeated = NULL;

  g_assert_true (hl_output_file_save (bytes, path, NULL));
  repeated = hl_test_run ("sed 's/ [0-9]*$//' out | sort | uniq -d");
  g_assert_cmpstr (repeated, ==, "");
}

static void
test_folded_names (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text ("pass 1;f 5\npass 1 3\n;#private 4\n", NULL);
  g_autoptr (HlCallGraph) copy = read_back (&hl_folded_exporter, graph);
  g_autofree char *functions = hl_test_describe (copy);

  g_assert_cmpstr (functions, ==, "#private=4/4/-; f=5/5/-; pass_1=3/8/-");
}

static void
test_neighbourhood (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text ("main;a;b;a 5\nmain;a;c;far 9\nmain;a;small 1\n", NULL);
  g_autoptr (HlNeighbourhood) part =
      hl_neighbourhood_new_around (graph, hl_test_find_function (graph, "a"), 1, 1, NULL);
  g_autoptr (HlNeighbourhood) whole = hl_neighbourhood_new_costliest (graph, 10, NULL);

  g_assert_cmpuint (part->functions->len, ==, 3);
  g_assert_cmpuint (g_array_index (part->functions, HlId, 2), ==,
                    hl_test_find_function (graph, "c"));
  g_assert_cmpuint (part->n_left_out, ==, 3);
  g_assert_cmpuint (whole->links->len, ==, 6);
  for (guint i = 0; i < whole->links->len; i++)
    {
      const HlLink *link = &g_array_index (whole->links, HlLink, i);

      g_assert_cmpint (link->is_in_cycle, ==, link->call.total == 5);
    }
}

static void
test_tangle (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlNeighbourhood) part = NULL;

  for (int i = 0; i < 100; i++)
    g_string_append_printf (text, "f%d;f%d %d\n", i / 10, i % 10, 1 + i);
  graph = hl_test_load_text (text->str, NULL);
  part = hl_neighbourhood_new_around (graph, hl_test_find_function (graph, "f0"), 1, 10, NULL);
  g_assert_cmpuint (part->links->len, <, 50);
  g_assert_cmpuint (part->links->len + part->n_left_out, ==, 100);
}

/* Another tool that reads an export, and what its output must hold. */
typedef struct
{
  const char *name;
  const char *program;
  const char *profile;
  const char *format;
  const char *command; /* reads "out" */
  const char *wanted[3];
} Consumer;

static const Consumer consumers[] = {
  { .name = "pprof",
    .program = "go",
    .profile = STACKS,
    .format = "pprof",
    .command = "go tool pprof -top out",
    .wanted = { "100% of 1000 total", "600 60.00%" } },
  { .name = "callgrind",
    .program = "callgrind_annotate",
    .profile = STACKS,
    .format = "callgrind",
    .command = "callgrind_annotate --inclusive=yes out",
    .wanted = { "1,000 (100.0%)  PROGRAM TOTALS", "1,000 (100.0%)  ???:main" } },
  { .name = "flamegraph",
    .program = FLAMEGRAPH,
    .profile = STACKS,
    .format = "folded",
    .command = "perl " FLAMEGRAPH " out",
    .wanted = { "all (1,000 samples", "parse (300 samples" } },
  { .name = "dot",
    .program = "dot",
    .profile = STACKS,
    .format = "dot",
    .command = "dot -Tsvg out",
    .wanted = { "samples: 1000.", ">a&lt;b&gt;&amp;&quot;c\\N<" } },
  { .name = "dot-cycle",
    .program = "dot",
    .profile = ARCS,
    .format = "dot",
    .command = "dot -Tsvg out",
    .wanted = { "7× · cycle", "stroke-dasharray" } },
  { .name = "svg",
    .program = "xmllint",
    .profile = STACKS,
    .format = "svg",
    .command = "xmllint --xpath 'string(/)' out",
    .wanted = { "all\nTotal: 1000", AWKWARD "\nTotal: 100" } },
  { .name = "svg-estimate",
    .program = "xmllint",
    .profile = ARCS,
    .format = "svg",
    .command = "xmllint --xpath 'string(/)' out",
    .wanted = { "≈ the widths are estimates" } },
};

static void
test_consumer (gconstpointer data)
{
  const Consumer *consumer = data;

  if (!hl_test_needs_program (consumer->program))
    return;
  g_free (hl_test_write_file ("in", consumer->profile));
  g_free (hl_test_run (EXPORT "--to %s --output out in", consumer->format));
  for (const char *const *wanted = consumer->wanted; *wanted; wanted++)
    hl_test_check_output (consumer->command, *wanted);
}

static void
test_failures (void)
{
  g_free (hl_test_write_file ("in", STACKS));
  g_free (hl_test_write_file ("out", "earlier\n"));
  hl_test_check_output ("(trap '' XFSZ; ulimit -f 0; " EXPORT
                        "--to svg -o out in); echo $? *; cat out",
                        "1 in out\nearlier\n");
  hl_test_check_output (EXPORT "--to bmp -o out in; echo $?; cat out", "2\nearlier\n");
  hl_test_check_output (EXPORT "--to dot -o ./in in; echo $?; cat in", "2\n" STACKS);
  hl_test_check_output ("mkfifo pipe; " EXPORT "--to dot -o pipe in; echo $?; test -p pipe", "1\n");
  hl_test_check_output ("ln -s out link; " EXPORT "--to folded -o link in; cat out",
                        "main;parse 300\n");
}

static gboolean
holds_source (const char *name)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);
  g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);

  return hl_record_find_source (graph->profile->record, "a.c") != NULL;
}

static void
test_source (void)
{
  g_free (hl_test_write_file ("a.c", "int main;\n"));
  g_free (hl_test_write_file ("in", ARCS));
  hl_test_check_output (EXPORT "--to hotline -o bare in 2>&1", "--with-source adds them");
  g_assert_false (holds_source ("bare"));
  hl_test_check_output (EXPORT "--to hotline --with-source -o full in 2>&1", "a.c\n");
  g_assert_true (holds_source ("full"));

  g_free (hl_test_run ("rm a.c; " EXPORT "--to hotline -o again full && cmp full again && " EXPORT
                       "--to hotline --focus odd -o part full"));
  g_assert_true (holds_source ("part"));
}

/* A profile from elsewhere can name any file here. */
static void
test_foreign_paths (void)
{
  g_free (hl_test_run (
      "echo secret >key && echo 'int main (void) { return 0; }' | gcc -x c - -o private && "
      "printf 'positions: instr line\\nevents: Ir\\nob=%%s\\nfl=%%s\\nfn=main\\n0x%%s 1 5\\n' "
      "$PWD/private $PWD/key $(nm private | sed -n 's/ T main$//p') >in"));
  hl_test_check_output (EXPORT "--to hotline --with-source -o full in 2>&1 "
                               "| grep -c -e \"code from $PWD/key\" -e \"code from $PWD/private\"",
                        "2\n");
  /* Nothing is packed unasked, nor added to a stored run. */
  hl_test_check_output (
      EXPORT "--to hotline -o bare in && " EXPORT
             "--to hotline --with-source -o again bare && rm key private && "
             "for f in bare again full; do \"$HOTLINE_CLI\" annotate main $f "
             "| grep -c secret; \"$HOTLINE_CLI\" disassemble main $f | grep -c ret; done",
      "0\n0\n0\n0\n1\n1\n");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/export/round-trip/pprof", &hl_pprof_exporter, test_round_trip);
  g_test_add_data_func ("/export/round-trip/callgrind", &hl_callgrind_exporter, test_round_trip);
  g_test_add_data_func ("/export/round-trip/folded", &hl_folded_exporter, test_round_trip);
  g_test_add_data_func ("/export/round-trip/speedscope", &hl_speedscope_exporter, test_round_trip);
  g_test_add_data_func ("/export/round-trip/hotline", NULL, test_round_trip);
  g_test_add_func ("/export/arcs", test_arcs);
  g_test_add_func ("/export/marks-stay", test_marks_stay);
  g_test_add_func ("/export/no-cost", test_no_cost);
  g_test_add_func ("/export/folded-names", test_folded_names);
  g_test_add_func ("/export/folded-lines-are-distinct", test_folded_lines_are_distinct);
  g_test_add_func ("/export/neighbourhood", test_neighbourhood);
  g_test_add_func ("/export/tangle", test_tangle);
  g_test_add_func ("/export/failures", test_failures);
  g_test_add_func ("/export/source", test_source);
  g_test_add_func ("/export/foreign-paths", test_foreign_paths);
  for (guint i = 0; i < G_N_ELEMENTS (consumers); i++)
    {
      g_autofree char *path = g_strconcat ("/export/consumer/", consumers[i].name, NULL);

      g_test_add_data_func (path, &consumers[i], test_consumer);
    }
  return g_test_run ();
}
