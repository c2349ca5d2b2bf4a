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
#include "run/build/hl-build-pickle.h"
#include "run/build/hl-program-copy.h"
#include "run/host/hl-host.h"

/* Their dates are those of the last build's start and end. The first holds what it was built from.
 */
#define STARTED_NAME ".hotline-started"
#define ENDED_NAME ".hotline-ended"
/* A link to the folder that the copy stands for. */
#define ORIGIN_NAME ".hotline-sources"
#define CONFINE_NAME "hotline-confine"
/* A link to this can be neither read nor written. */
#define NOWHERE "/dev/null/too-large-to-copy"
/* Make and Ninja give 0 and 1 meanings of their own. */
#define LONG_AGO_S 2
#define MAX_RELOCATED_BYTES (16 << 20)
/* What comes before an absolute path in a rule, as in ` -I"/path"`, but not in `$(TOP)/path`. */
#define PATH_START "(?:^|[\\s=:,;(<>|@\\[])[\"'\\\\]*(?:-[A-Za-z]+)?[\"'\\\\]*\\K"

struct _HlBuildCopy
{
  char *folder;
  char *origin;
  char *program; /* nullable */
  HlBuildSurvey *survey;
  struct stat *placed; /* for each entry, its copy as that was made; or zeros */
  GHashTable *foreign; /* the paths in the folder that are the user's */
  GRegex *roots;       /* matches the origin, where it starts a root */
  GRegex *homes;       /* matches "~" and "$HOME" likewise */
  GRegex *compilers;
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

/* Adds an alternative for the rest of a path that lies in `top`. Rules put "\" or "$" before a
 * space and the like. */
static void
add_alternative (GString *pattern, const char *path, const char *top)
{
  if (!hl_path_is_within (path, top))
    return;
  g_string_append_c (pattern, '|');
  for (const char *c = path + strlen (top); *c; c++)
    g_string_append_printf (pattern, "%s\\x%02x",
                            g_ascii_isalnum (*c) || *c == '/' ? "" : "[\\\\$]?", (guchar) *c);
}

/* Adds a test that the rest of a root follows. A virtual environment may hold the build tool
 * itself, and is used where it is, as if it lay outside the project. */
static GRegex *
compile_roots (const HlBuildCopy *self, const char *start, const char *top)
{
  g_autoptr (GString) pattern = g_string_new (start);

  g_string_append (pattern, "(?=(?:(*FAIL)");
  for (guint i = 0; i < self->survey->roots->len; i++)
    add_alternative (pattern, self->survey->roots->pdata[i], top);
  g_string_append (pattern, ")(?![\\w.+-]))(?!(?:(*FAIL)");
  for (guint i = 0; i < self->survey->entries->len; i++)
    if (get_entry (self, i)->stays && hl_folder_is_environment (get_entry (self, i)->path))
      add_alternative (pattern, get_entry (self, i)->path, top);
  g_string_append (pattern, ")/)");
  return g_regex_new (pattern->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

static gboolean
replace_compiler (const GMatchInfo *match, GString *text, gpointer data)
{
  const HlBuildCopy *self = data;
  g_autofree char *path = g_match_info_fetch (match, 0);
  /* One in the project is already relocated. */
  g_autofree char *compiler = hl_path_is_within (path, self->folder)
                                  ? g_strconcat (self->origin, path + strlen (self->folder), NULL)
                                  : g_strdup (path);
  g_autofree char *stand_in = hl_build_make_stand_in (compiler);

  g_string_append (text, stand_in ? stand_in : path);
  return FALSE;
}

char *
hl_build_copy_relocate (const HlBuildCopy *self, const char *text)
{
  g_autofree char *spelled =
      g_regex_replace_literal (self->homes, text, -1, 0, g_get_home_dir (), 0, NULL);
  g_autofree char *moved =
      spelled ? g_regex_replace_literal (self->roots, spelled, -1, 0, self->folder, 0, NULL) : NULL;
  char *flagged = moved ? g_regex_replace_eval (self->compilers, moved, -1, 0, 0, replace_compiler,
                                                (gpointer) self, NULL)
                        : NULL;

  return flagged ? flagged : g_strdup (text);
}

/* A quick test, which spares most of a project's data the regular expressions. */
static gboolean
may_hold_paths (const HlBuildCopy *self, const char *text)
{
  for (guint i = 0; i < self->survey->roots->len; i++)
    {
      const char *root = self->survey->roots->pdata[i];
      g_autofree char *plain =
          g_strndup (root, strspn (root, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/"));

      if (strstr (text, plain))
        return TRUE;
    }
  return strstr (text, "bin/") || strstr (text, "HOME") || strstr (text, "~/");
}

static char *
relocate_string (gconstpointer self, const char *text)
{
  return hl_build_copy_relocate (self, text);
}

/* Returns NULL for a file that is to be copied as it is. A path in a source is one for the program,
 * which is to use the user's own files. */
static GString *
read_relocated (const HlBuildCopy *self, const HlBuildEntry *entry)
{
  g_autofree char *text = NULL;
  g_autofree char *relocated = NULL;
  gsize length;

  if (entry->kind == HL_BUILD_FILE_SOURCE
      || (entry->kind != HL_BUILD_FILE_RULES && entry->info.st_size > MAX_RELOCATED_BYTES)
      || !g_file_get_contents (entry->path, &text, &length, NULL))
    return NULL;
  if (g_pattern_match_simple ("*/meson-private/*.dat", entry->path))
    return hl_pickle_change_strings (text, length, relocate_string, self);
  if (strlen (text) != length
      || (entry->kind == HL_BUILD_FILE_OTHER && !may_hold_paths (self, text)))
    return NULL;
  relocated = hl_build_copy_relocate (self, text);
  return g_string_new (relocated);
}

static gboolean
copy_file (HlBuildCopy *self, guint i, const char *path, GError **error)
{
  const HlBuildEntry *entry = get_entry (self, i);
  g_autoptr (GString) relocated = read_relocated (self, entry);
  g_autofree char *real = hl_sandbox_resolve (entry->path);
  struct timespec times[] = { entry->info.st_atim, entry->info.st_mtim };

  if (entry->kind == HL_BUILD_FILE_COMPILED)
    times[1] = (struct timespec){ .tv_sec = LONG_AGO_S };
  g_unlink (path);
  if (access (entry->path, R_OK) != 0)
    return TRUE;
  if (relocated ? !g_file_set_contents_full (path, relocated->str, (gssize) relocated->len,
                                             G_FILE_SET_CONTENTS_NONE,
                                             (int) (entry->info.st_mode & 0777), error)
                : !hl_program_copy (real, path, error))
    return FALSE;
  return (utimensat (AT_FDCWD, path, times, 0) == 0 && lstat (path, &self->placed[i]) == 0)
         || hl_error_set_from_errno (error, path);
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
      return g_mkdir_with_parents (path, 0700) == 0 || hl_error_set_from_errno (error, path);
    }
  if (lstat (path, &info) == 0 && is_kept (entry, &info))
    {
      if (entry->kind == HL_BUILD_FILE_SOURCE)
        self->placed[i] = info;
      return TRUE;
    }
  /* Some builds make a file only if it is missing, and these they are known to make. */
  if (entry->kind == HL_BUILD_FILE_COMPILED
      && (g_strcmp0 (entry->path, self->program) == 0
          || hl_build_copy_has_made (self->folder, path)))
    {
      g_unlink (path);
      return TRUE;
    }
  return copy_file (self, i, path, error);
}

/* It replaces nothing but another link. */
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
  return (entry->stays || S_ISLNK (entry->info.st_mode)) && !g_file_test (path, G_FILE_TEST_EXISTS)
         && !g_hash_table_contains (self->foreign, path) && lies_in_copy (self, path);
}

/* A wildcard must not pass it over in silence, so its name stays. Tools make hidden folders anew.
 */
static void
mark_left_out (const HlBuildCopy *self, const HlBuildEntry *entry)
{
  g_autofree char *path = locate (self, entry->path);

  if (strrchr (path, '/')[1] != '.' && is_left_out (self, entry, path)
      && !g_file_test (path, G_FILE_TEST_IS_SYMLINK)
      && g_file_test (entry->path, G_FILE_TEST_EXISTS))
    make_link (NOWHERE, path);
}

/* Git only reads the objects that it borrows. */
static void
lend_git_objects (const HlBuildCopy *self, const char *original)
{
  g_autofree char *path = locate (self, original);
  g_autofree char *list = g_build_filename (path, "info", "alternates", NULL);

  if (lies_in_copy (self, path))
    hl_host_write_file (list, original, 0600, NULL);
}

/* These come last, so that nothing is ever written by way of one. */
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

/* 0 if there is no such file. */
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

      if (hl_timespec_to_ns (entry->info.st_ctim) <= started_ns || entry->stays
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

/* With the names of the sources, since the object of a deleted one must not stay in the build. */
static char *
sum_up (const HlBuildCopy *self, const char *recipe)
{
  g_autofree char *sum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, recipe, -1);
  guint sources = 0;

  for (guint i = 0; i < self->survey->entries->len; i++)
    if (get_entry (self, i)->kind == HL_BUILD_FILE_SOURCE)
      sources += g_str_hash (get_entry (self, i)->path);
  return g_strdup_printf ("%s %u\n", sum, sources);
}

/* A folder outside the cache may hold files of the user's. */
static gboolean
check_room (const HlBuildCopy *self, GError **error)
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
  g_autofree char *sum = sum_up (self, recipe);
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
  return utimensat (AT_FDCWD, long_ago, times, 0) == 0 || hl_error_set_from_errno (error, long_ago);
}

HlBuildCopy *
hl_build_copy_new (const HlBuildScope *scope,
                   const char *recipe,
                   GCancellable *cancellable,
                   GError **error)
{
  HlBuildSurvey *survey = hl_build_survey_new (scope, cancellable, error);
  g_autofree char *origin = g_regex_escape_string (scope->within, -1);
  g_autofree char *origin_start = g_strconcat (PATH_START, origin, NULL);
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
    .compilers = g_regex_new (PATH_START "/(?:[\\w.+-]+/)+" HL_TOOL_PATTERN "(?![\\w./+-])",
                              G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL),
  };
  self->roots = compile_roots (self, origin_start, self->origin);
  self->homes = compile_roots (self, HL_HOME_PATTERN, g_get_home_dir ());
  if (!self->roots || !self->homes)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("%s has too many files to copy"),
                   scope->folder);
      return NULL;
    }
  if (!check_room (self, error) || !prepare_folder (self, recipe, error))
    return NULL;
  if (scope->is_left_empty)
    {
      survey->lack = NULL;
      g_array_set_size (survey->entries, 0);
    }
  for (guint i = 0; i < survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);

      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || (!entry->stays && !S_ISLNK (entry->info.st_mode) && !place (self, i, error)))
        return NULL;
    }
  place_links (self);
  return g_steal_pointer (&self);
}

