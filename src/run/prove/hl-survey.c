/* Scans folders breadth first, and notes each file's inode, size and time of change. No file is
 * read. */

#include "run/prove/hl-survey.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <linux/magic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/version/hl-version-roots.h"

/* The first scan is bounded, as a program may be started in a home folder, or on a slow network
 * disk. */
#define MAX_ENTRIES 100000
#define MAX_SCAN_US G_USEC_PER_SEC

typedef struct
{
  dev_t device;
  ino_t inode;
  off_t size;
  gint64 changed_ns; /* unlike the time of modification, no program can set this */
  gboolean is_folder;
  gboolean is_listed; /* a folder, all of whose entries were seen */
} Entry;

struct _HlSurvey
{
  GPtrArray *roots;
  GPtrArray *prefixes; /* named paths that did not exist, and may be the start of names */
  GHashTable *entries; /* Entry, by path */
  gboolean is_whole;
};

/* One scan of the roots. */
typedef struct
{
  GHashTable *earlier; /* the entries of the first scan; NULL during that */
  GHashTable *entries;
  GHashTable *identities; /* of folders, as links can lead in circles */
  GQueue folders;         /* the paths of those that are yet to be listed */
  guint max_entries;
  gint64 deadline_us;
  char *own_cache;
  char *own_data;
} Scan;

static char *
dup_identity (dev_t device, ino_t inode)
{
  return g_strdup_printf ("%ju:%ju", (uintmax_t) device, (uintmax_t) inode);
}

