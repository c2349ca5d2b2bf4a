/* Carries out the trials of an experiment. So that a machine's drift does not pass for a result,
 * sets of options take turns: each is built and run once, and its executable is kept. For each
 * repeat that is put back where it was built, and so finds the same files beside itself.
 */

#include "run/hl-experiment-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "model/hl-error.h"
#include "run/hl-build.h"
#include "run/hl-program-copy.h"
#include "run/hl-runner-private.h"
#include "symbols/hl-mapped-elf.h"

/* How much of the end of a failed trial's output is searched for the reason. */
#define TAIL_BYTES 4096

/* What a trial needs while the experiment runs. */
typedef struct
{
  HlTrial *trial;
  HlRunConfig *config;
  HlRunRequest request; /* its terminal is a file */
  char *path;           /* of the stored run */
  HlRunResult *result;
  HlRun *run;  /* NULL once the trial is over */
  char *copy;  /* of the executable, if the trials take turns; or NULL */
  char *place; /* where that belongs */
} Attempt;

typedef struct
{
  HlExperiment *experiment;
  GCancellable *cancellable;
  const char *folder;
  gboolean takes_turns;
  guint n_attempts;
  Attempt *attempts;
} Schedule;

static void
attempt_clear (Attempt *self)
{
  if (!self->trial->graph)
    {
      g_clear_pointer (&self->trial->checksum, g_free);
      self->trial->code_bytes = HL_UNKNOWN;
    }
  g_clear_pointer (&self->run, hl_run_free);
  if (self->request.terminal_fd >= 0)
    close (self->request.terminal_fd);
  hl_run_result_free (self->result);
  hl_run_config_free (self->config);
  g_free (self->path);
  g_free (self->copy);
  g_free (self->place);
}

static void
fill_in_size (HlRunConfig *config, const char *key, const char *size)
{
  g_autoptr (GString) text = g_string_new (hl_run_config_get (config, key));

  g_string_replace (text, HL_SIZE_MARK, size, 0);
  hl_run_config_set (config, key, text->str);
}

static HlRunConfig *
configure (const HlExperiment *self, const HlTrial *trial)
{
  HlRunConfig *config = hl_run_config_copy (self->config);
  g_autofree char *flags = NULL;

  if (self->kind == HL_EXPERIMENT_SCALING)
    {
      fill_in_size (config, "arguments", trial->label);
      fill_in_size (config, "input", trial->label);
    }
  else
    {
      /* A lone source file keeps its functions apart unless a level is named, and that must not
       * differ between the sets. */
      flags = g_strjoin (" ", hl_build_find_compiler (config->program) ? "-O2" : "", config->flags,
                         trial->label, NULL);
      hl_run_config_set (config, "flags", g_strstrip (flags));
      /* Only a run with a tolerance keeps its result's text, from which a difference is quoted. */
      if (!*config->tolerance)
        hl_run_config_set (config, "tolerance", "0");
    }
  if (!*config->input)
    hl_run_config_set (config, "input", "/dev/null");
  return config;
}

static void
measure_program (HlTrial *trial, const char *path)
{
  g_autofree char *bytes = NULL;
  GElf_Shdr header;
  gsize length;
  Elf *elf;

  if (!(hl_program_inspect (path) & HL_PROGRAM_NATIVE)
      || !g_file_get_contents (path, &bytes, &length, NULL))
    return;
  trial->checksum = g_compute_checksum_for_data (G_CHECKSUM_SHA256, (guchar *) bytes, length);
  hl_elf_init ();
  elf = elf_memory (bytes, length);
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section));)
    if (gelf_getshdr (section, &header) && header.sh_flags & SHF_EXECINSTR)
      trial->code_bytes = MAX (trial->code_bytes, 0) + header.sh_size;
  elf_end (elf);
}

