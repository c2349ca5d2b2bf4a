/* Makes a run fit to be handed on: docs/exporting.md says what it loses. These calls block. */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

typedef struct
{
  HlRecord *shared;      /* for anyone */
  HlRecord *whole;       /* for its owner; it also remembers what was found to be private */
  GStrv sources;         /* the paths of those that `shared` holds */
  GStrv private_sources; /* and of those that only `whole` holds */
  gboolean hides_values; /* `shared` lacks some argument, flag or value of a variable */
} HlRedaction;

/* For a record with facts. `folder`, which may be NULL, is where the sources of a run without a
 * configuration are. */
HlRedaction *hl_redaction_new (const HlRecord *record, const char *folder);
/* For a record that was taken from the profile `original`, and has no facts of its own. */
HlRedaction *
hl_redaction_new_for_part (const HlRecord *record, const HlProfile *original, const char *folder);
void hl_redaction_free (HlRedaction *self);

/* Returns the profile without private texts, with all its rows in place; itself if it has none. */
HlProfile *hl_redact_profile (HlProfile *profile, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRedaction, hl_redaction_free)

G_END_DECLS
