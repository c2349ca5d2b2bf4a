/* Does the proofs of one tab, one at a time and off the main thread, and shows their progress in
 * the tab's document. A run of the tab's session ends a proof at once. */

#pragma once

#include "state/hl-document.h"
#include "state/hl-session.h"

G_BEGIN_DECLS

typedef struct
{
  /* Runs on a worker, and may touch only `input`. It returns NULL after failing the result. */
  gpointer (*work) (gpointer input, const HlRunControls *controls, HlRunResult *result);
  /* Runs on the main thread, unless the proof was stopped. `product` may be NULL. */
  void (*done) (gpointer owner, gpointer input, gpointer product, const HlRunResult *result);
  /* Nullable. It runs on the main thread during the work, and returns which of several proofs that
   * is at; or NULL. */
  char *(*describe_step) (gconstpointer input);
  /* These may run on either thread. */
  GDestroyNotify free_input;
  GDestroyNotify free_product;
} HlProofKind;

#define HL_TYPE_PROVER (hl_prover_get_type ())
G_DECLARE_FINAL_TYPE (HlProver, hl_prover, HL, PROVER, GObject)

/* It borrows its arguments, so dispose of it before them. That stops any proof. */
HlProver *hl_prover_new (HlDocument *document, HlSession *session);

/* Takes `input`, and stops any earlier proof. `kind` and `owner` must outlive the proof. */
void hl_prover_start (HlProver *self, gpointer owner, const HlProofKind *kind, gpointer input);
void hl_prover_stop (HlProver *self);
/* The input of the proof that is going on, if that is of this kind; or NULL. */
gconstpointer hl_prover_get_input (HlProver *self, const HlProofKind *kind);

G_END_DECLS