static void
keep_program (Schedule *schedule, Attempt *self)
{
  const HlRun *run = self->run;
  g_autoptr (GError) error = NULL;

  measure_program (self->trial, run->program);
  if (self == schedule->attempts)
    schedule->takes_turns = self->trial->checksum
                            && hl_program_stands_alone (run->program, run->config, run->own.first);
  if (!schedule->takes_turns || !(self->place = realpath (run->program, NULL)))
    return;
  self->copy = g_strconcat (self->path, ".program", NULL);
  if (hl_program_copy (self->place, self->copy, &error))
    return;
  g_clear_pointer (&self->copy, g_free);
  hl_run_result_fail (self->result, NULL, "%s", error->message);
}

/* A program that the builds do not change is never written to. */
static gboolean
put_program_back (const Attempt *self, GError **error)
{
  g_autofree char *bytes = NULL;
  gsize length = 0;
  g_autofree char *checksum =
      g_file_get_contents (self->place, &bytes, &length, NULL)
          ? g_compute_checksum_for_data (G_CHECKSUM_SHA256, (guchar *) bytes, length)
          : NULL;

  return g_strcmp0 (checksum, self->trial->checksum) == 0
         || hl_program_copy (self->copy, self->place, error);
}

/* Nobody sees the output, so this quotes its first error, or else its last line. */
static char *
explain_failure (const HlRunResult *result, int log_fd)
{
  const char *detail = result->failure->remedy;
  char tail[TAIL_BYTES + 1] = "";
  g_auto (GStrv) lines = NULL;
  g_autofree char *text = NULL;

  if (pread (log_fd, tail, TAIL_BYTES, MAX (lseek (log_fd, 0, SEEK_END) - TAIL_BYTES, 0)) < 0)
    *tail = '\0';
  lines = g_strsplit (tail, "\n", -1);
  for (GStrv line = lines; *line && !(detail && strstr (detail, "error:")); line++)
    if (*g_strstrip (*line) && **line != '\033' && **line != '$')
      detail = *line;
  text = g_strconcat (result->failure->text, detail ? ". " : ".", detail, NULL);
  return g_utf8_make_valid (text, -1);
}

static void
finish (Attempt *self)
{
  g_autoptr (HlRun) run = g_steal_pointer (&self->run);
  const HlRunResult *result = self->result;
  HlTrial *trial = self->trial;
  g_autoptr (GError) error = NULL;

  if (!result->failure && !result->was_interrupted)
    hl_run_store (run);
  if (result->was_interrupted)
    trial->failure = g_strdup (_ ("The run was stopped before its end."));
  else if (result->failure)
    trial->failure = explain_failure (result, self->request.terminal_fd);
  else if (!(trial->graph = hl_call_graph_new (result->profile, NULL, run->folder, &error)))
    trial->failure = g_strdup (error->message);
}

