/* A private copy of a project, in which its own build command can run with Hotline's flags.
 *
 * Files keep their dates, so the build remakes nothing that it would leave alone in the project.
 * Compiled files alone are dated long ago: it remakes those that it can, and links the others as
 * they are. Absolute paths in its rules are changed to lead into the copy. During a build nothing
 * in the copy leads to the user's files: what is too large to copy is missing. Between builds only
 * the sources and what the build made are kept, among links to the originals for the program's
 * sake. These calls block.
 */

#pragma once

#include "run/build/hl-build-survey.h"

G_BEGIN_DECLS

typedef struct _HlBuildCopy HlBuildCopy;

/* Fills the scope's `copy`, which stands for its `within`; no path of theirs may hold a link. What
 * an earlier build made is kept only if that had the same `recipe`. */
HlBuildCopy *hl_build_copy_new (const HlBuildScope *scope,
                                const char *recipe,
                                GCancellable *cancellable,
                                GError **error);
/* Takes the user's other files out again. */
void hl_build_copy_free (HlBuildCopy *self);

/* Whether nothing of an earlier build was kept. */
gboolean hl_build_copy_is_fresh (const HlBuildCopy *self);
/* Returns the text with the paths of the project and of compilers changed for the copy. */
char *hl_build_copy_relocate (const HlBuildCopy *self, const char *text);
/* Returns the path of something that rules name but that is too large to copy; or NULL. */
const char *hl_build_copy_get_missing_input (const HlBuildCopy *self);
/* Adds links to all that is not copied, if the kernel can keep a command from writing by them. */
void hl_build_copy_lend_rest (const HlBuildCopy *self);
/* Adds the words that keep the command after them from writing outside the copy, where the kernel
 * can. */
void hl_build_copy_confine (const HlBuildCopy *self, GStrvBuilder *words);
/* Puts back each source that the build has generated anew and differently, as it does after
 * remaking a generator. Returns whether there was any, so that the build must run again. */
gboolean hl_build_copy_restore_sources (const HlBuildCopy *self);
/* Returns the original of a program or library that the build has made with other machine code or
 * data, or NULL. */
const char *hl_build_copy_find_unlike (const HlBuildCopy *self);

/* Whether a path in a copy leads to a file that its build has compiled. */
gboolean hl_build_copy_has_made (const char *copy, const char *path);
/* Returns the copy that holds an absolute path, and sets the folder that it stands for; or NULL. */
char *hl_build_copy_find_top (const char *path, char **origin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlBuildCopy, hl_build_copy_free)

G_END_DECLS
