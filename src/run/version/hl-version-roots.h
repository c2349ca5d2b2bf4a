/* Finds the folders that make up the project of a run. These calls block briefly. */

#pragma once

#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* Whether it is the home folder, a folder for all such as /tmp, or one that the user cannot write
 * to. Most of what is in it has nothing to do with any one program. */
gboolean hl_folder_is_shared (const char *path);
/* Returns the top of the git work tree around a folder, unless that is shared; or NULL. */
char *hl_folder_find_repository (const char *folder);
/* Returns the folder of the sources that a CMake or Meson build folder was configured for; or NULL.
 */
char *hl_folder_find_sources (const char *build_folder);

/* Returns real paths, of which none lies in another: the run's folder or the repository around it,
 * and likewise the program's, its sources' and its input. Of a shared folder, it has only the files
 * that the command names. */
GStrv hl_version_find_roots (const HlRunConfig *config);
/* Returns the union of two such lists. */
GStrv hl_version_join_roots (const char *const *roots, const char *const *more);

G_END_DECLS
