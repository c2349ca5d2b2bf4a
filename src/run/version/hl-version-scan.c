/* Takes a version: lists the files under its roots, and keeps those that fit in the limits. Only
 * files that have changed since the earlier version are opened. */

#include "run/version/hl-version.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-time.h"
#include "run/build/hl-build-files.h"

#define MAX_FILES 500000
/* Programs have an allowance of their own, as a version is of no use without them. */
#define MAX_PROGRAM_BYTES ((gint64) 1 << 30)
#define MAX_OTHER_BYTES ((gint64) 128 << 20)
#define MAX_OTHER_FILES 20000
/* Files are dated by a coarse clock, so one that is this fresh may change again under its date. */
#define FRESH_NS ((gint64) 2000000000)

#define FOLDER_TRAITS (HL_VERSION_FILE_PRODUCT | HL_VERSION_FILE_INSTALLED)

typedef struct
{
  HlVersion *version;
  const HlVersion *earlier; /* nullable */
  gint64 now_ns;
  char *own_folders[3]; /* Hotline's cache and data, which a project may hold */
} Scan;

static gboolean
is_skipped (const char *name)
{
  static const char *const names[] = { ".", "..", ".git", ".hg", ".svn", ".jj", NULL };

  return *name == '.' && g_strv_contains (names, name);
}

static guint32
classify_folder (const char *path)
{
  const char *name = strrchr (path, '/') + 1;

  if (g_str_equal (name, "node_modules") || hl_folder_is_environment (path))
    return HL_VERSION_FILE_INSTALLED;
  if (g_str_equal (name, "__pycache__") || g_str_equal (name, "CMakeFiles")
      || g_str_equal (name, ".libs") || hl_folder_holds (path, "CACHEDIR.TAG")
      || hl_folder_holds (path, "meson-private")
      || (hl_folder_holds (path, "CMakeCache.txt") && !hl_folder_holds (path, "CMakeLists.txt")))
    return HL_VERSION_FILE_PRODUCT;
  return 0;
}

static guint32
classify_file (const HlVersionFile *file)
{
  const char *name = strrchr (file->path, '/') + 1;
  gboolean may_be_program = file->mode & S_IXUSR || strstr (name, ".so");

  switch (may_be_program ? hl_build_file_classify (file->path) : hl_build_file_classify_name (name))
    {
    case HL_BUILD_FILE_COMPILED:
      return HL_VERSION_FILE_PRODUCT | (may_be_program ? HL_VERSION_FILE_PROGRAM : 0);
    case HL_BUILD_FILE_NOTES:
      return HL_VERSION_FILE_PRODUCT;
    case HL_BUILD_FILE_SECRET:
      return HL_VERSION_FILE_SECRET;
    default:
      return 0;
    }
}

static gboolean
is_untouched (const HlVersionFile *file, const HlVersionFile *earlier)
{
  return earlier && earlier->changed_ns == file->changed_ns && earlier->size == file->size
         && earlier->modified_ns == file->modified_ns && earlier->mode == file->mode;
}

static void
describe_regular_file (const Scan *scan, HlVersionFile *file)
{
  const HlVersionFile *earlier = scan->earlier ? hl_version_find (scan->earlier, file->path) : NULL;

  if (is_untouched (file, earlier))
    {
      file->traits = earlier->traits;
      file->hash = earlier->hash;
    }
  else
    file->traits |= classify_file (file);
  if (file->changed_ns > scan->now_ns - FRESH_NS)
    file->changed_ns = 0;
}

static void
add_file (Scan *scan, const char *path, const struct stat *info, guint32 inherited_traits)
{
  GStringChunk *names = scan->version->names;
  g_autofree char *target = S_ISLNK (info->st_mode) ? g_file_read_link (path, NULL) : NULL;
  HlVersionFile file = { .path = g_string_chunk_insert (names, path),
                         .target = target ? g_string_chunk_insert (names, target) : "",
                         .mode = info->st_mode,
                         .traits = inherited_traits,
                         .size = info->st_size,
                         .modified_ns = hl_timespec_to_ns (info->st_mtim),
                         .changed_ns = hl_timespec_to_ns (info->st_ctim) };

  if (S_ISREG (file.mode))
    describe_regular_file (scan, &file);
  else if (S_ISDIR (file.mode) && !inherited_traits)
    file.traits = classify_folder (path);
  else if (!S_ISDIR (file.mode) && !target)
    return;
  g_array_append_val (scan->version->files, file);
}

