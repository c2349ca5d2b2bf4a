/* The search for the first slow commit in a line of them. It only chooses and concludes: the caller
 * measures. */

#pragma once

#include "analysis/compare/hl-verdict.h"

G_BEGIN_DECLS

typedef enum
{
  HL_STEP_GOOD,
  HL_STEP_BAD,
  HL_STEP_UNDECIDED, /* it was measured, and may be either */
  HL_STEP_SKIPPED,   /* it could not be measured */
} HlStepVerdict;

/* Judges a commit by its change from the good one. `slowdown` is the share by which the bad one
 * costs more than that. */
HlStepVerdict hl_step_judge (const HlChange *change, double slowdown);
/* As in JSON; never translated. */
const char *hl_step_verdict_to_string (HlStepVerdict verdict);

/* Commits are known by their places in the line, the oldest first. The first slow one lies after
 * `good`, and no later than `bad`. */
typedef struct
{
  guint good;
  guint bad;
  gboolean *was_tried; /* private */
} HlBisectSearch;

/* The first of the commits is good, and the last is bad. */
HlBisectSearch hl_bisect_search_start (guint n_commits);
void hl_bisect_search_clear (HlBisectSearch *self);

/* Returns the commit to measure next, or HL_NONE if all that are left have been tried. */
guint hl_bisect_search_choose (const HlBisectSearch *self);
void hl_bisect_search_note (HlBisectSearch *self, guint place, HlStepVerdict verdict);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlBisectSearch, hl_bisect_search_clear)

G_END_DECLS
