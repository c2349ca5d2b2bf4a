/* Fills the private copy from a survey of the project before a build, and takes the user's files
 * out of it again afterwards. */

#include "run/build/hl-build-copy.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-ledger.h"
#include "run/build/hl-build-products.h"
#include "run/build/hl-build-relocator.h"
#include "run/host/hl-host.h"

/* Two marker files, whose dates are those of the last build's start and end. The first holds the
 * fingerprint of what was built. */
#define STARTED_NAME ".hotline-started"
#define ENDED_NAME ".hotline-ended"
/* A link to the folder that the copy stands for. */
#define ORIGIN_NAME ".hotline-sources"
#define CONFINE_NAME "hotline-confine"
/* A link to this path can be neither read nor written. */
#define NOWHERE "/dev/null/too-large-to-copy"
/* The date of compiled files in the copy. Make and Ninja give 0 and 1 meanings of their own. */
#define LONG_AGO_S 2

struct _HlBuildCopy
{
  char *folder;
  char *origin;
  char *program; /* nullable */
  HlBuildSurvey *survey;
  struct stat *placed; /* for each entry, its copy as that was made; or zeros */
  GHashTable *foreign; /* the paths in the folder that are the user's */
  HlBuildRelocator *relocator;
  gboolean is_left_empty;
  gboolean has_begun; /* to change the folder */
  gboolean is_fresh;
};

static const HlBuildEntry *
get_entry (const HlBuildCopy *self, guint i)
{
  return &g_array_index (self->survey->entries, HlBuildEntry, i);
}

static char *
locate (const HlBuildCopy *self, const char *original)
{
  return g_strconcat (self->folder, original + strlen (self->origin), NULL);
}

static gboolean
lies_in_copy (const HlBuildCopy *self, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *real = hl_sandbox_resolve (parent);

  return hl_path_is_within (real, self->folder);
}

static gboolean
copy_file (HlBuildCopy *self, guint i, const char *path, GError **error)
{
  const HlBuildEntry *entry = get_entry (self, i);
  g_autoptr (GString) relocated = hl_build_relocator_change_file (self->relocator, entry);
  g_autofree char *real = hl_sandbox_resolve (entry->path);
  struct timespec times[] = { entry->info.st_atim, entry->info.st_mtim };
  gboolean is_written;

  if (entry->kind == HL_BUILD_FILE_COMPILED)
    times[1] = (struct timespec){ .tv_sec = LONG_AGO_S };
  g_unlink (path);
  if (access (entry->path, R_OK) != 0)
    return TRUE;
  if (relocated)
    is_written = g_file_set_contents_full (path, relocated->str, (gssize) relocated->len,
                                           G_FILE_SET_CONTENTS_NONE,
                                           (int) (entry->info.st_mode & 0777), error);
  else
    is_written = hl_host_copy_file (real, path, error);
  if (!is_written)
    return FALSE;
  if (utimensat (AT_FDCWD, path, times, 0) != 0 || lstat (path, &self->placed[i]) != 0)
    return hl_error_set_from_errno (error, path);
  return TRUE;
}

/* Whether the copy has its own version of a file, which is still good. What the user's build has
 * remade since, for whatever reason, must be remade here too. */
static gboolean
is_kept (const HlBuildEntry *entry, const struct stat *info)
{
  if (!S_ISREG (info->st_mode))
    return FALSE;
  if (entry->kind == HL_BUILD_FILE_NOTES)
    return TRUE;
  if (hl_timespec_to_ns (info->st_ctim) < hl_timespec_to_ns (entry->info.st_ctim))
    return FALSE;
  return entry->kind == HL_BUILD_FILE_COMPILED
         || (entry->kind == HL_BUILD_FILE_SOURCE && info->st_size == entry->info.st_size
             && hl_timespec_to_ns (info->st_mtim) == hl_timespec_to_ns (entry->info.st_mtim));
}

