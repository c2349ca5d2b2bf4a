/* Keeps a version's list in "runs/N/version", and the contents of its files in the history's
 * "files". */

#include "run/version/hl-run-version.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/build/hl-build.h"
#include "run/project/hl-project.h"
#include "run/version/hl-version-roots.h"

#define STORE_NAME "files"
/* The version, the launch, and the number of columns. */
#define ENCODED_TYPE "(v" HL_LAUNCH_TYPE "u)"
/* Versions are kept for so many of the latest runs, and for the latest with so many results. */
#define N_LATEST_RUNS 5
#define N_LATEST_RESULTS 4
#define DEFAULT_COLUMNS 80
/* The user is waiting for the program to start, perhaps on a slow network disk. */
#define MAX_LISTING_US ((gint64) 3 * G_USEC_PER_SEC)

void
hl_run_version_free (HlRunVersion *self)
{
  g_clear_pointer (&self->version, hl_version_free);
  g_clear_pointer (&self->store, hl_file_store_close);
  g_clear_pointer (&self->launch, hl_launch_free);
  g_free (self);
}

static char *
dup_list_path (const char *run_path)
{
  g_autofree char *absolute = g_canonicalize_filename (run_path, NULL);

  return g_canonicalize_filename ("../version", absolute);
}

static char *
dup_store_folder (const HlRunConfig *config)
{
  g_autofree char *history = hl_project_dup_folder (config);

  return g_build_filename (history, STORE_NAME, NULL);
}

static char *
dup_note_path (const char *run_path)
{
  g_autofree char *list = dup_list_path (run_path);

  return g_strconcat (list, ".elsewhere", NULL);
}

static gboolean
is_in_history (const char *path)
{
  g_autofree char *histories = g_build_filename (g_get_user_data_dir (), "hotline", NULL);
  g_autofree char *real = hl_sandbox_resolve (path);
  g_autofree char *real_histories = hl_sandbox_resolve (histories);

  /* A version says what to execute, so one that came with somebody else's run does not count. */
  return hl_path_is_within (real, real_histories) && g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

gboolean
hl_run_version_exists (const char *run_path)
{
  g_autofree char *path = dup_list_path (run_path);

  return is_in_history (path);
}

gboolean
hl_run_version_is_elsewhere (const char *run_path)
{
  g_autofree char *path = dup_note_path (run_path);

  return is_in_history (path);
}

void
hl_run_version_note_elsewhere (const char *run_path)
{
  g_autofree char *path = dup_note_path (run_path);

  hl_host_write_file (path, "", 0600, NULL);
}

/* Returns a version without its store. */
static HlRunVersion *
read_list (const char *run_path)
{
  g_autofree char *path = dup_list_path (run_path);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GBytes) bytes = file ? g_mapped_file_get_bytes (file) : NULL;
  g_autoptr (HlRunVersion) self = g_new0 (HlRunVersion, 1);
  g_autoptr (GVariant) encoded = NULL;
  g_autoptr (GVariant) version = NULL;
  g_autoptr (GVariant) launch = NULL;
  GStatBuf info;

  if (!bytes || g_stat (path, &info) != 0)
    return NULL;
  self->saved_ns = hl_timespec_to_ns (info.st_mtim);
  encoded =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (ENCODED_TYPE), bytes, FALSE));
  g_variant_get (encoded, "(v@" HL_LAUNCH_TYPE "u)", &version, &launch, &self->n_columns);
  self->version = hl_version_decode (version);
  self->launch = hl_launch_decode (launch);
  return self->version ? g_steal_pointer (&self) : NULL;
}

HlRunVersion *
hl_run_version_load (const char *run_path)
{
  g_autofree char *run_folder = g_path_get_dirname (run_path);
  g_autofree char *folder = NULL;
  g_autoptr (HlFileStore) store = NULL;
  HlRunVersion *self;

  if (!hl_run_version_exists (run_path))
    return NULL;
  /* The store is opened first, as only then are the files of the list safe from pruning. */
  folder = g_build_filename (run_folder, "..", "..", STORE_NAME, NULL);
  store = hl_file_store_open (folder, NULL);
  self = store ? read_list (run_path) : NULL;
  if (self)
    self->store = g_steal_pointer (&store);
  return self;
}

