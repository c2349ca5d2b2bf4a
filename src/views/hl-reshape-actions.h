/* The actions that reshape a document, or mark whose code its selection is. */

#pragma once

#include "state/hl-document.h"

G_BEGIN_DECLS

/* "toggle" (a transform), "apply" (a transform's word, to the selection), "my-code", "mark"
 * (HlMarkScope, and whether as the user's own) and "forget-marks". */
GSimpleActionGroup *hl_reshape_actions_new (HlDocument *document);

G_END_DECLS
