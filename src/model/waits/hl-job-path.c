/* Goes back from the end of the job, along one rank's path at a time.
 *
 * Most steps of an MPI program are shorter than the time between samples, and the nodes' clocks
 * tick apart. That one rank was sampled in MPI while another was sampled at work then says nothing:
 * among many ranks, one always is. So the path leaves a rank for a particular other one only in a
 * wait that is too long to be chance. Otherwise it keeps to the rank that works most at about that
 * time, whose time in MPI is what communication costs. */

#include "model/waits/hl-job-path.h"

#include <math.h>

#include "base/hl-time-search.h"
#include "model/hl-metric.h"

/* The rank that works most is chosen anew for each period of at least this length. */
#define LEAST_PERIOD_NS G_GINT64_CONSTANT (2000000000)
#define MAX_PERIODS 64
/* How likely a row of samples in MPI may be by chance, and still be taken for one wait. */
#define CHANCE 0.01
#define SAMPLE_NS 4e6
/* The part of a wait for which a rank must have worked, to be the one that was waited for. */
#define LEAST_LATENESS 0.6
/* A path that skips this much has a hole, as between two starts of the launcher. */
#define HOLE_NS 1000000000

/* One sample's stretch of a rank's path. */
typedef struct
{
  gint64 start_ns, end_ns;
  gint64 worked_before_ns; /* outside MPI, in the earlier steps */
  HlId sample;
  gboolean is_in_mpi;
} Step;

typedef struct
{
  gboolean is_rank;
  GArray *steps;
  double mpi_part;
} Path;

typedef struct
{
  const HlProfile *tables;
  const gint64 *critical;
  GPtrArray *paths;
  gint64 period_ns;
  gint64 *kept_ns;    /* for each sample, what stays on the job's path */
  gint64 *guessed_ns; /* the part of that which may have been a wait for another rank */
} Job;

#define STEP(path, index) (&g_array_index ((path)->steps, Step, index))

static void
free_path (gpointer data)
{
  g_array_unref (((Path *) data)->steps);
  g_free (data);
}

