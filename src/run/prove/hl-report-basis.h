/* The sentences of a report that say what its verdict rests on. Each may be empty. */

#pragma once

#include "run/prove/hl-offer.h"

G_BEGIN_DECLS

/* Whether either run had a load command. */
gboolean hl_report_is_of_load (const HlRunFacts *before, const HlRunFacts *after);

/* For an undecided verdict: why, and what would decide it. */
char *hl_report_describe_basis (const HlJudgement *judgement,
                                const HlOffer *offer,
                                const HlRunFacts *before,
                                const HlRunFacts *after);
/* As in "Changed: core.c, core.h." */
char *hl_report_describe_changed (const HlRunFacts *before, const HlRunFacts *after);

/* Lists the first few of the names, which end with NULL. */
char *hl_report_list_names (const char *const *names);

G_END_DECLS
