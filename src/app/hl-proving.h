/* The part of a tab that proves the run on show against its baseline: unasked after a run, where
 * that is sealed and short, and otherwise when the user takes the report's offer.
 *
 * Actions: prove, stop-proof.
 */

#pragma once

#include <gtk/gtk.h>

#include "state/hl-prover.h"

G_BEGIN_DECLS

#define HL_TYPE_PROVING (hl_proving_get_type ())
G_DECLARE_FINAL_TYPE (HlProving, hl_proving, HL, PROVING, GObject)

/* It borrows its arguments, so dispose of the prover first, and then of it before the others. Its
 * dialogs open over `parent`. */
HlProving *hl_proving_new (HlDocument *document,
                           HlSession *session,
                           HlProver *prover,
                           GtkWidget *parent,
                           GActionMap *actions);

G_END_DECLS
