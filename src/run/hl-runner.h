/* Builds a program, runs it under a recorder, and stores the run. The program starts once, unless
 * the user has asked for more. */

#pragma once

#include "run/hl-run-result.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

typedef enum
{
  HL_RUN_STAGE_BUILDING,
  HL_RUN_STAGE_RECORDING,
  HL_RUN_STAGE_TIMING,
  HL_RUN_STAGE_TIMING_BASELINE,
  HL_RUN_STAGE_LOADING,
} HlRunStage;

/* Shared with another thread, which reads and writes it atomically. It starts as zeros. */
typedef struct
{
  /* From the runner. */
  int stage;
  int repeat;      /* from 0 */
  int n_repeats;   /* 0 until it is known */
  HlProfile *live; /* the profile so far, for whoever takes it out; or NULL */

  /* To the runner. */
  int pause_toggles; /* each step up pauses or resumes the recording */
  int was_typed_to;  /* such a run cannot be confirmed, as it would need typing again */
} HlRunProgress;

/* An order to settle, by more executions, how one stored run differs from another. */
typedef struct
{
  char *baseline_id;
  char *run_id;
  /* The user has agreed that the baseline's program is started too, on their files. */
  gboolean may_run_baseline;
} HlConfirmation;

HlConfirmation *hl_confirmation_new (const HlRunFacts *baseline_facts,
                                     const HlRunFacts *run_facts,
                                     gboolean may_run_baseline);
void hl_confirmation_free (HlConfirmation *self);

typedef struct
{
  const HlRunConfig *config;
  int terminal_fd;                    /* as in HlHostCommand */
  const char *output;                 /* the file to write; NULL for the project's history */
  HlRunProgress *progress;            /* nullable; without it, no live profile is made */
  const HlConfirmation *confirmation; /* nullable */
  /* Nullable. It is set, atomically, once a key such as Ctrl+C has signalled the program. */
  const int *was_signalled;
} HlRunRequest;

/* Blocks. Cancelling stops the program, and keeps its profile up to then. */
HlRunResult *hl_runner_run (const HlRunRequest *request, GCancellable *cancellable);

/* The command line that a run would execute, or NULL after failing the result with what is wrong in
 * the configuration. It reads files, and so blocks briefly, but starts no process (except that a
 * Flatpak asks for the host's environment, once in its life). */
char *hl_runner_dup_command_line (const HlRunConfig *config, HlRunResult *result);

/* Tries whether the configuration's recorder can work on this machine, and fails the result with
 * the remedy if it cannot. It blocks, as it may start the recorder's tool, but runs nothing of the
 * user's. When cancelled, it may return FALSE with no failure.
 *
 * It depends only on `recorder`, and on that recorder's `probed_fields`: `preset` for perf,
 * `attach` for the sampler, and `program` and `folder` for cProfile. Its failure explains more than
 * that of hl_runner_dup_command_line(), unless the latter `has_wrong_field`. */
gboolean
hl_runner_probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable);
/* Whether the answer of hl_runner_probe() for one configuration holds for the other too. */
gboolean hl_runner_needs_same_probe (const HlRunConfig *config, const HlRunConfig *other);

/* TRANSITIONAL */
char *hl_runner_explain (const HlRunConfig *config, HlRunResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlConfirmation, hl_confirmation_free)

G_END_DECLS