static int
compare_ends (gconstpointer left, gconstpointer right)
{
  const Step *a = left, *b = right;

  return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

/* Lays the steps end to end, each as long as its share of the path. */
static void
lay_out (Path *path, const gint64 *critical)
{
  gint64 at_ns = G_MAXINT64, worked_ns = 0, total_ns = 0;

  g_array_sort (path->steps, compare_ends);
  for (guint i = path->steps->len; i-- > 0;)
    {
      Step *step = STEP (path, i);

      if (step->end_ns + HOLE_NS > at_ns)
        step->end_ns = at_ns;
      step->start_ns = at_ns = step->end_ns - critical[step->sample];
    }
  for (guint i = 0; i < path->steps->len; i++)
    {
      Step *step = STEP (path, i);

      step->worked_before_ns = worked_ns;
      worked_ns += step->is_in_mpi ? 0 : step->end_ns - step->start_ns;
      total_ns += step->end_ns - step->start_ns;
    }
  path->mpi_part = 1 - (double) worked_ns / total_ns;
}

static void
list_paths (Job *self)
{
  const HlProfile *tables = self->tables;
  g_autoptr (GHashTable) by_rank = g_hash_table_new (NULL, NULL);
  gint64 span_ns = tables->end_ns - tables->start_ns;

  for (HlId i = 0; i < tables->n_samples; i++)
    {
      const HlThread *thread;
      gpointer key;
      Path *path;
      Step step = { .sample = i,
                    .is_in_mpi = hl_profile_get_sample_state (tables, i) == HL_STATE_MPI };

      if (self->critical[i] <= 0 || self->critical[i] > span_ns
          || tables->sample_thread[i] == HL_NONE || tables->sample_time_ns[i] == HL_UNKNOWN)
        continue;
      thread = &tables->threads[tables->sample_thread[i]];
      key = GUINT_TO_POINTER (thread->has_rank ? thread->rank : HL_NONE);
      path = g_hash_table_lookup (by_rank, key);
      if (!path)
        {
          path = g_new0 (Path, 1);
          path->is_rank = thread->has_rank;
          path->steps = g_array_new (FALSE, FALSE, sizeof (Step));
          g_hash_table_insert (by_rank, key, path);
          g_ptr_array_add (self->paths, path);
        }
      step.end_ns = hl_profile_get_sample_end_ns (tables, i);
      g_array_append_val (path->steps, step);
    }
  for (guint i = 0; i < self->paths->len; i++)
    lay_out (self->paths->pdata[i], self->critical);
}

/* The last step that starts before a time, or NULL. */
static const Step *
find_step (const Path *path, gint64 time_ns)
{
  guint n_earlier = hl_count_before (path->steps, Step, start_ns, time_ns);

  return n_earlier > 0 ? STEP (path, n_earlier - 1) : NULL;
}

static gboolean
covers (const Path *path, gint64 time_ns)
{
  const Step *step = find_step (path, time_ns);

  return step && step->end_ns >= time_ns;
}

static gint64
sum_work_until (const Path *path, gint64 time_ns)
{
  const Step *step = find_step (path, time_ns);

  if (!step)
    return 0;
  return step->worked_before_ns
         + (step->is_in_mpi ? 0 : MIN (time_ns, step->end_ns) - step->start_ns);
}

static gint64
sum_work (const Path *path, gint64 from_ns, gint64 to_ns)
{
  return sum_work_until (path, to_ns) - sum_work_until (path, from_ns);
}

/* Of the ranks that exist at `time_ns`, the one that works most between the two others; or NULL. */
static const Path *
find_busiest (const Job *self, gint64 time_ns, gint64 from_ns, gint64 to_ns)
{
  const Path *busiest = NULL;
  gint64 most_ns = -1;

  for (guint i = 0; i < self->paths->len; i++)
    {
      const Path *path = self->paths->pdata[i];
      gint64 work_ns = sum_work (path, from_ns, to_ns);

      if (path->is_rank && work_ns > most_ns && covers (path, time_ns))
        {
          busiest = path;
          most_ns = work_ns;
        }
    }
  return busiest;
}

static const Path *
find_busiest_of_period (const Job *self, gint64 time_ns)
{
  gint64 from_ns = time_ns - 1 - (time_ns - 1 - self->tables->start_ns) % self->period_ns;

  return find_busiest (self, time_ns, from_ns, from_ns + self->period_ns);
}

/* Keeps a path between two times. */
static void
keep (Job *self, const Path *path, gint64 from_ns, gint64 to_ns, gboolean is_mpi_guessed)
{
  /* A path is laid out from its last sample, which may be well before its end. */
  from_ns = MAX (from_ns, self->tables->start_ns);
  for (const Step *step = find_step (path, to_ns); step && MIN (step->end_ns, to_ns) > from_ns;
       step = step == STEP (path, 0) ? NULL : step - 1)
    {
      gint64 length_ns = MIN (step->end_ns, to_ns) - MAX (step->start_ns, from_ns);

      self->kept_ns[step->sample] += length_ns;
      if (is_mpi_guessed && step->is_in_mpi)
        self->guessed_ns[step->sample] += length_ns;
    }
}

/* When the row of steps in MPI began that `step` ends. */
static gint64
find_start_of_wait (const Path *path, const Step *step)
{
  while (step > STEP (path, 0) && step[-1].is_in_mpi && step[-1].end_ns == step->start_ns)
    step--;
  return step->start_ns;
}

/* Handles a wait in MPI that ends at `*time_ns`. Returns the rank on which the path goes on, and
 * moves the time back by at least one step. */
static const Path *
pass_wait (Job *self, const Path *path, gint64 *time_ns)
{
  gint64 end_ns = *time_ns;
  gint64 start_ns = find_start_of_wait (path, find_step (path, end_ns));
  gboolean is_long = pow (path->mpi_part, (double) (end_ns - start_ns) / SAMPLE_NS) < CHANCE;
  const Path *next = is_long ? find_busiest (self, end_ns, start_ns, end_ns)
                             : find_busiest_of_period (self, end_ns);
  const Step *step;

  if (is_long && sum_work (next, start_ns, end_ns) < LEAST_LATENESS * (double) (end_ns - start_ns))
    next = path;
  step = find_step (next, end_ns);
  *time_ns = step->is_in_mpi ? find_start_of_wait (next, step) : step->start_ns;
  keep (self, next, *time_ns, end_ns, !is_long);
  return next;
}

/* Keeps the launcher's path back to the last time at which a rank exists, and returns that; or
 * G_MININT64. */
static gint64
pass_launcher (Job *self, gint64 time_ns)
{
  gint64 last_ns = G_MININT64;

  for (guint i = 0; i < self->paths->len; i++)
    {
      const Path *path = self->paths->pdata[i];
      const Step *step = find_step (path, time_ns);

      if (path->is_rank && step)
        last_ns = MAX (last_ns, step->end_ns);
    }
  for (guint i = 0; i < self->paths->len; i++)
    if (!((const Path *) self->paths->pdata[i])->is_rank)
      keep (self, self->paths->pdata[i], last_ns, time_ns, FALSE);
  return last_ns;
}

static void
walk (Job *self)
{
  gint64 time_ns = pass_launcher (self, G_MAXINT64);
  const Path *path = NULL;

  while (time_ns != G_MININT64)
    {
      const Step *step;

      if (!path || !covers (path, time_ns))
        path = find_busiest_of_period (self, time_ns);
      step = path ? find_step (path, time_ns) : NULL;
      if (!step)
        time_ns = pass_launcher (self, time_ns);
      else if (step->is_in_mpi)
        path = pass_wait (self, path, &time_ns);
      else
        {
          keep (self, path, step->start_ns, time_ns, FALSE);
          time_ns = step->start_ns;
        }
    }
}

/* Scales a metric that is a part of the path as the path itself is about to be. */
static void
scale_part (const Job *self, HlBuilder *builder, HlMetricRole role)
{
  HlId metric = hl_profile_find_role (self->tables, role);

  for (HlId i = 0; metric != HL_NONE && i < self->tables->n_samples; i++)
    {
      gint64 value = self->tables->sample_values[metric][i];
      double kept_part = self->critical[i] > 0 ? (double) self->kept_ns[i] / self->critical[i] : 0;
      gint64 kept_ns = (gint64) (CLAMP (value, 0, MAX (self->critical[i], 0)) * kept_part);

      if (role == HL_ROLE_GUESSED_TIME)
        kept_ns = MAX (kept_ns, self->guessed_ns[i]);
      hl_builder_set_sample_value (builder, i, metric, kept_ns);
    }
}

void
hl_join_rank_paths (HlBuilder *builder)
{
  const HlProfile *tables = hl_builder_peek (builder);
  HlId critical = hl_profile_find_role (tables, HL_ROLE_CRITICAL_TIME);
  gint64 span_ns = tables->end_ns - tables->start_ns;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (free_path);
  g_autofree gint64 *kept_ns = NULL;
  g_autofree gint64 *guessed_ns = NULL;
  Job job;

  if (critical == HL_NONE || !tables->sample_thread || !tables->sample_time_ns
      || !hl_builder_check (builder, NULL))
    return;
  kept_ns = g_new0 (gint64, tables->n_samples);
  guessed_ns = g_new0 (gint64, tables->n_samples);
  job = (Job){ .tables = tables,
               .critical = tables->sample_values[critical],
               .paths = paths,
               .period_ns = span_ns / CLAMP (span_ns / LEAST_PERIOD_NS, 1, MAX_PERIODS) + 1,
               .kept_ns = kept_ns,
               .guessed_ns = guessed_ns };
  list_paths (&job);
  if (paths->len < 2)
    return;
  walk (&job);

  scale_part (&job, builder, HL_ROLE_GUESSED_TIME);
  scale_part (&job, builder, HL_ROLE_LOCKED_TIME);
  for (HlId i = 0; i < tables->n_samples; i++)
    hl_builder_set_sample_value (builder, i, critical, kept_ns[i]);
}