gboolean
hl_run_version_save (const HlRunVersion *self, const char *run_path, GError **error)
{
  g_autofree char *path = NULL;
  g_autoptr (GVariant) encoded = NULL;

  g_return_val_if_fail (self != NULL && run_path != NULL, FALSE);

  path = dup_list_path (run_path);
  encoded = g_variant_ref_sink (g_variant_new ("(v@" HL_LAUNCH_TYPE "u)",
                                               hl_version_encode (self->version),
                                               hl_launch_encode (self->launch), self->n_columns));
  return g_file_set_contents_full (path, g_variant_get_data (encoded),
                                   (gssize) g_variant_get_size (encoded),
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static guint
count_columns (int terminal_fd)
{
  int output_fd = terminal_fd == HL_HOST_OWN_STREAMS ? STDOUT_FILENO : terminal_fd;
  struct winsize size = { 0 };

  if (ioctl (output_fd, TIOCGWINSZ, &size) != 0)
    return 0;
  return size.ws_col > 0 ? size.ws_col : DEFAULT_COLUMNS;
}

/* A copy that only adds debug information or a recorder's flags stands for the user's own program,
 * and that is the one to time. */
static HlLaunch *
find_launch (const HlBuiltProgram *program)
{
  const HlRunSetup *setup = program->setup;

  if (!hl_launch_is_private (setup->config))
    return hl_launch_new_as_chosen (setup);
  if (hl_build_is_instrumenting (setup->recorder))
    return NULL;
  return hl_launch_new (setup, program->path, program->arguments, program->environment);
}

static GStrv
find_roots (const HlRunConfig *config)
{
  g_auto (GStrv) roots = hl_version_find_roots (config);
  g_autofree char *built = hl_launch_is_private (config) ? hl_build_dup_folder (config) : NULL;

  return hl_version_join_roots ((const char *const *) roots, (const char *[]){ built, NULL });
}

static HlRunVersion *
read_latest_list (const HlRunConfig *config)
{
  g_autoptr (GPtrArray) runs = hl_history_list (config);
  HlRunVersion *latest = NULL;

  for (guint i = 0; i < runs->len && !latest; i++)
    latest = read_list (((HlStoredRun *) runs->pdata[i])->path);
  return latest;
}

HlRunVersion *
hl_run_version_take (const HlBuiltProgram *program,
                     const HlRunControls *controls,
                     HlRunResult *result)
{
  g_autoptr (HlRunVersion) self = g_new0 (HlRunVersion, 1);
  g_autoptr (HlRunVersion) latest = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *chosen = NULL;
  g_autofree char *real = NULL;
  g_auto (GStrv) roots = NULL;
  const HlRunConfig *config;

  g_return_val_if_fail (program != NULL && controls != NULL && result != NULL, NULL);

  /* With no recorder, the part before hotline_resume() would be timed too. A server that is
   * sealed could not be reached by its load. */
  config = program->setup->config;
  if (hl_run_config_is_for_server (config) || *config->start_paused)
    return NULL;
  folder = dup_store_folder (config);
  roots = find_roots (config);
  chosen =
      hl_launch_is_private (config) ? g_strdup (program->path) : hl_run_config_dup_program (config);
  real = hl_sandbox_resolve (chosen);
  self->store = hl_file_store_open (folder, &error);
  latest = read_latest_list (config);
  if (self->store)
    self->version =
        hl_version_take ((const char *const *) roots,
                         &(HlVersionOptions){ .store = self->store,
                                              .earlier = latest ? latest->version : NULL,
                                              .program = real,
                                              .max_listing_us = MAX_LISTING_US,
                                              .cancellable = controls->cancellable },
                         &error);
  if (!self->version)
    {
      if (!hl_run_controls_is_stopped (controls))
        hl_run_result_warn (result, NULL, _ ("This version is not kept for a proof: %s"),
                            error->message);
      return NULL;
    }
  self->launch = find_launch (program);
  self->n_columns = count_columns (controls->terminal_fd);
  return g_steal_pointer (&self);
}

static void
add_hashes (GArray *hashes, const char *run_path)
{
  g_autoptr (HlRunVersion) listed = read_list (run_path);
  const GArray *files = listed ? listed->version->files : NULL;

  for (guint i = 0; files && i < files->len; i++)
    if (g_array_index (files, HlVersionFile, i).traits & HL_VERSION_FILE_KEPT)
      g_array_append_val (hashes, g_array_index (files, HlVersionFile, i).hash);
}

void
hl_run_versions_prune (const HlRunConfig *config)
{
  g_autofree char *folder = dup_store_folder (config);
  g_autoptr (HlFileStore) store =
      g_file_test (folder, G_FILE_TEST_IS_DIR) ? hl_file_store_open (folder, NULL) : NULL;
  g_autoptr (GHashTable) results = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) wanted = g_array_new (FALSE, FALSE, sizeof (HlContentHash));
  g_autoptr (GPtrArray) runs = NULL;

  if (!store || !hl_file_store_claim (store))
    return;
  runs = hl_history_list (config);
  for (guint i = 0; i < runs->len; i++)
    {
      const HlStoredRun *run = runs->pdata[i], *latest = runs->pdata[0];
      g_autofree char *path = dup_list_path (run->path);
      g_autofree char *executable = g_canonicalize_filename ("../program", run->path);
      gboolean may_return = g_hash_table_size (results) < N_LATEST_RESULTS
                            && g_hash_table_add (results, run->result_key);

      /* Release 0.1.0 kept a copy of the executable in place of a version. */
      hl_host_remove (executable);
      if (i < N_LATEST_RUNS || may_return || run->is_pinned
          || hl_run_facts_is_baseline_of (run->facts, latest->facts))
        add_hashes (wanted, run->path);
      else
        g_remove (path);
    }
  hl_file_store_prune (store, wanted);
}

gint64
hl_run_versions_measure (const HlRunConfig *config)
{
  g_autofree char *folder = dup_store_folder (config);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  gint64 size = 0;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf info;

      if (g_stat (path, &info) == 0)
        size += info.st_size;
    }
  return size;
}

