/* Speed-up and the serial fraction from made-up times, and the elapsed costs of made-up profiles.
 */

#include "support/hl-test.h"

#include <math.h>

#include "analysis/compare/hl-elapsed-costs.h"
#include "analysis/compare/hl-speedup.h"
#include "model/hl-builder.h"

#define N_POINTS 4
#define N_EXECUTIONS 6
#define MANY_CORES 64

/* Each execution is off by up to `noise`, and keeps all its threads busy on a quiet machine. */
static HlCountPoint
measure (double count, double time_s, double noise)
{
  HlRepeat executions[N_EXECUTIONS];
  double logarithms = 0;

  for (guint i = 0; i < N_EXECUTIONS; i++)
    {
      double wall_ns = 1e9 * time_s * exp (noise * g_test_rand_double_range (-1, 1));

      executions[i] = (HlRepeat){ .wall_ns = (gint64) wall_ns,
                                  .user_ns = (gint64) (wall_ns * count),
                                  .n_cores = MANY_CORES };
      logarithms += log (wall_ns);
    }
  return (HlCountPoint){ .count = count,
                         .elapsed_ns = exp (logarithms / N_EXECUTIONS),
                         .usage = hl_usage_of (executions, N_EXECUTIONS) };
}

/* The counts double from the first. */
static void
follow_law (HlCountPoint *points, double first, double fraction, double noise)
{
  for (guint i = 0; i < N_POINTS; i++)
    {
      double count = first * (1 << i);

      points[i] = measure (count, fraction + (1 - fraction) / count, noise);
    }
}

static void
test_law (void)
{
  HlCountPoint points[N_POINTS];
  HlSpeedupFit fit;

  follow_law (points, 1, 0.2, 0);
  fit = hl_speedup_fit (points, N_POINTS, MANY_CORES);
  g_assert_cmpint (fit.doubt, ==, HL_SERIAL_DOUBT_NONE);
  g_assert_cmpfloat_with_epsilon (fit.serial_fraction, 0.2, 1e-6);
  g_assert_cmpuint (fit.compared, ==, 3);
  g_assert_cmpfloat_with_epsilon (points[2].speedup, 2.5, 1e-6);
  g_assert_cmpfloat_with_epsilon (points[2].efficiency, 0.625, 1e-6);
  g_assert_cmpfloat_with_epsilon (points[2].serial_fraction, 0.2, 1e-6);
  g_assert_true (isnan (points[0].serial_fraction));
}

static void
test_later_base (void)
{
  HlCountPoint points[N_POINTS];
  HlSpeedupFit fit;

  follow_law (points, 2, 0.2, 0);
  points[0].elapsed_ns = NAN;
  fit = hl_speedup_fit (points, N_POINTS, MANY_CORES);
  g_assert_cmpuint (fit.base, ==, 1);
  g_assert_cmpfloat_with_epsilon (fit.serial_fraction, 0.2, 1e-6);
  g_assert_cmpfloat_with_epsilon (points[2].speedup, 0.4 / 0.3, 1e-6);
  g_assert_cmpfloat_with_epsilon (points[2].efficiency, 0.2 / 0.3, 1e-6);
  g_assert_true (isnan (points[0].speedup));
}

static void
test_interval (void)
{
  guint n_told = 0, n_missed = 0;

  for (guint i = 0; i < 2000; i++)
    {
      double fraction = g_test_rand_double ();
      HlCountPoint points[N_POINTS];
      HlSpeedupFit fit;

      follow_law (points, g_test_rand_int_range (1, 3), fraction, 0.05);
      fit = hl_speedup_fit (points, g_test_rand_int_range (2, N_POINTS + 1), MANY_CORES);
      g_assert_cmpint (isnan (fit.serial_fraction) != 0, ==, fit.doubt != HL_SERIAL_DOUBT_NONE);
      if (fit.doubt != HL_SERIAL_DOUBT_NONE)
        continue;
      g_assert_true (0 <= fit.low && fit.low <= fit.serial_fraction);
      g_assert_true (fit.serial_fraction <= fit.high && fit.high <= 1);
      n_told++;
      n_missed += fraction < fit.low || fraction > fit.high;
    }
  g_assert_cmpuint (n_told, >, 1700);
  g_assert_cmpuint (n_missed, <, n_told / 40);
}

