/* Copies a project, and changes the paths in its rules and scripts to lead into the copy. What is
 * too large to copy, and all that lies around the project, is linked. A version of the copy itself
 * serves to undo each execution. */

#include "run/seal/hl-tree-copy.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glib/gstdio.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-files.h"
#include "run/build/hl-build-ledger.h"
#include "run/build/hl-build-pickle.h"
#include "run/host/hl-host.h"
#include "run/seal/hl-layer.h"
#include "run/version/hl-revision.h"

/* Data is copied up to these sizes. Small files, and whatever a build may write to, always are. */
#define MAX_DATA_FILE_BYTES (64 << 20)
#define MAX_DATA_BYTES ((gint64) 1 << 30)
#define SMALL_FILE_BYTES (64 << 10)
#define MAX_RELOCATED_BYTES (64 << 20)

struct _HlTreeCopy
{
  HlTestbed *testbed;
  char *layer;
  char *place; /* of the layer while it is entered */
  GStrv roots; /* the testbed's, and the folder of Hotline's own builds */
  GRegex *root_pattern;
  GHashTable *library_folders; /* a set of real paths */
  GHashTable *package_folders; /* likewise */

  HlFileStore *store;
  HlVersion *clean; /* of the copy in its place; NULL if that has changed for good since */
  HlVersion *used;  /* after an execution; nullable */
};

void
hl_tree_copy_free (HlTreeCopy *self)
{
  g_free (self->layer);
  g_free (self->place);
  g_strfreev (self->roots);
  g_clear_pointer (&self->root_pattern, g_regex_unref);
  g_hash_table_unref (self->library_folders);
  g_hash_table_unref (self->package_folders);
  g_clear_pointer (&self->store, hl_file_store_close);
  g_clear_pointer (&self->clean, hl_version_free);
  g_clear_pointer (&self->used, hl_version_free);
  g_free (self);
}

static void
add_alternatives (GString *pattern, GStrv paths)
{
  for (; *paths; paths++)
    {
      g_string_append_c (pattern, '|');
      for (const char *byte = *paths; *byte; byte++)
        g_string_append_printf (pattern, "\\x%02x", (guchar) *byte);
    }
}

/* Matches the first slash of a root's path, which may follow an option such as "-I". */
static GRegex *
compile_root_pattern (GStrv roots, GStrv aliases)
{
  g_autoptr (GString) pattern = g_string_new ("(?<![\\w./+-])(?:-[A-Za-z]+)?\\K(?=(?:(*FAIL)");

  add_alternatives (pattern, roots);
  add_alternatives (pattern, aliases);
  g_string_append (pattern, ")(?![\\w.+-]))/");
  return g_regex_new (pattern->str, G_REGEX_RAW, 0, NULL);
}

char *
hl_tree_copy_relocate (const HlTreeCopy *self, const char *text)
{
  g_autofree char *start = NULL;
  char *changed;

  g_return_val_if_fail (self != NULL && text != NULL, NULL);

  start = g_strconcat (self->place, "/", NULL);
  changed = g_regex_replace_literal (self->root_pattern, text, -1, 0, start, 0, NULL);
  return changed ? changed : g_strdup (text);
}

char *
hl_tree_copy_dup_folder (const HlTreeCopy *self, const char *folder)
{
  g_return_val_if_fail (self != NULL && folder != NULL, NULL);

  return g_strconcat (self->place, folder, NULL);
}

static char *
relocate_string (gconstpointer self, const char *text)
{
  return hl_tree_copy_relocate (self, text);
}

