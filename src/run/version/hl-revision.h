/* Reads revisions out of a git repository. Its index, its branches and its work tree stay as they
 * are, and nothing is fetched. These calls block. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Returns what a git command prints, without its last newline. `arguments` follow "git". */
char *hl_git_ask (const char *repository,
                  const char *const *arguments,
                  GCancellable *cancellable,
                  GError **error);

/* Returns the whole hash of the commit that a name such as "HEAD~2" stands for. */
char *hl_revision_resolve (const char *repository, const char *name, GError **error);

/* Returns the paths of the tracked files in which the work tree differs from a commit, submodules
 * included. Those that the commit has are written to their own absolute paths under `folder`. */
GStrv hl_revision_export_changes (const char *repository,
                                  const char *commit,
                                  const char *folder,
                                  GCancellable *cancellable,
                                  GError **error);

/* Has git work in a copy of a work tree, with the repository's history and an index of its own. */
void hl_git_share_history (const char *repository, const char *copy);

G_END_DECLS
