/* Writes .hotline files, and reads their facts without their data. These calls block.
 *
 * Writing is atomic, and for the owner alone: on any failure, an earlier file stays as it was.
 * Floating variants are taken over.
 */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

gboolean hl_run_file_write (const char *path, GVariant *facts, GVariant *data, GError **error);
/* A run of one repeat, with no source. `repeat` is a dictionary from hl_repeat_encode(), or NULL.
 */
gboolean hl_run_file_write_profile (const char *path,
                                    const HlProfile *profile,
                                    GVariant *repeat,
                                    GError **error);

/* Beside a run file may lie a private one, whose keys replace its own when it is opened or
 * its facts are read. */
char *hl_run_file_dup_private_path (const char *path);

/* The profile that a file with these dictionaries opens as. */
HlProfile *hl_run_file_decode (GVariant *facts, GVariant *data, GError **error);
/* Reads this file alone. `data` may be NULL. The caller frees `facts`, even after a failure. */
gboolean hl_run_file_read (const char *path, GVariant **facts, GVariant **data, GError **error);
GVariant *hl_run_file_read_facts (const char *path, GError **error);
/* Changes one fact, and keeps all else. */
gboolean hl_run_file_set_fact (const char *path, const char *key, GVariant *value, GError **error);

G_END_DECLS
