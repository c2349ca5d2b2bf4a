/* Git writes to its index even when it only compares, so each command here gets an index of its
 * own. Files are checked out by git itself, so that the project's filters and line ends apply. */

#include "run/version/hl-revision.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/hl-error.h"
#include "run/build/hl-build-files.h"
#include "run/host/hl-host.h"

#define SUBMODULE_MODE "160000"
#define ABSENT_MODE "000000"

typedef struct
{
  const char *repository;
  const char *index; /* nullable */
  const char *input; /* nullable */
  GCancellable *cancellable;
} Git;

/* `digest` keeps git's warnings apart from what it prints; without it, they are the output. */
static gboolean
start_git (const Git *git,
           const char *const *arguments,
           GString *output,
           GChecksum *digest,
           GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *index = git->index ? g_strconcat ("GIT_INDEX_FILE=", git->index, NULL) : NULL;
  g_auto (GStrv) argv = NULL;
  HlHostCommand command = {
    .environment = (const char *[]){ "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", index, NULL },
    .folder = git->repository,
    .input = git->input,
    .terminal_fd = HL_HOST_NO_STREAMS,
    .transcript = output,
    .digest = digest,
    .is_quiet = TRUE,
  };
  HlHostExit ending;

  g_strv_builder_add_many (words, "git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c",
                           "core.splitIndex=false", "-c", "core.hooksPath=/dev/null", NULL);
  g_strv_builder_addv (words, (const char **) arguments);
  argv = g_strv_builder_end (words);
  command.argv = (const char *const *) argv;
  return hl_host_run (&command, &ending, git->cancellable, error) && ending.repeat.status == 0;
}

static GString *
run_git (const Git *git, const char *const *arguments, GError **error)
{
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_MD5);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GError) failure = NULL;
  g_autofree char *message = NULL;

  if (start_git (git, arguments, output, digest, &failure))
    return g_steal_pointer (&output);
  if (failure)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  /* All of these commands can be repeated, which is how their reason is got. */
  g_string_truncate (output, 0);
  start_git (git, arguments, output, NULL, NULL);
  message = g_utf8_make_valid (output->str, (gssize) strcspn (output->str, "\n"));
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "git %s: %s", arguments[0], message);
  return NULL;
}

static gboolean
check_git (const Git *git, const char *const *arguments, GError **error)
{
  g_autoptr (GString) output = run_git (git, arguments, error);

  return output != NULL;
}

char *
hl_git_ask (const char *repository,
            const char *const *arguments,
            GCancellable *cancellable,
            GError **error)
{
  Git git = { .repository = repository, .cancellable = cancellable };
  GString *output;

  g_return_val_if_fail (repository != NULL && arguments != NULL, NULL);

  output = run_git (&git, arguments, error);
  if (!output)
    return NULL;
  if (g_str_has_suffix (output->str, "\n"))
    g_string_truncate (output, output->len - 1);
  return g_string_free (output, FALSE);
}

char *
hl_revision_resolve (const char *repository, const char *name, GError **error)
{
  g_autofree char *commit = g_strconcat (name, "^{commit}", NULL);
  g_autofree char *top = NULL;
  char *hash;

  g_return_val_if_fail (repository != NULL && name != NULL, NULL);

  /* This fails where git is missing, or does not trust the repository. */
  top = hl_git_ask (repository, (const char *[]){ "rev-parse", "--git-dir", NULL }, NULL, error);
  if (!top)
    return NULL;
  hash = hl_git_ask (repository,
                     (const char *[]){ "rev-parse", "--verify", "--end-of-options", commit, NULL },
                     NULL, NULL);
  if (!hash)
    /* Translators: a folder, and what was given */
    g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND, _ ("The repository %s has no revision “%s”"),
                 repository, name);
  return hash;
}

/* Returns the path of a file of git's, which `option` or `name` stands for; or NULL. */
static char *
find_git_path (const char *repository, const char *option, const char *name, GError **error)
{
  g_autofree char *path =
      hl_git_ask (repository, (const char *[]){ "rev-parse", option, name, NULL }, NULL, error);

  return path ? g_canonicalize_filename (path, repository) : NULL;
}

