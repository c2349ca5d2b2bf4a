/* Tells a change from noise, by Student's t on the spread between repeats: see docs/comparing.md.
 */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* The chance of taking noise for a change. */
#define HL_SIGNIFICANCE 0.01
/* The critical value of the normal distribution, at that chance. */
#define HL_NORMAL_CRITICAL 2.576
/* The least change that counts by default, as a share of the cost before. */
#define HL_LEAST_EFFECT 0.01
/* From this share of a cost, load or a recorder is taken to have changed it. */
#define HL_DISTURBING_SHARE 0.1

typedef enum
{
  HL_VERDICT_INCONCLUSIVE,
  HL_VERDICT_UNCHANGED,
  HL_VERDICT_FASTER, /* or, of any cost that is not a time, less */
  HL_VERDICT_SLOWER,
} HlVerdict;

/* Why a verdict is inconclusive. */
typedef enum
{
  HL_DOUBT_NONE,
  HL_DOUBT_SINGLE_RUNS,
  HL_DOUBT_NOISE,
  HL_DOUBT_LOAD,
  HL_DOUBT_RECORDER,
  HL_DOUBT_DRIFT,
  /* With those from here on, the figures are of unlike things. */
  HL_DOUBT_OUTSIDE,        /* the old version no longer takes what it took */
  HL_DOUBT_UNLIKE_REPEATS, /* a program took another time when it was started again */
  HL_DOUBT_PARTIAL,
  HL_DOUBT_OPEN_ENDED, /* a run lasted until it was stopped */
  HL_DOUBT_UNBUILT,    /* sources differ that nothing has compiled */
  /* With those from here on, a proof has no figures. */
  HL_DOUBT_NO_SEAL,       /* this system cannot seal a proof */
  HL_DOUBT_FAILED,        /* a version failed in its proof */
  HL_DOUBT_UNLIKE_SEALED, /* a version gave another result when sealed than in its own run */
} HlDoubt;

typedef enum
{
  HL_BEFORE,
  HL_AFTER,
} HlSide;

static inline HlSide
hl_side_get_other (HlSide side)
{
  return side == HL_BEFORE ? HL_AFTER : HL_BEFORE;
}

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
  HlDoubt doubt;
  gboolean is_lower_bound; /* the direction is sure, but of the size only the least is known */
} HlChange;

/* What may account for a difference in cost, other than the program. All zeros is nothing. */
typedef struct
{
  double load[2]; /* the share of each side's cost that may be due to other work */
  /* The cost by which the recorder may have inflated one side against the other. */
  double overhead[2];
  double drift; /* the share by which a machine's pace changes unseen */
} HlAllowance;

typedef struct
{
  double critical;     /* from hl_student_critical() */
  double least_effect; /* the least change that counts, as a share of the cost before */
  double least_amount; /* the same, as a cost */
  /* What sampling alone would give, however alike the repeats happen to be. */
  double least_variance;
  gboolean is_counted; /* the cost is exact, so single runs can be compared */
} HlCriteria;

void hl_moments_add (HlMoments *self, double value);
/* The t that chance exceeds, in either direction, with this probability; NAN without freedom. */
double hl_student_critical (double probability, int degrees_of_freedom);

/* Compares two means, by the spread of the repeats around them. */
HlChange hl_judge (const HlMoments *before, const HlMoments *after, const HlCriteria *criteria);
/* Compares the costs of whole runs, which are arrays of double. */
HlChange
hl_judge_runs (const GArray *before, const GArray *after, gboolean is_counted, double least_effect);

/* Compares the costs of whole runs that were measured in pairs, one of each side. */
HlChange hl_judge_pairs (const GArray *before, const GArray *after, double least_effect);
/* Likewise, for pairs that were added until the verdict was sure. Its error rate holds if it is
 * asked only where hl_is_time_to_look() says so, and once at the end. */
HlChange hl_judge_pairs_so_far (const GArray *before, const GArray *after, double least_effect);
/* Likewise, for one of `n_comparisons` that share that error rate. */
HlChange hl_judge_pairs_among (const GArray *before,
                               const GArray *after,
                               double least_effect,
                               guint n_comparisons);
gboolean hl_is_time_to_look (guint n_pairs);

/* The least that the program itself can have cost, where one side was measured at `cost`. */
double hl_allowance_discount (const HlAllowance *self, HlSide side, double cost);
/* Widens the interval by all that the allowance can explain, and decides anew. */
HlChange
hl_change_widen (const HlChange *self, const HlAllowance *allowance, const HlCriteria *criteria);

/* Takes back the verdict, and keeps the figures. */
void hl_change_withhold (HlChange *self, HlDoubt doubt);
/* Whether its figures are of unlike things, so that no more executions would help. */
gboolean hl_change_is_void (const HlChange *self);
/* Whether it is faster or slower. */
gboolean hl_change_has_direction (const HlChange *self);

/* As in JSON; never translated. There is no string for HL_DOUBT_NONE. */
const char *hl_verdict_to_string (HlVerdict verdict);
const char *hl_doubt_to_string (HlDoubt doubt);
/* `text` may be NULL. One of a later release is taken for a failure. */
HlDoubt hl_doubt_from_string (const char *text);

G_END_DECLS
