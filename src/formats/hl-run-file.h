/* Reads and writes .hotline files. These calls block.
 *
 * Writing is atomic, and for the owner alone: on any failure, an earlier file stays as it was.
 * Beside a run's file may lie a private one, whose keys replace the run's own when it is opened. */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

gboolean hl_run_file_write (const char *path, const HlRecord *record, GError **error);
/* A run of one repeat, with no source. `repeat` may be NULL. */
gboolean hl_run_file_write_profile (const char *path,
                                    const HlProfile *profile,
                                    const HlRepeat *repeat,
                                    GError **error);
/* Writes the private file of the run at `path`: what `whole` has otherwise than `shared`. */
gboolean hl_run_file_write_private (const char *path,
                                    const HlRecord *whole,
                                    const HlRecord *shared,
                                    GError **error);
char *hl_run_file_dup_private_path (const char *path);

/* Takes little time, however large the run. */
HlRunFacts *hl_run_file_read_facts (const char *path, GError **error);
/* What the file itself holds, without its private one. */
HlRecord *hl_run_file_read_alone (const char *path, GError **error);
/* The profile that a file with this record opens as. */
HlProfile *hl_run_file_open_record (HlRecord *record, GError **error);

/* Likewise for a copy of the record that has other facts. */
HlProfile *
hl_run_file_open_with_facts (const HlRecord *record, const HlRunFacts *facts, GError **error);

/* These two change one fact of a file, and keep all else to the byte. */
gboolean hl_run_file_set_name (const char *path, const char *name, GError **error);
/* `key` is "ignore" or "ignore-files": that field's new value, which the run was not recorded with.
 */
gboolean
hl_run_file_set_rule (const char *path, const char *key, const char *value, GError **error);

G_END_DECLS
