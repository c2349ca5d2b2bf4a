/* What came of a run: its profile, and what the user should know about it. */

#pragma once

#include "run/check/hl-check-rules.h"
#include "run/host/hl-host.h"

G_BEGIN_DECLS

/* An error or a warning, in words for the user. */
typedef struct
{
  char *text;
  char *remedy; /* nullable */
  char *path;   /* absolute, for a compiler's error; otherwise NULL */
  guint line;
  char *quote; /* a sentence that may hold some of the output, so is not stored; nullable */
  HlIgnoreRule ignore_rule; /* the rule that would set it aside */
} HlRunProblem;

typedef struct
{
  /* Why the run failed; NULL if it did not. */
  HlRunProblem *failure;
  /* HlRunProblem: the compiler's errors, and what the profile lacks. */
  GPtrArray *problems;
  /* The stored run. It is set also if the program failed or was stopped, but left a profile. */
  HlProfile *profile;
  char *path;          /* of its file; NULL if it could not be stored */
  char *baseline_path; /* of the run in the history to compare it with; nullable */
  gint64 status;       /* of the last execution, as in HlRepeat; HL_UNKNOWN without one */
  gboolean was_interrupted;
  gboolean is_on_host;      /* it can be collected from there later */
  gboolean was_unlike;      /* further executions were asked for, and stopped; a problem says why */
  gboolean has_wrong_field; /* the failure lies in a value of the configuration */
  gboolean failed_builds[2]; /* of a proof: the failure is that this side does not build */
} HlRunResult;

void hl_run_problem_free (HlRunProblem *problem);

HlRunResult *hl_run_result_new (void);
void hl_run_result_free (HlRunResult *self);

/* Keeps only the first failure, and returns FALSE. `remedy` may be NULL. */
gboolean hl_run_result_fail (HlRunResult *self, const char *remedy, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Fails it if the program's status, as in HlRepeat, is not 0. */
void hl_run_result_fail_for_status (HlRunResult *self, gint64 status);
/* The problem that is returned belongs to the result. */
HlRunProblem *hl_run_result_warn (HlRunResult *self, const char *remedy, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunResult, hl_run_result_free)

G_END_DECLS
