/* Carries out the trials of an experiment. So that a machine's drift does not pass for a result,
 * sets of options take turns. Each is built and run once, and its private folder is then moved
 * aside. For each repeat that comes back, so every set has the same path, and its own libraries.
 */

#include "run/experiment/hl-experiment-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "model/hl-record.h"
#include "run/build/hl-build-files.h"
#include "run/build/hl-build-ledger.h"
#include "run/build/hl-build.h"
#include "run/hl-runner-private.h"
#include "run/project/hl-user-settings.h"
#include "symbols/elf/hl-mapped-elf.h"

/* How much of the end of a failed trial's output is searched for the reason. */
#define TAIL_BYTES 4096
/* Unless the user names a number, a trial is repeated for about this long. */
#define REPEAT_BUDGET_NS 5000000000
#define LEAST_REPEATS 3
#define MOST_REPEATS 7

/* What a trial needs while the experiment runs. */
typedef struct
{
  HlTrial *trial;
  HlRunConfig *config;
  HlRunRequest request; /* its terminal is a file */
  char *path;           /* of the stored run */
  HlRunResult *result;
  HlRun *run;  /* NULL once the trial is over */
  char *aside; /* where its build waits for its next turn; nullable */
} Attempt;

typedef struct
{
  HlExperiment *experiment;
  GCancellable *cancellable;
  const char *folder;
  const char *build_folder;
  gint64 first_wall_ns;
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
  if (self->aside)
    hl_build_folder_empty (self->aside);
  g_free (self->aside);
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

static gboolean
is_in_build (const Schedule *schedule, const char *path)
{
  g_autofree char *real = hl_sandbox_resolve (path);

  return hl_path_is_within (real, schedule->build_folder)
         && hl_build_folder_is_private (schedule->build_folder);
}

/* The file that this set has built, which a wrapper has among its arguments; or NULL. */
static const char *
find_product (const Schedule *schedule, const HlRun *run)
{
  if (is_in_build (schedule, run->program))
    return run->program;
  for (GStrv word = run->arguments; *word; word++)
    if (is_in_build (schedule, *word))
      return *word;
  return NULL;
}

static gboolean
move_build (Attempt *self, const char *from, const char *to)
{
  return hl_build_folder_move (from, to)
         || hl_run_result_fail (self->result, NULL, "%s: %s", from, g_strerror (errno));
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
  g_autoptr (HlContext) context = hl_user_settings_load_context (run->folder, NULL);
  g_autoptr (GError) error = NULL;

  if (!result->failure && !result->was_interrupted)
    hl_run_store (run);
  if (result->was_interrupted)
    trial->failure = g_strdup (_ ("The run was stopped before its end."));
  else if (result->failure)
    trial->failure = explain_failure (result, self->request.terminal_fd);
  else if (!(trial->graph = hl_call_graph_new (result->profile, NULL, context, &error)))
    trial->failure = g_strdup (error->message);
}

/* A long run is repeated only where a verdict needs that. */
static void
plan_repeats (const HlExperiment *experiment, HlRun *run, gint64 each_ns)
{
  gint64 n = REPEAT_BUDGET_NS / MAX (each_ns, 1);

  if (experiment->unlike)
    run->n_planned = 1;
  else if (run->n_repeats > 0)
    run->n_planned = run->n_repeats;
  else if (run->recorder->traits & HL_RECORDER_COUNTS
           || (n < LEAST_REPEATS && experiment->kind == HL_EXPERIMENT_SCALING))
    run->n_planned = 1;
  else
    run->n_planned = CLAMP (n, LEAST_REPEATS, MOST_REPEATS);
}

static gint64
get_first_wall_ns (const HlRun *run)
{
  return g_array_index (run->own.repeats, HlRepeat, 0).wall_ns;
}

/* The runner ends the repeats, with a warning, at one that is unlike the first. */
static void
repeat (Schedule *schedule, Attempt *self)
{
  const GPtrArray *problems = self->result->problems;

  hl_run_repeat (self->run);
  if (self->result->was_unlike)
    schedule->experiment->unlike = g_strdup_printf (
        "%s: %s.", self->trial->label, ((HlRunProblem *) problems->pdata[problems->len - 1])->text);
}

static void
try_size (Schedule *schedule, Attempt *self)
{
  plan_repeats (schedule->experiment, self->run, get_first_wall_ns (self->run));
  while (hl_run_wants_repeat (self->run))
    repeat (schedule, self);
  hl_run_test (self->run);
}

static void
try_set (Schedule *schedule, Attempt *self)
{
  const char *product = find_product (schedule, self->run);

  if (!product)
    {
      self->trial->failure =
          g_strdup (_ ("The options did not reach the program. Choose one that the build command "
                       "compiles with GCC or Clang, and not a script that starts it."));
      g_clear_pointer (&self->run, hl_run_free);
      return;
    }
  measure_program (self->trial, product);
  /* Every set gets as many turns as the first. */
  if (self == schedule->attempts)
    schedule->first_wall_ns = get_first_wall_ns (self->run);
  plan_repeats (schedule->experiment, self->run, schedule->first_wall_ns);
  /* The test may need the files of this run. */
  hl_run_test (self->run);
  if (!hl_run_wants_repeat (self->run))
    return;
  self->aside = g_strdup_printf ("%s.set-%u", schedule->build_folder, schedule->n_attempts);
  move_build (self, schedule->build_folder, self->aside);
}

/* Builds the next trial and runs it: a set once, and a size as often as it is to run. */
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
        try_set (schedule, self);
      else
        try_size (schedule, self);
    }
  if (g_cancellable_is_cancelled (schedule->cancellable))
    g_clear_pointer (&self->run, hl_run_free);
  else if (self->run && !hl_run_wants_repeat (self->run))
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

