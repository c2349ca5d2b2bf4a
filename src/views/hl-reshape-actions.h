/* The actions that transform the call graph of a document, or mark whose code its selection is. */

#pragma once

#include "state/hl-document.h"

G_BEGIN_DECLS

/* The actions, with their parameters:
 *   toggle (s)     adds or removes a whole transform, such as "group:module"
 *   apply (s)      toggles a transform such as "focus" on the selected function
 *   my-code        toggles the transform that charges libraries to their callers
 *   mark (ib)      marks the selection's HlMarkScope as the user's own code, or as not
 *   forget-marks
 */
GSimpleActionGroup *hl_reshape_actions_new (HlDocument *document);

G_END_DECLS