static GHashTable *
identities_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* Editors, Python and Hotline write files with such names, whatever the program does. */
static gboolean
is_skipped (const char *name)
{
  static const char *const patterns[] = { ".*",          "*~",        "#*#",
                                          "__pycache__", "*.hotline", "*.hotline.*" };

  for (guint i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (fnmatch (patterns[i], name, 0) == 0)
      return TRUE;
  return FALSE;
}

/* The second scan goes only where the first did, and into new folders. Neither goes into Hotline's
 * own. */
static gboolean
is_to_be_listed (const Scan *scan, const char *path)
{
  const Entry *known = scan->earlier ? g_hash_table_lookup (scan->earlier, path) : NULL;

  if (known && known->is_folder && !known->is_listed)
    return FALSE;
  return !g_str_equal (path, scan->own_cache) && !g_str_equal (path, scan->own_data);
}

/* Takes `path`. */
static void
add_entry (Scan *scan, char *path, const struct stat *info)
{
  Entry entry = { .device = info->st_dev,
                  .inode = info->st_ino,
                  .size = info->st_size,
                  .changed_ns = hl_timespec_to_ns (info->st_ctim),
                  .is_folder = S_ISDIR (info->st_mode) };

  if ((!entry.is_folder && !S_ISREG (info->st_mode)) || g_hash_table_contains (scan->entries, path))
    {
      g_free (path);
      return;
    }
  g_hash_table_insert (scan->entries, path, g_memdup2 (&entry, sizeof entry));
  if (!entry.is_folder || !is_to_be_listed (scan, path))
    return;
  if (g_hash_table_add (scan->identities, dup_identity (entry.device, entry.inode)))
    g_queue_push_tail (&scan->folders, path);
}

/* Files in /proc and /sys seem new at every scan. */
static gboolean
is_on_kernel_file_system (const char *path)
{
  struct statfs system;

  return statfs (path, &system) == 0
         && (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}

static gboolean
is_exhausted (const Scan *scan)
{
  return g_hash_table_size (scan->entries) >= scan->max_entries
         || g_get_monotonic_time () > scan->deadline_us;
}

/* Returns FALSE if the scan had to end. */
static gboolean
list_folder (Scan *scan, const char *path)
{
  DIR *dir = is_on_kernel_file_system (path) ? NULL : opendir (path);
  const struct dirent *item = NULL;
  Entry *entry = g_hash_table_lookup (scan->entries, path);
  struct stat info;

  if (!dir)
    return TRUE;
  while ((item = readdir (dir)) && !is_exhausted (scan))
    if (!is_skipped (item->d_name) && fstatat (dirfd (dir), item->d_name, &info, 0) == 0)
      add_entry (scan, g_build_filename (path, item->d_name, NULL), &info);
  entry->is_listed = item == NULL;
  closedir (dir);
  return entry->is_listed;
}

static void
add_root (Scan *scan, const char *path)
{
  struct stat info;

  if (stat (path, &info) == 0 && !is_on_kernel_file_system (path))
    add_entry (scan, g_strdup (path), &info);
}

/* A command may name only the start of its files' names, as "out/run1" for "out/run1.csv". */
static void
add_roots_by_prefix (Scan *scan, const char *prefix)
{
  g_autoptr (GString) pattern = g_string_new (NULL);
  glob_t found;

  for (const char *p = prefix; *p; p++)
    g_string_append_printf (pattern, "%s%c", strchr ("\\*?[", *p) ? "\\" : "", *p);
  g_string_append_c (pattern, '*');
  if (glob (pattern->str, GLOB_NOSORT, NULL, &found) == 0)
    for (gsize i = 0; i < found.gl_pathc; i++)
      if (!is_skipped (strrchr (found.gl_pathv[i], '/') + 1)
          || g_str_equal (found.gl_pathv[i], prefix))
        add_root (scan, found.gl_pathv[i]);
  globfree (&found);
}

static GHashTable *
scan_roots (const HlSurvey *survey, gboolean *is_whole)
{
  gboolean is_second = survey->entries != NULL;
  Scan scan = {
    .earlier = survey->entries,
    .entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .identities = identities_new (),
    .max_entries = is_second ? 2 * MAX_ENTRIES : MAX_ENTRIES,
    .deadline_us = is_second ? G_MAXINT64 : g_get_monotonic_time () + MAX_SCAN_US,
    .own_cache = g_build_filename (g_get_user_cache_dir (), "hotline", NULL),
    .own_data = g_build_filename (g_get_user_data_dir (), "hotline", NULL),
  };

  for (guint i = 0; i < survey->roots->len; i++)
    add_root (&scan, survey->roots->pdata[i]);
  for (guint i = 0; i < survey->prefixes->len; i++)
    add_roots_by_prefix (&scan, survey->prefixes->pdata[i]);
  *is_whole = TRUE;
  while (*is_whole && !g_queue_is_empty (&scan.folders))
    *is_whole = list_folder (&scan, g_queue_pop_head (&scan.folders));

  g_queue_clear (&scan.folders);
  g_hash_table_unref (scan.identities);
  g_free (scan.own_cache);
  g_free (scan.own_data);
  return scan.entries;
}

/* Returns the path in a word such as "/tmp/x", "--output=/tmp/x", "OUT=/tmp/x" or "-o/tmp/x". */
static char *
find_named_path (const char *word, const char *folder)
{
  const char *value = strchr (word, '=');
  g_autofree char *path = NULL;

  if (value)
    word = value + 1;
  else if (word[0] == '-' && word[1])
    word += 2;
  path = g_canonicalize_filename (word, folder);
  /* Such a path names a stream of whichever process opens it. */
  if (g_str_has_prefix (path, "/dev/std") || g_str_has_prefix (path, "/dev/fd/")
      || g_str_has_prefix (path, "/proc/"))
    return NULL;
  return strchr (word, '/') || *word == '.' ? g_steal_pointer (&path) : NULL;
}

GStrv
hl_survey_list_named (const char *folder, const char *const *words)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  g_return_val_if_fail (folder != NULL && words != NULL, NULL);

  for (; *words; words++)
    {
      g_autofree char *path = find_named_path (*words, folder);

      if (path)
        g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}

/* Returns a survey that has not scanned yet. */
static HlSurvey *
choose_places (const char *folder, const char *const *words)
{
  HlSurvey *self = g_new0 (HlSurvey, 1);
  g_auto (GStrv) named = hl_survey_list_named (folder, words);
  /* A program that is started in "build" may well write to "../results". */
  char *repository = hl_folder_find_repository (folder);

  self->roots = g_ptr_array_new_with_free_func (g_free);
  self->prefixes = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->roots, g_strdup (folder));
  /* In a shared folder, a change is likely to be someone else's. */
  for (GStrv path = named; *path; path++)
    if (!hl_folder_is_shared (*path))
      g_ptr_array_add (access (*path, F_OK) == 0 ? self->roots : self->prefixes, g_strdup (*path));
  if (repository)
    g_ptr_array_add (self->roots, repository);
  return self;
}

/* Files are dated by a coarse clock. Within one of its ticks, a file could be written anew and keep
 * its date. */
static void
await_next_tick (void)
{
  struct timespec first, now;

  clock_gettime (CLOCK_REALTIME_COARSE, &first);
  do
    {
      g_usleep (500);
      clock_gettime (CLOCK_REALTIME_COARSE, &now);
    }
  while (hl_timespec_to_ns (now) == hl_timespec_to_ns (first));
}

HlSurvey *
hl_survey_new (const char *folder, const char *const *words)
{
  HlSurvey *self;

  g_return_val_if_fail (folder != NULL && words != NULL, NULL);

  self = choose_places (folder, words);
  self->entries = scan_roots (self, &self->is_whole);
  await_next_tick ();
  return self;
}

void
hl_survey_free (HlSurvey *self)
{
  g_ptr_array_unref (self->roots);
  g_ptr_array_unref (self->prefixes);
  g_clear_pointer (&self->entries, g_hash_table_unref);
  g_free (self);
}

/* Adds the files that a process has open for writing, as the mode of each link in /proc/PID/fd
 * tells. */
static void
add_files_of_process (GHashTable *identities, const char *pid)
{
  g_autofree char *path = g_build_filename ("/proc", pid, "fd", NULL);
  DIR *dir = opendir (path);
  struct stat info;

  if (!dir)
    return;
  for (const struct dirent *item; (item = readdir (dir));)
    if (fstatat (dirfd (dir), item->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0
        && info.st_mode & S_IWUSR && fstatat (dirfd (dir), item->d_name, &info, 0) == 0
        && S_ISREG (info.st_mode))
      g_hash_table_add (identities, dup_identity (info.st_dev, info.st_ino));
  closedir (dir);
}

static GHashTable *
list_files_being_written (void)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
  GHashTable *identities = identities_new ();

  for (const char *name; processes && (name = g_dir_read_name (processes));)
    if (g_ascii_isdigit (*name))
      add_files_of_process (identities, name);
  return identities;
}

static gboolean
has_changed (const Entry *before, const Entry *after)
{
  return !before || before->inode != after->inode || before->size != after->size
         || before->changed_ns != after->changed_ns;
}

/* Takes `paths`. */
static GStrv
sort_paths (GPtrArray *paths)
{
  g_ptr_array_sort (paths, hl_path_compare);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

HlChanges
hl_survey_find_changes (const HlSurvey *self)
{
  gboolean is_whole;
  g_autoptr (GHashTable) entries = NULL;
  g_autoptr (GHashTable) own_streams = identities_new ();
  g_autoptr (GHashTable) being_written = NULL;
  GPtrArray *paths, *busy_paths;
  GHashTableIter iter;
  const Entry *entry;
  const char *path;

  g_return_val_if_fail (self != NULL, (HlChanges){ 0 });

  entries = scan_roots (self, &is_whole);
  paths = g_ptr_array_new ();
  busy_paths = g_ptr_array_new ();
  /* A file that Hotline's own output is redirected to is no result of the program's. */
  add_files_of_process (own_streams, "self");
  g_hash_table_iter_init (&iter, entries);
  while (g_hash_table_iter_next (&iter, (gpointer *) &path, (gpointer *) &entry))
    if (!entry->is_folder && has_changed (g_hash_table_lookup (self->entries, path), entry))
      {
        g_autofree char *identity = dup_identity (entry->device, entry->inode);

        if (g_hash_table_contains (own_streams, identity))
          continue;
        if (!being_written)
          being_written = list_files_being_written ();
        g_ptr_array_add (g_hash_table_contains (being_written, identity) ? busy_paths : paths,
                         g_strdup (path));
      }

  g_hash_table_iter_init (&iter, self->entries);
  while (g_hash_table_iter_next (&iter, (gpointer *) &path, (gpointer *) &entry))
    if (!entry->is_folder && !g_hash_table_contains (entries, path) && access (path, F_OK) != 0)
      g_ptr_array_add (paths, g_strdup (path));

  return (HlChanges){ .paths = sort_paths (paths),
                      .busy_paths = sort_paths (busy_paths),
                      .is_whole = is_whole && self->is_whole };
}

static gboolean
has_skipped_part (const char *rest)
{
  g_auto (GStrv) names = g_strsplit (rest, "/", -1);

  for (GStrv name = names; *name; name++)
    if (is_skipped (*name))
      return TRUE;
  return FALSE;
}

/* Writes are known by their real paths, and a survey's files by the way that the command names. */
static void
pick_under (GHashTable *places, GHashTable *writes, const char *start, gboolean is_prefix)
{
  g_autofree char *real = hl_sandbox_resolve (start);
  GHashTableIter iter;
  char *path, *place;

  g_hash_table_iter_init (&iter, writes);
  while (g_hash_table_iter_next (&iter, (gpointer *) &path, (gpointer *) &place))
    if ((is_prefix ? g_str_has_prefix (path, real) : hl_path_is_within (path, real))
        && (!hl_path_is_within (path, g_get_user_cache_dir ())
            || hl_path_is_within (real, g_get_user_cache_dir ())))
      {
        const char *rest = path + strlen (real);

        /* As in "out/run1.csv" for "out/run1", the rest of a name may start with a dot. */
        if (!has_skipped_part (rest + (is_prefix ? strcspn (rest, "/") : 0)))
          g_hash_table_insert (places, g_strconcat (start, rest, NULL), place);
      }
}

HlChanges
hl_survey_pick_changes (const char *folder, const char *const *words, GHashTable *writes)
{
  g_autoptr (HlSurvey) self = NULL;
  g_autoptr (GList) found = NULL;
  g_autofree char *parent = g_path_get_dirname (folder);
  GHashTable *places;
  GPtrArray *paths;
  struct stat info;

  g_return_val_if_fail (folder != NULL && words != NULL && writes != NULL, (HlChanges){ 0 });

  self = choose_places (folder, words);
  places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  /* These are too much to scan, but here nothing needs to be. */
  pick_under (places, writes, g_get_home_dir (), FALSE);
  if (stat (parent, &info) == 0 && !(info.st_mode & S_ISVTX))
    pick_under (places, writes, parent, FALSE);
  for (guint i = 0; i < self->roots->len; i++)
    pick_under (places, writes, self->roots->pdata[i], FALSE);
  for (guint i = 0; i < self->prefixes->len; i++)
    pick_under (places, writes, self->prefixes->pdata[i], TRUE);
  found = g_hash_table_get_keys (places);
  paths = g_ptr_array_new ();
  for (const GList *item = found; item; item = item->next)
    g_ptr_array_add (paths, g_strdup (item->data));
  return (HlChanges){ .paths = sort_paths (paths),
                      .busy_paths = g_new0 (char *, 1),
                      .is_whole = TRUE,
                      .places = places };
}

void
hl_changes_clear (HlChanges *self)
{
  g_clear_pointer (&self->places, g_hash_table_unref);
  g_clear_pointer (&self->paths, g_strfreev);
  g_clear_pointer (&self->busy_paths, g_strfreev);
}
