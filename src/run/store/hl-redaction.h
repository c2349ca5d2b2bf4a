/* Makes a run fit to be handed on: docs/run-files.md says what it loses. These calls block. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* The two dictionaries of a run. */
typedef struct
{
  GVariant *facts;
  GVariant *data;
} HlRunContents;

void hl_run_contents_clear (HlRunContents *self);

typedef struct
{
  HlRunContents shared;  /* for anyone */
  HlRunContents whole;   /* for its owner; it also remembers what was found to be private */
  GStrv sources;         /* the paths of those that `shared` holds */
  GStrv private_sources; /* and of those that only `whole` holds */
  gboolean hides_values; /* `shared` lacks some argument, flag or value of a variable */
} HlRedaction;

/* `folder`, which may be NULL, is where the sources of a run without a configuration are. Floating
 * variants are taken over. */
HlRedaction *hl_redaction_new (GVariant *facts, GVariant *data, const char *folder);
/* The same for data that was taken from a profile, and has no facts of its own. */
HlRedaction *
hl_redaction_new_for_part (GVariant *data, const HlProfile *original, const char *folder);
void hl_redaction_free (HlRedaction *self);
/* The keys of `whole` that `shared` lacks or has otherwise, and the run's id. */
HlRunContents hl_redaction_dup_private (const HlRedaction *self);

/* Returns the profile without private texts, with all its rows in place; itself if it has none. */
HlProfile *hl_redact_profile (HlProfile *profile, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlRunContents, hl_run_contents_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRedaction, hl_redaction_free)

G_END_DECLS
