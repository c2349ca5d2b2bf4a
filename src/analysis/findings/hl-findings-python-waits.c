/* Waiting, in a Python program that has other threads or processes and whose calls were traced.
 *
 * cProfile counts each thread's elapsed time in full. So a thread that hands out work and waits for
 * it looks like one that holds the program up, and the library's finding on waiting would advise
 * against faster code just where that helps. This detector withdraws that finding, and reports only
 * what is certain. hl-findings-workers.c does the like for sampled stacks.
 */

#include "analysis/findings/hl-detection-private.h"

#include <string.h>

#include "model/record/hl-record.h"

#define LEAST_SHARE 0.08
/* Parts of the run's length. The start of a worker is in no profile, and passes for idle time. */
#define LEAST_IDLE_PART 0.25
#define LEAST_WORK_PART 0.1
/* Python's own start and end take processor time that no profile shows. */
#define LEAST_UNSEEN_NS 1e8
#define LEAST_UNSEEN_PART 0.25 /* of the work that is seen */

/* The built-in functions that start a thread or a process. */
#define WORKER_STARTERS                                                                            \
  "^<.*(thread\\.start_(new|joinable)_thread|fork_exec|CreateProcess"                              \
  "|posix\\.(fork|forkpty|posix_spawnp?|system))>$"

/* What the profile holds, summed over all threads and processes. */
typedef struct
{
  double waiting_ns;
  double pipe_ns; /* the part of the waiting that looks like reading and writing */
  double work_ns;
  double total_ns;   /* waiting and work */
  double longest_ns; /* of one thread, which stands for the length of the run */
} Times;

static gboolean
starts_workers (const HlProfile *profile)
{
  g_autoptr (GRegex) starters = g_regex_new (WORKER_STARTERS, 0, 0, NULL);

  for (HlId f = 0; f < profile->n_functions; f++)
    if (profile->functions[f].name[0] == '<'
        && g_regex_match (starters, profile->functions[f].name, 0, NULL))
      return TRUE;
  return FALSE;
}

/* Whether the call reads or writes a pipe to another of the program's processes. */
static gboolean
is_pipe_call (const HlProfile *profile, const HlArc *arc)
{
  const char *file = hl_profile_get_file (profile, profile->locations[arc->site].file);
  const char *callee = profile->functions[arc->callee].name;

  if (!file || callee[0] != '<')
    return FALSE;
  /* The word "thread" holds "read" too. */
  if (!(strstr (callee, "read") || strstr (callee, "posix.write")) || strstr (callee, "thread"))
    return FALSE;
  return strstr (file, "/multiprocessing/") || g_str_has_suffix (file, "/subprocess.py");
}

static gboolean
is_wait (const HlDetection *self, HlId function)
{
  if (self->purposes[function] == HL_PURPOSE_WAITING)
    return TRUE;
  /* The thread that feeds a pool waits in a call between two built-in functions. cProfile misses
   * that call, and gives its time to this function. */
  return self->graph->origins[function] == HL_ORIGIN_LIBRARY
         && g_str_equal (self->profile->functions[function].name, "_handle_tasks");
}

static double
sum_costs (const HlProfile *profile)
{
  double sum = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    sum += profile->sample_values[profile->default_metric][i];
  return sum;
}

/* Each thread is recorded into a file of its own, and so is one part of the profile. */
static double
measure_longest_thread_ns (const HlProfile *profile)
{
  double longest_ns = 0;

  if (profile->n_parts == 0)
    return sum_costs (profile);
  for (guint i = 0; i < profile->n_parts; i++)
    longest_ns = fmax (longest_ns, sum_costs (profile->parts[i].profile));
  return longest_ns;
}

static Times
sum_times (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  const gint64 *arc_costs = profile->arc_values[self->graph->metric];
  Times times = { .longest_ns = measure_longest_thread_ns (self->graph->original) };

  for (HlId f = 0; f < profile->n_functions; f++)
    if (is_wait (self, f))
      times.waiting_ns += self->graph->costs[f].self;
    else
      times.work_ns += self->graph->costs[f].self;
  for (HlId i = 0; arc_costs && i < profile->n_arcs; i++)
    if (is_pipe_call (profile, &profile->arcs[i]))
      times.pipe_ns += arc_costs[i];
  times.pipe_ns = MIN (times.pipe_ns, times.work_ns);
  times.waiting_ns += times.pipe_ns;
  times.work_ns -= times.pipe_ns;
  times.total_ns = times.waiting_ns + times.work_ns;
  return times;
}

/* The measured times of the program, with the children that it waited for. They are HL_UNKNOWN
 * unless the profile is a stored run. */
static HlRepeat
get_execution (const HlProfile *profile)
{
  const HlRepeat *typical = hl_run_facts_get_typical (hl_profile_get_run_facts (profile));

  return typical ? *typical : HL_UNKNOWN_REPEAT;
}

/* The processor time of the children that Hotline could not record, or 0. */
static double
sum_unrecorded_ns (const HlProfile *profile)
{
  const gint64 *totals = profile->function_totals[profile->default_metric];
  double sum = 0;

  for (HlId f = 0; totals && f < profile->n_functions; f++)
    if (g_str_equal (profile->functions[f].name, HL_UNRECORDED_PROGRAMS))
      sum += MAX (totals[f], 0);
  return sum;
}

/* The least processor time that the profile lacks, or NAN if nothing tells. */
static double
estimate_unseen_ns (const HlProfile *profile, const Times *times)
{
  /* The system's time does not count, as it may be that of the very calls that wait. */
  gint64 user_ns = get_execution (profile).user_ns;
  double unseen_ns = user_ns == HL_UNKNOWN ? NAN : user_ns - times->work_ns;
  double unrecorded_ns = sum_unrecorded_ns (profile);

  return unrecorded_ns > 0 ? fmax (unseen_ns, unrecorded_ns) : unseen_ns;
}

