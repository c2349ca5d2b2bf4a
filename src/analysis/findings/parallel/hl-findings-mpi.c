/* Time in MPI, and the ranks that the others wait for.
 *
 * All ranks last as long as the job. So their mean time in MPI is the most that could be saved, and
 * what the busiest computes beyond the mean is the part of that which uneven work causes. */

#include "analysis/findings/parallel/hl-parallel-basis.h"

#include "analysis/parallel/hl-thread-time.h"
#include "model/waits/hl-runtimes.h"

#define LEAST_SHARE 0.1
#define LEAST_START_SHARE 0.25
/* A function is one rank's alone if all the others together spend this part of its time there. */
#define ALONE_PART 0.1

/* A rank is judged by the thread that makes its calls. */
typedef struct
{
  HlId thread;
  double in_mpi, starting; /* the latter in MPI_Init and MPI_Finalize */
  double ending;           /* the part of that in MPI_Finalize */
  double computing;        /* all the rest */
} Rank;

typedef struct
{
  HlDetection *detection;
  HlThreadTime time;
  GArray *ranks;
  guint8 *is_caller; /* for each thread, whether it is one of those */
  const Rank *busiest, *idlest;
  Rank mean;
  double whole;
  double least_ending; /* what MPI_Finalize itself takes */
  double on_path;      /* the graph's cost of the other calls, which may be the critical path's */
} Job;

typedef enum
{
  PHASE_RUNNING,
  PHASE_STARTING,
  PHASE_ENDING,
} Phase;

static Phase
get_phase (const char *call)
{
  if (call && g_str_has_prefix (call, "MPI_Init"))
    return PHASE_STARTING;
  return g_strcmp0 (call, "MPI_Finalize") == 0 ? PHASE_ENDING : PHASE_RUNNING;
}

/* Returns a Phase for each stack. */
static guint8 *
find_phases (const HlProfile *profile)
{
  g_autofree guint8 *by_function = g_new0 (guint8, profile->n_functions + 1);
  guint8 *phases = g_new0 (guint8, profile->n_stacks + 1);

  hl_find_runtimes (profile, by_function);
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      g_autofree char *call =
          by_function[f] == HL_RUNTIME_MPI ? hl_dup_mpi_call (profile->functions[f].name) : NULL;

      by_function[f] = get_phase (call);
    }
  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId parent = profile->stack_parent[s];

      if (parent != HL_NONE && phases[parent] != PHASE_RUNNING)
        phases[s] = phases[parent];
      else
        phases[s] = by_function[hl_profile_get_stack_function (profile, s)];
    }
  return phases;
}

static void
list_ranks (Job *self)
{
  const HlProfile *profile = self->detection->profile;
  const HlCallGraph *graph = self->detection->graph;
  g_autofree guint8 *phases = find_phases (profile);
  g_autofree Rank *threads = g_new0 (Rank, profile->n_threads + 1);
  g_autofree Rank *callers = g_new0 (Rank, profile->n_threads + 1);
  g_autofree HlId *groups = hl_group_threads (profile);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->detection->cancellable, i);
       i++)
    {
      Rank *thread = &threads[MIN (profile->sample_thread[i], profile->n_threads)];
      double amount = (double) hl_thread_time_weigh (&self->time, i);
      Phase phase = phases[profile->sample_stack[i]];

      if (profile->sample_state[i] != HL_STATE_MPI)
        thread->computing += amount;
      else if (phase != PHASE_RUNNING)
        {
          thread->starting += amount;
          thread->ending += phase == PHASE_ENDING ? amount : 0;
        }
      else
        {
          thread->in_mpi += amount;
          self->on_path += (double) hl_call_graph_weigh_sample (graph, graph->metric, i);
        }
    }
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      Rank *caller = &callers[groups[t]];
      gboolean is_first = profile->threads[t].has_rank && groups[t] == t;

      /* The busiest rank may never be seen in MPI. */
      threads[t].thread = t;
      if (is_first || threads[t].in_mpi + threads[t].starting > caller->in_mpi + caller->starting)
        *caller = threads[t];
    }
  for (HlId t = 0; t < profile->n_threads; t++)
    if (callers[t].computing + callers[t].in_mpi + callers[t].starting > 0)
      g_array_append_val (self->ranks, callers[t]);
}

