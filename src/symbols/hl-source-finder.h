/* Finds the source files that a profile names, which may have been built on another machine.
 * These calls block, and may be made on any thread.
 */

#pragma once

#include "model/hl-profile.h"
#include "symbols/hl-source-file.h"

G_BEGIN_DECLS

typedef struct
{
  char *path; /* of a regular file, of no more than HL_MAX_SOURCE_BYTES; NULL if it is not here */
  gint64 size;
  gint64 modified_us;
  /* The text that a stored run keeps, if the file differs from it or is not here; or NULL. */
  GBytes *stored;
  /* The stored text, or else the file, was changed after the program was built or run. */
  gboolean is_newer;
} HlSource;

/* `folder`, which may be NULL, is where the profile is. Returns NULL if the file is not found. */
HlSource *hl_source_find (const HlProfile *profile, HlId file, const char *folder);
void hl_source_free (HlSource *self);
/* The lines of the stored text, or else of the file, as valid UTF-8; NULL if it cannot be read. */
GStrv hl_source_dup_lines (const HlSource *self);

/* Remembers, for good, that the file which profiles call `recorded` is at `actual`. Files that lay
 * around the first are then looked for around the second. */
gboolean hl_source_learn (const char *recorded, const char *actual, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSource, hl_source_free)

G_END_DECLS