static gboolean
place (HlBuildCopy *self, guint i, GError **error)
{
  const HlBuildEntry *entry = get_entry (self, i);
  g_autofree char *path = locate (self, entry->path);
  g_autofree char *parent = g_path_get_dirname (path);
  struct stat info;

  if (g_mkdir_with_parents (parent, 0700) != 0)
    return hl_error_set_from_errno (error, parent);
  if (S_ISDIR (entry->info.st_mode))
    {
      g_unlink (path);
      if (g_mkdir_with_parents (path, 0700) != 0)
        return hl_error_set_from_errno (error, path);
      return TRUE;
    }
  if (lstat (path, &info) == 0 && is_kept (entry, &info))
    {
      if (entry->kind == HL_BUILD_FILE_SOURCE)
        self->placed[i] = info;
      return TRUE;
    }
  /* Some builds make a file only if it is missing, so one that the build is known to make is left
   * out. */
  if (entry->kind == HL_BUILD_FILE_COMPILED
      && (g_strcmp0 (entry->path, self->program) == 0
          || hl_build_copy_has_made (self->folder, path)))
    {
      g_unlink (path);
      return TRUE;
    }
  return copy_file (self, i, path, error);
}

/* Makes a link, in place of nothing but another link. */
static void
make_link (const char *target, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);

  g_mkdir_with_parents (parent, 0700);
  if (g_file_test (path, G_FILE_TEST_IS_SYMLINK))
    g_unlink (path);
  if (symlink (target, path) != 0)
    g_debug ("%s: %s", path, g_strerror (errno));
}

/* Links to the copy of what the original leads to, if there is one. */
static void
place_link (const HlBuildCopy *self, const char *original)
{
  g_autofree char *path = locate (self, original);
  g_autofree char *target = hl_sandbox_resolve (original);
  g_autofree char *copied =
      hl_build_survey_covers (self->survey, target) ? locate (self, target) : NULL;

  if ((copied || hl_path_is_of_system (target)) && lies_in_copy (self, path))
    make_link (copied ? copied : target, path);
}

/* Whether the copy has nothing for an entry. */
static gboolean
is_left_out (const HlBuildCopy *self, const HlBuildEntry *entry, const char *path)
{
  return (entry->is_skipped || S_ISLNK (entry->info.st_mode))
         && !g_file_test (path, G_FILE_TEST_EXISTS) && !g_hash_table_contains (self->foreign, path)
         && lies_in_copy (self, path);
}

/* Leaves a dead link for what was not copied, so that a wildcard cannot pass it over in silence.
 * Hidden folders get none, as tools make those anew. */
static void
mark_left_out (const HlBuildCopy *self, const HlBuildEntry *entry)
{
  g_autofree char *path = locate (self, entry->path);

  if (strrchr (path, '/')[1] != '.' && is_left_out (self, entry, path)
      && !g_file_test (path, G_FILE_TEST_IS_SYMLINK)
      && g_file_test (entry->path, G_FILE_TEST_EXISTS))
    make_link (NOWHERE, path);
}

/* Lets git in the copy borrow the original's objects, which it only ever reads. */
static void
lend_git_objects (const HlBuildCopy *self, const char *original)
{
  g_autofree char *path = locate (self, original);
  g_autofree char *list = g_build_filename (path, "info", "alternates", NULL);

  if (lies_in_copy (self, path))
    hl_host_write_file (list, original, 0600, NULL);
}

/* Links are placed last, so that nothing is ever written by way of one. */
static void
place_links (const HlBuildCopy *self)
{
  for (guint i = 0; i < self->survey->roots->len; i++)
    {
      const char *root = self->survey->roots->pdata[i];
      g_autofree char *real = hl_sandbox_resolve (root);

      if (!g_str_equal (root, real))
        place_link (self, root);
    }
  for (guint i = 0; i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);

      if (g_str_has_suffix (entry->path, "/.git/objects"))
        lend_git_objects (self, entry->path);
      else if (S_ISLNK (entry->info.st_mode))
        place_link (self, entry->path);
      mark_left_out (self, entry);
    }
}

/* Links to an original that has no counterpart in the copy. */
static void
lend (const HlBuildCopy *self, const HlBuildEntry *entry)
{
  g_autofree char *path = locate (self, entry->path);

  if (is_left_out (self, entry, path))
    make_link (entry->path, path);
}

/* Returns 0 if there is no such file. */
static gint64
get_date_ns (const char *path)
{
  struct stat info;

  return lstat (path, &info) == 0 ? hl_timespec_to_ns (info.st_mtim) : 0;
}

