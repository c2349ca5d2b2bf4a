/* What the readers of profiles in JSON have in common, beyond the syntax. */

#pragma once

#include "formats/io/hl-json.h"
#include "model/hl-builder.h"

G_BEGIN_DECLS

/* No time is further from 0 than this, so the sum or difference of two cannot overflow. */
#define HL_MAX_TIME_NS (G_MAXINT64 / 4)

/* Returns NULL unless the value is a string with some text. */
const char *hl_json_intern_string (const HlJsonValue *value, HlBuilder *builder);
/* Returns `fallback` unless the value is a number from 0 to G_MAXINT32. */
guint32 hl_json_get_natural (const HlJsonValue *value, guint32 fallback);
/* Returns HL_UNKNOWN unless the value is a time within the limit. */
gint64 hl_json_get_microseconds_as_ns (const HlJsonValue *value);

/* Returns the file of a script's URL, which for a local one is its path. Returns HL_NONE for NULL.
 */
HlId hl_json_intern_url (HlBuilder *builder, const char *url);

/* Ends a load. `damage`, which may be NULL, becomes the error if no sample was read, and otherwise
 * a note. `why_empty` is the note for a whole file without samples; it is NULL if the reader did
 * not even find the list that would hold them, which is an error. */
gboolean
hl_json_conclude (HlBuilder *builder, const GError *damage, const char *why_empty, GError **error);

G_END_DECLS
