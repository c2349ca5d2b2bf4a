/* All that is said of a run against its baseline. The window's banner, the history and the gate
 * for CI present the same report. These calls block. */

#pragma once

#include "analysis/compare/hl-comparison.h"
#include "model/record/hl-record.h"
#include "run/check/hl-check.h"
#include "run/prove/hl-offer.h"
#include "run/prove/hl-proof.h"

G_BEGIN_DECLS

typedef enum
{
  HL_REPORT_NEUTRAL,
  HL_REPORT_BETTER,
  HL_REPORT_WORSE,
  HL_REPORT_WRONG, /* the result differs */
} HlReportTone;

typedef struct
{
  const HlRunFacts *facts; /* as from hl_profile_get_run_facts() */
  const char *path;        /* nullable */
} HlReportedRun;

typedef struct
{
  HlJudgement judgement;
  HlCheck check;
  HlReportTone tone;
  HlOffer offer;
  /* Its figures cover a load command, and show no difference. If that runs for a fixed time, they
   * would show none whatever the server did. */
  gboolean may_hide_change;

  /* For people. Each may be empty. */
  char *brief;     /* as in "38% faster, same output" */
  char *verdict;   /* a sentence, with the costs */
  char *basis;     /* what the verdict rests on, or what would decide it */
  char *changed;   /* the files in which the versions differ */
  char *functions; /* where the difference lies */
  char *result;    /* as in "Result: same output.", or a warning with the difference */
  char *remarks;   /* on what was compared */

  /* With an offer to run in place: a list of the files that either run wrote or deleted; NULL for
   * none. */
  char *written;
} HlReport;

/* Each of the `n_after` later runs is checked against the earlier one. Without a `comparison`, the
 * report is of the first of them, by its default metric, and names no functions. */
HlReport *hl_report_new (const HlReportedRun *before,
                         const HlReportedRun *after,
                         guint n_after,
                         const HlComparison *comparison);
/* `comparison`, which may be NULL, is of the proof's profiles. */
HlReport *
hl_report_new_for_proof (const HlProof *proof, const HlComparison *comparison, double least_effect);
/* Adds a failed version's last words to the basis. `quote` may be NULL. */
void hl_report_add_quote (HlReport *self, const char *quote);
void hl_report_free (HlReport *self);

typedef enum
{
  HL_GATE_PASSED,
  HL_GATE_FAILED,
  HL_GATE_UNDECIDED,
} HlGateOutcome;

/* The gate for CI. `limit` is the share by which the cost may grow. `reason` is set unless it
 * passes. */
HlGateOutcome hl_report_apply_gate (const HlReport *self, double limit, const char **reason);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlReport, hl_report_free)

G_END_DECLS
