/* What a metric measures, whatever its recorder calls it.
 *
 * A profile keeps the recorder's own names, since people ask for metrics by them. The table in
 * hl-metric.c says what those names mean, and analysis asks only for roles. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_ROLE_OTHER,
  HL_ROLE_SAMPLES, /* how many samples were taken */

  /* Times. The first two come as a pair, so that their difference is waiting. */
  HL_ROLE_WALL_TIME,
  HL_ROLE_PROCESSOR_TIME,
  HL_ROLE_BLOCKED_TIME,    /* of every thread, whether or not that held the program up */
  HL_ROLE_GIL_TIME,        /* that other threads waited for Python's lock, on the holder's stack */
  HL_ROLE_PROCESSOR_CLOCK, /* processor time by the kernel's sampling clock */

  /* What the end of the run waited for, which adds up to the elapsed time; and two parts of that.
   */
  HL_ROLE_CRITICAL_TIME,
  HL_ROLE_GUESSED_TIME, /* for which another thread may have been the one waited for */
  HL_ROLE_LOCKED_TIME,  /* for which the path waited for a lock, on the holder's stack */

  /* Counted by the hardware, and sampled. */
  HL_ROLE_CYCLES,
  HL_ROLE_INSTRUCTIONS,
  HL_ROLE_CACHE_MISSES, /* of the last level */

  /* Counted exactly, by a simulator. */
  HL_ROLE_SIMULATED_INSTRUCTIONS,
  HL_ROLE_SIMULATED_CYCLES,
  HL_ROLE_FIRST_LEVEL_READ_MISSES,
  HL_ROLE_FIRST_LEVEL_WRITE_MISSES,
  HL_ROLE_LAST_LEVEL_READ_MISSES,
  HL_ROLE_LAST_LEVEL_WRITE_MISSES,
} HlMetricRole;

HlMetricRole hl_metric_get_role (const HlMetric *self);
/* Whether more of it means that the program takes longer: a time, or a count that stands for one.
 */
gboolean hl_metric_is_effort (const HlMetric *self);
/* Whether it is a time that holds both running and the waiting that holds the program up. */
gboolean hl_metric_is_elapsed_time (const HlMetric *self);
/* Whether it is a time that passes only while the program is on a processor. */
gboolean hl_metric_is_processor_time (const HlMetric *self);
/* Whether it is known to grow only while the program is on a processor, be it a time or a count. */
gboolean hl_metric_excludes_waiting (const HlMetric *self);

/* The first metric with this role, or HL_NONE. */
HlId hl_profile_find_role (const HlProfile *self, HlMetricRole role);

/* The columns that say how many looks at the program stand behind the costs of one metric. */
typedef struct
{
  HlId counts; /* the metric that counts them; HL_NONE if the costs are not sampled */
  const gint64 *costs;
  const gint64 *running_ns; /* both are NULL unless blocked threads were sampled too */
  const gint64 *blocked_ns;
} HlSampling;

HlSampling hl_profile_get_sampling (const HlProfile *self, guint metric);
/* The part of a sample's count, from 0 to 1, that went into the metric. A look at an idle thread
 * makes no share of processor time surer. */
double hl_sampling_get_part (const HlSampling *self, HlId sample);

G_END_DECLS
