#include "run/hl-runner-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "model/hl-profile-variant.h"
#include "run/build/hl-build.h"
#include "run/build/hl-program-copy.h"

HlConfirmation *
hl_confirmation_new (const HlRunFacts *baseline_facts,
                     const HlRunFacts *run_facts,
                     gboolean may_run_baseline)
{
  HlConfirmation *self = g_new (HlConfirmation, 1);

  *self = (HlConfirmation){ .baseline_id = g_strdup (baseline_facts->id),
                            .run_id = g_strdup (run_facts->id),
                            .may_run_baseline = may_run_baseline };
  return self;
}

void
hl_confirmation_free (HlConfirmation *self)
{
  g_free (self->baseline_id);
  g_free (self->run_id);
  g_free (self);
}

static GArray *
repeats_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (HlRepeat));
}

HlRun *
hl_run_new (const HlRunRequest *request, HlRunResult *result, GCancellable *cancellable)
{
  HlRun *run = g_new (HlRun, 1);

  *run = (HlRun){
    .request = request,
    .config = request->config,
    .progress = request->progress ? request->progress : &run->unwatched,
    .cancellable = cancellable,
    .result = result,
    .executables = g_ptr_array_new_with_free_func (g_free),
    .test_status = HL_UNKNOWN,
    .own = { .repeats = repeats_new (),
             .profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref) },
    .unlike_wall_ns = HL_UNKNOWN,
    .unlike_status = HL_UNKNOWN,
    .turns = { repeats_new (), repeats_new () },
  };
  return run;
}

void
hl_run_free (HlRun *run)
{
  if (run->scratch)
    hl_host_remove_when_unused (run->scratch);
  g_free (run->folder);
  g_free (run->input);
  g_strfreev (run->arguments);
  g_strfreev (run->environment);
  g_strfreev (run->launcher);
  g_free (run->scratch);
  g_free (run->program);
  g_ptr_array_unref (run->executables);
  g_clear_pointer (&run->baseline, hl_stored_run_free);
  g_array_unref (run->own.repeats);
  g_ptr_array_unref (run->own.profiles);
  g_clear_pointer (&run->own.outcome, hl_outcome_free);
  g_clear_pointer (&run->own.first, hl_profile_unref);
  g_strfreev (run->varying);
  g_free (run->baseline_program);
  g_array_unref (run->turns[HL_BEFORE]);
  g_array_unref (run->turns[HL_AFTER]);
  g_free (run);
}

/* Among the user's files, which other hosts of a cluster see too, unlike /tmp. */
static gboolean
make_scratch (HlRun *run)
{
  g_autofree char *home = g_build_filename (g_get_user_cache_dir (), "hotline", NULL);
  g_autofree char *scratch = g_build_filename (home, "run-XXXXXX", NULL);
  g_autofree char *stray = NULL;

  g_mkdir_with_parents (home, 0700);
  if (!g_mkdtemp (scratch))
    /* Translators: a folder, and the system's reason */
    return hl_run_result_fail (run->result, NULL, _ ("Cannot make a folder in %s: %s"), home,
                               g_strerror (errno));
  run->scratch = g_steal_pointer (&scratch);
  /* Anything built with -pg would overwrite gmon.out, even a tool that the build itself runs. */
  stray = g_build_filename (run->scratch, "stray", NULL);
  run->environment = g_environ_setenv (run->environment, "GMON_OUT_PREFIX", stray, TRUE);
  /* The same goes for the counts of gcov. */
  run->environment = g_environ_setenv (run->environment, "GCOV_PREFIX", stray, FALSE);
  return TRUE;
}

static gboolean
has_piped_input (const HlRun *run)
{
  GStatBuf info;

  if (!run->input)
    return run->request->terminal_fd == HL_HOST_OWN_STREAMS && !isatty (STDIN_FILENO);
  return g_stat (run->input, &info) == 0 && S_ISFIFO (info.st_mode);
}