/* Sources stay as they are, as does the date of what is changed: a build goes by it. */
static void
relocate_file (const HlTreeCopy *self, const char *path)
{
  g_autofree char *place = g_strconcat (self->layer, path, NULL);
  g_autoptr (GString) changed = NULL;
  g_autofree char *text = NULL;
  GStatBuf info;
  gsize length;

  if (g_lstat (place, &info) != 0 || !S_ISREG (info.st_mode) || info.st_size > MAX_RELOCATED_BYTES
      || hl_build_file_classify_name (strrchr (path, '/') + 1) == HL_BUILD_FILE_SOURCE
      || !g_file_get_contents (place, &text, &length, NULL))
    return;
  if (fnmatch ("*/meson-private/*.dat", path, 0) == 0)
    changed = hl_pickle_change_strings (text, length, relocate_string, self);
  else if (strlen (text) == length && g_regex_match (self->root_pattern, text, 0, NULL))
    {
      g_autofree char *relocated = hl_tree_copy_relocate (self, text);

      changed = g_string_new (relocated);
    }
  if (changed && g_unlink (place) == 0
      && g_file_set_contents_full (place, changed->str, (gssize) changed->len, 0,
                                   (int) (info.st_mode & ACCESSPERMS), NULL))
    utimensat (AT_FDCWD, place, (struct timespec[]){ info.st_atim, info.st_mtim }, 0);
}

/* A program knows its libraries by absolute paths, and so does Python an editable package. */
static void
note_search_folder (HlTreeCopy *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  gboolean is_in_package = FALSE;

  if (g_str_has_suffix (path, ".so") || strstr (strrchr (path, '/'), ".so."))
    g_hash_table_add (self->library_folders, g_strdup (folder));
  while (g_str_has_suffix (path, "/__init__.py") && hl_folder_holds (folder, "__init__.py")
         && !g_str_equal (folder, "/"))
    {
      g_autofree char *package = g_steal_pointer (&folder);

      folder = g_path_get_dirname (package);
      is_in_package = TRUE;
    }
  if (is_in_package
      && (hl_folder_holds (folder, "pyproject.toml") || hl_folder_holds (folder, "setup.py")
          || g_str_has_suffix (folder, "/src")))
    g_hash_table_add (self->package_folders, g_steal_pointer (&folder));
}

void
hl_tree_copy_note_change (HlTreeCopy *self, const char *path)
{
  g_return_if_fail (self != NULL && path != NULL);

  relocate_file (self, path);
  g_clear_pointer (&self->clean, hl_version_free);
}

static gboolean
copy_file (HlTreeCopy *self, HlVersionFile file, gint64 *data_bytes, GError **error)
{
  g_autofree char *target = hl_tree_copy_relocate (self, file.target);
  gboolean is_data = S_ISREG (file.mode) && file.size > SMALL_FILE_BYTES
                     && !(file.traits & HL_VERSION_FILE_PRODUCT);
  gboolean is_linked = S_ISREG (file.mode) && access (file.path, R_OK) != 0;

  if (is_data && (file.size > MAX_DATA_FILE_BYTES || *data_bytes > MAX_DATA_BYTES))
    is_linked = TRUE;
  else if (is_data)
    *data_bytes += file.size;
  file.target = is_linked ? file.path : target;
  file.mode = is_linked ? S_IFLNK : file.mode;
  file.hash = (HlContentHash){ 0 };
  if (!hl_layer_put (self->layer, &file, file.path, error))
    return FALSE;
  relocate_file (self, file.path);
  if (!(file.traits & HL_VERSION_FILE_INSTALLED))
    note_search_folder (self, file.path);
  return TRUE;
}

/* So that a path such as "../data" still leads somewhere. */
static void
link_surroundings (const HlTreeCopy *self, const char *root)
{
  g_autofree char *folder = g_strdup (root);

  while (!g_str_equal (folder, "/"))
    {
      g_autofree char *inner = g_steal_pointer (&folder);
      g_autoptr (GDir) dir = NULL;

      folder = g_path_get_dirname (inner);
      dir = g_dir_open (folder, 0, NULL);
      for (const char *name; dir && (name = g_dir_read_name (dir));)
        {
          g_autofree char *path = g_build_filename (folder, name, NULL);
          g_autofree char *link = g_strconcat (self->layer, path, NULL);

          /* This fails for what the copy has of its own. */
          if (symlink (path, link) != 0)
            continue;
        }
    }
}

static gboolean
link_alias (const HlTreeCopy *self, const char *alias, GError **error)
{
  g_autofree char *real = hl_sandbox_resolve (alias);
  g_autofree char *target = hl_tree_copy_dup_folder (self, real);

  return hl_layer_put (self->layer,
                       &(HlVersionFile){ .path = alias, .target = target, .mode = S_IFLNK }, NULL,
                       error);
}

