/* Builds a program, runs it under a recorder, and stores the run. The program starts once, unless
 * the user has asked for more. */

#pragma once

#include "run/hl-run-controls.h"
#include "run/hl-run-result.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* What to do about a batch job that has not ended. */
typedef enum
{
  HL_JOB_WAIT,
  HL_JOB_LEAVE,
  HL_JOB_STOP,
} HlJobPatience;

typedef struct
{
  const HlRunConfig *config;
  int terminal_fd;         /* as in HlHostCommand */
  const char *output;      /* the file to write; NULL for the project's history */
  HlRunProgress *progress; /* nullable; without it, no live profile is made */
  gboolean is_for_owner;   /* `output` gets its private data and its texts beside it */
  /* Nullable. It is set, atomically, once a key such as Ctrl+C has signalled the program. */
  const int *was_signalled;

  /* Nullable: the id of a run to collect from its host, in place of a new one. That has its own
   * configuration and output, as in remote/hl-ticket.h. */
  const char *ticket;
  HlJobPatience patience;
} HlRunRequest;

/* Blocks. Cancelling stops the program, and keeps its profile up to then. */
HlRunResult *hl_runner_run (const HlRunRequest *request, GCancellable *cancellable);

/* The command line that a run would execute, or NULL after failing the result with what is wrong in
 * the configuration. It reads files, and so blocks briefly, but starts no process (except that a
 * Flatpak asks for the host's environment, once in its life). */
char *hl_runner_dup_command_line (const HlRunConfig *config, HlRunResult *result);

/* Tries whether the configuration's recorder can work on this machine, and fails the result with
 * the remedy if it cannot. It blocks, as it may start the recorder's tool, but runs nothing of the
 * user's, and attaches to no process. When cancelled, it may return FALSE with no failure.
 *
 * It depends only on `recorder`, and on that recorder's `probed_fields`: `preset` for perf,
 * and `program` and `folder` for cProfile. Its failure explains more than
 * that of hl_runner_dup_command_line(), unless the latter `has_wrong_field`. */
gboolean
hl_runner_probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable);
/* Whether the answer of hl_runner_probe() for one configuration holds for the other too. */
gboolean hl_runner_needs_same_probe (const HlRunConfig *config, const HlRunConfig *other);

G_END_DECLS
