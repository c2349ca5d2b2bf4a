/* Copies of a program, which take turns with another build of it. These calls block. */

#pragma once

#include "model/hl-profile.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* Whether all of the user's own code is in this one file, as far as a run's profile tells. If not,
 * a copy would load today's libraries and modules, and start today's other programs. */
gboolean
hl_program_stands_alone (const char *program, const HlRunConfig *config, const HlProfile *profile);

/* The copy has the mode and the date of the original, and replaces any other file. */
gboolean hl_program_copy (const char *from, const char *to, GError **error);

G_END_DECLS
