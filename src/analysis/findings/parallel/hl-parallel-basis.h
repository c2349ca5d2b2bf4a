/* What the findings on parallel programs share. */

#pragma once

#include "analysis/findings/hl-detection-private.h"
#include "analysis/parallel/hl-wait-list.h"

G_BEGIN_DECLS

/* Returns the graph of the critical path, if findings are to rest on that rather than on `shown`;
 * otherwise NULL. */
HlCallGraph *hl_choose_critical_graph (const HlCallGraph *shown, GCancellable *cancellable);

/* The waits under the graph's query, which are listed once; NULL if cancelled. */
const HlWaitList *hl_detection_get_waits (HlDetection *self);

/* The part of their lives, below 1, for which the member threads neither ran nor were blocked.
 * It is 0 unless the sampler recorded them. */
double hl_measure_queued_part (const HlDetection *self, const guint8 *is_member);

/* Reports that threads wait for each other because they lack cores, and returns TRUE, if that is
 * so. `is_member` says for each thread whether it is one of them, and `share` is their waiting. */
gboolean
hl_detect_crowding (HlDetection *self, const guint8 *is_member, double share, gboolean is_mpi);

/* Adds a finding whose share is time that better sharing of the work would save. Such a finding
 * outranks hot code of a larger share, as no fix removes all of that. */
gboolean hl_detection_add_parallel (HlDetection *self, HlFinding finding);

/* Both take sums by location, and return a function's costliest line, or nowhere. The second
 * chooses the function with most, and sets its sum. */
HlFindingPlace
hl_find_place_in_function (const HlProfile *profile, GHashTable *by_location, HlId function);
HlFindingPlace
hl_find_costliest_place (const HlProfile *profile, GHashTable *by_location, double *function_sum);

HlFindingPlace hl_place_of_wait (HlWaitPlace place);

G_END_DECLS
