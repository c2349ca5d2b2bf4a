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
#define MIB ((gint64) 1 << 20)
/* Each file takes a block of the disk, so this also bounds their number. */
#define LEAST_FILE_BYTES 4096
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
  return earlier->changed_ns == file->changed_ns && earlier->size == file->size
         && earlier->modified_ns == file->modified_ns && earlier->mode == file->mode;
}

static void
describe_regular_file (const Scan *scan, HlVersionFile *file)
{
  const HlVersionFile *earlier = scan->earlier ? hl_version_find (scan->earlier, file->path) : NULL;

  if (earlier && is_untouched (file, earlier))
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
list_files (HlVersion *version, const HlVersionOptions *options, GError **error)
{
  g_autofree char *cache = g_build_filename (g_get_user_cache_dir (), "hotline", NULL);
  g_autofree char *data = g_build_filename (g_get_user_data_dir (), "hotline", NULL);
  Scan scan = { .version = version,
                .earlier = options->earlier,
                .now_ns = g_get_real_time () * 1000,
                .own_folders = { cache, data, NULL } };
  gint64 start_us = g_get_monotonic_time ();
  GArray *files = version->files;
  struct stat info;

  for (GStrv root = version->roots; *root; root++)
    if (lstat (*root, &info) == 0)
      add_file (&scan, *root, &info, g_str_has_prefix (*root, cache) ? HL_VERSION_FILE_PRODUCT : 0);
  /* The list is its own queue of folders. */
  for (guint i = 0; i < files->len && files->len <= MAX_FILES; i++)
    if (S_ISDIR (g_array_index (files, HlVersionFile, i).mode))
      {
        if (g_cancellable_set_error_if_cancelled (options->cancellable, error))
          return FALSE;
        if (options->max_listing_us > 0
            && g_get_monotonic_time () - start_us > options->max_listing_us)
          {
            g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("listing %s takes too long"),
                         *version->roots);
            return FALSE;
          }
        list_folder (&scan, g_array_index (files, HlVersionFile, i));
      }
  if (files->len <= MAX_FILES)
    return TRUE;
  /* Translators: a folder, and a number */
  g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("%s has more than %d files"), *version->roots,
               MAX_FILES);
  return FALSE;
}

typedef enum
{
  RANK_OWN,
  RANK_PROGRAM,
  RANK_PRODUCT,
  RANK_INSTALLED,
} Rank;

static Rank
get_rank (const HlVersionFile *file)
{
  if (file->traits & HL_VERSION_FILE_INSTALLED)
    return RANK_INSTALLED;
  if (file->traits & HL_VERSION_FILE_PROGRAM)
    return RANK_PROGRAM;
  return file->traits & HL_VERSION_FILE_PRODUCT ? RANK_PRODUCT : RANK_OWN;
}

/* Of the user's own files, the smallest come first. Of all others the newest do, as those are the
 * ones that builds replace. */
static int
compare_worth (gconstpointer left, gconstpointer right)
{
  const HlVersionFile *a = *(HlVersionFile *const *) left, *b = *(HlVersionFile *const *) right;

  if (get_rank (a) != get_rank (b))
    return get_rank (a) < get_rank (b) ? -1 : 1;
  if (get_rank (a) != RANK_OWN)
    return (a->modified_ns < b->modified_ns) - (a->modified_ns > b->modified_ns);
  return (a->size > b->size) - (a->size < b->size);
}

/* Takes room for a file from what is left, if it fits. */
static gboolean
take_room (gint64 *room, const HlVersionFile *file)
{
  gint64 size = MAX (file->size, LEAST_FILE_BYTES);

  if (size > *room)
    return FALSE;
  *room -= size;
  return TRUE;
}

/* Returns the files that fit in the limits. The others lose their place in the store. */
static GPtrArray *
choose_kept (HlVersion *version, const char *program)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  GPtrArray *chosen = g_ptr_array_new ();
  gint64 rooms[] = { [RANK_OWN] = 128 * MIB,
                     [RANK_PROGRAM] = 256 * MIB,
                     [RANK_PRODUCT] = 32 * MIB,
                     [RANK_INSTALLED] = 16 * MIB };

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

      if (g_strcmp0 (file->path, program) == 0 || take_room (&rooms[get_rank (file)], file))
        g_ptr_array_add (chosen, file);
      else
        file->traits &= ~HL_VERSION_FILE_KEPT;
    }
  return chosen;
}

static gboolean
keep_files (HlVersion *version, const HlVersionOptions *options, GError **error)
{
  g_autoptr (GPtrArray) chosen = choose_kept (version, options->program);

  for (guint i = 0; i < chosen->len; i++)
    {
      HlVersionFile *file = chosen->pdata[i];

      /* A file may be gone by now, or may be another user's. */
      if (file->traits & HL_VERSION_FILE_KEPT || access (file->path, R_OK) != 0)
        continue;
      if (g_cancellable_set_error_if_cancelled (options->cancellable, error)
          || !hl_file_store_add (options->store, file->path, &file->hash, error))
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
hl_version_take (const char *const *roots, const HlVersionOptions *options, GError **error)
{
  g_autoptr (HlVersion) self = NULL;

  g_return_val_if_fail (roots != NULL && options != NULL, NULL);

  self = hl_version_new (roots);
  if (!list_files (self, options, error))
    return NULL;
  g_array_sort (self->files, hl_path_compare);
  if (options->store && !keep_files (self, options, error))
    return NULL;
  if (!options->store && options->earlier)
    hash_touched_files (self, options->earlier);
  return g_steal_pointer (&self);
}
