/* The ledger is a text file in the folder, with a line for each path that a build has made. */

#include "run/build/hl-build-ledger.h"

#include <glib/gstdio.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-files.h"
#include "run/host/hl-host.h"

#define OWN_PREFIX "/.hotline-"
#define LEDGER_NAME ".hotline-made"

char *
hl_build_dup_cache_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "hotline", "builds", NULL);
}

static gboolean
is_cached (const char *folder)
{
  g_autofree char *builds = hl_build_dup_cache_folder ();
  g_autofree char *real = hl_sandbox_resolve (builds);

  return hl_path_is_within (folder, real);
}

gboolean
hl_build_folder_is_private (const char *folder)
{
  g_return_val_if_fail (folder != NULL, FALSE);

  return is_cached (folder) || hl_folder_holds (folder, LEDGER_NAME)
         || hl_folder_holds (folder, HL_BUILD_LONG_AGO_NAME);
}

static gboolean
is_folder (const char *path)
{
  struct stat info;

  return lstat (path, &info) == 0 && S_ISDIR (info.st_mode);
}

/* Starts with `top`. A folder comes before what it holds, and no link is followed. */
static GPtrArray *
list_tree (const char *top)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (paths, g_strdup (top));
  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      g_autoptr (GDir) dir = is_folder (path) ? g_dir_open (path, 0, NULL) : NULL;

      for (const char *name; dir && (name = g_dir_read_name (dir));)
        g_ptr_array_add (paths, g_build_filename (path, name, NULL));
    }
  return paths;
}

/* A file's line has its date, since it is the user's once they have changed it. What a compiler
 * wrote stays the build's, even if they have remade it by hand. */
static char *
dup_line (const char *folder, const char *path)
{
  g_autofree char *name = g_strescape (path + strlen (folder), NULL);
  struct stat info = { 0 };
  HlBuildFileKind kind = lstat (path, &info) == 0 && S_ISREG (info.st_mode)
                             ? hl_build_file_classify (path)
                             : HL_BUILD_FILE_OTHER;

  if (S_ISDIR (info.st_mode) || kind == HL_BUILD_FILE_COMPILED || kind == HL_BUILD_FILE_NOTES)
    return g_steal_pointer (&name);
  return g_strdup_printf ("%s\t%" G_GINT64_FORMAT, name, hl_timespec_to_ns (info.st_mtim));
}

GHashTable *
hl_build_folder_list_foreign (const char *folder)
{
  g_return_val_if_fail (folder != NULL, NULL);

  GHashTable *foreign = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) made = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *ledger = g_build_filename (folder, LEDGER_NAME, NULL);
  g_autofree char *text = NULL;
  g_autoptr (GPtrArray) paths = NULL;
  g_auto (GStrv) lines = NULL;

  if (is_cached (folder))
    return foreign;
  lines = g_strsplit (g_file_get_contents (ledger, &text, NULL, NULL) ? text : "", "\n", -1);
  for (GStrv line = lines; *line; line++)
    g_hash_table_add (made, *line);
  paths = list_tree (folder);
  for (guint i = 1; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      g_autofree char *line = dup_line (folder, path);

      if (!g_str_has_prefix (line, OWN_PREFIX) && !g_hash_table_contains (made, line))
        g_hash_table_add (foreign, g_strdup (path));
    }
  return foreign;
}

void
hl_build_folder_write_ledger (const char *folder, GHashTable *foreign)
{
  g_return_if_fail (folder != NULL && foreign != NULL);

  g_autofree char *ledger = g_build_filename (folder, LEDGER_NAME, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GPtrArray) paths = NULL;

  if (is_cached (folder))
    return;
  paths = list_tree (folder);
  for (guint i = 1; i < paths->len; i++)
    if (!g_hash_table_contains (foreign, paths->pdata[i]))
      {
        g_autofree char *line = dup_line (folder, paths->pdata[i]);

        g_string_append_printf (text, "%s\n", line);
      }
  hl_host_write_file (ledger, text->str, 0600, NULL);
}

/* In the order of list_tree(). */
static GPtrArray *
list_made (const char *folder)
{
  g_autoptr (GHashTable) foreign = hl_build_folder_list_foreign (folder);
  g_autoptr (GPtrArray) paths = list_tree (folder);
  GPtrArray *made = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < paths->len; i++)
    if (!g_hash_table_contains (foreign, paths->pdata[i]))
      g_ptr_array_add (made, g_steal_pointer (&paths->pdata[i]));
  return made;
}

void
hl_build_folder_empty (const char *folder)
{
  g_return_if_fail (folder != NULL);

  g_autoptr (GPtrArray) made = list_made (folder);

  for (guint i = made->len; i-- > 1;)
    g_remove (made->pdata[i]);
  g_rmdir (folder);
}

void
hl_build_folder_remove_absolute_links (const char *folder)
{
  g_return_if_fail (folder != NULL);

  g_autoptr (GPtrArray) made = list_made (folder);

  for (guint i = 1; i < made->len; i++)
    {
      g_autofree char *target = g_file_read_link (made->pdata[i], NULL);

      if (target && g_path_is_absolute (target))
        g_unlink (made->pdata[i]);
    }
}
