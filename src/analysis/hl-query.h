/* What to look at in a profile. It names things rather than indexing them, so it outlives a reload.
 * A query is a value: change a copy, never one that has been handed on. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef struct
{
  char *metric; /* NULL for the profile's default */
} HlQuery;

HlQuery *hl_query_new (void);
HlQuery *hl_query_copy (const HlQuery *self);
void hl_query_free (HlQuery *self);
gboolean hl_query_equal (const HlQuery *a, const HlQuery *b);

/* Drops the parts that mean nothing for this profile, as after a reload. */
void hl_query_fit (HlQuery *self, const HlProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlQuery, hl_query_free)

G_END_DECLS
