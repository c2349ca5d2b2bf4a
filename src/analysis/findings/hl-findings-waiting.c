/* Waiting, in a Python program that has other threads or processes.
 *
 * cProfile counts each thread's elapsed time in full. So a thread that hands out work and waits for
 * it looks like one that holds the program up, and the plain finding would advise against faster
 * code just where it helps. This detector keeps only as much of that finding as is certain.
 */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-library-rules.h"
#include "model/hl-record.h"
#include "present/hl-present.h"

#define WAITING "waiting"
#define LEAST_SHARE 0.08
/* Shares of the run's length. The start of a worker is in no profile, and passes for idle time. */
#define LEAST_IDLE_SHARE 0.25
#define LEAST_WORK_SHARE 0.1
/* Python's own start and end take processor time that no profile shows. */
#define LEAST_UNSEEN_NS 1e8
#define LEAST_UNSEEN_SHARE 0.25 /* of the work that is seen */

/* Sums over all threads and processes. */
typedef struct
{
  double waiting_ns;
  double pipe_ns; /* the part of the waiting that looks like reading and writing */
  double work_ns;
  double longest_ns; /* of one thread, which stands for the length of the run */
} Times;

static gboolean
starts_workers (const HlProfile *profile)
{
  g_autoptr (GRegex) starter =
      g_regex_new ("^<.*(thread\\.start_(new|joinable)_thread|fork_exec|CreateProcess"
                   "|posix\\.(fork|forkpty|posix_spawnp?|system))>$",
                   0, 0, NULL);

  for (HlId f = 0; profile->shape != HL_SHAPE_STACKS && f < profile->n_functions; f++)
    if (profile->functions[f].name[0] == '<'
        && g_regex_match (starter, profile->functions[f].name, 0, NULL))
      return TRUE;
  return FALSE;
}

/* Whether the call reads or writes a pipe to another of the program's processes. */
static gboolean
is_pipe_call (const HlProfile *profile, const HlArc *arc)
{
  const char *file = hl_profile_get_file (profile, profile->locations[arc->site].file);
  const char *callee = profile->functions[arc->callee].name;

  return file && callee[0] == '<' && (strstr (callee, "read") || strstr (callee, "posix.write"))
         && !strstr (callee, "thread")
         && (strstr (file, "/multiprocessing/") || g_str_has_suffix (file, "/subprocess.py"));
}

/* A pool's feeding thread waits in a call between two built-in functions, which cProfile misses. */
static gboolean
is_wait (const HlDetecting *self, HlId function)
{
  return self->rules[function] == HL_RULE_BLOCKED
         || (self->graph->origins[function] == HL_ORIGIN_LIBRARY
             && g_str_equal (self->profile->functions[function].name, "_handle_tasks"));
}

static double
sum_costs (const HlProfile *profile)
{
  double sum = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    sum += profile->sample_values[profile->default_metric][i];
  return sum;
}

/* Each thread has a file of its own. */
static double
find_longest_thread (const HlProfile *profile)
{
  double longest_ns = profile->n_parts == 0 ? sum_costs (profile) : 0;

  for (guint i = 0; i < profile->n_parts; i++)
    longest_ns = MAX (longest_ns, sum_costs (profile->parts[i].profile));
  return longest_ns;
}

static Times
sum_times (const HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  const gint64 *arc_costs = profile->arc_values[self->graph->metric];
  Times times = { .longest_ns = find_longest_thread (self->graph->original) };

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
  return times;
}

/* Its times are those of the program and the children that it waited for. They are HL_UNKNOWN
 * unless Hotline recorded it. */
static HlRepeat
find_execution (const HlProfile *profile)
{
  const HlRepeat *typical = hl_run_facts_get_typical (hl_profile_get_run_facts (profile));

  return typical ? *typical : HL_UNKNOWN_REPEAT;
}

/* Removes the finding on waiting, and returns where it pointed. That on system calls goes too if it
 * is mostly about pipes; and that on imbalance, which takes a parent's waiting for work. */
