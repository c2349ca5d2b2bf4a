/* Nothing records how make was called, so a proposed make command is only a guess. Until it has
 * given the chosen program in a private copy, it must not run in the user's folder. These calls
 * block. */

#pragma once

#include "model/record/hl-run-config.h"

G_BEGIN_DECLS

/* Notes that the configuration's build command is such a guess. Returns FALSE if it cannot. */
gboolean hl_build_note_guess (const HlRunConfig *config);
gboolean hl_build_is_guessed (const HlRunConfig *config);
void hl_build_confirm_guess (const HlRunConfig *config);

G_END_DECLS
