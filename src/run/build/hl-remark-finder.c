/* Searches a build's folders for the compiler's optimisation records.
 *
 * Nothing in a record names the build that it is from. So it is taken for the binary's if it is by
 * the same compiler, is named after the source file, was written between the last change of that
 * file and the binary, and speaks of the function. */

#include "run/build/hl-remark-finder.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#include "base/hl-path.h"
#include "base/hl-time.h"
#include "formats/remarks/hl-remark-records.h"
#include "run/build/hl-build-copy.h"
#include "symbols/elf/hl-module.h"

#define MAX_DEPTH 6
#define MAX_ENTRIES 50000
#define MAX_LINK_NS 1000000000

typedef struct
{
  char *path;
  gint64 modified_ns;
  GPtrArray *remarks; /* NULL until it is read */
} RemarkFile;

struct _HlRemarkFinder
{
  char *folder;
  GHashTable *searched; /* folders */
  GPtrArray *records;   /* RemarkFile, newest first */
};

static void
free_record (gpointer data)
{
  RemarkFile *record = data;

  g_clear_pointer (&record->remarks, g_ptr_array_unref);
  g_free (record->path);
  g_free (record);
}

HlRemarkFinder *
hl_remark_finder_new (const char *folder)
{
  HlRemarkFinder *self = g_new0 (HlRemarkFinder, 1);

  self->folder = g_strdup (folder);
  self->searched = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->records = g_ptr_array_new_with_free_func (free_record);
  return self;
}

void
hl_remark_finder_free (HlRemarkFinder *self)
{
  g_ptr_array_unref (self->records);
  g_hash_table_unref (self->searched);
  g_free (self->folder);
  g_free (self);
}

/* Returns 0 unless it is a regular file. */
static gint64
get_modified_ns (const char *path)
{
  GStatBuf info;

  if (g_stat (path, &info) != 0 || !S_ISREG (info.st_mode))
    return 0;
  return hl_timespec_to_ns (info.st_mtim);
}

/* Adds the records in a folder, and the folders in it to `deeper`. Returns its number of entries.
 */
static guint
read_folder (HlRemarkFinder *self, const char *folder, GPtrArray *deeper)
{
  DIR *dir = g_hash_table_add (self->searched, g_strdup (folder)) ? opendir (folder) : NULL;
  guint n_entries = 0;

  for (const struct dirent *entry; dir && (entry = readdir (dir)); n_entries++)
    if (g_str_has_suffix (entry->d_name, HL_GCC_RECORD_SUFFIX)
        || g_str_has_suffix (entry->d_name, HL_CLANG_RECORD_SUFFIX))
      {
        RemarkFile *record = g_new0 (RemarkFile, 1);

        record->path = g_build_filename (folder, entry->d_name, NULL);
        record->modified_ns = get_modified_ns (record->path);
        g_ptr_array_add (self->records, record);
      }
    else if (entry->d_name[0] != '.' && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN))
      g_ptr_array_add (deeper, g_build_filename (folder, entry->d_name, NULL));
  if (dir)
    closedir (dir);
  return n_entries;
}

static int
compare_records (gconstpointer left, gconstpointer right)
{
  const RemarkFile *a = *(RemarkFile *const *) left;
  const RemarkFile *b = *(RemarkFile *const *) right;

  return (a->modified_ns < b->modified_ns) - (a->modified_ns > b->modified_ns);
}

/* Records lie beside object files, which build systems put some way down. */
static void
search (HlRemarkFinder *self, const char *root)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  guint n_entries = 0;

  if (root)
    g_ptr_array_add (folders, g_canonicalize_filename (root, NULL));
  for (guint depth = 0, i = 0; depth < MAX_DEPTH; depth++)
    for (guint end = folders->len; i < end && n_entries < MAX_ENTRIES; i++)
      n_entries += read_folder (self, folders->pdata[i], folders);
  g_ptr_array_sort (self->records, compare_records);
}

/* The debug information of a private copy's binary names the original of the compiler's folder. */
static void
search_copy (HlRemarkFinder *self, const char *binary, const char *folder)
{
  g_autofree char *origin = NULL;
  g_autofree char *top = hl_build_copy_find_top (binary, &origin);
  g_autofree char *copy = NULL;

  if (!top || !folder || !hl_path_is_within (folder, origin))
    return;
  copy = g_build_filename (top, folder + strlen (origin), NULL);
  search (self, copy);
}

static const GPtrArray *
get_remarks (RemarkFile *record)
{
  g_autoptr (GFile) file = NULL;
  g_autoptr (GFileInputStream) stream = NULL;
  g_autoptr (HlInput) input = NULL;

  if (record->remarks)
    return record->remarks;
  record->remarks = hl_remarks_new ();
  file = g_vfs_get_file_for_path (g_vfs_get_local (), record->path);
  if (!(stream = g_file_read (file, NULL, NULL)))
    return record->remarks;
  input = hl_input_new (G_INPUT_STREAM (stream), NULL, NULL, NULL);
  if (g_str_has_suffix (record->path, HL_GCC_RECORD_SUFFIX))
    hl_read_gcc_remarks (input, record->remarks);
  else
    hl_read_clang_remarks (input, record->remarks);
  return record->remarks;
}

