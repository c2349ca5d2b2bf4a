/* Starts a candidate's commands in its checkout, with a log for their errors, and reads each result
 * from the writes before those are thrown away. */

#include "run/prove/hl-candidate.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "run/build/hl-build-files.h"
#include "run/build/hl-build.h"
#include "run/prove/hl-step.h"

/* How much of the end of the log is searched for the reason of a failure. */
#define TAIL_BYTES 16384
#define MAX_QUOTED_CHARACTERS 300
/* Open MPI puts each of its messages between two lines of so many dashes. */
#define BOX_DASHES 74
#define COMPILERS_CACHES "@(go-build|ccache|sccache|zig|deno|node|mesa_shader_cache*|pocl)/*"

HlCandidate *
hl_candidate_new (HlTestbed *testbed,
                  const HlRunConfig *config,
                  GCancellable *cancellable,
                  HlRunResult *result)
{
  g_autoptr (HlCandidate) self = g_new0 (HlCandidate, 1);
  g_autofree char *log_path = hl_testbed_dup_new_path (testbed, testbed->folder);
  g_autoptr (GError) error = NULL;

  *self = (HlCandidate){
    .testbed = testbed,
    .config = hl_run_config_copy (config),
    .repeats = g_array_new (FALSE, FALSE, sizeof (HlRepeat)),
    .variation = hl_variation_new (),
    .odd_status = HL_UNKNOWN,
    .log_fd = open (log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
    .caches = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  if (self->log_fd < 0)
    hl_error_set_from_errno (&error, log_path);
  else
    self->checkout = hl_checkout_new (testbed, cancellable, &error);
  if (error)
    {
      hl_run_result_fail (result, NULL, "%s", error->message);
      return NULL;
    }
  self->setup = hl_run_setup_new (self->config, result);
  return self->setup ? g_steal_pointer (&self) : NULL;
}

void
hl_candidate_free (HlCandidate *self)
{
  hl_candidate_start_over (self);
  g_clear_pointer (&self->checkout, hl_checkout_free);
  g_clear_pointer (&self->setup, hl_run_setup_free);
  g_clear_pointer (&self->launch, hl_launch_free);
  hl_run_config_free (self->config);
  g_array_unref (self->repeats);
  hl_variation_free (self->variation);
  g_hash_table_unref (self->caches);
  if (self->log_fd >= 0)
    close (self->log_fd);
  g_free (self);
}

void
hl_candidate_start_over (HlCandidate *self)
{
  g_return_if_fail (self != NULL);

  g_array_set_size (self->repeats, 0);
  g_clear_pointer (&self->outcome, hl_outcome_free);
  g_clear_pointer (&self->written, g_hash_table_unref);
  hl_variation_free (self->variation);
  self->variation = hl_variation_new ();
  self->odd_status = HL_UNKNOWN;
}

/* Blanks the messages that Open MPI adds after a program's own. If there are none of those, the
 * first line of its first message stays. */
static void
blank_boxes (GStrv lines)
{
  gboolean is_inside = FALSE, has_words = FALSE;

  for (GStrv line = lines; *line; line++)
    {
      gboolean is_edge = strlen (*line) == BOX_DASHES && strspn (*line, "-") == BOX_DASHES;

      is_inside ^= is_edge;
      if (is_edge || (is_inside && has_words))
        **line = '\0';
      has_words |= **line && **line != '$';
    }
}

char *
hl_candidate_dup_last_words (const HlCandidate *self)
{
  char tail[TAIL_BYTES + 1] = "";
  g_autofree char *valid = NULL;
  g_auto (GStrv) lines = NULL;
  const char *found = NULL;
  off_t start;

  g_return_val_if_fail (self != NULL, NULL);

  start = MAX (lseek (self->log_fd, 0, SEEK_END), TAIL_BYTES) - TAIL_BYTES;
  if (pread (self->log_fd, tail, TAIL_BYTES, start) <= 0)
    return NULL;
  lines = g_strsplit (tail, "\n", -1);
  blank_boxes (lines);
  /* A compiler's first error says more than the last words of make. Hotline's own lines start with
   * a prompt. */
  for (GStrv line = lines; *line && !(found && strstr (found, "error:")); line++)
    if (*g_strstrip (*line) && **line != '$')
      found = *line;
  if (!found)
    return NULL;
  valid = g_utf8_make_valid (found, -1);
  return g_utf8_substring (valid, 0, MIN (g_utf8_strlen (valid, -1), MAX_QUOTED_CHARACTERS));
}

/* A command with no words yet. The log is emptied for it. */
static HlHostCommand
make_command (const HlCandidate *self)
{
  g_warn_if_fail (ftruncate (self->log_fd, 0) == 0);
  return (HlHostCommand){ .folder = self->setup->folder,
                          .input = self->setup->input,
                          .terminal_fd = self->log_fd,
                          .is_quiet = TRUE,
                          .n_columns = self->n_columns };
}

static void
set_disk_full (const HlCandidate *self, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (self->testbed->folder);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, _ ("The disk that holds %s is full"),
               parent);
}

/* Takes `failure`, that of a step. */
static void
explain_step (const HlCandidate *self, GError *failure, GError **error)
{
  g_autofree char *words = hl_candidate_dup_last_words (self);

  if (hl_testbed_is_full (self->testbed))
    set_disk_full (self, error);
  else if (words && failure->domain == HL_ERROR)
    g_set_error (error, failure->domain, failure->code, "%s: %s", failure->message, words);
  else
    g_set_error_literal (error, failure->domain, failure->code, failure->message);
  g_error_free (failure);
}

gboolean
hl_candidate_build (HlCandidate *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (HlRunConfig) config = NULL;
  gint64 started_us = g_get_real_time ();
  GError *failure = NULL;
  HlStep step;

  g_return_val_if_fail (self != NULL, FALSE);

  if (!self->launch && !*self->config->build && !hl_launch_is_private (self->config))
    self->launch = hl_launch_new_as_chosen (self->setup);
  if (self->launch)
    return TRUE;

  config = hl_run_config_copy (self->config);
  hl_run_config_set (config, "remarks", "");
  step = (HlStep){ .testbed = self->testbed,
                   .checkout = self->checkout,
                   .config = config,
                   .base = make_command (self),
                   .cancellable = cancellable };
  step.base.input = NULL;
  self->launch = hl_step_build (&step, &failure);
  if (failure)
    explain_step (self, failure, error);
  self->has_built = self->launch && hl_checkout_has_new_product (self->checkout, started_us);
  return self->launch != NULL;
}

char *
hl_candidate_record (HlCandidate *self,
                     gboolean wants_lines,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_MD5);
  g_autoptr (HlRunConfig) config = NULL;
  GError *failure = NULL;
  HlStep step;
  char *path;

  g_return_val_if_fail (self != NULL && self->launch != NULL, NULL);

  config = hl_run_config_copy (self->config);
  if (!wants_lines && !hl_launch_is_private (config)
      && !hl_build_is_instrumenting (self->setup->recorder))
    hl_run_config_set (config, "build", "");
  step = (HlStep){ .testbed = self->testbed,
                   .checkout = self->checkout,
                   .config = config,
                   .base = make_command (self),
                   .cancellable = cancellable };
  /* With a digest, the output goes to the same kind of stream as in the other executions. */
  step.base.transcript = output;
  step.base.digest = digest;
  self->n_executions += MAX (self->setup->n_repeats, 1);
  path = hl_step_record (&step, &failure);
  if (failure)
    explain_step (self, failure, error);
  return path;
}

