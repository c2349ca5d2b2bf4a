/* A profile as a GVariant dictionary, which does not depend on its layout in memory. The keys are
 * those of docs/run-files.md. Stored runs hold it, so a key never changes its meaning. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* Returns a floating "a{sv}". */
GVariant *hl_profile_encode (const HlProfile *profile);
/* Fills an empty builder. The dictionary may be of anyone's making. */
gboolean hl_profile_decode_into (GVariant *dictionary, HlBuilder *builder, GError **error);
HlProfile *hl_profile_decode (GVariant *dictionary, GError **error);

/* Each function returns a copy of a text, changed or not. */
typedef struct
{
  char *(*command) (gpointer data, const char *command);
  char *(*thread_name) (gpointer data, const char *name);
  char *(*text) (gpointer data, const char *text); /* a note, or the name of a part */
  gpointer data;
} HlTextFilter;

/* Passes every text that may hold a private value through the filter, without decoding the profile.
 * If any has changed, it replaces `*dictionary`, which is not floating, and returns TRUE. */
gboolean hl_profile_filter_texts (GVariant **dictionary, const HlTextFilter *filter);

G_END_DECLS