static void
list_folder (Scan *scan, HlVersionFile folder)
{
  DIR *dir = g_strv_contains ((const char *const *) scan->own_folders, folder.path)
                 ? NULL
                 : opendir (folder.path);
  g_autoptr (GString) path = g_string_new (NULL);
  struct stat info;

  if (!dir)
    return;
  for (const struct dirent *item; (item = readdir (dir)) && scan->version->files->len <= MAX_FILES;)
    if (!is_skipped (item->d_name)
        && fstatat (dirfd (dir), item->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0)
      {
        g_string_assign (path, folder.path);
        g_string_append (g_string_append_c (path, '/'), item->d_name);
        add_file (scan, path->str, &info, folder.traits & FOLDER_TRAITS);
      }
  closedir (dir);
}

static gboolean
list_files (HlVersion *version, const HlVersion *earlier, GCancellable *cancellable, GError **error)
{
  g_autofree char *cache = g_build_filename (g_get_user_cache_dir (), "hotline", NULL);
  g_autofree char *data = g_build_filename (g_get_user_data_dir (), "hotline", NULL);
  Scan scan = { .version = version,
                .earlier = earlier,
                .now_ns = g_get_real_time () * 1000,
                .own_folders = { cache, data, NULL } };
  GArray *files = version->files;
  struct stat info;

  for (GStrv root = version->roots; *root; root++)
    if (lstat (*root, &info) == 0)
      add_file (&scan, *root, &info, g_str_has_prefix (*root, cache) ? HL_VERSION_FILE_PRODUCT : 0);
  /* The list is its own queue of folders. */
  for (guint i = 0; i < files->len && files->len <= MAX_FILES; i++)
    if (S_ISDIR (g_array_index (files, HlVersionFile, i).mode))
      {
        if (g_cancellable_set_error_if_cancelled (cancellable, error))
          return FALSE;
        list_folder (&scan, g_array_index (files, HlVersionFile, i));
      }
  if (files->len <= MAX_FILES)
    return TRUE;
  /* Translators: a folder, and a number */
  g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("%s has more than %d files"), *version->roots,
               MAX_FILES);
  return FALSE;
}

/* The project's own files come before what is installed, and the smallest of them first. Programs
 * and installed files come newest first, as those are the ones that builds replace. */
static int
compare_worth (gconstpointer left, gconstpointer right)
{
  const HlVersionFile *a = *(HlVersionFile *const *) left, *b = *(HlVersionFile *const *) right;
  guint32 rank = a->traits & (HL_VERSION_FILE_INSTALLED | HL_VERSION_FILE_PROGRAM);
  guint32 other_rank = b->traits & (HL_VERSION_FILE_INSTALLED | HL_VERSION_FILE_PROGRAM);

  if (rank != other_rank)
    return rank < other_rank ? -1 : 1;
  if (rank != 0)
    return (a->modified_ns < b->modified_ns) - (a->modified_ns > b->modified_ns);
  return (a->size > b->size) - (a->size < b->size);
}

/* Returns the files that fit in the limits. The others lose their place in the store. */
static GPtrArray *
choose_kept (HlVersion *version)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  GPtrArray *chosen = g_ptr_array_new ();
  gint64 program_bytes = 0, other_bytes = 0;

  for (guint i = 0; i < version->files->len; i++)
    {
      HlVersionFile *file = &g_array_index (version->files, HlVersionFile, i);

      if (S_ISREG (file->mode) && !(file->traits & HL_VERSION_FILE_SECRET))
        g_ptr_array_add (files, file);
    }
  g_ptr_array_sort (files, compare_worth);
  for (guint i = 0; i < files->len; i++)
    {
      HlVersionFile *file = files->pdata[i];
      gboolean is_own_program =
          file->traits & HL_VERSION_FILE_PROGRAM && !(file->traits & HL_VERSION_FILE_INSTALLED);

      if (is_own_program && program_bytes + file->size <= MAX_PROGRAM_BYTES)
        program_bytes += file->size;
      else if (chosen->len < MAX_OTHER_FILES && other_bytes + file->size <= MAX_OTHER_BYTES)
        other_bytes += file->size;
      else
        {
          file->traits &= ~HL_VERSION_FILE_KEPT;
          continue;
        }
      g_ptr_array_add (chosen, file);
    }
  return chosen;
}

static gboolean
keep_files (HlVersion *version, HlFileStore *store, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) chosen = choose_kept (version);

  for (guint i = 0; i < chosen->len; i++)
    {
      HlVersionFile *file = chosen->pdata[i];

      /* A file may be gone by now, or may be another user's. */
      if (file->traits & HL_VERSION_FILE_KEPT || access (file->path, R_OK) != 0)
        continue;
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !hl_file_store_add (store, file->path, &file->hash, error))
        return FALSE;
      file->traits |= HL_VERSION_FILE_KEPT;
    }
  return TRUE;
}

/* Tells the files that were only saved again from those that have changed. */
static void
hash_touched_files (HlVersion *version, const HlVersion *earlier)
{
  for (guint i = 0; i < version->files->len; i++)
    {
      HlVersionFile *file = &g_array_index (version->files, HlVersionFile, i);
      const HlVersionFile *known =
          hl_content_hash_is_known (file->hash) ? NULL : hl_version_find (earlier, file->path);

      if (known && known->mode == file->mode && known->size == file->size
          && hl_content_hash_is_known (known->hash))
        hl_copy_contents (file->path, NULL, &file->hash, NULL);
    }
}

HlVersion *
hl_version_take (const char *const *roots,
                 const HlVersion *earlier,
                 HlFileStore *store,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (HlVersion) self = NULL;

  g_return_val_if_fail (roots != NULL, NULL);

  self = hl_version_new (roots);
  if (!list_files (self, earlier, cancellable, error))
    return NULL;
  g_array_sort (self->files, hl_path_compare);
  if (store && !keep_files (self, store, cancellable, error))
    return NULL;
  if (!store && earlier)
    hash_touched_files (self, earlier);
  return g_steal_pointer (&self);
}
