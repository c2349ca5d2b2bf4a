/* All that is known of the loops of a function, for both programs to present. Making a report
 * blocks, and starts llvm-mca; any thread may do it. */

#pragma once

#include "analysis/code/hl-remarks.h"
#include "run/loops/hl-mca.h"

G_BEGIN_DECLS

typedef struct
{
  HlListing *listing;
  HlLoops *loops;
  GPtrArray *remarks;     /* HlRemark */
  GPtrArray *predictions; /* as hl_predict_loops() returns them */
} HlLoopReport;

/* One thing to say of a loop. */
typedef struct
{
  const char *title;
  const char *explanation;
  char *text;
} HlLoopFact;

/* `folder`, which may be NULL, is where the profile is. */
HlLoopReport *hl_loop_report_new (HlCallGraph *graph,
                                  HlId function,
                                  const char *folder,
                                  GCancellable *cancellable,
                                  GError **error);
void hl_loop_report_free (HlLoopReport *self);

/* Nullable. */
const HlPrediction *hl_loop_report_get_prediction (const HlLoopReport *self, HlId loop);
/* Returns an array of HlLoopFact. */
GArray *hl_loop_report_describe (const HlLoopReport *self, HlId index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLoopReport, hl_loop_report_free)

G_END_DECLS
