/* Only git's plumbing is asked, whose output the user's settings do not change. */

#include "run/bisect/hl-commits.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "run/prove/hl-proof-layout.h"
#include "run/version/hl-revision.h"

/* The fields of an HlCommit, with a unit separator between them. The subject comes last, as it may
 * hold anything. */
#define SEPARATOR "\x1f"
#define N_FIELDS 6
#define COMMIT_FORMAT "--format=%H%x1f%h%x1f%P%x1f%an%x1f%as%x1f%s"
/* An annotated tag has its commit's fields behind an asterisk. */
#define PEELED(field) "%(if)%(*objectname)%(then)%(*" field ")%(else)%(" field ")%(end)"
#define REFERENCE_FORMAT                                                                           \
  "--format=" PEELED ("objectname") "%1f%(refname:short)%1f" PEELED ("parent") "%1f" PEELED (      \
      "authorname") "%1f" PEELED ("authordate:short") "%1f" PEELED ("subject")

HlCommit *
hl_commit_copy (const HlCommit *self)
{
  HlCommit *copy = g_new (HlCommit, 1);

  *copy = (HlCommit){ .hash = g_strdup (self->hash),
                      .name = g_strdup (self->name),
                      .author = g_strdup (self->author),
                      .date = g_strdup (self->date),
                      .subject = g_strdup (self->subject),
                      .parents = g_strdupv (self->parents) };
  return copy;
}

void
hl_commit_free (HlCommit *self)
{
  g_free (self->hash);
  g_free (self->name);
  g_free (self->author);
  g_free (self->date);
  g_free (self->subject);
  g_strfreev (self->parents);
  g_free (self);
}

static gboolean
add_commits (GPtrArray *commits,
             const char *repository,
             const char *const *arguments,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *output = hl_git_ask (repository, arguments, cancellable, error);
  g_autofree char *valid = output ? g_utf8_make_valid (output, -1) : NULL;
  g_auto (GStrv) lines = valid ? g_strsplit (valid, "\n", -1) : NULL;

  for (GStrv line = lines; line && *line; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, SEPARATOR, N_FIELDS);
      HlCommit *commit;

      /* rev-list puts a heading over each commit. */
      if (g_strv_length (fields) < N_FIELDS)
        continue;
      commit = g_new (HlCommit, 1);
      *commit = (HlCommit){ .hash = g_strdup (fields[0]),
                            .name = g_strdup (fields[1]),
                            .parents = g_strsplit (fields[2], " ", -1),
                            .author = g_strdup (fields[3]),
                            .date = g_strdup (fields[4]),
                            .subject = g_strdup (fields[5]) };
      g_ptr_array_add (commits, commit);
    }
  return lines != NULL;
}

/* `count` is the option that says how many. */
static GPtrArray *
list_latest (const char *repository,
             const char *revision,
             const char *count,
             GCancellable *cancellable,
             GError **error)
{
  const char *arguments[] = { "rev-list",    count,    "--abbrev=10", "--encoding=UTF-8",
                              COMMIT_FORMAT, revision, "--",          NULL };
  g_autoptr (GPtrArray) commits = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_commit_free);

  return add_commits (commits, repository, arguments, cancellable, error)
             ? g_steal_pointer (&commits)
             : NULL;
}

HlCommit *
hl_commit_read (const char *repository, const char *hash, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) commits = list_latest (repository, hash, "-1", cancellable, error);

  if (commits && commits->len == 0)
    g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND, _ ("The repository %s has no revision “%s”"),
                 repository, hash);
  return commits && commits->len > 0 ? g_ptr_array_steal_index (commits, 0) : NULL;
}

GPtrArray *
hl_commits_list_choices (const char *repository, GCancellable *cancellable, GError **error)
{
  static const char *const kinds[] = { "refs/heads", "refs/remotes", "refs/tags" };
  g_autoptr (GPtrArray) commits = list_latest (repository, "HEAD", "-100", cancellable, error);

  for (guint i = 0; commits && i < G_N_ELEMENTS (kinds); i++)
    {
      const char *arguments[] = { "for-each-ref",   "--count=50", "--sort=-creatordate",
                                  REFERENCE_FORMAT, kinds[i],     NULL };

      if (!add_commits (commits, repository, arguments, cancellable, error))
        return NULL;
    }
  return g_steal_pointer (&commits);
}

char *
hl_commits_resolve (const HlRunConfig *config,
                    const char *const names[2],
                    char *hashes[2],
                    HlRunResult *result)
{
  HlProofRequest request = { .sides = { { .revision = names[HL_BEFORE], .config = config },
                                        { .revision = names[HL_AFTER], .config = config } } };
  g_autoptr (HlProofLayout) layout = hl_proof_layout_new (&request, result);

  if (!layout)
    return NULL;
  for (HlSide side = HL_BEFORE; hashes && side <= HL_AFTER; side++)
    hashes[side] = g_steal_pointer (&layout->commits[side]);
  return g_steal_pointer (&layout->repository);
}

char *
hl_commits_find_fork (const char *repository,
                      const char *first,
                      const char *second,
                      GCancellable *cancellable,
                      GError **error)
{
  char *fork = hl_git_ask (repository, (const char *[]){ "merge-base", first, second, NULL },
                           cancellable, NULL);

  if (!fork)
    g_set_error_literal (error, HL_ERROR, HL_ERROR_NOT_FOUND,
                         _ ("The two revisions have no history in common. If the clone is "
                            "shallow, “git fetch --unshallow” gets the rest"));
  return fork;
}

GStrv
hl_commits_list_line (const char *repository,
                      const char *oldest,
                      const char *newest,
                      GCancellable *cancellable,
                      GError **error)
{
  const char *arguments[] = { "rev-list", "--parents", "--ancestry-path", newest, "--not", oldest,
                              "--",       NULL };
  g_autofree char *output = hl_git_ask (repository, arguments, cancellable, error);
  g_auto (GStrv) rows = output ? g_strsplit (output, "\n", -1) : NULL;
  /* From each descendant of the oldest to its own hash, followed by those of its parents. */
  g_autoptr (GHashTable) families =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_strfreev);
  g_autoptr (GStrvBuilder) line = g_strv_builder_new ();
  g_autoptr (GList) hashes = NULL;

  if (!rows)
    return NULL;
  for (GStrv row = rows; *row; row++)
    {
      GStrv family = g_strsplit (*row, " ", -1);

      g_hash_table_replace (families, family[0], family);
    }
  for (GStrv family = g_hash_table_lookup (families, newest); family;)
    {
      GStrv parent = family + 1;

      hashes = g_list_prepend (hashes, family[0]);
      while (*parent && !g_str_equal (*parent, oldest)
             && !g_hash_table_contains (families, *parent))
        parent++;
      family = *parent ? g_hash_table_lookup (families, *parent) : NULL;
    }
  g_strv_builder_add (line, oldest);
  for (const GList *hash = hashes; hash; hash = hash->next)
    g_strv_builder_add (line, hash->data);
  return g_strv_builder_end (line);
}
