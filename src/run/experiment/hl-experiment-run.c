/* Schedules the trials of an experiment. So that a machine's drift does not pass for a result, sets
 * of options take turns. Each set is built and run once, and its private build folder is then moved
 * aside. The folder is moved back for each repeat, so every set runs at the same path, with its own
 * libraries. */

#include "run/experiment/hl-experiment.h"

#include <errno.h>
#include <gelf.h>
#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/build/hl-build-files.h"
#include "run/build/hl-build-ledger.h"
#include "run/build/hl-build.h"
#include "run/experiment/hl-experiment-table.h"
#include "run/experiment/hl-trial-run.h"
#include "run/project/hl-user-settings.h"
#include "symbols/elf/hl-mapped-elf.h"

/* Unless the user names a number, a trial is repeated for about this long. */
#define REPEAT_BUDGET_NS 5000000000
#define LEAST_REPEATS 3
#define MOST_REPEATS 7

/* A trial's place in the schedule. */
typedef struct
{
  HlTrial *trial;
  HlTrialRun *run;  /* NULL if its log could not be made */
  gboolean is_open; /* it has begun, and has been neither finished nor dropped */
  guint n_planned;  /* executions */
  char *aside;      /* where its build waits for its next turn; nullable */
} Slot;

typedef struct
{
  HlExperiment *experiment;
  HlTrialFunc on_trial; /* nullable */
  gpointer data;
  GCancellable *cancellable;
  const char *folder; /* for the trials' logs and stored runs */
  const char *build_folder;
  gint64 first_wall_ns; /* of the first set's first execution */
  guint n_begun;
  Slot *slots; /* one for each trial */
} Schedule;