static gboolean
is_long_ago (const char *path)
{
  return get_date_ns (path) == hl_timespec_to_ns ((struct timespec){ .tv_sec = LONG_AGO_S });
}

/* Whether a file has changed in a way that its date hides from the build: a source came back from a
 * backup, or a library that the build cannot remake was replaced. */
static gboolean
has_hidden_change (const HlBuildCopy *self, gint64 started_ns, gint64 ended_ns)
{
  for (guint i = 0; i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);
      g_autofree char *path = NULL;

      if (hl_timespec_to_ns (entry->info.st_ctim) <= started_ns || entry->is_skipped
          || S_ISDIR (entry->info.st_mode))
        continue;
      path = locate (self, entry->path);
      if (entry->kind == HL_BUILD_FILE_COMPILED)
        {
          if (is_long_ago (path))
            return TRUE;
        }
      /* Another file that was written during the build is likely to be its log. */
      else if (hl_timespec_to_ns (entry->info.st_mtim)
               <= (entry->kind == HL_BUILD_FILE_OTHER ? started_ns : ended_ns))
        return TRUE;
    }
  return FALSE;
}

/* The fingerprint takes in the names of the sources, since the object of a deleted one must not
 * stay in the build. */
static char *
dup_fingerprint (const HlBuildCopy *self, const char *recipe)
{
  g_autofree char *sum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, recipe, -1);
  guint sources = 0;

  for (guint i = 0; i < self->survey->entries->len; i++)
    if (get_entry (self, i)->kind == HL_BUILD_FILE_SOURCE)
      sources += g_str_hash (get_entry (self, i)->path);
  return g_strdup_printf ("%s %u\n", sum, sources);
}

/* Fails if the copy would replace a file of the user's, as a folder outside the cache may hold. */
static gboolean
check_user_files (const HlBuildCopy *self, GError **error)
{
  if (g_hash_table_size (self->foreign) > 0 && hl_folder_holds (self->folder, STARTED_NAME)
      && !hl_folder_holds (self->folder, ENDED_NAME))
    {
      g_set_error (
          error, G_IO_ERROR, G_IO_ERROR_NOT_EMPTY,
          _ ("The last build in %s did not end. Take out what is yours, and delete the rest"),
          self->folder);
      return FALSE;
    }
  for (guint i = 0; !self->is_left_empty && i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);
      g_autofree char *path = locate (self, entry->path);

      if (g_hash_table_contains (self->foreign, path)
          && (!S_ISDIR (entry->info.st_mode) || !g_file_test (path, G_FILE_TEST_IS_DIR)
              || g_file_test (path, G_FILE_TEST_IS_SYMLINK) || g_str_has_suffix (path, "/.git")))
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                       _ ("%s is yours, and the build needs its place. Move it away"), path);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
prepare_folder (HlBuildCopy *self, const char *recipe, GError **error)
{
  g_autofree char *started = g_build_filename (self->folder, STARTED_NAME, NULL);
  g_autofree char *ended = g_build_filename (self->folder, ENDED_NAME, NULL);
  g_autofree char *long_ago = g_build_filename (self->folder, HL_BUILD_LONG_AGO_NAME, NULL);
  g_autofree char *sum = dup_fingerprint (self, recipe);
  g_autofree char *last = NULL;
  const struct timespec times[] = { { .tv_sec = LONG_AGO_S }, { .tv_sec = LONG_AGO_S } };

  g_file_get_contents (started, &last, NULL, NULL);
  self->is_fresh = g_strcmp0 (last, sum) != 0 || get_date_ns (ended) == 0
                   || has_hidden_change (self, get_date_ns (started), get_date_ns (ended));
  self->has_begun = TRUE;
  if (self->is_fresh)
    hl_build_folder_empty (self->folder);
  g_unlink (ended);
  hl_build_folder_remove_absolute_links (self->folder);
  if (!hl_host_write_file (started, sum, 0600, error)
      || !hl_host_write_file (long_ago, "", 0600, error))
    return FALSE;
  if (utimensat (AT_FDCWD, long_ago, times, 0) != 0)
    return hl_error_set_from_errno (error, long_ago);
  return TRUE;
}

