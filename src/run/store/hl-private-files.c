/* Asks git which files it ignores, or reads .gitignore where git cannot answer. */

#include "run/store/hl-private-files.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "run/host/hl-host.h"

/* A project may well lie below a hidden folder, so the names that both paths share do not count. */
static gboolean
has_hidden_step (const char *path, const char *folder)
{
  g_autofree char *inside = g_strconcat (folder, "/", NULL);
  gsize last_shared_slash = 0;

  for (gsize i = 0; path[i] && path[i] == inside[i]; i++)
    if (path[i] == '/')
      last_shared_slash = i;
  return strstr (path + last_shared_slash, "/.") != NULL;
}

gboolean
hl_path_is_hidden (const char *path, const char *folder)
{
  g_return_val_if_fail (path != NULL && folder != NULL, FALSE);

  g_autofree char *real_path = realpath (path, NULL);
  g_autofree char *real_folder = realpath (folder, NULL);

  return (has_hidden_step (path, folder) && (!real_folder || has_hidden_step (path, real_folder)))
         || (real_path && has_hidden_step (real_path, real_folder ? real_folder : folder));
}

/* `relative` is below the folder of the rule. Where fnmatch() lacks git's "**", this errs on the
 * side of a match. */
static gboolean
matches_rule (const char *rule, const char *relative, gboolean is_folder)
{
  g_autoptr (GString) pattern = g_string_new (rule);
  g_autofree char *name = g_path_get_basename (relative);
  int flags = strstr (rule, "**") ? 0 : FNM_PATHNAME;

  if (g_str_has_suffix (rule, "/"))
    {
      if (!is_folder)
        return FALSE;
      g_string_truncate (pattern, pattern->len - 1);
    }
  if (!strchr (pattern->str, '/'))
    return fnmatch (pattern->str, name, 0) == 0;
  g_string_replace (pattern, "**/", "*", 0);
  return fnmatch (pattern->str + (pattern->str[0] == '/'), relative, flags) == 0;
}

/* The last rule that matches decides, and a deeper file's rules come later. */
static gboolean
is_excluded (const char *path, gboolean is_folder)
{
  gboolean is_ignored = FALSE;

  for (const char *slash = path; slash; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *list = g_strdup_printf ("%.*s/.gitignore", (int) (slash - path), path);
      g_autofree char *text = NULL;
      g_auto (GStrv) rules = NULL;

      if (!g_file_test (list, G_FILE_TEST_IS_REGULAR)
          || !g_file_get_contents (list, &text, NULL, NULL))
        continue;
      rules = g_strsplit (text, "\n", -1);
      for (GStrv rule = rules; *rule; rule++)
        {
          gboolean is_exception = **rule == '!';
          const char *pattern = g_strchomp (*rule) + (is_exception ? 1 : 0);

          if (**rule != '#' && matches_rule (pattern, slash + 1, is_folder))
            is_ignored = !is_exception;
        }
    }
  return is_ignored;
}

/* For where git cannot answer: it is not installed, or the tree was copied without its history. */
static gboolean
is_in_ignore_file (const char *path)
{
  for (const char *slash = strchr (path + 1, '/'); slash; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *folder = g_strndup (path, slash - path);

      if (is_excluded (folder, TRUE))
        return TRUE;
    }
  return is_excluded (path, FALSE);
}

/* Returns the lines "./NAME" for those of a folder's files that git ignores, or NULL if it cannot
 * tell. It is asked in that folder, which may be a repository within another. */
static GStrv
ask_git (const char *folder, const GPtrArray *paths)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GString) answer = g_string_new (NULL);
  g_auto (GStrv) argv = NULL;
  HlHostCommand command = {
    .folder = folder, .terminal_fd = HL_HOST_NO_STREAMS, .transcript = answer, .is_quiet = TRUE
  };
  HlHostExit outcome;

  g_strv_builder_add_many (words, "git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c",
                           "core.quotePath=false", "check-ignore", "--", NULL);
  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *name = g_strconcat (".", strrchr (paths->pdata[i], '/'), NULL);

      g_strv_builder_add (words, name);
    }
  argv = g_strv_builder_end (words);
  command.argv = (const char *const *) argv;
  /* Status 1 says that none is ignored. */
  if (!hl_host_run (&command, &outcome, NULL, NULL) || outcome.repeat.status < 0
      || outcome.repeat.status > 1)
    return NULL;
  return g_strsplit (answer->str, "\n", -1);
}

static gboolean
is_in_answer (GStrv lines, const char *path)
{
  for (; *lines; lines++)
    {
      /* An unusual name is quoted as in C. */
      g_autofree char *name =
          **lines == '"' ? g_strcompress (*lines + 1) : g_strconcat (*lines, "\"", NULL);
      g_autofree char *wanted = g_strconcat (".", strrchr (path, '/'), "\"", NULL);

      if (g_str_equal (name, wanted))
        return TRUE;
    }
  return FALSE;
}

static void
add_to_folder (GHashTable *folders, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  GPtrArray *paths = g_hash_table_lookup (folders, folder);

  if (!paths)
    {
      paths = g_ptr_array_new ();
      g_hash_table_insert (folders, g_steal_pointer (&folder), paths);
    }
  g_ptr_array_add (paths, (gpointer) path);
}

GHashTable *
hl_find_ignored_paths (const GPtrArray *paths)
{
  g_return_val_if_fail (paths != NULL, NULL);

  g_autoptr (GHashTable) folders =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) targets = g_ptr_array_new_with_free_func (free);
  g_autoptr (GHashTable) found = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *ignored = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTableIter iter;
  gpointer folder, value;

  for (guint i = 0; i < paths->len; i++)
    {
      g_ptr_array_add (targets, realpath (paths->pdata[i], NULL));
      add_to_folder (folders, paths->pdata[i]);
      if (targets->pdata[i] && !g_str_equal (targets->pdata[i], paths->pdata[i]))
        add_to_folder (folders, targets->pdata[i]);
    }
  g_hash_table_iter_init (&iter, folders);
  while (g_hash_table_iter_next (&iter, &folder, &value))
    {
      const GPtrArray *files = value;
      g_auto (GStrv) answer = ask_git (folder, files);

      for (guint i = 0; i < files->len; i++)
        if (answer ? is_in_answer (answer, files->pdata[i]) : is_in_ignore_file (files->pdata[i]))
          g_hash_table_add (found, files->pdata[i]);
    }
  for (guint i = 0; i < paths->len; i++)
    if (g_hash_table_contains (found, paths->pdata[i])
        || (targets->pdata[i] && g_hash_table_contains (found, targets->pdata[i])))
      g_hash_table_add (ignored, paths->pdata[i]);
  return ignored;
}
