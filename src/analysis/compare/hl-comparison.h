/* How one set of repeats differs from another, in the whole and in each function. Immutable. */

#pragma once

#include <math.h>

#include "analysis/compare/hl-evidence.h"
#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  HlId function[2]; /* in each side's graph; either may be HL_NONE */
  HlChange change;  /* of its self cost */
  HlChange total;   /* of its total; a side's figure is NAN if its format does not tell */
  guint8 is_total_estimated : 1; /* on either side */
  /* Its total explains the change better than self costs do. One row at most in each direction. */
  guint8 is_credited : 1;
} HlFunctionChange;

typedef struct
{
  HlCallGraph *graphs[2]; /* of the first profile of each side */
  const char *counted;    /* the metric's name, or NULL if it is a time */
  const char *judged;     /* the name of what `run` judges, or NULL if that is time as such */
  gboolean is_elapsed;    /* the run is judged by its elapsed time, not by the metric's sum */
  gboolean can_use_turns; /* executions with no recorder would measure what `run` judges */
  HlJudgement run;

  guint n_rows;
  HlFunctionChange *rows; /* the greatest change first: in self cost, or in total if credited */
  HlId *row_of[2]; /* for each function of a graph; HL_NONE if it costs nothing on both sides */
} HlComparison;

/* Each side is a list of HlProfile, in which a stored run stands for all of its repeats. It fails
 * if they measure different things, or if the context is cancelled. A metric that the query names
 * decides the verdict; otherwise a timed run is judged by its elapsed time. `query` and `context`
 * may be NULL. */
HlComparison *hl_comparison_new (const GPtrArray *before,
                                 const GPtrArray *after,
                                 const HlQuery *query,
                                 double least_effect,
                                 const HlContext *context,
                                 GError **error);
HlComparison *hl_comparison_ref (HlComparison *self);
void hl_comparison_unref (HlComparison *self);

const HlFunction *hl_comparison_get_function (const HlComparison *self,
                                              const HlFunctionChange *row);
/* Whether a row's self cost or total became faster or slower, as `verdict` says, by enough to be
 * worth naming. */
gboolean
hl_comparison_is_notable (const HlComparison *self, const HlChange *change, HlVerdict verdict);

static inline double
hl_change_get_difference (const HlChange *self)
{
  return self->after - self->before;
}

/* A total that is unknown or estimated is not judged. */
static inline gboolean
hl_function_change_has_total_verdict (const HlFunctionChange *row)
{
  return !row->is_total_estimated && !isnan (hl_change_get_difference (&row->total));
}

/* The side whose function stands for a row: the later one, unless the function is gone. */
static inline HlSide
hl_function_change_get_side (const HlFunctionChange *row)
{
  return row->function[HL_AFTER] != HL_NONE ? HL_AFTER : HL_BEFORE;
}

/* The cost of one sample, or 0 if costs are not sampled. */
double hl_get_sample_weight (const HlCallGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlComparison, hl_comparison_unref)

G_END_DECLS