static void
test_cores (void)
{
  HlCountPoint points[] = { measure (1, 1, 0), measure (2, 0.5, 0), measure (4, 0.5, 0) };
  HlSpeedupFit fit = hl_speedup_fit (points, 3, 2);

  g_assert_cmpint (points[2].state, ==, HL_COUNT_CROWDED);
  g_assert_cmpfloat_with_epsilon (points[2].speedup, 2, 1e-6);
  g_assert_true (isnan (points[2].serial_fraction));
  g_assert_cmpfloat_with_epsilon (fit.serial_fraction, 0, 1e-6);
  g_assert_cmpuint (fit.compared, ==, 1);
  g_assert_cmpint (hl_speedup_fit (points, 3, 1).doubt, ==, HL_SERIAL_DOUBT_CORES);

  /* With two threads in each rank, the second rank is one too many. */
  points[0].usage.own_cores = 2;
  g_assert_cmpint (hl_speedup_fit (points, 3, 2).doubt, ==, HL_SERIAL_DOUBT_CORES);

  for (guint i = 0; i < G_N_ELEMENTS (points); i++)
    points[i].usage.own_cores = 0.01;
  g_assert_cmpuint (hl_speedup_fit (points, 3, 1).compared, ==, 2);
}

static void
test_load (void)
{
  HlCountPoint points[] = { measure (1, 1, 0), measure (2, 0.75, 0) };

  points[0].usage.other_cores = points[1].usage.other_cores = 1;
  g_assert_cmpint (hl_speedup_fit (points, 2, MANY_CORES).doubt, ==, HL_SERIAL_DOUBT_NONE);
  points[0].usage.n_allowed = points[1].usage.n_allowed = 2;
  g_assert_cmpint (hl_speedup_fit (points, 2, 2).doubt, ==, HL_SERIAL_DOUBT_LOAD);
  g_assert_cmpint (points[0].state, ==, HL_COUNT_SOUND);
  g_assert_cmpint (points[1].state, ==, HL_COUNT_DISTURBED);
}