/* Builds the next trial and runs it once; or as often as it is to run, unless it can take turns. */
static void
begin_next (Schedule *schedule)
{
  guint index = schedule->n_attempts++;
  Attempt *self = &schedule->attempts[index];
  g_autofree char *log_path = g_strdup_printf ("%s/%u.log", schedule->folder, index);

  self->trial = &schedule->experiment->trials[index];
  self->config = configure (schedule->experiment, self->trial);
  self->path = g_strdup_printf ("%s/%u.hotline", schedule->folder, index);
  self->result = hl_run_result_new ();
  self->request =
      (HlRunRequest){ self->config, open (log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
                      self->path };
  if (self->request.terminal_fd < 0)
    {
      self->trial->failure = g_strdup (g_strerror (errno));
      return;
    }

  self->run = hl_run_new (&self->request, self->result, schedule->cancellable);
  if (hl_run_start (self->run) && !self->result->failure && !self->result->was_interrupted)
    {
      if (schedule->experiment->kind == HL_EXPERIMENT_OPTIONS)
        keep_program (schedule, self);
      while (!self->copy && hl_run_wants_repeat (self->run))
        hl_run_repeat (self->run);
      /* The test may need all of this build, and the files of this run. */
      hl_run_test (self->run);
    }
  if (g_cancellable_is_cancelled (schedule->cancellable))
    g_clear_pointer (&self->run, hl_run_free);
  else if (!hl_run_wants_repeat (self->run))
    finish (self);
}

/* The other sets are checked against the first. */
static gboolean
lacks_reference (const HlExperiment *self)
{
  return self->kind == HL_EXPERIMENT_OPTIONS && self->trials[0].failure;
}

static gboolean
goes_on (Schedule *schedule)
{
  schedule->experiment->was_stopped = g_cancellable_is_cancelled (schedule->cancellable);
  return !schedule->experiment->was_stopped && !lacks_reference (schedule->experiment);
}

/* Returns whether any trial wanted a turn. */
static gboolean
take_round (Schedule *schedule, HlTrialFunc on_trial, gpointer data)
{
  gboolean has_run = FALSE;

  for (guint i = 0; i < schedule->n_attempts && goes_on (schedule); i++)
    {
      Attempt *attempt = &schedule->attempts[i];
      g_autoptr (GError) error = NULL;

      if (!attempt->run || !hl_run_wants_repeat (attempt->run))
        continue;
      if (on_trial)
        on_trial (data, i);
      if (put_program_back (attempt, &error))
        hl_run_repeat (attempt->run);
      else
        hl_run_result_fail (attempt->result, NULL, "%s", error->message);
      if (attempt->result->failure)
        finish (attempt);
      has_run = TRUE;
    }
  return has_run;
}

/* The executable must match the objects of the last build again. */
static void
restore_last_build (const Schedule *schedule)
{
  for (guint i = schedule->n_attempts; i-- > 0;)
    if (schedule->attempts[i].copy)
      {
        put_program_back (&schedule->attempts[i], NULL);
        return;
      }
}

/* Checking the first against itself brings out a failing test, or output that varies. */
static void
check (const Attempt *first, const Attempt *other)
{
  if (first->trial->graph && other->trial->graph)
    other->trial->check = hl_check_runs (first->result->profile->run_facts, first->path,
                                         other->result->profile->run_facts, other->path);
}

static void
follow_schedule (Schedule *schedule, HlTrialFunc on_trial, gpointer data)
{
  gboolean has_taken_turns = FALSE;

  while (goes_on (schedule) && schedule->n_attempts < schedule->experiment->n_trials)
    {
      if (on_trial)
        on_trial (data, schedule->n_attempts);
      begin_next (schedule);
    }
  while (take_round (schedule, on_trial, data))
    has_taken_turns = TRUE;
  if (has_taken_turns)
    restore_last_build (schedule);
  for (Attempt *attempt = schedule->attempts; attempt < schedule->attempts + schedule->n_attempts;
       attempt++)
    {
      if (attempt->run)
        finish (attempt);
      if (schedule->experiment->kind == HL_EXPERIMENT_OPTIONS)
        check (schedule->attempts, attempt);
    }
}

gboolean
hl_experiment_run (HlExperiment *self,
                   HlTrialFunc on_trial,
                   gpointer data,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *folder = g_dir_make_tmp ("hotline-experiment-XXXXXX", error);
  g_autofree Attempt *attempts = g_new0 (Attempt, self->n_trials);
  Schedule schedule = { self, cancellable, folder, .attempts = attempts };
  const HlTrial *first = &self->trials[0];
  gboolean has_figures = FALSE;

  if (!folder)
    return FALSE;
  follow_schedule (&schedule, on_trial, data);
  for (guint i = 0; i < schedule.n_attempts; i++)
    {
      has_figures |= self->trials[i].graph != NULL;
      attempt_clear (&attempts[i]);
    }
  hl_host_remove (folder);

  if (has_figures && !lacks_reference (self))
    return hl_experiment_tabulate (self, error);
  if (first->failure)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, "%s: %s", first->label, first->failure);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Stopped before the first result."));
  return FALSE;
}
