/* Between the steps of a run. */

#pragma once

#include "run/hl-history.h"
#include "run/hl-recorder.h"
#include "run/hl-runner.h"

G_BEGIN_DECLS

/* The executions of one program. */
typedef struct
{
  GArray *repeats;     /* HlRepeat */
  GPtrArray *profiles; /* the dictionary of each */
  GString *result;     /* the text of the first one's result, cut at HL_MAX_TRANSCRIPT_BYTES */
  HlProfile *first;    /* nullable */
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
  guint n_repeats;      /* 0 for as many as fit in a few seconds */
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
  HlStoredRun *baseline; /* nullable */
  char *rival_program;   /* a copy of the baseline's, run in turns with this one; nullable */
  HlSeries rival;
} HlRun;

/* The request and the result must outlive the run. */
HlRun *hl_run_new (const HlRunRequest *request, HlRunResult *result, GCancellable *cancellable);
void hl_run_free (HlRun *run);

/* The steps of hl_runner_run(), in their order. The first builds the program and executes it once;
 * if that leaves no profile, it fails the result, and no other step may follow. */
gboolean hl_run_start (HlRun *run);
gboolean hl_run_wants_repeat (const HlRun *run);
void hl_run_repeat (HlRun *run);
void hl_run_test (HlRun *run);
gboolean hl_run_store (HlRun *run);

/* Whether the user has asked for its end. */
gboolean hl_run_is_stopped (const HlRun *run);

/* These fail the run's result if they return FALSE. */
gboolean hl_run_read_config (HlRun *run);
gboolean hl_run_check_program (HlRun *run);
/* Executes a program once. It adds to the series if that leaves a profile, whatever the status. */
gboolean hl_run_record (HlRun *run, const char *program, HlSeries *series, HlRunResult *result);
char *hl_run_dup_command_line (HlRun *run, const char *program);
/* `executable` may be NULL. */
HlProfile *hl_run_load_path (const char *path, const char *executable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRun, hl_run_free)

G_END_DECLS