static void
slot_clear (Slot *self)
{
  if (!self->trial->graph)
    {
      g_clear_pointer (&self->trial->checksum, g_free);
      self->trial->code_bytes = HL_UNKNOWN;
    }
  g_clear_pointer (&self->run, hl_trial_run_free);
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
      /* A lone source file is built without inlining unless its flags name a level of optimisation.
       * One is named for every set, so that they do not differ in that. */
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

/* Sets the trial's checksum and the size of its code, if the file is a native executable. */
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

/* Returns the file that a set has built, which a wrapper has among its arguments; or NULL. */
static const char *
find_product (const Schedule *schedule, const HlBuiltProgram *program)
{
  if (is_in_build (schedule, program->path))
    return program->path;
  for (GStrv word = program->arguments; *word; word++)
    if (is_in_build (schedule, *word))
      return *word;
  return NULL;
}

static gboolean
move_build (Slot *self, const char *from, const char *to)
{
  if (!hl_build_folder_move (from, to))
    return hl_run_result_fail (self->run->result, NULL, "%s: %s", from, g_strerror (errno));
  return TRUE;
}

static void
close_slot (Slot *self)
{
  hl_trial_run_close (self->run);
  self->is_open = FALSE;
}

/* Gives the trial its graph, or else its failure. */
static void
finish (Slot *self)
{
  HlTrial *trial = self->trial;

  hl_trial_run_store (self->run);
  trial->failure = hl_trial_run_explain_failure (self->run);
  if (!trial->failure)
    {
      g_autoptr (HlContext) context =
          hl_user_settings_load_context (self->run->setup->folder, NULL);
      g_autoptr (GError) error = NULL;

      trial->graph = hl_call_graph_new (self->run->result->profile, NULL, context, &error);
      if (!trial->graph)
        trial->failure = g_strdup (error->message);
    }
  close_slot (self);
}

/* Sets must be repeated for any to be called best, but a long run of one size need not be. */
static guint
plan_executions (const HlExperiment *experiment, const HlRunSetup *setup, gint64 each_ns)
{
  gint64 n_affordable = REPEAT_BUDGET_NS / MAX (each_ns, 1);

  if (experiment->unlike)
    return 1;
  if (setup->n_repeats > 0)
    return setup->n_repeats;
  if (setup->recorder->traits & HL_RECORDER_COUNTS
      || (n_affordable < LEAST_REPEATS && experiment->kind == HL_EXPERIMENT_SCALING))
    return 1;
  return CLAMP (n_affordable, LEAST_REPEATS, MOST_REPEATS);
}

static gboolean
wants_repeat (const Slot *self)
{
  const HlTrialRun *run = self->run;

  return self->is_open && run->series
         && hl_series_wants_repeat (run->series, self->n_planned, &run->controls, run->result);
}

/* A repeat that is unlike the first ends the repeats of every trial, and the last warning says why.
 */
static void
repeat (Schedule *schedule, Slot *self)
{
  HlTrialRun *run = self->run;
  const HlRunProblem *warning;

  hl_series_repeat (run->series, &run->controls, run->result);
  if (!run->series->mismatch)
    return;
  warning = run->result->problems->pdata[run->result->problems->len - 1];
  schedule->experiment->unlike = g_strdup_printf ("%s: %s.", self->trial->label, warning->text);
}

static void
run_test_command (HlTrialRun *run)
{
  run->test_status = hl_built_program_test (run->program, &run->controls, run->result);
}

/* A size has all of its repeats at once. */
static void
continue_size (Schedule *schedule, Slot *self)
{
  HlTrialRun *run = self->run;

  self->n_planned =
      plan_executions (schedule->experiment, run->setup, run->series->first.figures.wall_ns);
  while (wants_repeat (self))
    repeat (schedule, self);
  run_test_command (run);
}

/* A set of options makes way for the next, and has its repeats in later rounds. */
static void
continue_set (Schedule *schedule, Slot *self)
{
  HlTrialRun *run = self->run;
  const char *product = find_product (schedule, run->program);

  if (!product)
    {
      self->trial->failure =
          g_strdup (_ ("The options did not reach the program. Choose one that the build command "
                       "compiles with GCC or Clang, and not a script that starts it."));
      close_slot (self);
      return;
    }
  measure_program (self->trial, product);
  /* Every set gets as many turns as the first. */
  if (self == &schedule->slots[0])
    schedule->first_wall_ns = run->series->first.figures.wall_ns;
  self->n_planned = plan_executions (schedule->experiment, run->setup, schedule->first_wall_ns);
  /* The test may need the files that this set has just written, so it cannot wait. */
  run_test_command (run);
  if (!wants_repeat (self))
    return;
  self->aside = g_strdup_printf ("%s.set-%u", schedule->build_folder, schedule->n_begun);
  move_build (self, schedule->build_folder, self->aside);
}

static void
announce_trial (const Schedule *schedule, guint index)
{
  if (schedule->on_trial)
    schedule->on_trial (schedule->data, index);
}

static void
begin_next (Schedule *schedule)
{
  HlExperiment *experiment = schedule->experiment;
  guint index = schedule->n_begun++;
  Slot *self = &schedule->slots[index];
  g_autofree char *stem = g_strdup_printf ("%s/%u", schedule->folder, index);
  g_autoptr (GError) error = NULL;

  announce_trial (schedule, index);
  self->trial = &experiment->trials[index];
  self->run =
      hl_trial_run_new (configure (experiment, self->trial), stem, schedule->cancellable, &error);
  if (!self->run)
    {
      self->trial->failure = g_strdup (error->message);
      return;
    }

  self->is_open = TRUE;
  if (hl_trial_run_start (self->run))
    {
      if (experiment->kind == HL_EXPERIMENT_OPTIONS)
        continue_set (schedule, self);
      else
        continue_size (schedule, self);
    }
  if (g_cancellable_is_cancelled (schedule->cancellable))
    close_slot (self);
  else if (self->is_open && !wants_repeat (self))
    finish (self);
}

/* The other sets are checked against the first, so they are of no use without it. */
static gboolean
lacks_reference (const HlExperiment *self)
{
  return self->kind == HL_EXPERIMENT_OPTIONS && self->trials[0].failure;
}

static gboolean
can_go_on (const Schedule *schedule)
{
  return !g_cancellable_is_cancelled (schedule->cancellable)
         && !lacks_reference (schedule->experiment);
}

/* Returns whether any trial wanted a turn. Odd rounds go backwards, so that a steady drift favours
 * no set. */
static gboolean
take_round (Schedule *schedule, guint round)
{
  guint n = schedule->n_begun;
  gboolean has_run = FALSE;

  for (guint i = 0; i < n && can_go_on (schedule) && !schedule->experiment->unlike; i++)
    {
      guint index = round % 2 == 1 ? n - 1 - i : i;
      Slot *slot = &schedule->slots[index];

      if (!wants_repeat (slot))
        continue;
      announce_trial (schedule, index);
      if (move_build (slot, slot->aside, schedule->build_folder))
        {
          repeat (schedule, slot);
          move_build (slot, schedule->build_folder, slot->aside);
        }
      if (slot->run->result->failure)
        finish (slot);
      has_run = TRUE;
    }
  return has_run;
}

/* Checking the first set against itself brings out a failing test, or output that varies. */
static void
check_against_first (const Slot *first, const Slot *other)
{
  if (!first->trial->graph || !other->trial->graph)
    return;
  other->trial->check =
      hl_check_runs (hl_profile_get_run_facts (first->run->result->profile), first->run->path,
                     hl_profile_get_run_facts (other->run->result->profile), other->run->path);
}

static void
follow_schedule (Schedule *schedule)
{
  HlExperiment *experiment = schedule->experiment;
  guint round = 1;

  while (can_go_on (schedule) && schedule->n_begun < experiment->n_trials)
    begin_next (schedule);
  while (take_round (schedule, round))
    round++;
  experiment->was_stopped = g_cancellable_is_cancelled (schedule->cancellable);

  for (Slot *slot = schedule->slots; slot < schedule->slots + schedule->n_begun; slot++)
    {
      /* A stored run takes machine code from its build, which must so be in its place. */
      if (slot->is_open && slot->aside)
        move_build (slot, slot->aside, schedule->build_folder);
      if (slot->is_open)
        finish (slot);
      if (experiment->kind == HL_EXPERIMENT_OPTIONS)
        check_against_first (&schedule->slots[0], slot);
    }
}

static gboolean
has_any_graph (const HlExperiment *self)
{
  for (guint i = 0; i < self->n_trials; i++)
    if (self->trials[i].graph)
      return TRUE;
  return FALSE;
}

gboolean
hl_experiment_run (HlExperiment *self,
                   HlTrialFunc on_trial,
                   gpointer data,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *folder = NULL;
  g_autofree char *build_folder = NULL;
  g_autofree Slot *slots = NULL;
  const HlTrial *first;
  Schedule schedule;

  g_return_val_if_fail (self != NULL && self->rows == NULL, FALSE);

  folder = g_dir_make_tmp ("hotline-experiment-XXXXXX", error);
  if (!folder)
    return FALSE;
  build_folder = hl_build_dup_folder (self->config);
  slots = g_new0 (Slot, self->n_trials);
  schedule = (Schedule){ .experiment = self,
                         .on_trial = on_trial,
                         .data = data,
                         .cancellable = cancellable,
                         .folder = folder,
                         .build_folder = build_folder,
                         .slots = slots };
  follow_schedule (&schedule);
  for (guint i = 0; i < schedule.n_begun; i++)
    slot_clear (&slots[i]);
  hl_host_remove (folder);

  if (has_any_graph (self) && !lacks_reference (self))
    return hl_experiment_tabulate (self, error);
  first = &self->trials[0];
  if (first->failure)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, "%s: %s", first->label, first->failure);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Stopped before the first result."));
  return FALSE;
}
