/* The part of a tab that compares git revisions, or searches them for a slowdown. It asks which,
 * has the prover do the work, and says above the verdict what is on show.
 *
 * Signal: compared (const char *path, const char *baseline_path), when two runs are to be opened.
 */

#pragma once

#include "state/hl-prover.h"
#include "views/hl-workspace.h"

G_BEGIN_DECLS

#define HL_TYPE_REVISIONS (hl_revisions_get_type ())
G_DECLARE_FINAL_TYPE (HlRevisions, hl_revisions, HL, REVISIONS, GObject)

/* It borrows its arguments, so dispose of it before them. */
HlRevisions *hl_revisions_new (HlDocument *document,
                               HlSession *session,
                               HlProver *prover,
                               HlWorkspace *workspace);

/* Opens the dialog. The user must have agreed to run the session's configuration. */
void hl_revisions_ask (HlRevisions *self);

G_END_DECLS
