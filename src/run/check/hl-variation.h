/* What varies between executions of one and the same version, such as the lines that give timings.
 * These calls block. */

#pragma once

#include "run/check/hl-check.h"

G_BEGIN_DECLS

/* Each array ends with NULL. */
typedef struct
{
  GPtrArray *lines; /* regular expressions for the kinds of line that vary */
  GPtrArray *parts; /* the names of the parts of the result that vary in more than those lines */
} HlVariation;

/* Matches lines that give a time or a date. Such a line may be the same in a few executions by
 * chance. */
#define HL_TIMING_PATTERN                                                                          \
  "(?i:\\d ?([nmu]?s|secs?|seconds?|min)\\b|/s(ec)?\\b|time|elapsed|took|\\d:\\d\\d)"

HlVariation *hl_variation_new (void);
void hl_variation_free (HlVariation *self);

/* Adds all in which two executions of one version differ. */
void hl_variation_learn (HlVariation *self,
                         const HlOutcome *first,
                         const HlOutcome *later,
                         const HlRunConfig *config);
/* One regular expression for all of its lines; NULL if it has none. */
char *hl_variation_dup_lines (const HlVariation *self);

/* Checks the first results of two versions. What varies in the earlier is left unchecked, and what
 * varies in the later alone is a difference. */
HlCheck hl_variation_check (const HlVariation *of_before,
                            const HlOutcome *before,
                            const HlVariation *of_after,
                            const HlOutcome *after,
                            const HlRunConfig *config);

/* As hl_check_outcomes(), where `lines`, which may be NULL, matches those known to vary. */
HlCheck hl_check_varying_outcomes (const HlOutcome *before,
                                   const HlOutcome *after,
                                   const HlRunConfig *config,
                                   const char *const *parts,
                                   const char *lines);

G_END_DECLS