/* One execution, while its writes are there to be read. */
typedef struct
{
  HlCandidate *candidate;
  const HlHostCommand *command;
  gint64 started_us;
} Execution;

static GStrv
list_words (const HlRunSetup *setup)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_strv_builder_addv (words, (const char **) setup->arguments);
  g_strv_builder_addv (words, (const char **) setup->environment);
  return g_strv_builder_end (words);
}

static HlOutcome *
read_outcome (const Execution *execution, GHashTable *writes, const HlHostExit *ending)
{
  const HlRunSetup *setup = execution->candidate->setup;
  const HlHostCommand *command = execution->command;
  g_auto (GStrv) words = list_words (setup);
  g_auto (HlChanges) changes =
      hl_survey_pick_changes (setup->folder, (const char *const *) words, writes);
  HlOutcome *outcome =
      hl_outcome_new (setup->config, execution->started_us, writes, ending->repeat.status,
                      command->transcript, g_checksum_get_string (command->digest));

  hl_outcome_add_files (outcome, setup->config, &changes, NULL);
  return outcome;
}

static gboolean
is_in_tagged_folder (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);

  for (char *end = folder + strlen (folder); end && end > folder; end = strrchr (folder, '/'))
    {
      *end = '\0';
      if (hl_folder_holds (folder, "CACHEDIR.TAG"))
        return TRUE;
    }
  return FALSE;
}