static gboolean
fill (HlTreeCopy *self, const HlVersion *present, GCancellable *cancellable, GError **error)
{
  gint64 data_bytes = 0;

  for (GStrv root = self->roots; *root; root++)
    {
      g_autofree char *folder = g_path_get_dirname (*root);

      if (!hl_layer_make_folder (self->layer,
                                 g_file_test (*root, G_FILE_TEST_IS_DIR) ? *root : folder, error))
        return FALSE;
    }
  for (guint i = 0; i < present->files->len; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error)
        || !copy_file (self, g_array_index (present->files, HlVersionFile, i), &data_bytes, error))
      return FALSE;
  for (GStrv alias = self->testbed->aliases; *alias; alias++)
    if (!link_alias (self, *alias, error))
      return FALSE;
  for (GStrv root = self->roots; *root; root++)
    {
      g_autofree char *copy = g_strconcat (self->layer, *root, NULL);

      link_surroundings (self, *root);
      /* Many builds ask git for their version. */
      if (hl_folder_holds (*root, ".git"))
        hl_git_share_history (*root, copy);
    }
  return TRUE;
}

HlTreeCopy *
hl_tree_copy_new (HlTestbed *testbed,
                  const char *layer,
                  const HlVersion *present,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (HlTreeCopy) self = g_new0 (HlTreeCopy, 1);
  g_autoptr (GStrvBuilder) roots = g_strv_builder_new ();
  g_autofree char *builds = hl_build_dup_cache_folder ();
  g_autofree char *real_builds = hl_sandbox_resolve (builds);
  g_autofree char *store = g_build_filename (testbed->folder, "files", NULL);

  g_strv_builder_addv (roots, (const char **) testbed->roots);
  g_strv_builder_add (roots, real_builds);
  *self = (HlTreeCopy){
    .testbed = testbed,
    .layer = g_strdup (layer),
    .place = g_build_filename (testbed->folder, "copy", NULL),
    .roots = g_strv_builder_end (roots),
    .library_folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .package_folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .store = hl_file_store_open (store, error),
  };
  self->root_pattern = compile_root_pattern (self->roots, testbed->aliases);
  if (!self->store || !fill (self, present, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
hl_tree_copy_enter (HlTreeCopy *self, gboolean keeps_writes, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (g_rename (self->layer, self->place) != 0)
    return hl_error_set_from_errno (error, self->layer);
  if (keeps_writes)
    g_clear_pointer (&self->clean, hl_version_free);
  else if (!self->clean)
    self->clean = hl_version_take ((const char *[]){ self->place, NULL },
                                   &(HlVersionOptions){ .store = self->store }, error);
  return keeps_writes || self->clean;
}

/* Returns an array of HlVersionChange. A file that was written as it was counts too. */
static GArray *
list_changes (HlTreeCopy *self)
{
  if (!self->used)
    self->used =
        hl_version_take ((const char *[]){ self->place, NULL }, &(HlVersionOptions){ 0 }, NULL);
  return hl_version_compare (self->clean, self->used ? self->used : self->clean);
}

GHashTable *
hl_tree_copy_list_writes (HlTreeCopy *self)
{
  g_autoptr (GArray) changes = NULL;
  GHashTable *writes;

  g_return_val_if_fail (self != NULL && self->clean != NULL, NULL);

  changes = list_changes (self);
  writes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i < changes->len; i++)
    {
      const HlVersionChange *change = &g_array_index (changes, HlVersionChange, i);

      if (S_ISREG (hl_version_change_get_file (change)->mode))
        g_hash_table_insert (writes, g_strdup (change->path + strlen (self->place)),
                             g_strdup (change->after ? change->path : ""));
    }
  return writes;
}

static gboolean
undo (const HlTreeCopy *self, const HlVersionChange *change, GError **error)
{
  const char *path = change->path + strlen (self->place);
  g_autofree char *source = NULL;
  HlVersionFile file;

  if (!change->before)
    return hl_layer_remove (self->place, path, FALSE, error);
  file = *change->before;
  file.path = path;
  if (S_ISREG (file.mode) && !(file.traits & HL_VERSION_FILE_KEPT))
    {
      /* What was too much to keep twice comes from the project again. */
      file.hash = (HlContentHash){ 0 };
      return access (path, R_OK) != 0 || hl_layer_put (self->place, &file, path, error);
    }
  source = hl_file_store_dup_path (self->store, file.hash);
  return hl_layer_put (self->place, &file, source, error);
}

gboolean
hl_tree_copy_leave (HlTreeCopy *self, GError **error)
{
  g_autoptr (GArray) changes = NULL;
  gboolean is_undone = TRUE;

  g_return_val_if_fail (self != NULL, FALSE);

  changes = self->clean ? list_changes (self) : NULL;
  for (guint i = 0; changes && i < changes->len && is_undone; i++)
    is_undone = undo (self, &g_array_index (changes, HlVersionChange, i), error);
  g_clear_pointer (&self->used, hl_version_free);
  g_rename (self->place, self->layer);
  return is_undone;
}

static GStrv
prepend_folders (const HlTreeCopy *self, GStrv environment, const char *name, GHashTable *folders)
{
  const char *own = g_environ_getenv (environment, name);
  g_autoptr (GList) sorted = g_list_sort (g_hash_table_get_keys (folders), (GCompareFunc) strcmp);
  g_autoptr (GString) list = g_string_new (NULL);

  if (!sorted)
    return environment;
  for (const GList *item = sorted; item; item = item->next)
    g_string_append_printf (list, "%s%s%s", list->len ? ":" : "", self->place,
                            (const char *) item->data);
  /* The user's own list decides between folders that have the same library. */
  if (own)
    g_string_prepend (g_string_prepend_c (list, ':'), own);
  else if (hl_host_getenv (name) && *hl_host_getenv (name))
    g_string_append_printf (list, ":%s", hl_host_getenv (name));
  return g_environ_setenv (environment, name, list->str, TRUE);
}

GStrv
hl_tree_copy_lead_here (const HlTreeCopy *self, GStrv environment)
{
  g_autofree char *real_cache = hl_sandbox_resolve (g_get_user_cache_dir ());
  g_autofree char *cache = g_strconcat (self->place, real_cache, NULL);
  g_auto (GStrv) inherited = g_get_environ ();

  for (GStrv entry = inherited; *entry; entry++)
    {
      g_autofree char *relocated = hl_tree_copy_relocate (self, *entry);
      g_autofree char *name = g_strndup (*entry, strcspn (*entry, "="));

      if (!g_str_equal (relocated, *entry) && !g_str_equal (name, "PWD"))
        environment = g_environ_setenv (environment, name, relocated + strlen (name) + 1, FALSE);
    }
  environment = prepend_folders (self, environment, "LD_LIBRARY_PATH", self->library_folders);
  environment = prepend_folders (self, environment, "PYTHONPATH", self->package_folders);
  return g_environ_setenv (environment, "XDG_CACHE_HOME", cache, TRUE);
}

GStrv
hl_tree_copy_confine (const HlTreeCopy *self)
{
  g_autofree char *cargo = g_build_filename (g_get_home_dir (), ".cargo", NULL);
  g_autofree char *stand_ins = hl_build_dup_stand_in_folder ();
  /* Build tools keep files of their own in these folders. */
  const char *shared[] = { "/tmp", g_get_user_cache_dir (), cargo, stand_ins };
  g_autofree char *tool = hl_host_find_helper ("hotline-confine");
  g_autofree char *temporary = g_strconcat ("TMPDIR=", self->testbed->exchange, NULL);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_strv_builder_add_many (words, "env", temporary, NULL);
  if (!tool)
    return g_strv_builder_end (words);
  g_mkdir_with_parents (stand_ins, 0700);
  g_strv_builder_add_many (words, tool, self->testbed->folder, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (shared); i++)
    {
      g_autofree char *real = hl_sandbox_resolve (shared[i]);
      gboolean holds_project = FALSE;

      for (GStrv root = self->testbed->roots; *root; root++)
        holds_project |= hl_path_is_within (*root, real) && !hl_build_folder_is_private (*root);
      if (!holds_project)
        g_strv_builder_add (words, real);
    }
  g_strv_builder_add (words, "--");
  return g_strv_builder_end (words);
}