static gboolean
is_library_use (const HlFinding *finding, HlLibraryPurpose purpose)
{
  return finding->type == HL_FINDING_LIBRARY_USE && finding->library.purpose == purpose;
}

/* Removes the findings that mistake waiting for workers for something else. Returns the place of
 * the longest waits, which may be nowhere. */
static HlFindingPlace
withdraw_findings (HlDetection *self, const Times *times)
{
  double pipe_share = times->pipe_ns / times->total_ns;
  HlFindingPlace place = HL_NOWHERE;

  for (guint i = self->findings->len; i > 0; i--)
    {
      const HlFinding *finding = hl_detection_get_finding (self, i - 1);
      gboolean is_waiting = is_library_use (finding, HL_PURPOSE_WAITING);
      gboolean is_mostly_pipes =
          is_library_use (finding, HL_PURPOSE_SYSTEM_CALLS) && 2 * pipe_share > finding->share;

      if (is_waiting)
        place = finding->place;
      /* The finding on imbalance takes a parent's waiting for work. */
      if (is_waiting || is_mostly_pipes || finding->type == HL_FINDING_IMBALANCE)
        g_array_remove_index (self->findings, i - 1);
    }
  return place;
}

/* A wait for a child need not show as one: cProfile sees no call in "for line in child.stdout", and
 * gives that time to the loop's function. Then only the children's own time tells. */
static void
detect_unrecorded_children (HlDetection *self, const Times *times)
{
  double unrecorded_ns = sum_unrecorded_ns (self->graph->original);
  HlFinding finding = {
    .type = HL_FINDING_UNRECORDED_CHILDREN,
    .place = HL_NOWHERE,
    .is_caveat = TRUE,
    .is_unseen_time = TRUE,
    .unseen_processor_ns = unrecorded_ns,
  };

  if (unrecorded_ns <= LEAST_WORK_PART * times->total_ns)
    return;
  finding.share = unrecorded_ns / times->total_ns;
  /* The caveat must rank before any finding of which it may explain the most. */
  for (guint i = 0; i < self->findings->len; i++)
    {
      const HlFinding *other = hl_detection_get_finding (self, i);

      if (2 * unrecorded_ns > other->share * times->total_ns)
        finding.share = MAX (finding.share, other->share);
    }
  hl_detection_add (self, finding);
}

/* Points to the user's function with most self cost. Its library calls do not count, since they may
 * be the waiting. */
static void
report_workers (HlDetection *self, const Times *times)
{
  const HlFunctionCost *costs = self->graph->costs;
  double share = times->waiting_ns / times->total_ns;
  HlId busiest = HL_NONE;

  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (hl_detection_is_users (self, f)
        && (busiest == HL_NONE || costs[f].self > costs[busiest].self))
      busiest = f;

  if (busiest != HL_NONE && costs[busiest].self >= LEAST_SHARE * times->work_ns)
    hl_report_wait_for_workers (self, share, hl_place_of_function (self->profile, busiest),
                                costs[busiest].self / times->work_ns);
  else
    hl_report_wait_for_workers (self, share, HL_NOWHERE, 0);
}

static void
report_unseen_work (HlDetection *self, const Times *times, HlFindingPlace place, double unseen_ns)
{
  HlFinding finding = {
    .type = isnan (unseen_ns) ? HL_FINDING_WAIT_FOR_UNKNOWN : HL_FINDING_WAIT_FOR_UNSEEN,
    .share = times->waiting_ns / times->total_ns,
    .place = place,
    .is_caveat = TRUE,
    .is_unseen_time = TRUE,
    .unseen_processor_ns = unseen_ns,
  };

  hl_detection_add (self, finding);
}

static void
detect_idle_program (HlDetection *self, const Times *times, HlFindingPlace place)
{
  HlRepeat execution = get_execution (self->graph->original);
  gint64 processor_ns = hl_add_known (execution.user_ns, execution.system_ns);
  /* Work that overlaps leaves more of the run idle, so this is the least that it can be. */
  double idle_part = 1 - MAX (times->work_ns, processor_ns) / times->longest_ns;

  if (idle_part >= LEAST_IDLE_PART)
    hl_detection_add (self, (HlFinding){ .type = HL_FINDING_IDLE_PROGRAM,
                                         .share = idle_part,
                                         .place = place,
                                         .is_share_of_time = TRUE });
}

void
hl_detect_python_waits (HlDetection *self)
{
  const HlProfile *original = self->graph->original;
  gboolean holds_workers, lacks_work;
  HlFindingPlace longest_waits;
  double unseen_ns;
  Times times;

  if (original->shape == HL_SHAPE_STACKS || !starts_workers (original))
    return;
  times = sum_times (self);
  if (times.waiting_ns <= 0 || times.waiting_ns < LEAST_SHARE * times.total_ns)
    {
      detect_unrecorded_children (self, &times);
      return;
    }

  longest_waits = withdraw_findings (self, &times);
  unseen_ns = estimate_unseen_ns (original, &times);
  holds_workers = original->n_parts > 1 && times.work_ns >= LEAST_WORK_PART * times.longest_ns;
  lacks_work = unseen_ns > LEAST_UNSEEN_NS && unseen_ns > LEAST_UNSEEN_PART * times.work_ns
               && unseen_ns > LEAST_WORK_PART * times.longest_ns;

  if (holds_workers && (isnan (unseen_ns) || unseen_ns <= times.work_ns))
    report_workers (self, &times);
  if (isnan (unseen_ns) || lacks_work)
    report_unseen_work (self, &times, longest_waits, unseen_ns);
  else
    detect_idle_program (self, &times, longest_waits);
}
