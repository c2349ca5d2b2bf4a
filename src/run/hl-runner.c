#include "run/hl-runner-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <math.h>

#include "run/hl-build.h"
#include "run/hl-program-copy.h"

/* Unless told otherwise, a run is repeated if that is over so soon, baseline and all. */
#define REPEAT_BUDGET_NS 5e9
#define LEAST_REPEATS 3
#define MOST_REPEATS 7

static HlSeries
series_new (void)
{
  return (HlSeries){ g_array_new (FALSE, FALSE, sizeof (HlRepeat)),
                     g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref),
                     g_string_new (NULL) };
}

static void
series_clear (HlSeries *series)
{
  g_array_unref (series->repeats);
  g_ptr_array_unref (series->profiles);
  g_string_free (series->result, TRUE);
  g_clear_pointer (&series->first, hl_profile_unref);
}

HlRun *
hl_run_new (const HlRunRequest *request, HlRunResult *result, GCancellable *cancellable)
{
  HlRun *run = g_new (HlRun, 1);

  *run = (HlRun){ request,
                  request->config,
                  request->progress ? request->progress : &run->unwatched,
                  .cancellable = cancellable,
                  .result = result,
                  .executables = g_ptr_array_new_with_free_func (g_free),
                  .test_status = HL_UNKNOWN,
                  .own = series_new (),
                  .rival = series_new () };
  return run;
}

void
hl_run_free (HlRun *run)
{
  if (run->scratch)
    hl_host_remove (run->scratch);
  g_free (run->folder);
  g_free (run->input);
  g_strfreev (run->arguments);
  g_strfreev (run->environment);
  g_strfreev (run->launcher);
  g_free (run->scratch);
  g_free (run->program);
  g_ptr_array_unref (run->executables);
  g_clear_pointer (&run->baseline, hl_stored_run_free);
  series_clear (&run->own);
  series_clear (&run->rival);
  g_free (run->rival_program);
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

  if (run->n_repeats < 2 || !has_piped_input (run)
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

static guint
count_repeats (const HlRun *run)
{
  double each_ns = g_array_index (run->own.repeats, HlRepeat, 0).wall_ns;
  double n;

  if (run->n_repeats > 0)
    return run->n_repeats;
  if (run->recorder->traits & HL_RECORDER_COUNTS || *run->config->attach || has_piped_input (run)
      || g_atomic_int_get (&run->progress->was_typed_to)
      || g_atomic_int_get (&run->progress->pause_toggles))
    return 1;
  n = floor (REPEAT_BUDGET_NS
             / (each_ns + (run->rival_program ? run->baseline->typical.wall_ns : 0)));
  return n < LEAST_REPEATS ? 1 : MIN (n, MOST_REPEATS);
}

/* A copy of the baseline's program that no longer does what it did, perhaps because it looks for
 * files beside itself, is no stand-in for it. */
static gboolean
record_rival (HlRun *run)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  const HlRepeat *then = &run->baseline->typical, *now;

  g_atomic_int_set (&run->progress->stage, HL_RUN_STAGE_RECORDING_BASELINE);
  if (!hl_run_record (run, run->rival_program, &run->rival, result))
    return FALSE;
  now = &g_array_index (run->rival.repeats, HlRepeat, run->rival.repeats->len - 1);
  return now->status == then->status
         && (run->baseline->varies || g_str_equal (now->digest, then->digest));
}

static gboolean
record_own (HlRun *run, HlRunResult *result)
{
  g_atomic_int_set (&run->progress->stage, HL_RUN_STAGE_RECORDING);
  return hl_run_record (run, run->program, &run->own, result);
}

static void
drop_last (HlSeries *series, guint n_kept)
{
  g_array_set_size (series->repeats, n_kept);
  g_ptr_array_set_size (series->profiles, n_kept);
}

static void
find_baseline (HlRun *run)
{
  run->baseline = hl_history_find_baseline (run->config, (HlRepeat *) run->own.repeats->data,
                                            run->request->baseline_id);
  /* A library that was too cheap to be seen in the baseline may be what has changed since. */
  if (run->baseline && run->program
      && hl_program_stands_alone (run->program, run->config, run->own.first))
    run->rival_program = hl_history_find_program (run->baseline, run->config);
}

gboolean
hl_run_start (HlRun *run)
{
  g_autofree char *name = NULL;
  g_autofree char *line = NULL;

  if (!hl_run_read_config (run) || !make_scratch (run) || !save_piped_input (run) || !build (run))
    return FALSE;
  name = g_path_get_basename (run->program ? run->program : run->config->attach);
  line = g_strdup_printf ("$ %s %s", name, run->config->arguments);
  if (run->request->terminal_fd >= 0)
    hl_host_announce (run->request->terminal_fd, line);
  run->started_us = g_get_real_time ();
  if (!record_own (run, run->result))
    return FALSE;
  run->result->was_interrupted = run->interruption != NULL;
  if (!run->request->output)
    find_baseline (run);
  run->n_planned = count_repeats (run);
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

/* The baseline's turns lie between this program's, which runs last and so leaves its own files. */
void
hl_run_repeat (HlRun *run)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  guint n_own = run->own.repeats->len, n_rivals = run->rival.repeats->len;

  g_atomic_int_set (&run->progress->repeat, n_own);
  /* Twice at first, to draw level. */
  while (run->rival_program && run->rival.repeats->len <= n_own && !run->interruption)
    if (!record_rival (run) && !run->interruption)
      {
        g_clear_pointer (&run->rival_program, g_free);
        drop_last (&run->rival, n_rivals = 0);
      }
  if (!run->interruption)
    record_own (run, result);
  if (result->status != HL_UNKNOWN)
    run->result->status = result->status;
  if (!run->interruption)
    {
      run->result->failure = g_steal_pointer (&result->failure);
      return;
    }
  /* Stopping the repeats loses none of those that were whole, and is no failure. */
  drop_last (&run->own, n_own);
  drop_last (&run->rival, n_rivals);
  run->interruption = NULL;
  run->n_planned = n_own;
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
  hl_host_announce (command.terminal_fd, line);
  if (hl_host_run (&command, &outcome, run->cancellable, NULL)
      && !g_cancellable_is_cancelled (run->cancellable))
    run->test_status = outcome.repeat.status;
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
  hl_run_test (run);
  hl_run_store (run);
  return result;
}

char *
hl_runner_explain (const HlRunConfig *config, HlRunResult *result)
{
  HlRunRequest request = { config, HL_HOST_NO_STREAMS };
  g_autoptr (HlRun) run = hl_run_new (&request, result, NULL);

  if (!hl_run_read_config (run))
    return NULL;
  run->program = *config->attach ? NULL : hl_build_dup_program (config);
  return hl_run_dup_command_line (run, run->program);
}
