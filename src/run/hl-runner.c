#include "run/hl-runner-private.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <math.h>

#include "run/hl-build.h"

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

static HlRun
run_new (const HlRunRequest *request, HlRunResult *result)
{
  return (HlRun){ request,
                  request->config,
                  request->progress,
                  .result = result,
                  .executables = g_ptr_array_new_with_free_func (g_free),
                  .own = series_new (),
                  .rival = series_new () };
}

static void
run_clear (HlRun *run)
{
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
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlRun, run_clear)

/* Among the user's files, which other hosts of a cluster see too, unlike /tmp. */
static gboolean
make_scratch (HlRun *run)
{
  g_autofree char *home = g_build_filename (g_get_user_cache_dir (), "hotline", NULL);
  g_autofree char *stray = NULL;

  g_mkdir_with_parents (home, 0700);
  run->scratch = g_build_filename (home, "run-XXXXXX", NULL);
  if (!g_mkdtemp (run->scratch))
    /* Translators: a folder, and the system's reason */
    return hl_run_result_fail (run->result, NULL, _ ("Cannot make a folder in %s: %s"), home,
                               g_strerror (errno));
  /* Anything built with -pg would overwrite gmon.out, even a tool that the build itself runs. */
  stray = g_build_filename (run->scratch, "stray", NULL);
  run->environment = g_environ_setenv (run->environment, "GMON_OUT_PREFIX", stray, TRUE);
  /* The same goes for the counts of gcov. */
  run->environment = g_environ_setenv (run->environment, "GCOV_PREFIX", stray, FALSE);
  return TRUE;
}

/* What comes down our own standard input can be read only once. */
static gboolean
save_own_input (HlRun *run)
{
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GFileOutputStream) copy = NULL;
  g_autoptr (GFile) file = NULL;
  g_autoptr (GError) error = NULL;

  if (run->input || run->n_repeats < 2 || run->request->terminal_fd != HL_HOST_OWN_STREAMS
      || isatty (STDIN_FILENO))
    return TRUE;
  run->input = g_build_filename (run->scratch, "input", NULL);
  file = g_vfs_get_file_for_path (g_vfs_get_local (), run->input);
  input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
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
count_repeats (const HlRun *run, gboolean has_rival)
{
  double each_ns = g_array_index (run->own.repeats, HlRepeat, 0).wall_ns;
  double n;

  if (run->n_repeats > 0)
    return run->n_repeats;
  if (run->recorder->traits & HL_RECORDER_COUNTS || *run->config->attach
      || g_atomic_int_get (&run->progress->was_typed_to)
      || g_atomic_int_get (&run->progress->pause_toggles))
    return 1;
  n = floor (REPEAT_BUDGET_NS / (each_ns + (has_rival ? run->baseline->typical.wall_ns : 0)));
  return n < LEAST_REPEATS ? 1 : MIN (n, MOST_REPEATS);
}

/* A copy of the baseline's program that no longer does what it did, perhaps because it looks for
 * files beside itself, is no stand-in for it. */
static gboolean
record_rival (HlRun *run, const char *program)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  const HlRepeat *then = &run->baseline->typical, *now;

  g_atomic_int_set (&run->progress->stage, HL_RUN_STAGE_RECORDING_BASELINE);
  if (!hl_run_record (run, program, &run->rival, result))
    return FALSE;
  now = &g_array_index (run->rival.repeats, HlRepeat, run->rival.repeats->len - 1);
  return now->status == then->status
         && (run->baseline->varies || g_str_equal (now->digest, then->digest));
}

static gboolean
record_own (HlRun *run)
{
  g_atomic_int_set (&run->progress->stage, HL_RUN_STAGE_RECORDING);
  return hl_run_record (run, run->program, &run->own, run->result);
}

static void
drop_last (HlSeries *series, guint n_kept)
{
  g_array_set_size (series->repeats, n_kept);
  g_ptr_array_set_size (series->profiles, n_kept);
}

/* The baseline's turns lie between this program's, which runs last and so leaves its own files. */
static void
repeat (HlRun *run)
{
  g_autofree char *rival =
      run->baseline ? hl_history_find_program (run->baseline, run->config) : NULL;
  guint n = count_repeats (run, rival != NULL);

  g_atomic_int_set (&run->progress->n_repeats, n);
  for (guint i = 1; i < n && !run->result->failure && !run->interruption; i++)
    {
      guint n_rivals = run->rival.repeats->len;

      g_atomic_int_set (&run->progress->repeat, i);
      /* Twice at first, to draw level. */
      while (rival && run->rival.repeats->len <= i && !run->interruption)
        if (!record_rival (run, rival) && !run->interruption)
          {
            g_clear_pointer (&rival, g_free);
            drop_last (&run->rival, n_rivals = 0);
          }
      if (!run->interruption)
        record_own (run);
      /* Stopping the repeats loses none of those that were whole. */
      if (run->interruption)
        {
          drop_last (&run->own, i);
          drop_last (&run->rival, n_rivals);
          run->interruption = NULL;
          return;
        }
    }
}

static void
execute (HlRun *run)
{
  g_autofree char *name = NULL;
  g_autofree char *line = NULL;

  if (!save_own_input (run) || !build (run))
    return;
  name = g_path_get_basename (run->program ? run->program : run->config->attach);
  line = g_strdup_printf ("$ %s %s", name, run->config->arguments);
  if (run->request->terminal_fd >= 0)
    hl_host_announce (run->request->terminal_fd, line);
  run->started_us = g_get_real_time ();
  if (!record_own (run))
    return;
  if (!run->request->output)
    run->baseline = hl_history_find_baseline (run->config, (HlRepeat *) run->own.repeats->data);
  repeat (run);
  run->result->was_interrupted = run->interruption != NULL;
  hl_run_store (run);
}

HlRunResult *
hl_runner_run (const HlRunRequest *request, GCancellable *cancellable)
{
  HlRunProgress unwatched = { 0 };
  g_auto (HlRun) run = run_new (request, hl_run_result_new ());

  run.cancellable = cancellable;
  run.progress = run.progress ? run.progress : &unwatched;
  if (hl_run_read_config (&run) && make_scratch (&run))
    {
      execute (&run);
      hl_host_remove (run.scratch);
    }
  return run.result;
}

char *
hl_runner_explain (const HlRunConfig *config, HlRunResult *result)
{
  HlRunRequest request = { config, HL_HOST_NO_STREAMS };
  g_auto (HlRun) run = run_new (&request, result);

  if (!hl_run_read_config (&run))
    return NULL;
  run.scratch = g_strdup ("$SCRATCH");
  run.program = *config->attach ? NULL : hl_build_dup_program (config);
  return hl_run_dup_command_line (&run, run.program);
}
