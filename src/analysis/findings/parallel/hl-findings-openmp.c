/* Serial stretches, and parallel regions in which threads wait for each other.
 *
 * The thread that starts a region is in it for as long as it lasts. If the team shared the work
 * perfectly, it would last for the mean of their work. The difference is what could be saved; the
 * part of it by which one thread's work exceeds the mean over the whole run is imbalance. */

#include "analysis/findings/parallel/hl-parallel-basis.h"

#include "analysis/parallel/hl-regions.h"
#include "analysis/parallel/hl-thread-time.h"

#define LEAST_SERIAL_SHARE 0.2
#define LEAST_UNEVEN_SHARE 0.1
#define LEAST_WAITING_SHARE 0.15
/* The busiest thread of a region must have this many times the mean, and this many samples more. */
#define LEAST_RATIO 1.15
#define LEAST_EXCESS_SAMPLES 5
/* A team needs this part of its first thread's time, or it is some library's, and beside the point.
 */
#define LEAST_PARALLEL_PART 0.05

typedef struct
{
  guint n_threads;
  HlId master;            /* the thread that starts most regions */
  double whole, serial;   /* of the master */
  double length;          /* its time in regions */
  double work, most_work; /* in regions: of all threads, and of the busiest */
} Team;

/* One region in one process. */
typedef struct
{
  HlId team, body;
  double length; /* the master's time in it */
  double work;
  GHashTable *by_thread;
} Region;

/* The sums of one region's body over all processes, as of an MPI job. */
typedef struct
{
  double waiting, excess;
  double least, mean, most;
} Loss;

typedef struct
{
  HlDetection *detection;
  const HlProfile *profile;
  HlThreadTime time;
  const HlRegionFrame *frames;
  HlId *groups;
  Team *teams;              /* for the first thread of each group */
  GHashTable *regions;      /* a set */
  GHashTable *fork_bodies;  /* from the location that starts a region to its body, plus one */
  GHashTable *serial_sites; /* sums by the user's location */
  double sample_amount;     /* what one sample stands for */
  guint8 *is_member;        /* for each thread, whether it is in a team */
  guint n_teams, n_threads;
  gboolean has_tasks;
  double whole, serial; /* summed over the teams */
  double waiting;       /* likewise: the most that perfect sharing of all regions would save */
  double *thread_work;  /* in regions, for each thread */
} Survey;

static guint
hash_region (gconstpointer data)
{
  return ((const Region *) data)->team * 31 + ((const Region *) data)->body;
}

static gboolean
is_same_region (gconstpointer left, gconstpointer right)
{
  const Region *a = left, *b = right;

  return a->team == b->team && a->body == b->body;
}

static void
free_region (gpointer data)
{
  g_hash_table_unref (((Region *) data)->by_thread);
  g_free (data);
}

static Region *
intern_region (Survey *self, HlId team, HlId body)
{
  Region key = { .team = team, .body = body };
  Region *region = g_hash_table_lookup (self->regions, &key);

  if (!region)
    {
      region = g_memdup2 (&key, sizeof key);
      region->by_thread = hl_sums_new ();
      g_hash_table_add (self->regions, region);
    }
  return region;
}

static gpointer
get_fork_key (const Survey *self, const HlRegionFrame *frame)
{
  return GUINT_TO_POINTER (self->profile->stack_location[frame->fork]);
}

static void
find_teams (Survey *self)
{
  const HlProfile *profile = self->profile;
  g_autofree double *forking = g_new0 (double, profile->n_threads);
  g_autofree guint8 *is_pooled = g_new0 (guint8, profile->n_threads);
  guint8 *is_member = self->is_member;

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      const HlRegionFrame *frame = &self->frames[profile->sample_stack[i]];
      HlId thread = profile->sample_thread[i];

      if (thread == HL_NONE || !frame->is_in_team)
        continue;
      if (frame->fork == HL_NONE)
        is_pooled[thread] = TRUE;
      else
        forking[thread] += (double) hl_thread_time_weigh (&self->time, i);
      if (frame->fork != HL_NONE && frame->body != HL_NONE)
        g_hash_table_insert (self->fork_bodies, get_fork_key (self, frame),
                             GUINT_TO_POINTER (frame->body + 1));
    }
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      Team *team = &self->teams[self->groups[t]];

      if (t == self->groups[t])
        *team = (Team){ .n_threads = 1, .master = t };
      if (forking[t] > forking[team->master])
        team->master = t;
    }
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      Team *team = &self->teams[self->groups[t]];

      is_member[t] = forking[team->master] > 0 && (t == team->master || is_pooled[t]);
      team->n_threads += is_member[t] && t != team->master;
    }
}

