/* Between the steps of a redaction. Those that return a boolean say whether they changed anything.
 */

#pragma once

#include "run/store/hl-mask.h"
#include "run/store/hl-redaction.h"

G_BEGIN_DECLS

/* Replaces a dictionary by one in which `key` has this value, or is missing if that is NULL. The
 * keys keep their order, so that a run which is handed on again stays the same file. */
gboolean hl_dictionary_set (GVariant **dictionary, const char *key, GVariant *value);

/* Fills both lists of sources. `folder` is absolute. */
void hl_redact_sources (HlRedaction *self, const char *folder);
gboolean hl_redact_texts (HlMask *mask, HlRunContents *run);
/* The same for the dictionary of one profile. */
gboolean hl_redact_tables (HlMask *mask, GVariant **profile);

G_END_DECLS
