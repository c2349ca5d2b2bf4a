/* Tells a change from noise, by Student's t on the spread between repeats: see docs/comparing.md.
 */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

#define HL_SIGNIFICANCE 0.01
#define HL_LEAST_EFFECT 0.01

typedef enum
{
  HL_VERDICT_INCONCLUSIVE,
  HL_VERDICT_UNCHANGED,
  HL_VERDICT_FASTER, /* or, of any cost that is not a time, less */
  HL_VERDICT_SLOWER,
} HlVerdict;

/* The repeats of one figure. All zeros is none. */
typedef struct
{
  guint n;
  double mean;
  double squares; /* of the deviations from the mean, summed */
} HlMoments;

typedef struct
{
  HlVerdict verdict;
  double before; /* means */
  double after;
  double low; /* the interval of after - before; NAN if the repeats are too few for one */
  double high;
} HlChange;

typedef struct
{
  double critical;     /* from hl_student_critical() */
  double least_effect; /* as a share of the cost before */
  double least_amount; /* the same, as a cost */
  double
      least_variance;  /* what sampling alone would give, however alike the repeats happen to be */
  gboolean is_counted; /* so single runs can be compared */
} HlCriteria;

void hl_moments_add (HlMoments *self, double value);
/* The t that chance exceeds, in either direction, with this probability; NAN without freedom. */
double hl_student_critical (double probability, int degrees_of_freedom);

HlChange hl_judge (const HlMoments *before, const HlMoments *after, const HlCriteria *criteria);
/* For the costs of whole runs, which are arrays of double. */
HlChange
hl_judge_runs (const GArray *before, const GArray *after, gboolean is_counted, double least_effect);

/* As in JSON; never translated. */
const char *hl_verdict_to_string (HlVerdict verdict);
/* As in "38% faster", or "2% fewer instructions" for a metric that is not NULL. */
char *hl_change_summarise (const HlChange *self, const char *metric);
/* One sentence, with the costs and the interval. */
char *hl_change_describe (const HlChange *self, const char *metric, HlUnit unit);

G_END_DECLS
