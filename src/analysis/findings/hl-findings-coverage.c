/* How much of a recorded run its profile covers. */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "model/hl-record.h"
#include "present/hl-present.h"

#define KIND "unseen-time"

typedef struct
{
  const char *format; /* NULL for any other */
  /* The least gap that counts. An interpreter's or Valgrind's own start is in no profile. */
  double least_ns;
  double least_share;
  gboolean counts_all_cores; /* its profile should hold all of the processor time */
  /* A busy machine is the likeliest cause of its gaps, so they count only if that was measured. */
  gboolean needs_load;
  const char *advice;
} Recorder;

static const Recorder recorders[] = {
  { .format = "gmon",
    .least_ns = 5e7,
    .least_share = 0.25,
    .counts_all_cores = TRUE,
    .advice = N_ ("Record with the sampler, which also sees waiting, shared libraries and other "
                  "processes.") },
  { .format = "perf-data",
    .least_ns = 5e7,
    .least_share = 0.25,
    .advice =
        N_ ("Record with the sampler, which also sees waiting and the time of system calls.") },
  { .format = "sampler",
    .needs_load = TRUE,
    .least_ns = 5e7,
    .least_share = 0.25,
    .advice = N_ ("If recording was paused, leave it on to see the rest.") },
  { .needs_load = TRUE,
    .least_ns = 5e8,
    .least_share = 0.5,
    .advice = N_ ("Record with the sampler, which sees the whole run.") },
};

typedef struct
{
  double seen_ns;
  double run_ns;
  double added_ns; /* the part of the run that a busy machine added */
} Coverage;

static const Recorder *
find_recorder (const HlProfile *profile)
{
  const Recorder *recorder = recorders;

  while (recorder->format && !g_str_equal (recorder->format, profile->format))
    recorder++;
  return recorder;
}

/* The most time for which the program can have waited for a core, or HL_UNKNOWN. */
static gint64
bound_queued_ns (const HlRepeat *repeat)
{
  if (repeat->queued_ns > 0)
    return repeat->queued_ns;
  if (repeat->others_ns == HL_UNKNOWN || repeat->others_ns == 0)
    return HL_UNKNOWN;
  return MAX (repeat->others_ns, 0);
}

static void
add_run (Coverage *coverage, const HlProfile *profile)
{
  const HlMetric *metric = &profile->metrics[profile->default_metric];
  const Recorder *recorder = find_recorder (profile);
  const HlRepeat *repeat = hl_run_facts_get_typical (hl_profile_get_run_facts (profile));
  double seen_ns, run_ns, added_ns;
  gint64 cpu_ns, queued_ns;

  if (!repeat || !hl_metric_is_work (metric))
    return;
  cpu_ns = hl_add_known (repeat->user_ns, repeat->system_ns);
  /* Counts of instructions or cycles stand for the time on a processor. */
  seen_ns = metric->unit == HL_UNIT_NANOSECONDS ? repeat->cost : cpu_ns;
  queued_ns = recorder->needs_load ? bound_queued_ns (repeat) : MAX (repeat->queued_ns, 0);
  if (repeat->wall_ns <= 0 || seen_ns < 0 || queued_ns == HL_UNKNOWN)
    return;
  run_ns = repeat->wall_ns;
  added_ns = MIN (queued_ns, repeat->wall_ns);
  if (recorder->counts_all_cores && cpu_ns > run_ns - added_ns)
    {
      run_ns = MAX (run_ns, cpu_ns);
      added_ns = run_ns - cpu_ns;
    }
  coverage->seen_ns += MIN (seen_ns, run_ns);
  coverage->run_ns += run_ns;
  coverage->added_ns += added_ns;
}

static gboolean
was_started_paused (const HlProfile *profile)
{
  return *hl_profile_get_run_facts (profile)->config->start_paused != '\0';
}

static gboolean
is_reported (const HlDetecting *self)
{
  for (guint i = 0; i < self->findings->len; i++)
    if (g_str_equal (g_array_index (self->findings, HlFinding, i).kind, KIND))
      return TRUE;
  return FALSE;
}

static void
report (HlDetecting *self, const Coverage *coverage, const Recorder *recorder)
{
  double missed = 1 - coverage->seen_ns / coverage->run_ns;
  g_autofree char *share = hl_finding_present_share (missed);
  g_autofree char *seen = hl_present_mean (coverage->seen_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *run = hl_present_mean (coverage->run_ns, HL_UNIT_NANOSECONDS, FALSE);
  HlFinding finding = hl_finding_at (self->profile, KIND, missed, HL_NONE);

  finding.is_caveat = TRUE;
  finding.title = g_strdup_printf (_ ("The recorder missed %s of the run."), share);
  /* Translators: two lengths of time */
  finding.evidence = g_strdup_printf (_ ("It saw %s of %s."), seen, run);
  finding.advice = g_strdup (_ (recorder->advice));
  hl_detecting_add (self, finding);
}

/* A share of the profile must not pass for one of the run, in words or in rank. */
static void
qualify_findings (HlDetecting *self, double covered)
{
  g_autofree char *share = hl_finding_present_share (covered);

  for (guint i = 0; i < self->findings->len; i++)
    {
      HlFinding *finding = &g_array_index (self->findings, HlFinding, i);
      g_autofree char *title = NULL;

      if (g_str_equal (finding->kind, KIND))
        continue;
      finding->uncovered = 1 - covered;
      if (!strchr (finding->title, '%'))
        continue;
      title = g_steal_pointer (&finding->title);
      /* Translators: a share, and a sentence such as "98% goes to sorting." */
      finding->title = g_strdup_printf (_ ("In the recorded %s of the run: %s"), share, title);
    }
}

void
hl_detect_unseen_time (HlDetecting *self)
{
  const HlProfile *profile = self->graph->original;
  const Recorder *recorder = find_recorder (profile);
  Coverage coverage = { 0 };
  double own_ns;

  add_run (&coverage, profile);
  for (guint i = 0; !hl_profile_is_stored_run (profile) && i < profile->n_parts; i++)
    add_run (&coverage, profile->parts[i].profile);
  own_ns = coverage.run_ns - coverage.added_ns;
  if (!self->is_work
      || own_ns - coverage.seen_ns < MAX (recorder->least_ns, recorder->least_share * own_ns))
    return;
  if (!was_started_paused (profile) && !is_reported (self))
    report (self, &coverage, recorder);
  qualify_findings (self, coverage.seen_ns / coverage.run_ns);
}