/* What comes down a pipe can be read only once. */
static gboolean
save_piped_input (HlRun *run)
{
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GFileOutputStream) copy = NULL;
  g_autoptr (GFile) file = NULL;
  g_autoptr (GError) error = NULL;
  int fd;

  if ((run->n_repeats < 2 && !run->request->confirmation) || !has_piped_input (run)
      || (fd = run->input ? open (run->input, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : STDIN_FILENO)
             < 0)
    return TRUE;
  input = g_unix_input_stream_new (fd, run->input != NULL);
  g_free (run->input);
  run->input = g_build_filename (run->scratch, "input", NULL);
  file = g_vfs_get_file_for_path (g_vfs_get_local (), run->input);
  if ((copy = g_file_create (file, G_FILE_CREATE_PRIVATE, NULL, &error)))
    g_output_stream_splice (G_OUTPUT_STREAM (copy), input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                            run->cancellable, &error);
  return !error || hl_run_result_fail (run->result, NULL, "%s", error->message);
}

static gboolean
build (HlRun *run)
{
  HlHostCommand command = { .environment = (const char *const *) run->environment,
                            .folder = run->folder,
                            .terminal_fd = run->request->terminal_fd };

  if (*run->config->attach)
    return TRUE;
  run->program = hl_build_run (run->config, run->recorder, &command, run->result, run->cancellable);
  return run->program && hl_run_check_program (run);
}

static void
keep_execution (HlRun *run, HlExecution *execution)
{
  g_array_append_val (run->own.repeats, execution->figures);
  g_ptr_array_add (run->own.profiles, g_variant_ref_sink (hl_profile_encode (execution->profile)));
  if (run->own.first)
    return;
  run->own.first = g_steal_pointer (&execution->profile);
  run->own.outcome = g_steal_pointer (&execution->outcome);
}

/* Only the very build that the user agreed to may run. */
static char *
find_baseline_program (const HlRun *run)
{
  const HlConfirmation *confirmation = run->request->confirmation;

  if (!confirmation->may_run_baseline || !run->baseline || !run->program
      || g_strcmp0 (run->baseline->facts->id, confirmation->baseline_id) != 0)
    return NULL;
  /* A library that was too cheap to be seen in the baseline may be what has changed since. */
  if (!hl_program_stands_alone (run->program, run->config, run->own.first))
    return NULL;
  return hl_history_find_program (run->baseline, run->config, run->program);
}

static void
plan_executions (HlRun *run)
{
  run->n_planned = MAX (run->n_repeats, 1);
  if (!run->request->confirmation)
    return;
  run->n_planned = 1;
  if (g_atomic_int_get (&run->progress->was_typed_to))
    {
      hl_run_result_warn (run->result, _ ("Put what it reads into an input file."),
                          _ ("The program was not started again, as you typed to it"));
      run->result->was_unlike = TRUE;
    }
  else if (!run->interruption && hl_run_accept_confirmed (run)
           && !(run->baseline_program = find_baseline_program (run)))
    run->n_planned = HL_CONFIRMING_REPEATS;
}

gboolean
hl_run_start (HlRun *run)
{
  g_auto (HlExecution) execution = { 0 };
  g_autofree char *command = NULL;
  g_autofree char *line = NULL;

  if (!hl_run_read_config (run) || !hl_runner_probe (run->config, run->result, NULL)
      || !make_scratch (run) || !save_piped_input (run) || !build (run))
    return FALSE;
  command = hl_run_dup_command (run);
  line = g_strconcat ("$ ", command, NULL);
  if (run->request->terminal_fd >= 0 && run->program)
    hl_host_announce (run->request->terminal_fd, line);
  run->started_us = g_get_real_time ();
  if (!hl_run_record (run, &execution, run->result))
    return FALSE;
  keep_execution (run, &execution);
  run->result->was_interrupted = run->interruption != NULL;
  if (!run->request->output)
    run->baseline = hl_history_find_baseline (
        run->config, run->own.outcome,
        run->request->confirmation ? run->request->confirmation->baseline_id : NULL);
  plan_executions (run);
  g_atomic_int_set (&run->progress->n_repeats, run->n_planned);
  return TRUE;
}

gboolean
hl_run_is_stopped (const HlRun *run)
{
  return g_cancellable_is_cancelled (run->cancellable)
         || (run->request->was_signalled && g_atomic_int_get (run->request->was_signalled));
}

gboolean
hl_run_wants_repeat (const HlRun *run)
{
  return run->own.repeats->len < run->n_planned && !run->result->failure && !run->interruption
         && !hl_run_is_stopped (run);
}