static void
test_doubts (void)
{
  static const struct
  {
    double times_s[N_POINTS];
    double noise;
    guint n_threads;
    const char *doubt;
  } cases[] = {
    { .times_s = { 1, NAN, NAN, NAN }, .doubt = "few-counts" },
    { .times_s = { 1, 1, 1, 1 }, .n_threads = 1, .doubt = "unheeded" },
    { .times_s = { 1, 1, 1, 1 }, .doubt = NULL },
    { .times_s = { 1, 0.6, 0.5, 0.7 }, .doubt = "slower" },
    { .times_s = { 1, 0.4, 0.17, 0.08 }, .doubt = "superlinear" },
    { .times_s = { 1, 1, 0.3, 0.3 }, .doubt = "misfit" },
    { .times_s = { 1, 0.8, NAN, NAN }, .noise = 0.5, .doubt = "noise" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      HlCountPoint points[N_POINTS];

      for (guint k = 0; k < N_POINTS; k++)
        {
          points[k] = (HlCountPoint){ .count = 1 << k, .elapsed_ns = NAN };
          if (!isnan (cases[i].times_s[k]))
            points[k] = measure (1 << k, cases[i].times_s[k], cases[i].noise);
          points[k].n_threads = cases[i].n_threads;
        }
      g_assert_cmpstr (
          hl_serial_doubt_to_string (hl_speedup_fit (points, N_POINTS, MANY_CORES).doubt), ==,
          cases[i].doubt);
    }
}

/* From one thread to four. */
static HlFunctionScaling
judge (double base_ns, double other_ns, double error_ns)
{
  return hl_judge_function_scaling (
      (HlCountCost){ .count = 1, .cost_ns = base_ns, .error_ns = error_ns },
      (HlCountCost){ .count = 4, .cost_ns = other_ns, .error_ns = error_ns });
}

static void
test_functions (void)
{
  g_assert_cmpint (judge (100, 27, 1).scaling, ==, HL_SCALING_FULL);
  g_assert_cmpint (judge (100, NAN, 1).scaling, ==, HL_SCALING_FULL);
  g_assert_cmpint (judge (100, 60, 1).scaling, ==, HL_SCALING_PARTIAL);
  g_assert_cmpint (judge (100, 100, 1).scaling, ==, HL_SCALING_NONE);
  g_assert_cmpfloat (judge (100, 100, 1).lost_ns, ==, 75);
  g_assert_cmpint (judge (100, 200, 1).scaling, ==, HL_SCALING_NEGATIVE);
  g_assert_cmpint (judge (NAN, 50, 1).scaling, ==, HL_SCALING_NEGATIVE);
  g_assert_cmpint (judge (100, 100, 40).scaling, ==, HL_SCALING_UNSURE);
  g_assert_cmpint (judge (100, 25, 40).scaling, ==, HL_SCALING_UNSURE);
}

typedef struct
{
  const char *stack; /* frames from the root; "name@MODULE" is a library's */
  guint thread;
  guint rank;
  gint64 start_ns;
  gint64 cpu_ns;
  gint64 waiting_ns;
  gint64 critical_ns;
} Sample;

static HlId
intern_stack (HlBuilder *builder, const char *text)
{
  g_auto (GStrv) frames = g_strsplit (text, ";", -1);
  HlId stack = HL_NONE;

  for (GStrv frame = frames; *frame; frame++)
    {
      g_auto (GStrv) parts = g_strsplit (*frame, "@", 2);
      g_autofree char *path = g_strconcat (parts[1] ? "/usr/lib/" : "/project/p", parts[1], NULL);
      HlFunction function = { .name = parts[0],
                              .module =
                                  hl_builder_intern_module (builder, &(HlModule){ .path = path }),
                              .file = HL_NONE };
      HlLocation location = { .function = hl_builder_intern_function (builder, &function, 0),
                              .file = HL_NONE };

      stack =
          hl_builder_intern_stack (builder, stack, hl_builder_intern_location (builder, &location));
    }
  return stack;
}

static void
add_time (HlBuilder *builder, HlId sample, const char *name, gint64 time_ns)
{
  hl_builder_add_sample_value (builder, sample,
                               hl_builder_intern_metric (builder, name, NULL, HL_UNIT_NANOSECONDS),
                               time_ns);
}

static int
compare_texts (gconstpointer left, gconstpointer right)
{
  return strcmp (*(char *const *) left, *(char *const *) right);
}

/* `samples` ends with one that has no stack. `wanted` is sorted, as in "a=1 b<caller=2". */
static void
assert_elapsed_costs (const Sample *samples, const char *wanted)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (GPtrArray) entries = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (GHashTable) helpers = NULL;
  g_autoptr (GArray) costs = NULL;
  g_autofree char *found = NULL;

  for (const Sample *one = samples; one->stack; one++)
    {
      HlId thread = hl_builder_intern_thread (
          builder, &(HlThread){ .pid = 1 + one->rank, .tid = 1 + one->thread, .part = one->rank });
      HlId sample = hl_builder_add_sample (builder, intern_stack (builder, one->stack), thread,
                                           one->start_ns);

      add_time (builder, sample, "wall", one->cpu_ns + one->waiting_ns);
      add_time (builder, sample, "cpu", one->cpu_ns);
      if (one->critical_ns > 0)
        add_time (builder, sample, "critical", one->critical_ns);
    }
  profile = hl_builder_finish (builder, NULL);
  graph = hl_call_graph_new (profile, NULL, NULL, NULL);
  helpers = hl_find_helpers (graph);
  costs = hl_list_elapsed_costs (graph, helpers);
  for (guint i = 0; i < costs->len; i++)
    {
      const HlElapsedCost *cost = &g_array_index (costs, HlElapsedCost, i);
      const HlFunction *functions = graph->profile->functions;

      g_ptr_array_add (entries,
                       g_strdup_printf ("%s%s%s=%.0f", functions[cost->function].name,
                                        cost->caller == HL_NONE ? "" : "<",
                                        cost->caller == HL_NONE ? "" : functions[cost->caller].name,
                                        cost->cost_ns));
    }
  g_ptr_array_sort (entries, compare_texts);
  found = g_strjoinv (" ", (GStrv) entries->pdata);
  g_assert_cmpstr (found, ==, wanted);
}

