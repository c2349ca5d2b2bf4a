/* What a makefile says, as far as reading it tells: "make -n" and "make -p" run its $(shell) calls
 * and remake what it includes. Plain variables are expanded. Functions and included files are not
 * followed, and every branch of a condition counts. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _HlMakefile HlMakefile;

/* `text` may be NULL. `overrides` are NAME=VALUE words, as on make's command line; nullable. */
HlMakefile *hl_makefile_parse (const char *text, const char *const *overrides);
void hl_makefile_free (HlMakefile *self);

/* The names of the variables, in the order of their first assignments. */
const GPtrArray *hl_makefile_get_variables (const HlMakefile *self);
/* The words of a variable, without those that cannot be worked out. */
GStrv hl_makefile_dup_words (const HlMakefile *self, const char *variable);

/* The targets whose recipes link a program. */
const GPtrArray *hl_makefile_get_programs (const HlMakefile *self);
/* Whether a rule names this target, although the first rule does not lead straight to it. */
gboolean hl_makefile_needs_goal (const HlMakefile *self, const char *target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMakefile, hl_makefile_free)

G_END_DECLS
