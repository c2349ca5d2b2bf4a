/* Findings in plain words, the same in the window and on the command line.
 * analysis/findings/hl-finding.h says how to add one. */

#pragma once

#include "analysis/findings/hl-findings.h"

G_BEGIN_DECLS

/* Each is translated, and made of whole sentences. */
typedef struct
{
  char *title;    /* one sentence */
  char *evidence; /* nullable */
  char *saving;   /* the most that a fix could save; NULL without such a figure, as in a caveat */
  const char *advice; /* static */
} HlFindingWords;

/* `graph` is the one in which the finding was detected. This may take time in proportion to the
 * profile, and any thread may call it. */
HlFindingWords *hl_finding_words_new (const HlFinding *finding, const HlCallGraph *graph);
void hl_finding_words_free (HlFindingWords *self);
/* The evidence, the saving and the advice, as one paragraph. */
char *hl_finding_words_dup_detail (const HlFindingWords *self);

/* The finding's name for scripts, as in JSON: never translated, and shared by related types.
 * docs/reading.md lists the kinds. */
const char *hl_finding_get_kind (const HlFinding *finding);

/* As in "print_board, life.c:88"; NULL for nowhere. */
char *hl_phrase_place (const HlProfile *profile, HlFindingPlace place);

/* What to say in place of an empty list of findings. */
const char *hl_present_no_findings (const HlCallGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlFindingWords, hl_finding_words_free)

G_END_DECLS