/* Whether a later compilation may have left one of Clang's records behind. Clang creates an object
 * before it ends that object's record. Without an object, it has gone straight on to link. */
static gboolean
is_left_over (const HlRemarkFinder *self, const RemarkFile *record, const char *binary)
{
  g_autofree char *stem =
      g_strndup (record->path, strlen (record->path) - strlen (HL_CLANG_RECORD_SUFFIX));
  g_autofree char *object = g_strconcat (stem, ".o", NULL);
  g_autofree char *origin = NULL;
  g_autofree char *top = hl_build_copy_find_top (binary, &origin);
  gint64 linked_ns = get_modified_ns (binary);
  struct statx info;

  /* A private copy is emptied when its flags change. */
  if (top && hl_path_is_within (record->path, top))
    return FALSE;
  if (statx (AT_FDCWD, object, 0, STATX_BTIME, &info) == 0)
    {
      struct timespec created = { .tv_sec = info.stx_btime.tv_sec,
                                  .tv_nsec = info.stx_btime.tv_nsec };

      if (info.stx_mask & STATX_BTIME)
        return hl_timespec_to_ns (created) > record->modified_ns;
      return get_modified_ns (object) > record->modified_ns + MAX_LINK_NS;
    }
  for (guint i = 0; i < self->records->len; i++)
    {
      const RemarkFile *last = self->records->pdata[i];

      if (last->modified_ns <= linked_ns && g_str_has_suffix (last->path, HL_CLANG_RECORD_SUFFIX))
        return linked_ns > last->modified_ns + MAX_LINK_NS;
    }
  return TRUE;
}

void
hl_remark_finder_collect (HlRemarkFinder *self,
                          HlBinary *binary,
                          const HlMachineCode *code,
                          GPtrArray *remarks)
{
  g_return_if_fail (self != NULL && binary != NULL && code != NULL && remarks != NULL);

  const char *path = hl_binary_get_facts (binary)->path;
  HlCompileUnit unit = hl_binary_find_unit (binary, code->start);
  gboolean is_gcc = unit.producer && g_str_has_prefix (unit.producer, "GNU ");
  g_autofree char *beside = g_path_get_dirname (path);
  g_autofree char *source = NULL;
  g_autofree char *stem = NULL;
  gint64 earliest_ns, latest_ns = get_modified_ns (path);
  guint n_before = remarks->len;

  /* GCC lists its flags in the name of the producer. */
  if (!unit.producer || !unit.name || (is_gcc && !strstr (unit.producer, HL_REMARKS_FLAG)))
    return;
  source = g_canonicalize_filename (
      unit.name, unit.folder && g_path_is_absolute (unit.folder) ? unit.folder : NULL);
  earliest_ns = get_modified_ns (source);
  /* A source that was edited after the build says nothing of when that began. */
  earliest_ns = earliest_ns > latest_ns ? 0 : earliest_ns;
  stem = g_path_get_basename (source);
  stem[strcspn (stem, ".")] = '\0';
  search (self, beside);
  search_copy (self, path, unit.folder);
  search (self, unit.folder);
  search (self, self->folder);
  for (guint i = 0; i < self->records->len && remarks->len == n_before; i++)
    {
      RemarkFile *record = self->records->pdata[i];
      const GPtrArray *found;

      if (record->modified_ns < MAX (earliest_ns, 1) || record->modified_ns > latest_ns
          || g_str_has_suffix (record->path, HL_GCC_RECORD_SUFFIX) != is_gcc
          || !strstr (strrchr (record->path, '/'), stem)
          || (!is_gcc && is_left_over (self, record, path)))
        continue;
      found = get_remarks (record);
      for (guint r = 0; r < found->len; r++)
        if (hl_remark_is_of_code (found->pdata[r], code))
          hl_remarks_add (remarks, found->pdata[r]);
    }
}

/* A stored run's code may be older than a binary that has no build id to tell. */
static gboolean
holds_code (const HlBinary *binary, const HlMachineCode *code)
{
  gsize length;
  const guint8 *wanted = g_bytes_get_data (code->bytes, &length);
  const guint8 *found = hl_binary_get_bytes (binary, code->start, length);

  return found && memcmp (found, wanted, length) == 0;
}

GPtrArray *
hl_find_remarks (const HlListing *listing, const char *folder)
{
  g_return_val_if_fail (listing != NULL, NULL);

  GPtrArray *remarks = hl_remarks_restore (listing);
  g_autoptr (HlBinary) binary = remarks->len == 0 ? hl_binary_open_module (listing->module) : NULL;
  g_autoptr (HlRemarkFinder) finder = hl_remark_finder_new (folder);

  for (guint i = 0; binary && i < listing->pieces->len; i++)
    if (holds_code (binary, listing->pieces->pdata[i]))
      hl_remark_finder_collect (finder, binary, listing->pieces->pdata[i], remarks);
  return remarks;
}