/* The copy is laid out as a linked work tree is, but the repository is not told of it. */
void
hl_git_share_history (const char *repository, const char *copy)
{
  static const char *const own_files[] = { "HEAD", "index" };
  g_autofree char *common = find_git_path (repository, "--git-common-dir", NULL, NULL);
  g_autofree char *pointer = g_build_filename (copy, ".git", "commondir", NULL);

  if (!common || !hl_host_write_file (pointer, common, 0600, NULL))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (own_files); i++)
    {
      g_autofree char *from = find_git_path (repository, "--git-path", own_files[i], NULL);
      g_autofree char *to = g_build_filename (copy, ".git", own_files[i], NULL);

      if (from)
        hl_host_copy_file (from, to, NULL);
    }
}

/* A repository, or one of its submodules, and the commit that it is to be taken to. */
typedef struct
{
  char *repository;
  char *commit;
} Export;

static void
export_free (gpointer data)
{
  Export *export = data;

  g_free (export->repository);
  g_free (export->commit);
  g_free (export);
}

static void
add_export (GPtrArray *exports, const char *repository, const char *commit)
{
  Export *export = g_new (Export, 1);

  *export = (Export){ .repository = g_strdup (repository), .commit = g_strdup (commit) };
  g_ptr_array_add (exports, export);
}

/* Returns git's raw differences: for each file, ":MODE MODE HASH HASH STATUS", NUL, its name, NUL.
 */
static GString *
list_differences (const Git *git, const char *commit, GError **error)
{
  g_autofree char *index = find_git_path (git->repository, "--git-path", "index", error);

  /* By the index's own date, git knows the files that may have changed while it was written. */
  if (!index || !hl_host_copy_file (index, git->index, error))
    return NULL;
  return run_git (git,
                  (const char *[]){ "diff", "--raw", "-z", "--no-abbrev", "--no-renames",
                                    "--no-ext-diff", "--ignore-submodules=untracked", commit, "--",
                                    NULL },
                  error);
}

/* Adds to `paths`, and adds any submodule that differs to `exports`. */
static gboolean
export_one (const Export *export,
            const char *folder,
            GPtrArray *exports,
            GStrvBuilder *paths,
            GCancellable *cancellable,
            GError **error)
{
  g_autofree char *index = g_strconcat (folder, ".index", NULL);
  g_autofree char *list = g_strconcat (folder, ".list", NULL);
  g_autofree char *prefix = g_strconcat ("--prefix=", folder, export->repository, "/", NULL);
  Git git = { .repository = export->repository, .index = index, .cancellable = cancellable };
  g_autoptr (GString) raw = list_differences (&git, export->commit, error);
  g_autoptr (GString) wanted = g_string_new (NULL);

  if (!raw)
    return FALSE;
  for (const char *line = raw->str; line + strlen (line) + 1 < raw->str + raw->len;)
    {
      const char *name = line + strlen (line) + 1;
      g_auto (GStrv) fields = g_strsplit (line + 1, " ", 4);
      g_autofree char *path = g_build_filename (export->repository, name, NULL);

      line = name + strlen (name) + 1;
      if (g_str_equal (fields[0], SUBMODULE_MODE))
        {
          if (hl_folder_holds (path, ".git"))
            add_export (exports, path, fields[2]);
          continue;
        }
      g_strv_builder_add (paths, path);
      if (!g_str_equal (fields[0], ABSENT_MODE))
        g_string_append_len (wanted, name, (gssize) strlen (name) + 1);
    }

  g_remove (index);
  if (!g_file_set_contents (list, wanted->str, (gssize) wanted->len, error)
      || !check_git (&git, (const char *[]){ "read-tree", export->commit, NULL }, error))
    return FALSE;
  git.input = list;
  return check_git (
      &git, (const char *[]){ "checkout-index", "--force", "-z", "--stdin", prefix, NULL }, error);
}

GStrv
hl_revision_export_changes (const char *repository,
                            const char *commit,
                            const char *folder,
                            GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (GPtrArray) exports = g_ptr_array_new_with_free_func (export_free);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  g_return_val_if_fail (repository != NULL && commit != NULL && folder != NULL, NULL);

  add_export (exports, repository, commit);
  for (guint i = 0; i < exports->len; i++)
    if (!export_one (exports->pdata[i], folder, exports, paths, cancellable, error))
      return NULL;
  return g_strv_builder_end (paths);
}
