/* What stands out in a profile, in plain words. A wrong finding is worse than none. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  const char *kind; /* as in JSON; never translated */
  char *title;      /* one sentence */
  char *evidence;   /* nullable */
  char *advice;
  double share; /* of the whole, from 0 to 1 */
  /* It is about the profile itself, so its share is what is in doubt, not what could be saved. */
  gboolean is_caveat;
  gboolean has_other_scale; /* its share is one of time, which the metric need not be */

  HlId function; /* that is responsible, the user's own where possible; or HL_NONE */
  HlId file;     /* or HL_NONE */
  guint32 line;

  double uncovered; /* the part of the run that the profile lacks, if that is much; or 0 */
} HlFinding;

/* Returns HlFinding, the largest part of the run first. It reads the program's debug information,
 * and blocks. */
GArray *hl_findings_new (const HlCallGraph *graph);

/* The evidence, the most that a fix could save, and what to try. */
char *hl_finding_describe (const HlFinding *self, const HlCallGraph *graph);
/* NULL where there is no such figure, as for a caveat. */
char *hl_finding_describe_saving (const HlFinding *self, const HlCallGraph *graph);
/* What to say in place of an empty list. */
const char *hl_findings_get_none_text (const HlCallGraph *graph);

G_END_DECLS