static void
test_busiest_thread (void)
{
  assert_elapsed_costs (
      (Sample[]){
          { .stack = "main;load;memcpy@libc.so.6", .cpu_ns = 30, .waiting_ns = 5 },
          { .stack = "main;GOMP_parallel@libgomp.so.1;body", .cpu_ns = 40 },
          { .stack = "main;GOMP_parallel@libgomp.so.1;spin@libgomp.so.1", .cpu_ns = 10 },
          { .stack = "pool@libgomp.so.1;body", .thread = 1, .cpu_ns = 50 },
          { .stack = "pool@libgomp.so.1;syscall@libc.so.6", .thread = 1, .cpu_ns = 35 },
          { .stack = "pool@libgomp.so.1;dgemm@libblas.so.3", .thread = 1, .cpu_ns = 7 },
          { 0 },
      },
      "body=50 dgemm=7 load=35");
}

static void
test_passing_threads (void)
{
  assert_elapsed_costs (
      (Sample[]){
          { .stack = "step", .thread = 1, .cpu_ns = 10 },
          { .stack = "step", .thread = 2, .cpu_ns = 10 },
          { .stack = "step", .thread = 3, .start_ns = 100, .cpu_ns = 10 },
          { .stack = "step", .thread = 4, .start_ns = 100, .cpu_ns = 10 },
          { 0 },
      },
      "step=20");
}

static void
test_ranks (void)
{
  assert_elapsed_costs (
      (Sample[]){
          { .stack = "main;load", .waiting_ns = 40 },
          { .stack = "main;MPI_Bcast@libmpi.so.40", .cpu_ns = 3 },
          { .stack = "main;solve", .waiting_ns = 20 },
          { .stack = "main;MPI_Bcast@libmpi.so.40;poll@libc.so.6", .rank = 1, .cpu_ns = 43 },
          { .stack = "main;solve", .rank = 1, .waiting_ns = 20 },
          { 0 },
      },
      "load=40 main=3 solve=20");
}

static void
test_critical_path (void)
{
  assert_elapsed_costs (
      (Sample[]){
          { .stack = "main;load;sum;add", .cpu_ns = 30, .critical_ns = 30 },
          { .stack = "main;body;sum", .cpu_ns = 40, .critical_ns = 15 },
          { .stack = "body;sum", .thread = 1, .cpu_ns = 40, .critical_ns = 30 },
          { 0 },
      },
      "add<load=30 sum<body=45");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/speedup/law", test_law);
  g_test_add_func ("/speedup/later-base", test_later_base);
  g_test_add_func ("/speedup/interval", test_interval);
  g_test_add_func ("/speedup/cores", test_cores);
  g_test_add_func ("/speedup/load", test_load);
  g_test_add_func ("/speedup/doubts", test_doubts);
  g_test_add_func ("/speedup/functions", test_functions);
  g_test_add_func ("/elapsed-costs/busiest-thread", test_busiest_thread);
  g_test_add_func ("/elapsed-costs/passing-threads", test_passing_threads);
  g_test_add_func ("/elapsed-costs/ranks", test_ranks);
  g_test_add_func ("/elapsed-costs/critical-path", test_critical_path);
  return g_test_run ();
}
