/* Finds the source files that a profile names, which may have been built on another machine.
 * These calls block, and may be made on any thread.
 */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

#define HL_MAX_SOURCE_BYTES (64 << 20)

typedef struct
{
  char *path;        /* of a regular file, of no more than HL_MAX_SOURCE_BYTES */
  gboolean is_newer; /* it was changed after the profile was recorded */
} HlSource;

/* `folder`, which may be NULL, is where the profile is. Returns NULL if the file is not found. */
HlSource *hl_source_find (const HlProfile *profile, HlId file, const char *folder);
void hl_source_free (HlSource *self);

/* Remembers, for good, that the file which profiles call `recorded` is at `actual`. Files that lay
 * around the first are then looked for around the second. */
gboolean hl_source_learn (const char *recorded, const char *actual, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSource, hl_source_free)

G_END_DECLS
