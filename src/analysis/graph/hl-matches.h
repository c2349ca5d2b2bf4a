/* The functions whose names hold some text, and what they cost together. Immutable. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  const guint8 *is_match; /* for each function of the profile */
  guint n_matches;        /* among the listed functions */
  gint64 total;           /* a match inside another counts once */
  gboolean is_estimated;
} HlMatches;

/* Letter case is ignored. Takes time in proportion to the profile. Returns NULL if cancelled. */
HlMatches *hl_matches_new (const HlCallGraph *graph, const char *text, GCancellable *cancellable);
HlMatches *hl_matches_ref (HlMatches *self);
void hl_matches_unref (HlMatches *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMatches, hl_matches_unref)

G_END_DECLS