void
hl_run_repeat (HlRun *run)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_auto (HlExecution) execution = { 0 };
  gboolean has_profile;

  g_atomic_int_set (&run->progress->repeat, run->own.repeats->len);
  has_profile = hl_run_record (run, &execution, result);
  if (result->status != HL_UNKNOWN)
    run->result->status = result->status;
  /* Stopping the repeats loses none of those that were whole, and is no failure. */
  if (!run->interruption)
    run->result->failure = g_steal_pointer (&result->failure);
  if (!run->interruption && has_profile
      && hl_run_accept_likeness (run, &g_array_index (run->own.repeats, HlRepeat, 0), &execution))
    keep_execution (run, &execution);
  else
    run->n_planned = run->own.repeats->len;
  run->interruption = NULL;
}

void
hl_run_test (HlRun *run)
{
  HlHostCommand command = { (const char *[]){ "/bin/sh", "-c", run->config->test, NULL },
                            (const char *const *) run->environment, run->folder,
                            .terminal_fd = run->request->terminal_fd };
  g_autofree char *line = g_strconcat ("$ ", run->config->test, NULL);
  HlHostExit outcome;

  if (!*run->config->test || run->interruption)
    return;
  if (!hl_build_test (run->config, run->recorder, &command, run->cancellable, &run->test_status))
    {
      hl_host_announce (command.terminal_fd, line);
      if (hl_host_run (&command, &outcome, run->cancellable, NULL)
          && !g_cancellable_is_cancelled (run->cancellable))
        run->test_status = outcome.repeat.status;
    }
  if (run->test_status != HL_UNKNOWN && run->test_status != 0)
    hl_run_result_warn (run->result, NULL, _ ("The test command failed"));
}

HlRunResult *
hl_runner_run (const HlRunRequest *request, GCancellable *cancellable)
{
  HlRunResult *result = hl_run_result_new ();
  g_autoptr (HlRun) run = hl_run_new (request, result, cancellable);

  if (!hl_run_start (run))
    return result;
  while (hl_run_wants_repeat (run))
    hl_run_repeat (run);
  hl_run_take_turns (run);
  hl_run_test (run);
  hl_run_store (run);
  return result;
}

char *
hl_runner_dup_command_line (const HlRunConfig *config, HlRunResult *result)
{
  HlRunRequest request = { config, HL_HOST_NO_STREAMS };
  g_autoptr (HlRun) run = hl_run_new (&request, result, NULL);

  if (!hl_run_read_config (run))
    return NULL;
  run->program = *config->attach ? NULL : hl_build_dup_program (config);
  return hl_run_dup_command_line (run, run->program);
}

gboolean
hl_runner_probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autoptr (HlRunResult) answer = hl_run_result_new ();
  const HlRecorder *recorder;

  g_return_val_if_fail (config != NULL && result != NULL, FALSE);

  recorder = hl_recorder_find (config->recorder);
  if (!recorder || !recorder->probe || recorder->probe (config, answer, cancellable))
    return TRUE;
  /* A tool that was interrupted fails for no reason that the user should hear of. */
  if (g_cancellable_is_cancelled (cancellable))
    return FALSE;
  return hl_run_result_fail (result, answer->failure->remedy, "%s", answer->failure->text);
}

gboolean
hl_runner_needs_same_probe (const HlRunConfig *config, const HlRunConfig *other)
{
  const HlRecorder *recorder;

  g_return_val_if_fail (config != NULL && other != NULL, FALSE);

  recorder = hl_recorder_find (config->recorder);
  if (recorder != hl_recorder_find (other->recorder))
    return FALSE;
  if (!recorder || !recorder->probed_fields)
    return TRUE;
  for (const char *const *key = recorder->probed_fields; *key; key++)
    if (!g_str_equal (hl_run_config_get (config, *key), hl_run_config_get (other, *key)))
      return FALSE;
  return TRUE;
}

/* TRANSITIONAL */
char *
hl_runner_explain (const HlRunConfig *config, HlRunResult *result)
{
  return hl_runner_probe (config, result, NULL) ? hl_runner_dup_command_line (config, result)
                                                : NULL;
}
