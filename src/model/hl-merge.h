/* Adds several profiles up into one, as for the ranks or processes of a job. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* Sums profiles, such as those of the ranks of one job, into one that keeps them as its parts.
 * The ranks of a job keep their places in time, and get one critical path; the times of other parts
 * are counted from their own starts. It has only the metrics that all of them have.
 * It fails if their costs are of different kinds. */
HlProfile *hl_merge_profiles (const HlPart *parts, guint n_parts, GError **error);

G_END_DECLS
