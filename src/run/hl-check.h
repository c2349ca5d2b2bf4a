/* Whether two runs gave the same result. A run's result is its standard output, or the files that
 * its configuration names. These calls block. */

#pragma once

#include "model/hl-run.h"
#include "run/hl-run-config.h"

G_BEGIN_DECLS

typedef enum
{
  HL_RESULT_UNCHECKED,
  HL_RESULT_SAME,
  HL_RESULT_DIFFERENT,
} HlResultVerdict;

typedef struct
{
  HlResultVerdict verdict;
  const char *summary; /* a few words, as in "same output"; NULL if there was nothing to check */
  char *detail;        /* the difference, or why it is unchecked; nullable */
} HlCheck;

/* Each side is a run's facts, which may be NULL, and the path of its file, which may be too. The
 * rules are those of the later run. */
HlCheck
hl_check_runs (GVariant *before, const char *before_path, GVariant *after, const char *after_path);
void hl_check_clear (HlCheck *self);

/* Fails if the tolerance or the lines to ignore make no sense. */
gboolean hl_check_validate_rules (const HlRunConfig *config, GError **error);
/* Sets the repeat's digest. `text` and `digest` come in as those of the output, and the text leaves
 * as that of the result. Returns the name of a file to check that was not written, or NULL. */
char *hl_check_digest_result (const HlRunConfig *config,
                              gint64 started_us,
                              GString *text,
                              GChecksum *digest,
                              HlRepeat *repeat);
/* Whether the repeats, HlRepeat, gave different results. */
gboolean hl_check_varies (const GArray *repeats);

/* The text of a result is kept in a file beside that of its run. `text` is NULL to keep none. */
char *hl_check_dup_result_path (const char *run_path);
gboolean hl_check_keep_result (const char *run_path, const GString *text, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCheck, hl_check_clear)

G_END_DECLS