HlBuildCopy *
hl_build_copy_new (const HlBuildScope *scope,
                   const char *recipe,
                   GCancellable *cancellable,
                   GError **error)
{
  g_return_val_if_fail (scope != NULL && recipe != NULL, NULL);

  HlBuildSurvey *survey = hl_build_survey_new (scope, cancellable, error);
  g_autoptr (HlBuildCopy) self = NULL;

  if (!survey)
    return NULL;
  self = g_new (HlBuildCopy, 1);
  *self = (HlBuildCopy){
    .folder = g_strdup (scope->copy),
    .origin = g_strdup (scope->within),
    .program = g_strdup (scope->program),
    .survey = survey,
    .foreign = hl_build_folder_list_foreign (scope->copy),
    .is_left_empty = scope->is_left_empty,
    .placed = g_new0 (struct stat, survey->entries->len),
    .relocator = hl_build_relocator_new (survey, scope),
  };
  if (!self->relocator)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("%s has too many files to copy"),
                   scope->folder);
      return NULL;
    }
  if (!check_user_files (self, error) || !prepare_folder (self, recipe, error))
    return NULL;
  if (scope->is_left_empty)
    {
      survey->missing_input = NULL;
      g_array_set_size (survey->entries, 0);
    }
  for (guint i = 0; i < survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      if (!entry->is_skipped && !S_ISLNK (entry->info.st_mode) && !place (self, i, error))
        return NULL;
    }
  place_links (self);
  return g_steal_pointer (&self);
}

/* Whether a copied file is untouched. Its inode also shows that the path stays inside the copy. */
static gboolean
is_as_placed (const HlBuildCopy *self, guint i, const char *path)
{
  struct stat info;

  return lstat (path, &info) == 0 && info.st_ino == self->placed[i].st_ino
         && info.st_dev == self->placed[i].st_dev
         && hl_timespec_to_ns (info.st_mtim) == hl_timespec_to_ns (self->placed[i].st_mtim);
}

/* Replaces a copied file by a link to its original, which a program that looks beside itself finds.
 */
static void
remove_user_file (const HlBuildCopy *self, guint i)
{
  const HlBuildEntry *entry = get_entry (self, i);
  g_autofree char *path = locate (self, entry->path);
  gboolean is_private = strrchr (path, '/')[1] == '.';

  if (g_str_has_suffix (path, "/.git") || entry->kind == HL_BUILD_FILE_SECRET)
    {
      if (lies_in_copy (self, path))
        hl_host_remove (path);
    }
  else if (entry->is_skipped || S_ISLNK (entry->info.st_mode))
    {
      if (!is_private)
        lend (self, entry);
      else if (g_file_test (path, G_FILE_TEST_IS_SYMLINK) && lies_in_copy (self, path))
        g_unlink (path);
    }
  else if (entry->kind != HL_BUILD_FILE_COMPILED
           && (entry->kind != HL_BUILD_FILE_SOURCE || is_private) && is_as_placed (self, i, path))
    {
      g_unlink (path);
      if (!is_private)
        make_link (entry->path, path);
    }
}

static void
end_build (const HlBuildCopy *self)
{
  g_autofree char *ended = g_build_filename (self->folder, ENDED_NAME, NULL);
  g_autofree char *origin = g_build_filename (self->folder, ORIGIN_NAME, NULL);

  for (guint i = 0; i < self->survey->entries->len; i++)
    remove_user_file (self, i);
  make_link (*self->origin ? self->origin : "/", origin);
  hl_build_folder_write_ledger (self->folder, self->foreign);
  hl_host_write_file (ended, "", 0600, NULL);
}

void
hl_build_copy_free (HlBuildCopy *self)
{
  if (self->has_begun)
    end_build (self);
  g_hash_table_unref (self->foreign);
  g_clear_pointer (&self->relocator, hl_build_relocator_free);
  hl_build_survey_free (self->survey);
  g_free (self->placed);
  g_free (self->program);
  g_free (self->origin);
  g_free (self->folder);
  g_free (self);
}

gboolean
hl_build_copy_is_fresh (const HlBuildCopy *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->is_fresh;
}

