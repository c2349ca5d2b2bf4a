/* What the critical path ran while a thread waited, and so what that wait was for. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct _HlMeanwhile HlMeanwhile;

/* Returns NULL if the profile has no critical path. The profile must outlive it. */
HlMeanwhile *hl_meanwhile_new (const HlProfile *profile);
void hl_meanwhile_free (HlMeanwhile *self);

/* The sample that is on the path at a time, or HL_NONE. */
HlId hl_meanwhile_find (const HlMeanwhile *self, gint64 time_ns);

/* Spreads an amount over the path, for as long as a waiting sample lasts. */
void hl_meanwhile_add (HlMeanwhile *self, HlId sample, gint64 amount);

typedef void (*HlMeanwhileFunc) (HlId sample, double amount, gpointer data);
/* Calls `function` for each sample of the path that has got something, and starts afresh. */
void hl_meanwhile_drain (HlMeanwhile *self, HlMeanwhileFunc function, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMeanwhile, hl_meanwhile_free)

G_END_DECLS
