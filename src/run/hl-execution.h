/* Executes a command once, and sees what it takes and what it gives. It knows nothing of recorders,
 * repeats or the history: record/hl-recording.h passes it a recorder's command line. These calls
 * block. */

#pragma once

#include "run/build/hl-built-program.h"
#include "run/check/hl-outcome.h"

G_BEGIN_DECLS

typedef struct
{
  HlOutcome *outcome; /* NULL if the command could not be started */
  HlRepeat figures;
  GPid pid;
  const char *interruption;  /* a sentence on why it was stopped; NULL if it ended by itself */
  gboolean is_timed_by_load; /* its times are those that hotline-load has taken */
  HlChanges changes;         /* its lists are NULL if files were not looked for */
  HlProfile *profile;        /* NULL unless a recorder left one */
} HlExecution;

typedef struct
{
  const char *const *argv;
  gboolean is_quiet;       /* its standard output is not shown */
  const char *load_report; /* nullable; the file that the command writes if it is hotline-load */

  /* Nullable. It is called ten times a second while the command runs. */
  void (*tick) (gpointer data);
  gpointer data;
} HlExecutionOptions;

/* Executes a command in the program's folder, with its environment and its input. It sets the
 * result's status, and fails the result unless the command succeeds or is stopped while it runs.
 * The outcome has no files until hl_execution_read_written_files() is called. */
HlExecution hl_execute (const HlBuiltProgram *program,
                        const HlExecutionOptions *options,
                        const HlRunControls *controls,
                        HlRunResult *result);
/* Adds the files that were written to the outcome. The user may save a source file while the
 * program runs, so those that `profile` names are left out. */
void hl_execution_read_written_files (HlExecution *self,
                                      const HlRunSetup *setup,
                                      const HlProfile *profile);

void hl_execution_clear (HlExecution *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlExecution, hl_execution_clear)

G_END_DECLS
