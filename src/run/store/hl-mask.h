/* Takes private values out of the texts of a run: those of environment variables, and whatever a
 * wrapper or a shell added to the command that the user typed. */

#pragma once

#include "model/hl-profile-variant.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

typedef struct _HlMask HlMask;

/* It knows the variables that `config` sets, and those that this process would pass on.
 * `found_earlier`, which may be NULL, is what a mask found in an environment that may be gone. */
HlMask *hl_mask_new (const HlRunConfig *config, const char *const *found_earlier);
void hl_mask_free (HlMask *self);

/* The values that it has taken out so far. */
GStrv hl_mask_list_found (const HlMask *self);

/* Returns a copy, with HL_LEFT_OUT for what is private. */
char *hl_mask_text (HlMask *self, const char *text);
/* Masks the texts of a profile. Of a command it keeps the program and the words that were typed,
 * and later texts lose the other words too. */
HlTextFilter hl_mask_get_filter (HlMask *self);
/* Keeps the compiler's name, and the flags that say how it optimised. */
char *hl_mask_compiler_flags (const char *flags);
/* The Environment field keeps only its names, and so cannot be run. */
HlRunConfig *hl_mask_config (HlMask *self, const HlRunConfig *config);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMask, hl_mask_free)

G_END_DECLS