/* The inode also shows that the path does not lead out of the copy. */
static gboolean
is_as_placed (const HlBuildCopy *self, guint i, const char *path)
{
  struct stat info;

  return lstat (path, &info) == 0 && info.st_ino == self->placed[i].st_ino
         && info.st_dev == self->placed[i].st_dev
         && hl_timespec_to_ns (info.st_mtim) == hl_timespec_to_ns (self->placed[i].st_mtim);
}

/* A program that looks for files beside itself finds the originals by the links. */
static void
take_out (const HlBuildCopy *self, guint i)
{
  const HlBuildEntry *entry = get_entry (self, i);
  g_autofree char *path = locate (self, entry->path);
  gboolean is_private = strrchr (path, '/')[1] == '.';

  if (g_str_has_suffix (path, "/.git") || entry->kind == HL_BUILD_FILE_SECRET)
    {
      if (lies_in_copy (self, path))
        hl_host_remove (path);
    }
  else if (entry->stays || S_ISLNK (entry->info.st_mode))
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
    take_out (self, i);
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
  g_clear_pointer (&self->roots, g_regex_unref);
  g_clear_pointer (&self->homes, g_regex_unref);
  g_regex_unref (self->compilers);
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
  return self->is_fresh;
}

const char *
hl_build_copy_get_lack (const HlBuildCopy *self)
{
  return self->survey->lack;
}

