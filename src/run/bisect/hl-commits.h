/* Reads the history of a git repository, and changes nothing in it. Commits are named by their
 * whole hashes. These calls block. */

#pragma once

#include "run/hl-run-result.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* Its texts are valid UTF-8, and anyone may have written them. */
typedef struct
{
  char *hash;
  char *name; /* a branch, a tag, or the start of the hash: git takes it for this commit */
  char *author;
  char *date; /* as in 2024-03-09 */
  char *subject;
  GStrv parents;
} HlCommit;

HlCommit *hl_commit_read (const char *repository,
                          const char *hash,
                          GCancellable *cancellable,
                          GError **error);
HlCommit *hl_commit_copy (const HlCommit *self);
void hl_commit_free (HlCommit *self);

/* Returns the repository of a configuration's project, in which it looks up two revisions. It
 * returns NULL after failing the result. `hashes` may be NULL; free its texts. */
char *hl_commits_resolve (const HlRunConfig *config,
                          const char *const names[2],
                          char *hashes[2],
                          HlRunResult *result);

/* Returns the latest commit that both descend from. Each descends from itself. */
char *hl_commits_find_fork (const char *repository,
                            const char *first,
                            const char *second,
                            GCancellable *cancellable,
                            GError **error);
/* Returns a line of descent from a commit to a later one, with both. At a merge, it keeps to the
 * first parent that descends from `oldest`. */
GStrv hl_commits_list_line (const char *repository,
                            const char *oldest,
                            const char *newest,
                            GCancellable *cancellable,
                            GError **error);

/* Returns HlCommit for a user to choose from: the latest commits, then branches, then tags. */
GPtrArray *
hl_commits_list_choices (const char *repository, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCommit, hl_commit_free)

G_END_DECLS
