/* Whether two executions, or two stored runs, gave the same result. These calls block. */

#pragma once

#include "run/check/hl-outcome.h"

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
  const char *summary; /* a few words, as in "same output"; NULL if neither side has a result */
  char *detail;        /* the difference, or why it is unchecked; nullable */
  char *compared;      /* sentences on what was compared, and what was not; nullable */
  HlIgnoreRule ignore_rule; /* the rule that would set aside the difference in `detail` */
  GStrv differing;          /* the names of all parts that differ; nullable */
} HlCheck;

/* `varying` names the parts that are known to differ by themselves; it may be NULL. */
HlCheck hl_check_outcomes (const HlOutcome *before,
                           const HlOutcome *after,
                           const HlRunConfig *config,
                           const char *const *varying);
/* Describes two exit statuses that differ. */
HlCheck hl_check_statuses (gint64 before, gint64 after);
/* Each side is a run's facts, and the path of its file, which may be NULL. The
 * rules are those of the later run. */
HlCheck hl_check_runs (const HlRunFacts *before,
                       const char *before_path,
                       const HlRunFacts *after,
                       const char *after_path);
void hl_check_clear (HlCheck *self);

/* Adds a rule to those that the stored run at `path` was recorded with. */
gboolean hl_check_add_rule (const char *path, const HlIgnoreRule *rule, GError **error);

/* Lists the first few names, as in "a.csv, b.csv, c.csv and 12 more". */
char *hl_check_list_names (const GPtrArray *names);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCheck, hl_check_clear)

G_END_DECLS