void
hl_build_copy_lend_rest (const HlBuildCopy *self)
{
  g_autofree char *tool = hl_host_find_companion (CONFINE_NAME);
  gboolean is_confined = FALSE;

  if (tool)
    g_free (hl_host_ask (self->folder, (const char *[]){ tool, NULL }, &is_confined));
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
  /* Tools keep files of their own there. */
  const char *shared[] = { "/tmp", "/var/tmp", g_get_user_cache_dir () };
  g_autofree char *tool = hl_host_find_companion (CONFINE_NAME);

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
  for (guint i = 0; i < self->survey->entries->len; i++)
    {
      const HlBuildEntry *entry = get_entry (self, i);
      g_autofree char *path = locate (self, entry->path);

      if (entry->kind == HL_BUILD_FILE_COMPILED
          && (g_strcmp0 (entry->path, self->program) == 0 || strstr (strrchr (path, '/'), ".so"))
          && hl_build_copy_has_made (self->folder, path)
          && !hl_build_files_match (entry->path, path))
        return entry->path;
    }
  return NULL;
}

gboolean
hl_build_copy_has_made (const char *copy, const char *path)
{
  g_autofree char *real = hl_sandbox_resolve (path);

  return hl_path_is_within (real, copy) && g_file_test (real, G_FILE_TEST_IS_REGULAR)
         && !is_long_ago (real) && hl_build_file_classify (real) == HL_BUILD_FILE_COMPILED;
}

char *
hl_build_copy_find_top (const char *path, char **origin)
{
  for (const char *slash = strchr (path + 1, '/'); slash; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *top = g_strndup (path, slash - path);
      g_autofree char *link = g_build_filename (top, ORIGIN_NAME, NULL);

      if ((*origin = g_file_read_link (link, NULL)))
        return g_steal_pointer (&top);
    }
  return NULL;
}