static HlFinding
withdraw_findings (HlDetecting *self, double pipe_share)
{
  const char *advice = _ (hl_library_rules[HL_RULE_BLOCKED].advice);
  HlFinding place = hl_finding_at (self->profile, WAITING, 0, HL_NONE);

  for (guint i = self->findings->len; i-- > 0;)
    {
      const HlFinding *finding = &g_array_index (self->findings, HlFinding, i);
      gboolean is_blocked = g_strcmp0 (finding->advice, advice) == 0;

      if (is_blocked)
        {
          place.function = finding->function;
          place.file = finding->file;
          place.line = finding->line;
        }
      if (is_blocked || g_str_equal (finding->kind, "imbalance")
          || (g_str_equal (finding->kind, WAITING) && 2 * pipe_share > finding->share))
        g_array_remove_index (self->findings, i);
    }
  return place;
}

/* `unseen_ns` is the processor time that the profile lacks, or NAN. */
static void
report_unseen_workers (HlDetecting *self, HlFinding finding, double unseen_ns)
{
  g_autofree char *share = hl_finding_present_share (finding.share);
  g_autofree char *unseen = hl_present_mean (unseen_ns, HL_UNIT_NANOSECONDS, FALSE);

  finding.kind = "unseen-time";
  finding.is_caveat = TRUE;
  if (isnan (unseen_ns))
    {
      finding.title = g_strdup_printf (
          _ ("For %s, a thread waits while other threads or processes may be at work."), share);
      finding.evidence = g_strdup (
          _ ("The program starts some, and the file does not show what they did meanwhile."));
      finding.advice = g_strdup (_ ("Record it with Hotline, which follows them."));
    }
  else
    {
      finding.title = g_strdup_printf (
          _ ("%s is waiting, but the profile lacks work that went on meanwhile."), share);
      finding.evidence = g_strdup_printf (
          _ ("Other programs, or threads that run no Python, took at least %s of processor time."),
          unseen);
      finding.advice = g_strdup (_ ("Record with the sampler, which follows every process."));
    }
  hl_detecting_add (self, finding);
}

/* The processor time of the children that Hotline could not record, or 0. */
static double
sum_unrecorded (const HlProfile *profile)
{
  const gint64 *totals = profile->function_totals[profile->default_metric];
  double sum = 0;

  for (HlId f = 0; totals && f < profile->n_functions; f++)
    if (g_str_equal (profile->functions[f].name, HL_UNRECORDED_PROGRAMS))
      sum += MAX (totals[f], 0);
  return sum;
}

/* cProfile sees no call in "for line in child.stdout", and gives that wait to the loop's function.
 */
static void
report_unrecorded (HlDetecting *self, double unrecorded_ns, double whole_ns)
{
  g_autofree char *time = hl_present_mean (unrecorded_ns, HL_UNIT_NANOSECONDS, FALSE);
  HlFinding finding =
      hl_finding_at (self->profile, "unseen-time", unrecorded_ns / whole_ns, HL_NONE);

  for (guint i = 0; i < self->findings->len; i++)
    {
      const HlFinding *other = &g_array_index (self->findings, HlFinding, i);

      /* It comes before any finding of which it may explain the most. */
      if (2 * unrecorded_ns > other->share * whole_ns)
        finding.share = MAX (finding.share, other->share);
    }
  finding.is_caveat = TRUE;
  finding.title = g_strdup_printf (
      _ ("Child processes that the profile does not hold took %s of processor time."), time);
  finding.evidence =
      g_strdup (_ ("A function that reads their output may only be waiting for them."));
  finding.advice = g_strdup (_ ("Record with the sampler, which follows every process."));
  hl_detecting_add (self, finding);
}

/* The user's function with most self cost, or HL_NONE. Its library calls may be the waiting. */
static HlId
find_busiest_function (const HlCallGraph *graph)
{
  HlId busiest = HL_NONE;

  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (graph->origins[f] == HL_ORIGIN_USER
        && (busiest == HL_NONE || graph->costs[f].self > graph->costs[busiest].self))
      busiest = f;
  return busiest;
}