/* Returns whether any trial wanted a turn. Odd rounds go backwards, so that a steady drift favours
 * no set. */
static gboolean
take_round (Schedule *schedule, guint round, HlTrialFunc on_trial, gpointer data)
{
  guint n = schedule->n_attempts;
  gboolean has_run = FALSE;

  for (guint i = 0; i < n && goes_on (schedule) && !schedule->experiment->unlike; i++)
    {
      guint index = round % 2 ? n - 1 - i : i;
      Attempt *attempt = &schedule->attempts[index];

      if (!attempt->run || !hl_run_wants_repeat (attempt->run))
        continue;
      if (on_trial)
        on_trial (data, index);
      if (move_build (attempt, attempt->aside, schedule->build_folder))
        {
          repeat (schedule, attempt);
          move_build (attempt, schedule->build_folder, attempt->aside);
        }
      if (attempt->result->failure)
        finish (attempt);
      has_run = TRUE;
    }
  return has_run;
}

/* Checking the first against itself brings out a failing test, or output that varies. */
static void
check (const Attempt *first, const Attempt *other)
{
  if (first->trial->graph && other->trial->graph)
    other->trial->check =
        hl_check_runs (hl_profile_get_run_facts (first->result->profile), first->path,
                       hl_profile_get_run_facts (other->result->profile), other->path);
}

static void
follow_schedule (Schedule *schedule, HlTrialFunc on_trial, gpointer data)
{
  guint round = 1;

  while (goes_on (schedule) && schedule->n_attempts < schedule->experiment->n_trials)
    {
      if (on_trial)
        on_trial (data, schedule->n_attempts);
      begin_next (schedule);
    }
  while (take_round (schedule, round, on_trial, data))
    round++;
  for (Attempt *attempt = schedule->attempts; attempt < schedule->attempts + schedule->n_attempts;
       attempt++)
    {
      /* A stored run takes machine code from its build. */
      if (attempt->run && attempt->aside)
        move_build (attempt, attempt->aside, schedule->build_folder);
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
  g_autofree char *build_folder = hl_build_dup_folder (self->config);
  Schedule schedule = { .experiment = self,
                        .cancellable = cancellable,
                        .folder = folder,
                        .build_folder = build_folder,
                        .attempts = attempts };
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
