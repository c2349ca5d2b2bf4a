/* How much of a stored run its profile covers, judged by the time that the run was measured to
 * take. A share of a profile that lacks much must not pass for a share of the run. */

#include "analysis/findings/hl-detection-private.h"

#include "model/hl-metric.h"
#include "model/hl-profile-traits.h"
#include "model/record/hl-record.h"

/* When the gap between a run's length and its profile is worth a finding. */
typedef struct
{
  HlProfileTrait trait; /* of the recorders to which the row applies */
  double least_gap_ns;
  double least_gap_part;
  gboolean counts_all_cores; /* the profile should hold all of the processor time */
  /* A busy machine is the likeliest cause of a gap, so one counts only if the load was measured. */
  gboolean needs_load;
  /* The part of the run that even a busy machine must leave, for a recorder that can be blind. */
  double least_unqueued_part;
} GapRule;

static const GapRule gap_rules[] = {
  { .trait = HL_TRAIT_SAMPLES_EXECUTABLE_ONLY,
    .least_gap_ns = 5e7,
    .least_gap_part = 0.25,
    .counts_all_cores = TRUE },
  { .trait = HL_TRAIT_SAMPLES_RUNNING_THREADS, .least_gap_ns = 5e7, .least_gap_part = 0.25 },
  { .trait = HL_TRAIT_MEASURES_WAITING,
    .least_gap_ns = 5e7,
    .least_gap_part = 0.25,
    .needs_load = TRUE },
  { .trait = HL_TRAIT_SAMPLES_JAVA,
    .least_gap_ns = 2e8,
    .least_gap_part = 0.25,
    .needs_load = TRUE,
    .least_unqueued_part = 0.1 },
};

/* Other recorders get more room, as the start of an interpreter or a simulator is in no profile. */
static const GapRule default_gap_rule = {
  .least_gap_ns = 5e8,
  .least_gap_part = 0.5,
  .needs_load = TRUE,
};

/* Sums over one run, or over the runs that a profile was merged from. */
typedef struct
{
  double seen_ns;
  double run_ns;
  double queued_ns; /* the part of the run that a busy machine added */
} Coverage;

static const GapRule *
find_gap_rule (const HlProfile *profile)
{
  for (guint i = 0; i < G_N_ELEMENTS (gap_rules); i++)
    if (hl_profile_has_trait (profile, gap_rules[i].trait))
      return &gap_rules[i];
  return &default_gap_rule;
}

/* The most time for which the program can have waited for a core, or HL_UNKNOWN. */
static gint64
bound_queued_ns (const HlRepeat *repeat, const GapRule *rule)
{
  if (repeat->queued_ns > 0)
    return repeat->queued_ns;
  if (!rule->needs_load)
    return 0;
  if (repeat->others_ns == HL_UNKNOWN || repeat->others_ns == 0)
    return HL_UNKNOWN;
  return MAX (repeat->others_ns, 0);
}

/* Adds nothing for a profile that is no stored run, or lacks the times to judge by. */
static void
add_run (Coverage *coverage, const HlProfile *profile)
{
  const HlMetric *metric = &profile->metrics[profile->default_metric];
  const GapRule *rule = find_gap_rule (profile);
  const HlRepeat *repeat = hl_run_facts_get_typical (hl_profile_get_run_facts (profile));
  double seen_ns, run_ns, queued_ns;
  gint64 processor_ns, most_queued_ns;

  if (!repeat || !hl_metric_is_effort (metric))
    return;
  processor_ns = hl_add_known (repeat->user_ns, repeat->system_ns);
  /* Counts of instructions or cycles stand for the time on a processor. */
  seen_ns = metric->unit == HL_UNIT_NANOSECONDS ? repeat->cost : processor_ns;
  /* A server that is not running is mostly waiting for clients, which no profile needs to hold. */
  if (hl_profile_is_of_server (profile))
    {
      if (seen_ns < 0 || processor_ns <= 0)
        return;
      coverage->seen_ns += MIN (seen_ns, processor_ns);
      coverage->run_ns += processor_ns;
      return;
    }
  most_queued_ns = bound_queued_ns (repeat, rule);
  if (repeat->wall_ns <= 0 || seen_ns < 0 || most_queued_ns == HL_UNKNOWN)
    return;

  run_ns = repeat->wall_ns;
  queued_ns = MIN (most_queued_ns, (1 - rule->least_unqueued_part) * repeat->wall_ns);
  if (rule->counts_all_cores && processor_ns > run_ns - queued_ns)
    {
      run_ns = MAX (run_ns, processor_ns);
      queued_ns = run_ns - processor_ns;
    }
  coverage->seen_ns += MIN (seen_ns, run_ns);
  coverage->run_ns += run_ns;
  coverage->queued_ns += queued_ns;
}

static Coverage
measure_coverage (const HlProfile *profile)
{
  Coverage coverage = { 0 };

  if (hl_profile_is_stored_run (profile))
    add_run (&coverage, profile);
  else
    for (guint i = 0; i < profile->n_parts; i++)
      add_run (&coverage, profile->parts[i].profile);
  return coverage;
}

static gboolean
was_started_paused (const HlProfile *profile)
{
  return *hl_profile_get_run_facts (profile)->config->start_paused != '\0';
}

/* Flight Recorder has its waits and allocations from other events than its samples of time. */
static gboolean
is_measured_apart (const HlDetection *self)
{
  const HlMetric *metric = &self->profile->metrics[self->graph->metric];

  return hl_profile_has_trait (self->profile, HL_TRAIT_SAMPLES_JAVA)
         && (metric->unit == HL_UNIT_BYTES || hl_metric_get_role (metric) == HL_ROLE_BLOCKED_TIME);
}

void
hl_detect_missed_time (HlDetection *self)
{
  const HlProfile *profile = self->graph->original;
  const GapRule *rule = find_gap_rule (profile);
  Coverage coverage = measure_coverage (profile);
  double unqueued_ns = coverage.run_ns - coverage.queued_ns;
  gboolean is_gap_explained = was_started_paused (profile);
  /* On a busy machine, the program also waits for a recorder that has no core. */
  double whole_ns = rule->needs_load ? coverage.run_ns : unqueued_ns;
  gboolean is_blind = coverage.seen_ns < rule->least_unqueued_part * coverage.run_ns / 2;
  double covered_part;

  if (is_measured_apart (self) || unqueued_ns - coverage.seen_ns < rule->least_gap_ns)
    return;
  if (!is_blind && unqueued_ns - coverage.seen_ns < rule->least_gap_part * whole_ns)
    return;

  /* Waiting for a core is no work of the program's, so the recorder has not missed it. */
  covered_part = coverage.seen_ns / unqueued_ns;
  for (guint i = 0; i < self->findings->len; i++)
    {
      HlFinding *finding = hl_detection_get_finding (self, i);

      if (finding->is_unseen_time)
        is_gap_explained = TRUE;
      else
        finding->covered_part = covered_part;
    }
  if (is_gap_explained)
    return;

  hl_detection_add (self, (HlFinding){
                              .type = HL_FINDING_MISSED_TIME,
                              .share = 1 - covered_part,
                              .place = HL_NOWHERE,
                              .is_caveat = TRUE,
                              .is_unseen_time = TRUE,
                              .coverage = { .seen_ns = coverage.seen_ns,
                                            .run_ns = unqueued_ns,
                                            .is_processor_time = self->is_server },
                          });
}
