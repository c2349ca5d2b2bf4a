/* Between the steps of a run. */

#pragma once

#include "analysis/compare/hl-verdict.h"
#include "run/hl-runner.h"
#include "run/project/hl-history.h"
#include "run/prove/hl-check.h"
#include "run/record/hl-recorder.h"

G_BEGIN_DECLS

/* One start of a program. */
typedef struct
{
  HlRepeat figures;
  HlOutcome *outcome; /* nullable */
  HlProfile *profile; /* nullable */
} HlExecution;

void hl_execution_clear (HlExecution *self);

/* The recorded executions of a run. */
typedef struct
{
  GArray *repeats;     /* HlRepeat */
  GPtrArray *profiles; /* the dictionary of each */
  HlOutcome *outcome;  /* of the first; nullable, like the next */
  HlProfile *first;
} HlSeries;

typedef struct
{
  const HlRunRequest *request;
  const HlRunConfig *config;
  HlRunProgress *progress; /* the request's, or the next */
  HlRunProgress unwatched;
  GCancellable *cancellable;
  HlRunResult *result;

  /* From the configuration. */
  const HlRecorder *recorder;
  char *folder;
  char *input; /* nullable */
  GStrv arguments;
  GStrv environment;
  GStrv launcher;
  guint n_repeats;      /* 0 if the user named no number */
  gint64 stop_after_us; /* 0 for never */

  char *scratch;          /* a private folder */
  char *program;          /* NULL until it is built, and when attaching */
  GPtrArray *executables; /* those that may have written a gmon.out, likeliest first */
  gboolean may_be_wrapper;
  gint64 started_us;
  const char *interruption; /* a sentence, or NULL */
  guint n_planned;          /* executions of the program; 0 until the first has ended */
  gint64 test_status;       /* or HL_UNKNOWN */

  HlSeries own;
  GStrv varying;         /* the parts of the result that differed in a repeat; nullable */
  gint64 unlike_wall_ns; /* the length of the repeat that was unlike the first; or HL_UNKNOWN */
  gint64 unlike_status;  /* that of a repeat that ended otherwise; or HL_UNKNOWN */

  HlStoredRun *baseline;  /* nullable */
  char *baseline_program; /* a copy of the baseline's, if it is to take turns with this one */
  GArray *turns[2];       /* HlRepeat, in pairs: of the baseline's program, and of this one */
} HlRun;

/* The request and the result must outlive the run. */
HlRun *hl_run_new (const HlRunRequest *request, HlRunResult *result, GCancellable *cancellable);
void hl_run_free (HlRun *run);

/* The steps of hl_runner_run(), in their order. The first builds the program and executes it once;
 * if that leaves no profile, it fails the result, and no other step may follow. */
gboolean hl_run_start (HlRun *run);
gboolean hl_run_wants_repeat (const HlRun *run);
void hl_run_repeat (HlRun *run);
void hl_run_take_turns (HlRun *run);
void hl_run_test (HlRun *run);
gboolean hl_run_store (HlRun *run);

/* Whether the user has asked for its end. */
gboolean hl_run_is_stopped (const HlRun *run);

/* These fail the run's result if they return FALSE. */
gboolean hl_run_read_config (HlRun *run);
gboolean hl_run_check_program (HlRun *run);
/* Executes the program under the recorder. It succeeds if that leaves a profile, whatever the
 * status. */
gboolean hl_run_record (HlRun *run, HlExecution *execution, HlRunResult *result);
/* Executes a program with no recorder. It succeeds if that ends by itself. */
gboolean hl_run_time (HlRun *run, const char *program, HlExecution *execution, HlRunResult *result);
/* Whether a further execution has the result and about the length of the first of its kind. If not,
 * the run's result gets the reason. `first` is NULL if no length is known. */
gboolean hl_run_accept_likeness (HlRun *run, const HlRepeat *first, const HlExecution *execution);
/* The same for the first execution of a confirmation, against the run that it is to confirm. */
gboolean hl_run_accept_confirmed (HlRun *run);
/* The program, its launcher and its arguments, as they are started. */
char *hl_run_dup_command (const HlRun *run);
char *hl_run_dup_command_line (HlRun *run, const char *program);
/* `executable` may be NULL. */
HlProfile *hl_run_load_path (const char *path, const char *executable, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlExecution, hl_execution_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRun, hl_run_free)

G_END_DECLS