/* HL_NONE outside any region. */
static HlId
find_body (const Survey *self, const HlRegionFrame *frame)
{
  if (frame->body != HL_NONE || frame->fork == HL_NONE)
    return frame->body;
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->fork_bodies, get_fork_key (self, frame))) - 1;
}

static void
add_sample (Survey *self, HlId sample, HlId user_frame)
{
  const HlProfile *profile = self->profile;
  const HlRegionFrame *frame = &self->frames[profile->sample_stack[sample]];
  HlId thread = profile->sample_thread[sample], body = find_body (self, frame);
  HlState state = profile->sample_state[sample];
  double amount = (double) hl_thread_time_weigh (&self->time, sample);
  Team *team = &self->teams[self->groups[thread]];
  Region *region = body != HL_NONE ? intern_region (self, self->groups[thread], body) : NULL;

  if (region && state != HL_STATE_BARRIER)
    {
      region->work += amount;
      team->work += amount;
      self->thread_work[thread] += amount;
      team->most_work = MAX (team->most_work, self->thread_work[thread]);
      hl_sums_add (region->by_thread, thread, amount);
    }
  if (thread != team->master)
    return;
  team->whole += amount;
  if (region)
    region->length += amount;
  if (frame->is_in_team)
    team->length += amount;
  else if (state != HL_STATE_MPI)
    {
      team->serial += amount;
      if (user_frame != HL_NONE)
        hl_sums_add (self->serial_sites, profile->stack_location[user_frame], amount);
    }
}

static void
survey_samples (Survey *self)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *user_frames = hl_find_user_frames (self->detection->graph);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->detection->cancellable, i);
       i++)
    {
      HlId thread = profile->sample_thread[i];

      if (thread != HL_NONE && self->is_member[thread]
          && self->teams[self->groups[thread]].n_threads > 1)
        add_sample (self, i, user_frames[profile->sample_stack[i]]);
    }
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      const Team *team = &self->teams[t];
      /* Where only running is sampled, the master's time lacks that for which it was blocked. */
      double length = MAX (team->length, team->most_work);

      if (self->groups[t] != t || team->whole == 0)
        continue;
      self->n_teams++;
      self->n_threads += team->n_threads;
      self->whole += team->whole + length - team->length;
      self->serial += team->serial;
      self->waiting += length - team->work / team->n_threads;
    }
}

/* A team may be one step of a longer run, such as a script. */
static double
get_share_of_run (const Survey *self, double amount)
{
  double run_ns = hl_detection_is_on_path (self->detection) && self->n_teams == 1
                      ? (double) self->detection->graph->total
                      : 0;

  return amount / (run_ns > 2 * self->whole ? run_ns : self->whole);
}

/* GCC's tasks show only while they are made, or as bodies that the master never starts. */
static gboolean
has_tasks (const Survey *self)
{
  const HlProfile *profile = self->profile;
  GHashTableIter iter;
  Region *region;

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      const char *name = profile->functions[hl_profile_get_stack_function (profile, s)].name;

      if (self->frames[s].is_in_team
          && (g_str_has_prefix (name, "GOMP_task") || g_str_has_prefix (name, "__kmpc_omp_task")
              || strstr (name, "{task#")))
        return TRUE;
    }
  g_hash_table_iter_init (&iter, self->regions);
  while (g_hash_table_iter_next (&iter, (gpointer *) &region, NULL))
    if (region->length == 0 && strstr (profile->functions[region->body].name, "{parallel#")
        && region->work >= LEAST_EXCESS_SAMPLES * self->sample_amount)
      return TRUE;
  return FALSE;
}

static HlTeamFacts
get_facts (const Survey *self)
{
  return (HlTeamFacts){ .n_threads = (self->n_threads + self->n_teams / 2) / self->n_teams,
                        .unit = self->time.unit,
                        .has_tasks = self->has_tasks };
}

static void
report_serial (const Survey *self)
{
  HlFinding finding = { .type = HL_FINDING_SERIAL_THREAD, .team = get_facts (self) };
  double function_amount;

  finding.team.serial_share = get_share_of_run (self, self->serial);
  finding.share = finding.team.serial_share * (1 - 1.0 / finding.team.n_threads);
  if (finding.team.serial_share < LEAST_SERIAL_SHARE)
    return;
  finding.place = hl_find_costliest_place (self->profile, self->serial_sites, &function_amount);
  finding.team.places_part = function_amount / self->serial;
  hl_detection_add_parallel (self->detection, finding);
}

