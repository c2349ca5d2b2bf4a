/* Bounds the effect of load from the processor time that other work took, and that of a recorder
 * from the number of events that it handled. */

#include "analysis/compare/hl-disturbance.h"

#include <math.h>

#include "model/hl-metric.h"
#include "model/hl-profile-traits.h"

/* Two standard errors of a core's busy time, which the kernel gives in hundredths of a second. */
#define LOAD_ERROR_NS 8e6
/* A core whose twin is busy, and whose caches are shared, runs at no less than half its speed. */
#define SHARED_CORE_LOSS 0.5

/* Generous costs of what recorders do for each event. */
#define COUNTED_CALL_NS 30
#define TIMED_CALL_NS 1000
#define RECORDED_WAIT_NS 5000
/* Python turns off its specialised instructions for cProfile, which slows plain loops too. */
#define TRACED_PYTHON_LOSS 0.6

HlMeasure
hl_get_measure (const HlProfile *profile, guint metric)
{
  const HlMetric *own;
  HlId counts;

  g_return_val_if_fail (profile != NULL && metric < profile->n_metrics, HL_MEASURE_ELAPSED);

  own = &profile->metrics[metric];
  if (own->unit == HL_UNIT_NANOSECONDS)
    return hl_metric_is_processor_time (own) ? HL_MEASURE_PROCESSOR : HL_MEASURE_ELAPSED;
  counts = hl_profile_find_sample_counts (profile, metric);
  if (counts == HL_NONE)
    return HL_MEASURE_EXACT;
  /* A sampler that also sees waiting takes its samples by the clock on the wall. */
  return counts == metric ? HL_MEASURE_ELAPSED : HL_MEASURE_PROCESSOR;
}

static double
or_zero (gint64 figure)
{
  return figure == HL_UNKNOWN ? 0 : figure;
}

/* The sums of some executions' figures. */
typedef struct
{
  double wall_ns;
  double own_ns; /* processor time */
  double queued_ns;
  double others_ns;
  double n_cores; /* the most that any of them had */
} Usage;

double
hl_discount_other_work (double others_ns, double n_cores, guint n_executions)
{
  return MAX (0, others_ns - LOAD_ERROR_NS * sqrt (n_cores * n_executions));
}

static Usage
sum_usage (const HlRepeat *executions, guint n_executions)
{
  Usage usage = { .n_cores = 1 };

  for (const HlRepeat *one = executions; one < executions + n_executions; one++)
    {
      double own_ns = or_zero (one->user_ns) + or_zero (one->system_ns);
      double off_core_ns = one->user_ns == HL_UNKNOWN ? 0 : or_zero (one->wall_ns) - own_ns;

      usage.wall_ns += or_zero (one->wall_ns);
      usage.own_ns += own_ns;
      usage.queued_ns += or_zero (one->queued_ns);
      /* Where load was not measured, any time off a core may have been a wait for one. */
      usage.others_ns += one->others_ns == HL_UNKNOWN ? MAX (off_core_ns, 0) : one->others_ns;
      usage.n_cores = MAX (usage.n_cores, or_zero (one->n_cores));
    }
  usage.others_ns = hl_discount_other_work (usage.others_ns, usage.n_cores, n_executions);
  return usage;
}

/* The share of the time for which other work can have filled every core that the program left. */
static double
get_crowding (const Usage *usage)
{
  double n_spare_cores = MAX (usage->n_cores - MAX (usage->own_ns / usage->wall_ns, 1), 1);
  /* Work that is tied to the program's own core delays it, however many others are idle. */
  double queued_ns = MIN (usage->queued_ns, usage->others_ns);

  return MIN (MAX (usage->others_ns / n_spare_cores, queued_ns) / usage->wall_ns, 1);
}

double
hl_bound_load (const HlRepeat *executions, guint n_executions, HlMeasure measure)
{
  Usage usage;
  double crowding, processor_loss, least_wall_ns;

  g_return_val_if_fail (executions != NULL || n_executions == 0, 0);

  usage = sum_usage (executions, n_executions);
  if (measure == HL_MEASURE_EXACT || usage.wall_ns <= 0)
    return 0;
  crowding = get_crowding (&usage);
  processor_loss = crowding * SHARED_CORE_LOSS;
  if (measure == HL_MEASURE_PROCESSOR)
    return processor_loss;
  /* On an idle machine, the work would still have had to fit on its cores. */
  least_wall_ns =
      MAX (usage.wall_ns * (1 - crowding), MIN (usage.own_ns / usage.n_cores, usage.wall_ns));
  return 1 - least_wall_ns * (1 - processor_loss) / usage.wall_ns;
}

static double
count_calls (const HlProfile *profile)
{
  double stated = 0, by_arcs = 0;

  for (HlId f = 0; profile->function_calls && f < profile->n_functions; f++)
    stated += or_zero (profile->function_calls[f]);
  for (HlId arc = 0; arc < profile->n_arcs; arc++)
    by_arcs += or_zero (profile->arcs[arc].count);
  return MAX (stated, by_arcs);
}

/* The time spent in interpreted code, which is all but the built-in functions: those have no file.
 */
static double
sum_interpreted_ns (const HlProfile *profile)
{
  double sum = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId function = hl_profile_get_stack_function (profile, profile->sample_stack[i]);

      if (profile->functions[function].file != HL_NONE)
        sum += profile->sample_values[profile->default_metric][i];
    }
  return sum;
}

gint64
hl_bound_overhead_ns (const HlProfile *profile)
{
  double n_calls;
  double bound;

  g_return_val_if_fail (profile != NULL, 0);

  n_calls = count_calls (profile);
  bound = n_calls * (profile->shape == HL_SHAPE_COUNTED_ARCS ? COUNTED_CALL_NS : TIMED_CALL_NS)
          + (double) profile->n_waits * RECORDED_WAIT_NS;
  if (n_calls > 0 && hl_profile_has_trait (profile, HL_TRAIT_SLOWS_INTERPRETER))
    bound += sum_interpreted_ns (profile) * TRACED_PYTHON_LOSS;
  return CLAMP (bound, 0, (double) G_MAXINT64 / 2);
}