/* `place` is where the file can be read, and has its name. */
static gboolean
is_cache (const char *path, const char *place)
{
  HlBuildFileKind kind = hl_build_file_classify (place);

  /* A program's own cache is not kept, as it would spare the turns the very work to be timed. */
  if (hl_path_is_within (path, g_get_user_cache_dir ()))
    return fnmatch (COMPILERS_CACHES, hl_path_get_relative (path, g_get_user_cache_dir ()),
                    FNM_EXTMATCH)
           == 0;
  return kind == HL_BUILD_FILE_COMPILED || kind == HL_BUILD_FILE_NOTES
         || strstr (path, "/__pycache__/") || is_in_tagged_folder (path);
}

/* Returns the path of a copy with the file's mode and date, or NULL. */
static char *
set_aside (HlCandidate *self, const char *place)
{
  g_autofree char *path = hl_testbed_dup_new_path (self->testbed, self->testbed->folder);

  return hl_host_copy_file (place, path, NULL) ? g_steal_pointer (&path) : NULL;
}

static void
note_first_writes (HlCandidate *self, GHashTable *writes)
{
  GHashTableIter iter;
  const char *path, *place;

  self->written = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_iter_init (&iter, writes);
  while (g_hash_table_iter_next (&iter, (gpointer *) &path, (gpointer *) &place))
    {
      char *copy =
          !self->is_warm && *place && is_cache (path, place) ? set_aside (self, place) : NULL;

      self->has_built |= copy && !g_str_has_suffix (path, ".pyc");
      if (copy)
        g_hash_table_insert (self->caches, g_strdup (path), copy);
      else
        g_hash_table_add (self->written, g_strdup (path));
    }
}

static void
on_writes (GHashTable *writes, const HlHostExit *ending, gpointer data)
{
  const Execution *execution = data;
  HlCandidate *self = execution->candidate;
  g_autoptr (HlOutcome) outcome = read_outcome (execution, writes, ending);
  HlRepeat figures = ending->repeat;

  figures.cost = HL_UNKNOWN;
  figures.queued_ns = HL_UNKNOWN;
  g_strlcpy (figures.digest, outcome->output.digest, sizeof figures.digest);
  g_array_append_val (self->repeats, figures);
  if (self->outcome && outcome->status != self->outcome->status)
    self->odd_status = outcome->status;
  else if (self->outcome)
    hl_variation_learn (self->variation, self->outcome, outcome, self->config);
  else
    {
      self->outcome = g_steal_pointer (&outcome);
      note_first_writes (self, writes);
    }
  /* A program may well overlook that its writes have failed. */
  self->has_filled_disk |= hl_testbed_is_full (self->testbed);
}

