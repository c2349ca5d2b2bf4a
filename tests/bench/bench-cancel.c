/* Measures how soon a call graph with a transform stops once it is cancelled.
 *
 * Usage: bench-cancel [N_MOMENTS [PATTERN]]
 *
 * The pattern chooses rows, as in "arcs merge*".
 *
 * Each transform runs once to its end, and is then cancelled from another thread at moments spread
 * over that time. The latency lasts until the call has freed its work and returned. It is given in
 * the worker's own processor time too, which other work on the machine disturbs less, and it fails
 * if that is over the budget. Build it with optimisation. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/graph/hl-call-graph.h"
#include "analysis/hl-synthetic-profile.h"

#define BUDGET_MS 50
#define DEFAULT_N_MOMENTS 20
#define N_FUNCTIONS 1000000
#define WATCH_INTERVAL_US 500

typedef struct
{
  double elapsed_ms;
  double processor_ms;
} Times;

/* The thread that cancels, once the worker's processor time has reached `due_ms`. */
typedef struct
{
  GCancellable *cancellable;
  clockid_t worker_clock;
  double due_ms;
  int has_worker_ended; /* atomic */
  Times cancelled_at;
} Canceller;

static double
read_ms (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static Times
read_times (clockid_t worker_clock)
{
  return (Times){ .elapsed_ms = read_ms (CLOCK_MONOTONIC), .processor_ms = read_ms (worker_clock) };
}

static gpointer
cancel_when_due (gpointer data)
{
  Canceller *self = data;

  while (!g_atomic_int_get (&self->has_worker_ended) && read_ms (self->worker_clock) < self->due_ms)
    g_usleep (WATCH_INTERVAL_US);
  self->cancelled_at = read_times (self->worker_clock);
  g_cancellable_cancel (self->cancellable);
  return NULL;
}

/* Makes a graph, and cancels it after so much processor time. Returns the latency, which is below 0
 * if the graph was made before that. */
static Times
measure_latency (HlProfile *profile, const HlQuery *query, double after_ms)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (HlContext) context = hl_context_new (NULL, cancellable);
  g_autoptr (HlCallGraph) graph = NULL;
  Canceller canceller = { .cancellable = cancellable };
  GThread *thread;
  Times end;

  pthread_getcpuclockid (pthread_self (), &canceller.worker_clock);
  canceller.due_ms = read_ms (canceller.worker_clock) + after_ms;
  thread = g_thread_new ("canceller", cancel_when_due, &canceller);
  graph = hl_call_graph_new (profile, query, context, NULL);
  end = read_times (canceller.worker_clock);
  g_atomic_int_set (&canceller.has_worker_ended, TRUE);
  g_thread_join (thread);
  return (Times){
    .elapsed_ms = end.elapsed_ms - canceller.cancelled_at.elapsed_ms,
    .processor_ms = end.processor_ms - canceller.cancelled_at.processor_ms,
  };
}

static double
measure_whole_ms (HlProfile *profile, const HlQuery *query)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (HlContext) context = hl_context_new (NULL, cancellable);
  double start_ms = read_ms (CLOCK_THREAD_CPUTIME_ID);
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, query, context, NULL);

  g_assert (graph != NULL);
  return read_ms (CLOCK_THREAD_CPUTIME_ID) - start_ms;
}

static const char *
get_shape_name (HlShape shape)
{
  return shape == HL_SHAPE_STACKS ? "stacks" : "arcs";
}

/* Prints a row, and returns whether it is within the budget. */
static gboolean
measure_transform (HlProfile *profile, const char *transform, guint n_moments)
{
  char *transforms[] = { (char *) transform, NULL };
  HlQuery query = { .transforms = transforms };
  double whole_ms = measure_whole_ms (profile, &query);
  Times worst = { 0 };

  for (guint i = 0; i < n_moments; i++)
    {
      Times latency = measure_latency (profile, &query, whole_ms * (i + 0.5) / n_moments);

      worst.elapsed_ms = MAX (worst.elapsed_ms, latency.elapsed_ms);
      worst.processor_ms = MAX (worst.processor_ms, latency.processor_ms);
    }
  printf ("%-7s %-27s %9.0f %16.1f %14.1f\n", get_shape_name (profile->shape), transform, whole_ms,
          worst.processor_ms, worst.elapsed_ms);
  fflush (stdout);
  return worst.processor_ms <= BUDGET_MS;
}

int
main (int argc, char **argv)
{
  static const HlShape shapes[] = { HL_SHAPE_STACKS, HL_SHAPE_ARCS };
  guint64 n_moments = DEFAULT_N_MOMENTS;
  const char *pattern = argc > 2 ? argv[2] : "*";
  gboolean is_within_budget = TRUE;

  if (argc > 1 && !g_ascii_string_to_unsigned (argv[1], 10, 0, G_MAXINT, &n_moments, NULL))
    {
      g_printerr ("Usage: bench-cancel [N_MOMENTS [PATTERN]]\n");
      return 2;
    }
  printf ("%-7s %-27s %9s %16s %14s\n", "shape", "transform", "whole ms", "worst processor",
          "worst elapsed");
  for (guint s = 0; s < G_N_ELEMENTS (shapes); s++)
    {
      g_autoptr (HlProfile) profile = NULL;

      for (guint t = 0; t < G_N_ELEMENTS (hl_synthetic_transforms); t++)
        {
          const char *transform = hl_synthetic_transforms[t];
          g_autofree char *row = g_strjoin (" ", get_shape_name (shapes[s]), transform, NULL);

          if (!g_pattern_match_simple (pattern, row))
            continue;
          if (!profile)
            profile = hl_synthetic_profile_new (shapes[s], N_FUNCTIONS);
          is_within_budget &= measure_transform (profile, transform, n_moments);
        }
    }
  return is_within_budget ? EXIT_SUCCESS : EXIT_FAILURE;
}