/* Leaves out a launcher, which has MPI's libraries too. */
static void
drop_launcher (Job *self)
{
  const HlThread *threads = self->detection->profile->threads;
  gboolean has_ranks = FALSE;

  for (guint i = 0; i < self->ranks->len; i++)
    has_ranks = has_ranks || threads[g_array_index (self->ranks, Rank, i).thread].has_rank;
  for (guint i = self->ranks->len; has_ranks && i > 0; i--)
    if (!threads[g_array_index (self->ranks, Rank, i - 1).thread].has_rank)
      g_array_remove_index_fast (self->ranks, i - 1);
}

/* A rank that is done early waits for the others in MPI_Finalize. */
static void
count_early_ends (Job *self)
{
  self->least_ending = INFINITY;
  for (guint i = 0; i < self->ranks->len; i++)
    self->least_ending = MIN (self->least_ending, g_array_index (self->ranks, Rank, i).ending);
  for (guint i = 0; i < self->ranks->len; i++)
    {
      Rank *rank = &g_array_index (self->ranks, Rank, i);

      rank->starting -= rank->ending - self->least_ending;
      rank->in_mpi += rank->ending - self->least_ending;
    }
}

static void
summarize (Job *self)
{
  self->busiest = self->idlest = &g_array_index (self->ranks, Rank, 0);
  for (guint i = 0; i < self->ranks->len; i++)
    {
      const Rank *rank = &g_array_index (self->ranks, Rank, i);

      self->is_caller[rank->thread] = TRUE;
      self->mean.computing += rank->computing / self->ranks->len;
      self->mean.in_mpi += rank->in_mpi / self->ranks->len;
      self->mean.starting += rank->starting / self->ranks->len;
      if (rank->computing > self->busiest->computing)
        self->busiest = rank;
      if (rank->computing < self->idlest->computing)
        self->idlest = rank;
    }
  self->whole = self->mean.computing + self->mean.in_mpi + self->mean.starting;
}

static HlRankFacts
get_facts (const Job *self)
{
  return (HlRankFacts){ .n_ranks = self->ranks->len,
                        .unit = self->time.unit,
                        .busiest = self->detection->profile->threads[self->busiest->thread],
                        .least_computing = self->idlest->computing,
                        .mean_computing = self->mean.computing,
                        .most_computing = self->busiest->computing };
}

/* The time that even work would save. It is no more than the others wait. */
static double
get_excess (const Job *self)
{
  return MIN (self->busiest->computing - self->mean.computing, self->mean.in_mpi);
}

static void
report_calls (const Job *self, gboolean wants_start)
{
  const HlWaitList *waits = hl_detection_get_waits (self->detection);
  double amount = wants_start ? self->mean.starting : self->mean.in_mpi;
  HlFinding finding = { .type = wants_start ? HL_FINDING_MPI_START : HL_FINDING_MPI,
                        .share = amount / self->whole,
                        .place = HL_NOWHERE,
                        .ranks = get_facts (self) };
  double most = 0;

  /* The start mostly sleeps, so it does not grow with the rest when cores are short. */
  if (wants_start)
    finding.share *= 1 - hl_measure_queued_part (self->detection, self->is_caller);
  if (finding.share < (wants_start ? LEAST_START_SHARE : LEAST_SHARE))
    return;
  for (guint i = 0; waits && !wants_start && i < waits->lines->len; i++)
    {
      const HlWaitLine *line = waits->lines->pdata[i];
      Phase phase = get_phase (line->call);
      double mean = (double) line->total / self->ranks->len
                    - (phase == PHASE_ENDING ? self->least_ending : 0);

      if (line->state != HL_STATE_MPI || phase == PHASE_STARTING || mean <= most)
        continue;
      most = mean;
      finding.place = hl_place_of_wait (line->place);
      g_free (finding.quotation);
      finding.quotation = g_strdup (line->call);
    }
  finding.ranks.places_part = MIN (most / amount, 1);
  finding.ranks.uneven_part = get_excess (self) / amount;
  if (hl_detection_is_on_path (self->detection))
    finding.ranks.late_part = 1 - self->on_path / amount;
  if (wants_start)
    {
      finding.is_share_of_time = TRUE;
      hl_detection_add (self->detection, finding);
    }
  else
    hl_detection_add_parallel (self->detection, finding);
}