gboolean
hl_candidate_execute (HlCandidate *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  HlHostCommand command;
  Execution execution;
  HlHostExit ending;

  g_return_val_if_fail (self != NULL && self->launch != NULL, FALSE);

  command = make_command (self);
  command.argv = (const char *const *) self->launch->argv;
  command.environment = (const char *const *) self->launch->environment;
  command.transcript = output;
  command.digest = digest;
  execution =
      (Execution){ .candidate = self, .command = &command, .started_us = g_get_real_time () };
  self->n_executions++;
  if (!hl_checkout_execute (self->checkout, &command, &ending, on_writes, &execution, cancellable,
                            error))
    return FALSE;
  if (self->has_filled_disk)
    set_disk_full (self, error);
  return !self->has_filled_disk;
}

gboolean
hl_candidate_has_compiled (const HlCandidate *self, const char *path)
{
  return g_hash_table_contains (self->caches, path);
}

gboolean
hl_candidate_keep_compiled (HlCandidate *self)
{
  GHashTableIter iter;
  const char *path, *copy;
  gboolean has_any;

  g_return_val_if_fail (self != NULL, FALSE);

  self->is_warm = TRUE;
  has_any = g_hash_table_size (self->caches) > 0;
  if (has_any)
    self->cold_ns = g_array_index (self->repeats, HlRepeat, 0).wall_ns;
  g_hash_table_iter_init (&iter, self->caches);
  while (g_hash_table_iter_next (&iter, (gpointer *) &path, (gpointer *) &copy))
    hl_checkout_put_copy (self->checkout, path, copy, NULL);
  g_hash_table_remove_all (self->caches);
  return has_any;
}

static void
swap (guint *order, guint a, guint b)
{
  guint first = order[a];

  order[a] = order[b];
  order[b] = first;
}

gboolean
hl_candidates_take_round (HlCandidate *const *candidates,
                          guint *order,
                          guint n_candidates,
                          GCancellable *cancellable,
                          GError **error)
{
  g_return_val_if_fail (candidates != NULL && order != NULL && n_candidates > 0, FALSE);

  for (guint i = 0; i < n_candidates; i++)
    if (!hl_candidate_execute (candidates[order[i]], cancellable, error))
      return FALSE;
  /* Rounds come in twos: one in a random order, and one in its reverse. */
  if (candidates[0]->repeats->len % 2 == 1)
    for (guint i = 0; i < n_candidates / 2; i++)
      swap (order, i, n_candidates - 1 - i);
  else
    for (guint i = n_candidates - 1; i > 0; i--)
      swap (order, i, g_random_int_range (0, (gint32) i + 1));
  return TRUE;
}

/* Links in the run's folder, such as "results", often lead to another disk. */
static void
add_writable (GStrvBuilder *paths, const HlRunSetup *setup)
{
  g_auto (GStrv) words = list_words (setup);
  g_auto (GStrv) named = hl_survey_list_named (setup->folder, (const char *const *) words);
  g_autoptr (GDir) dir = g_dir_open (setup->folder, 0, NULL);

  g_strv_builder_add (paths, setup->folder);
  g_strv_builder_addv (paths, (const char **) named);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (setup->folder, name, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_SYMLINK) && g_file_test (path, G_FILE_TEST_IS_DIR))
        g_strv_builder_add (paths, path);
    }
}

HlTestbed *
hl_testbed_new_for_configs (const char *const *roots,
                            const HlRunConfig *const *configs,
                            gboolean is_in_place,
                            GError **error)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_auto (GStrv) named = NULL;

  g_return_val_if_fail (roots != NULL && configs != NULL, NULL);

  for (; *configs; configs++)
    {
      g_autoptr (HlRunResult) result = hl_run_result_new ();
      g_autoptr (HlRunSetup) setup = hl_run_setup_new (*configs, result);

      if (setup)
        add_writable (paths, setup);
    }
  named = g_strv_builder_end (paths);
  return hl_testbed_new (roots, (const char *const *) named, is_in_place, error);
}