static char *
find_top (const char *folder)
{
  g_autofree char *real = hl_sandbox_resolve (folder);
  char *repository = hl_folder_find_repository (real);

  return repository ? repository : g_steal_pointer (&real);
}

char *
hl_version_name_file (const char *path, const char *folder)
{
  g_autofree char *top = find_top (folder);

  return g_strdup (hl_path_get_relative (path, top));
}

static GHashTable *
list_written (const HlRunFacts *facts)
{
  GHashTable *paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *folder = hl_run_config_dup_folder (facts->config);
  g_autofree char *real = hl_sandbox_resolve (folder);

  for (guint i = 0; facts->written && i < facts->written->len; i++)
    g_hash_table_add (paths, g_canonicalize_filename (
                                 g_array_index (facts->written, HlWrittenFile, i).name, real));
  return paths;
}

GHashTable *
hl_run_version_list_left_behind (const HlRunVersion *self,
                                 const HlRunFacts *facts,
                                 const GArray *changes,
                                 GHashTable *written)
{
  g_autoptr (GHashTable) listed = list_written (facts);
  GHashTable *paths = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < changes->len; i++)
    {
      const HlVersionChange *change = &g_array_index (changes, HlVersionChange, i);
      const HlVersionFile *file = change->after;

      /* The user may have edited a file that the program rewrites, such as its settings. */
      if ((g_hash_table_contains (listed, change->path)
           || (written && g_hash_table_contains (written, change->path)))
          && (!file
              || (file->modified_ns >= facts->started_us * 1000 - HL_FILE_CLOCK_LAG_NS
                  && file->modified_ns <= self->saved_ns)))
        g_hash_table_add (paths, (char *) change->path);
    }
  return paths;
}

/* Editors keep such files beside those that are open. */
static gboolean
is_editors (const char *path)
{
  const char *name = strrchr (path, '/') + 1;

  return g_str_has_suffix (name, "~") || g_str_has_suffix (name, ".swp") || *name == '#'
         || g_str_has_prefix (name, ".#");
}

GStrv
hl_version_name_changes (const GArray *changes, const char *folder, GHashTable *left_behind)
{
  g_autoptr (GStrvBuilder) sources = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) programs = g_strv_builder_new ();
  g_autofree char *top = NULL;
  gboolean has_sources = FALSE;

  g_return_val_if_fail (changes != NULL && folder != NULL, NULL);

  top = find_top (folder);
  for (guint i = 0; i < changes->len; i++)
    {
      const HlVersionFile *file =
          hl_version_change_get_file (&g_array_index (changes, HlVersionChange, i));
      const char *name = hl_path_get_relative (file->path, top);

      if (S_ISDIR (file->mode) || is_editors (file->path)
          || (left_behind && g_hash_table_contains (left_behind, file->path)))
        continue;
      if (!(file->traits & HL_VERSION_FILE_PRODUCT))
        {
          g_strv_builder_add (sources, name);
          has_sources = TRUE;
        }
      else if (file->traits & HL_VERSION_FILE_PROGRAM && hl_path_is_within (file->path, top))
        g_strv_builder_add (programs, name);
    }
  return g_strv_builder_end (has_sources ? sources : programs);
}
