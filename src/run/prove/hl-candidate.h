/* A version that takes part in a proof or an experiment: its checkout, the command that starts it,
 * and what its executions have taken and given. These calls block. An error says what went wrong,
 * and quotes the command's last words. */

#pragma once

#include "run/check/hl-variation.h"
#include "run/seal/hl-checkout.h"
#include "run/version/hl-launch.h"

G_BEGIN_DECLS

typedef struct
{
  HlTestbed *testbed;
  HlCheckout *checkout; /* put the version's files into it before the build */
  HlRunConfig *config;
  HlRunSetup *setup;
  HlLaunch *launch; /* NULL until it is built */
  guint n_columns;  /* of the terminal for its output; 0 for a pipe */

  GArray *repeats;        /* HlRepeat: the executions that count */
  HlOutcome *outcome;     /* of the first of those; NULL before it */
  GHashTable *written;    /* the real paths that it wrote or deleted, but for caches; likewise */
  HlVariation *variation; /* in which later results differed from it */
  gboolean has_built;     /* its build, or its first execution, has compiled something */
  gint64 cold_ns;         /* the length of an execution that compiled what is kept; otherwise 0 */
  gint64 odd_status;      /* of an execution that ended otherwise than the first; or HL_UNKNOWN */
  guint n_executions;     /* those that do not count too */

  /* Private. */
  int log_fd;
  gboolean has_filled_disk;
  gboolean is_warm;   /* its caches are kept */
  GHashTable *caches; /* from the path of each that was written to a copy of it */
} HlCandidate;

/* Returns NULL after failing the result, as for a configuration that makes no sense. The testbed
 * must outlive it. */
HlCandidate *hl_candidate_new (HlTestbed *testbed,
                               const HlRunConfig *config,
                               GCancellable *cancellable,
                               HlRunResult *result);
void hl_candidate_free (HlCandidate *self);

/* Sets the launch, unless it is set. */
gboolean hl_candidate_build (HlCandidate *self, GCancellable *cancellable, GError **error);

/* Executes it once, with no recorder. It fails only if that cannot be done: see the outcome's
 * status, and `odd_status`. */
gboolean hl_candidate_execute (HlCandidate *self, GCancellable *cancellable, GError **error);
/* At its first start, Python compiles a changed module and "cargo run" a changed crate, and they
 * would do so at each. This keeps what the first execution has compiled, and returns whether there
 * was any. */
gboolean hl_candidate_keep_compiled (HlCandidate *self);
/* Before that, whether this path is among them. */
gboolean hl_candidate_has_compiled (const HlCandidate *self, const char *path);
/* Has the executions so far not count, as after a change to the checkout. */
void hl_candidate_start_over (HlCandidate *self);

/* Executes it once under the configuration's recorder, and returns the path of the run, which lies
 * in the testbed. With `wants_lines`, a program that lacks debug information is built with it. */
char *hl_candidate_record (HlCandidate *self,
                           gboolean wants_lines,
                           GCancellable *cancellable,
                           GError **error);

/* The line that best tells why its last command failed; or NULL. */
char *hl_candidate_dup_last_words (const HlCandidate *self);

/* Executes each candidate once. `order` has their positions, and is changed for the next round so
 * that no steady drift, and no place in the order, favours any. */
gboolean hl_candidates_take_round (HlCandidate *const *candidates,
                                   guint *order,
                                   guint n_candidates,
                                   GCancellable *cancellable,
                                   GError **error);

/* Makes a testbed for the roots, in which the commands of the configurations can write where they
 * say. `configs` ends with NULL. It fails as hl_testbed_new() does. */
HlTestbed *hl_testbed_new_for_configs (const char *const *roots,
                                       const HlRunConfig *const *configs,
                                       gboolean is_in_place,
                                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCandidate, hl_candidate_free)

G_END_DECLS
