/* What one execution of a program gave: its exit status, its output, and the files that it wrote.
 * A stored run has the digests among its facts, and the texts in files beside it. These calls
 * block. */

#pragma once

#include "model/record/hl-record.h"
#include "run/check/hl-check-rules.h"
#include "run/prove/hl-survey.h"

G_BEGIN_DECLS

/* What a part has in place of a digest. */
#define HL_DIGEST_DELETED "deleted"
#define HL_DIGEST_UNWRITTEN "unwritten" /* one of the files to check */

/* The output, or one file. */
typedef struct
{
  char *name;   /* from the run's folder, or absolute outside it; empty for the output */
  char *digest; /* without the lines to ignore; empty if it was not read */
  GBytes *text; /* followed by a NUL; NULL if it was not kept */
} HlOutcomePart;

typedef struct
{
  gint64 status;
  HlOutcomePart output; /* or, if the configuration names files to check, those */
  gboolean has_errors;  /* the output has standard error in it too */
  GArray *files;        /* HlOutcomePart, by name; NULL if they were not looked for */
  gboolean lacks_files; /* there were too many to look at all */
  char *unwritten;      /* a file to check that was not written; nullable, and not stored */
} HlOutcome;

/* Starts with the output of an execution that has just ended, and reads any files to check in its
 * place. `digest` is that of all the output, or empty if it could not be seen. `writes` are
 * those of a sealed execution, as hl_seal_list_writes() returns them, and NULL for a real one. */
HlOutcome *hl_outcome_new (const HlRunConfig *config,
                           gint64 started_us,
                           GHashTable *writes,
                           gint64 status,
                           const GString *output,
                           const char *digest);
/* Reads the files that have changed. `sources`, which may be NULL, is a set of paths that are none
 * of the result. */
void hl_outcome_add_files (HlOutcome *self,
                           const HlRunConfig *config,
                           const HlChanges *changes,
                           GHashTable *sources);
void hl_outcome_free (HlOutcome *self);

/* Whether the output, less the lines to ignore, is known to be empty. */
gboolean hl_outcome_is_silent (const HlOutcome *self, const HlCheckRules *rules);

/* Returns a text that is equal for two outcomes if their output and files are, to the byte. */
char *hl_outcome_dup_key (const HlOutcome *self);

/* The status and the output's digest are not added, as they are among a repeat's figures. */
void hl_outcome_add_to_facts (const HlOutcome *self, HlRunFacts *facts);
/* Returns the outcome of a stored run's first execution, without texts; or NULL if it has none. */
HlOutcome *hl_outcome_new_from_facts (const HlRunFacts *facts);

/* The texts of the run stored at `run_path`. Loading fills in those that the outcome lacks. */
gboolean hl_outcome_save_texts (const HlOutcome *self, const char *run_path, GError **error);
void hl_outcome_load_texts (HlOutcome *self, const char *run_path);
void hl_outcome_remove_texts (const char *run_path);
/* Returns the bytes that the texts take on disk. */
gint64 hl_outcome_measure_texts (const char *run_path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlOutcome, hl_outcome_free)

G_END_DECLS