static void
report_workers (HlDetecting *self, double waiting_share, double work_ns)
{
  HlFinding finding = hl_finding_at (self->profile, "workers", waiting_share, HL_NONE);
  HlId busiest = find_busiest_function (self->graph);
  g_autofree char *share = hl_finding_present_share (waiting_share);

  finding.is_caveat = TRUE;
  finding.title = g_strdup_printf (
      _ ("%s is threads that wait while others may work, which lowers every other share."), share);
  if (busiest != HL_NONE && self->graph->costs[busiest].self >= LEAST_SHARE * work_ns)
    {
      g_autofree char *part = hl_finding_present_share (self->graph->costs[busiest].self / work_ns);
      g_autofree char *place = NULL;

      finding.function = busiest;
      finding.file = self->profile->functions[busiest].file;
      finding.line = self->profile->functions[busiest].line;
      place = hl_finding_dup_place (&finding, self->profile);
      /* Translators: a share, and a function */
      finding.evidence = g_strdup_printf (_ ("Of the work, %s goes to %s."), part, place);
    }
  finding.advice = g_strdup (_ ("Make the work faster, and the waiting for it shrinks too."));
  hl_detecting_add (self, finding);
}

static void
report_idle (HlDetecting *self, HlFinding finding)
{
  g_autofree char *share = hl_finding_present_share (finding.share);
  g_autofree char *place =
      finding.function != HL_NONE ? hl_finding_dup_place (&finding, self->profile) : NULL;

  finding.has_other_scale = TRUE;
  finding.title = g_strdup_printf (_ ("For %s of the run, the whole program waits."), share);
  finding.evidence = place ? g_strdup_printf (_ ("The longest waits are in %s."), place) : NULL;
  finding.advice = g_strdup (_ (hl_library_rules[HL_RULE_BLOCKED].advice));
  hl_detecting_add (self, finding);
}

void
hl_detect_waiting_for_workers (HlDetecting *self)
{
  HlRepeat execution = find_execution (self->graph->original);
  gint64 processor_ns = hl_add_known (execution.user_ns, execution.system_ns);
  double unrecorded_ns = sum_unrecorded (self->graph->original);
  double whole_ns, unseen_ns;
  HlFinding finding;
  Times times;

  if (!self->is_work || !starts_workers (self->graph->original))
    return;
  times = sum_times (self);
  whole_ns = times.waiting_ns + times.work_ns;
  if (times.waiting_ns <= 0 || times.waiting_ns < LEAST_SHARE * whole_ns)
    {
      if (unrecorded_ns > LEAST_WORK_SHARE * whole_ns)
        report_unrecorded (self, unrecorded_ns, whole_ns);
      return;
    }
  finding = withdraw_findings (self, times.pipe_ns / whole_ns);
  finding.share = times.waiting_ns / whole_ns;

  /* The system's time may be that of the very calls that wait. */
  unseen_ns = execution.user_ns == HL_UNKNOWN ? NAN : execution.user_ns - times.work_ns;
  if (unrecorded_ns > 0)
    unseen_ns = fmax (unseen_ns, unrecorded_ns);
  if (self->graph->original->n_parts > 1 && times.work_ns >= LEAST_WORK_SHARE * times.longest_ns
      && !(unseen_ns > times.work_ns))
    report_workers (self, finding.share, times.work_ns);
  if (isnan (unseen_ns)
      || (unseen_ns > LEAST_UNSEEN_NS && unseen_ns > LEAST_UNSEEN_SHARE * times.work_ns
          && unseen_ns > LEAST_WORK_SHARE * times.longest_ns))
    {
      report_unseen_workers (self, finding, unseen_ns);
      return;
    }
  /* Work that overlaps leaves more of the run idle, so this is the least that it can be. */
  finding.share = 1 - MAX (times.work_ns, processor_ns) / times.longest_ns;
  if (finding.share >= LEAST_IDLE_SHARE)
    report_idle (self, finding);
}