char *
hl_build_copy_relocate (const HlBuildCopy *self, const char *text)
{
  g_return_val_if_fail (self != NULL && text != NULL, NULL);

  return hl_build_relocator_change_text (self->relocator, text);
}

const char *
hl_build_copy_get_missing_input (const HlBuildCopy *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->survey->missing_input;
}

void
hl_build_copy_lend_rest (const HlBuildCopy *self)
{
  g_return_if_fail (self != NULL);

  g_autofree char *tool = hl_host_find_helper (CONFINE_NAME);
  gboolean is_confined = FALSE;

  if (tool)
    g_free (hl_host_ask (self->folder, (const char *[]){ tool, NULL }, &is_confined, NULL));
  for (guint i = 0; is_confined && i < self->survey->entries->len; i++)
    lend (self, get_entry (self, i));
}

/* Whether the project, or what a link in it leads to, lies in a folder. */
static gboolean
has_files_in (const HlBuildCopy *self, const char *folder)
{
  for (guint i = 0; i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);
      g_autofree char *target =
          S_ISLNK (entry->info.st_mode) ? hl_sandbox_resolve (entry->path) : NULL;

      if (hl_path_is_within (target ? target : entry->path, folder))
        return TRUE;
    }
  return FALSE;
}

void
hl_build_copy_confine (const HlBuildCopy *self, GStrvBuilder *words)
{
  g_return_if_fail (self != NULL && words != NULL);

  /* Build tools keep files of their own in these folders. */
  const char *shared[] = { "/tmp", "/var/tmp", g_get_user_cache_dir () };
  g_autofree char *tool = hl_host_find_helper (CONFINE_NAME);

  if (!tool || self->is_left_empty)
    return;
  g_strv_builder_add_many (words, tool, self->folder, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (shared); i++)
    {
      g_autofree char *real = hl_sandbox_resolve (shared[i]);

      if (!has_files_in (self, real))
        g_strv_builder_add (words, real);
    }
  g_strv_builder_add (words, "--");
}

static gboolean
restore_source (const char *original, const char *path)
{
  g_autofree char *wanted = NULL;
  g_autofree char *found = NULL;
  gsize length;

  return g_file_get_contents (original, &wanted, &length, NULL)
         && g_file_get_contents (path, &found, NULL, NULL) && !g_str_equal (wanted, found)
         && g_file_set_contents (path, wanted, (gssize) length, NULL);
}

gboolean
hl_build_copy_restore_sources (const HlBuildCopy *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  gboolean has_restored = FALSE;

  for (guint i = 0; i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);
      g_autofree char *path = locate (self, entry->path);

      if (entry->kind == HL_BUILD_FILE_SOURCE && !is_as_placed (self, i, path)
          && lies_in_copy (self, path))
        has_restored |= restore_source (entry->path, path);
    }
  return has_restored;
}

const char *
hl_build_copy_find_unlike (const HlBuildCopy *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);
      g_autofree char *path = locate (self, entry->path);

      if (entry->kind == HL_BUILD_FILE_COMPILED
          && (g_strcmp0 (entry->path, self->program) == 0 || strstr (strrchr (path, '/'), ".so"))
          && hl_build_copy_has_made (self->folder, path)
          && !hl_build_products_match (entry->path, path))
        return entry->path;
    }
  return NULL;
}

gboolean
hl_build_copy_has_made (const char *copy, const char *path)
{
  g_return_val_if_fail (copy != NULL && path != NULL, FALSE);

  g_autofree char *real = hl_sandbox_resolve (path);

  return hl_path_is_within (real, copy) && g_file_test (real, G_FILE_TEST_IS_REGULAR)
         && !is_long_ago (real) && hl_build_file_classify (real) == HL_BUILD_FILE_COMPILED;
}

char *
hl_build_copy_find_top (const char *path, char **origin)
{
  g_return_val_if_fail (path != NULL && origin != NULL, NULL);

  for (const char *slash = strchr (path + 1, '/'); slash; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *top = g_strndup (path, slash - path);
      g_autofree char *link = g_build_filename (top, ORIGIN_NAME, NULL);

      if ((*origin = g_file_read_link (link, NULL)))
        return g_steal_pointer (&top);
    }
  return NULL;
}