static void
add_loss (const Survey *self, Region *region, Loss *loss)
{
  guint n_threads = self->teams[region->team].n_threads;
  double mean = region->work / n_threads;
  gboolean do_all_work = g_hash_table_size (region->by_thread) == n_threads;
  HlId thread;
  double most = hl_sums_take_greatest (region->by_thread, &thread), least = most;

  while (do_all_work && g_hash_table_size (region->by_thread) > 0 && least > 0)
    least = hl_sums_take_greatest (region->by_thread, &thread);
  loss->least += do_all_work ? least / self->n_teams : 0;
  loss->mean += mean / self->n_teams;
  loss->most += most / self->n_teams;
  loss->waiting += MAX (region->length, most) - mean;
  if (most >= LEAST_RATIO * mean && most - mean >= LEAST_EXCESS_SAMPLES * self->sample_amount)
    loss->excess += most - mean;
}

/* Reports the sum of one kind of loss over all regions, at the region that has most of it. Returns
 * whether that is enough for a finding. */
static gboolean
report_loss (const Survey *self, const Loss *losses, HlFindingType type, double limit)
{
  gboolean is_uneven = type == HL_FINDING_UNEVEN_REGION;
  HlFinding finding = { .type = type, .team = get_facts (self) };
  double sum = 0, most = 0;
  HlId body = HL_NONE;

  for (HlId f = 0; f < self->profile->n_functions; f++)
    {
      double loss = is_uneven ? losses[f].excess : losses[f].waiting;

      sum += loss;
      finding.team.n_regions += losses[f].most > 0;
      if (loss > most)
        {
          body = f;
          most = loss;
        }
    }
  /* A task has a body of its own, but runs while its region does, so their losses overlap. */
  finding.share = get_share_of_run (self, MIN (sum, limit));
  if (finding.share < (is_uneven ? LEAST_UNEVEN_SHARE : LEAST_WAITING_SHARE)
      || (!is_uneven
          && hl_detect_crowding (self->detection, self->is_member, finding.share, FALSE)))
    return FALSE;
  finding.place = hl_place_of_function (self->profile, body);
  finding.team.places_part = most / sum;
  finding.team.least_work = losses[body].least;
  finding.team.mean_work = losses[body].mean;
  finding.team.most_work = losses[body].most;
  return hl_detection_add_parallel (self->detection, finding);
}

static void
report_regions (const Survey *self)
{
  g_autofree Loss *losses = g_new0 (Loss, self->profile->n_functions);
  double waiting = self->waiting;
  GHashTableIter iter;
  Region *region;

  g_hash_table_iter_init (&iter, self->regions);
  while (g_hash_table_iter_next (&iter, (gpointer *) &region, NULL))
    add_loss (self, region, &losses[region->body]);
  if (report_loss (self, losses, HL_FINDING_UNEVEN_REGION, waiting))
    for (HlId f = 0; f < self->profile->n_functions; f++)
      {
        losses[f].waiting -= losses[f].excess;
        waiting -= losses[f].excess;
      }
  report_loss (self, losses, HL_FINDING_BARRIERS, waiting);
}

void
hl_detect_openmp (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  g_autofree HlRegionFrame *frames = profile->sample_thread ? hl_find_regions (profile) : NULL;
  g_autofree HlId *groups = hl_group_threads (profile);
  g_autofree guint8 *is_member = g_new0 (guint8, profile->n_threads + 1);
  g_autofree double *thread_work = g_new0 (double, profile->n_threads + 1);
  g_autofree Team *teams = g_new0 (Team, profile->n_threads + 1);
  g_autoptr (GHashTable) regions =
      g_hash_table_new_full (hash_region, is_same_region, free_region, NULL);
  g_autoptr (GHashTable) fork_bodies = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) serial_sites = hl_sums_new ();
  Survey survey = { .detection = self,
                    .profile = profile,
                    .time = hl_thread_time_of (self->graph),
                    .frames = frames,
                    .groups = groups,
                    .teams = teams,
                    .thread_work = thread_work,
                    .is_member = is_member,
                    .regions = regions,
                    .fork_bodies = fork_bodies,
                    .serial_sites = serial_sites,
                    .sample_amount =
                        self->n_samples > 0 ? (double) self->graph->total / self->n_samples : 0 };

  /* A team of which some threads are left out would seem uneven. */
  if (!frames || self->graph->query->threads)
    return;
  find_teams (&survey);
  survey_samples (&survey);
  if (survey.n_teams == 0 || survey.whole - survey.serial <= LEAST_PARALLEL_PART * survey.whole)
    return;
  self->has_judged_threads = TRUE;
  survey.has_tasks = has_tasks (&survey);
  report_serial (&survey);
  report_regions (&survey);
}
