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
  HlRunProgress *progress;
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

  HlSeries own;
  HlStoredRun *baseline; /* nullable */
  HlSeries rival;        /* the baseline's program, run in turns with this one */
} HlRun;

/* These fail the run's result if they return FALSE. */
gboolean hl_run_read_config (HlRun *run);
gboolean hl_run_check_program (HlRun *run);
/* Executes a program once. It adds to the series if that leaves a profile, whatever the status. */
gboolean hl_run_record (HlRun *run, const char *program, HlSeries *series, HlRunResult *result);
char *hl_run_dup_command_line (HlRun *run, const char *program);
gboolean hl_run_store (HlRun *run);

G_END_DECLS