/* The user's code, with its library calls, in the busiest rank and in all. */
typedef struct
{
  double *own, *all; /* for each function */
  GHashTable *own_by_location;
} Work;

static void
sum_work (const Job *self, Work *work)
{
  const HlProfile *profile = self->detection->profile;
  g_autofree HlId *user_frames = hl_find_user_frames (self->detection->graph);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->detection->cancellable, i);
       i++)
    {
      HlId frame = user_frames[profile->sample_stack[i]], thread = profile->sample_thread[i];
      double amount = (double) hl_thread_time_weigh (&self->time, i);

      if (frame == HL_NONE || profile->sample_state[i] == HL_STATE_MPI
          || !self->is_caller[MIN (thread, profile->n_threads)])
        continue;
      work->all[hl_profile_get_stack_function (profile, frame)] += amount;
      if (thread != self->busiest->thread)
        continue;
      work->own[hl_profile_get_stack_function (profile, frame)] += amount;
      hl_sums_add (work->own_by_location, profile->stack_location[frame], amount);
    }
}

static void
report_uneven_work (const Job *self)
{
  const HlProfile *profile = self->detection->profile;
  guint n_ranks = self->ranks->len;
  g_autofree double *own = g_new0 (double, profile->n_functions);
  g_autofree double *all = g_new0 (double, profile->n_functions);
  g_autoptr (GHashTable) by_location = hl_sums_new ();
  HlFinding finding = { .type = HL_FINDING_UNEVEN_RANKS,
                        .share = get_excess (self) / self->whole,
                        .place = HL_NOWHERE,
                        .ranks = get_facts (self) };
  HlId worst = HL_NONE;
  double most = 0, alone = 0;

  sum_work (self, &(Work){ .own = own, .all = all, .own_by_location = by_location });
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      double excess = own[f] - all[f] / n_ranks;

      if (all[f] - own[f] <= ALONE_PART * own[f])
        alone += excess;
      if (excess > most)
        {
          worst = f;
          most = excess;
        }
    }
  finding.place = hl_find_place_in_function (profile, by_location, worst);
  if (alone > get_excess (self) / 2)
    finding.type = HL_FINDING_SERIAL_RANK;
  hl_detection_add_parallel (self->detection, finding);
}

void
hl_detect_mpi (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (Rank));
  g_autofree guint8 *is_caller = g_new0 (guint8, profile->n_threads + 1);
  Job job = { .is_caller = is_caller,
              .detection = self,
              .time = hl_thread_time_of (self->graph),
              .ranks = ranks };

  if (!memchr (profile->sample_state, HL_STATE_MPI, profile->n_samples))
    return;
  if (profile->sample_thread)
    list_ranks (&job);
  drop_launcher (&job);
  if (ranks->len == 0)
    return;
  count_early_ends (&job);
  summarize (&job);
  self->has_judged_processes = TRUE;
  if (job.mean.in_mpi < LEAST_SHARE * job.whole || 2 * get_excess (&job) >= job.mean.in_mpi
      || !hl_detect_crowding (self, is_caller, job.mean.in_mpi / job.whole, TRUE))
    report_calls (&job, FALSE);
  report_calls (&job, TRUE);
  if (get_excess (&job) >= LEAST_SHARE * job.whole)
    report_uneven_work (&job);
}
