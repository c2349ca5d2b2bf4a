#include "run/hl-runner.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#include "formats/hl-loader.h"
#include "run/hl-build.h"

#define OUTPUT_NAME "profile"

typedef struct
{
  HlRunConfig *config;
  int terminal_fd;
  HlRunStageFunc on_stage;
  gpointer user_data;

  /* The rest belongs to the worker. */
  GTask *task;
  GCancellable *cancellable;
  HlRunResult *result;
  const HlRecorder *recorder;
  char *folder;
  char *scratch; /* a private folder for what the recorder writes */
  GStrv arguments;
  GStrv environment;
  GPtrArray *executables; /* those that may have written the profile, likeliest first */
  gboolean may_be_wrapper;
} Run;

typedef struct
{
  HlRunStageFunc function;
  HlRunStage stage;
  gpointer user_data;
} StageReport;

static void
run_free (gpointer data)
{
  Run *run = data;

  hl_run_config_free (run->config);
  g_free (run->folder);
  g_free (run->scratch);
  g_strfreev (run->arguments);
  g_strfreev (run->environment);
  g_ptr_array_unref (run->executables);
  g_free (run);
}

static gboolean
deliver_stage (gpointer data)
{
  StageReport *report = data;

  report->function (report->stage, report->user_data);
  return G_SOURCE_REMOVE;
}

static void
enter_stage (Run *run, HlRunStage stage)
{
  StageReport report = { run->on_stage, stage, run->user_data };
  g_autoptr (GSource) source = NULL;

  if (!run->on_stage)
    return;
  /* Ahead of the task's own priority, so that no stage is reported after the end. */
  source = g_idle_source_new ();
  g_source_set_priority (source, G_PRIORITY_HIGH);
  g_source_set_callback (source, deliver_stage, g_memdup2 (&report, sizeof report), g_free);
  g_source_attach (source, g_task_get_context (run->task));
}

static gboolean
split_words (Run *run, const char *text, GStrv *words)
{
  if (!*text)
    *words = g_new0 (char *, 1);
  else if (!g_shell_parse_argv (text, NULL, words, NULL))
    return hl_run_result_fail (run->result, _ ("Close each quote, and put quotes around “#”."),
                               _ ("Cannot split “%s” into words"), text);
  return TRUE;
}

static gboolean
read_config (Run *run)
{
  const HlRunConfig *config = run->config;

  run->folder = hl_run_config_dup_folder (config);
  if (!*config->program)
    return hl_run_result_fail (run->result, _ ("Choose a program, or a C, C++ or Fortran file."),
                               _ ("There is nothing to run yet"));
  if (!(run->recorder = hl_recorder_find (config->recorder)))
    return hl_run_result_fail (run->result, NULL, _ ("There is no recorder “%s”"),
                               config->recorder);
  if (!g_file_test (run->folder, G_FILE_TEST_IS_DIR))
    return hl_run_result_fail (run->result, NULL, _ ("There is no folder %s"), run->folder);
  if (!split_words (run, config->arguments, &run->arguments)
      || !split_words (run, config->environment, &run->environment))
    return FALSE;
  for (GStrv entry = run->environment; *entry; entry++)
    if (**entry == '=' || !strchr (*entry, '='))
      return hl_run_result_fail (run->result, _ ("Write each variable as NAME=VALUE."),
                                 _ ("“%s” in the environment sets no variable"), *entry);
  return TRUE;
}

static void
consider_executable (Run *run, const char *name)
{
  g_autofree char *path = hl_run_config_resolve (run->config, name);

  if (hl_program_inspect (path) & HL_PROGRAM_INSTRUMENTED)
    g_ptr_array_add (run->executables, g_steal_pointer (&path));
}

/* A wrapper, such as "taskset", names the real program; a script has it close by. */
static gboolean
find_instrumented (Run *run, const char *program, gboolean is_script)
{
  g_autoptr (GDir) dir = is_script ? g_dir_open (run->folder, 0, NULL) : NULL;

  consider_executable (run, program);
  for (GStrv word = run->arguments; *word; word++)
    consider_executable (run, *word);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    consider_executable (run, name);
  return run->executables->len > 0;
}

static gboolean
check_program (Run *run, const char *program)
{
  g_autofree char *name = g_path_get_basename (program);
  HlProgramTraits traits = hl_program_inspect (program);
  gboolean is_script = !(traits & HL_PROGRAM_NATIVE);
  const char *rebuild =
      *run->config->build
          ? _ ("Hotline’s flags did not reach the compiler. Clean the build and run again. If "
               "CMake set it up, set it up afresh in the build command.")
          : _ ("Enter a build command, and Hotline adds the right flags to it. Or choose the "
               "source file as the program.");

  if (!g_file_test (program, G_FILE_TEST_IS_EXECUTABLE))
    return hl_run_result_fail (run->result, _ ("Choose a program, or a C, C++ or Fortran file."),
                               _ ("%s is not executable"), name);
  if (run->recorder->needs_instrumentation && !find_instrumented (run, program, is_script))
    return hl_run_result_fail (
        run->result, rebuild,
        _ ("%s was built without -pg, which gprof needs and Callgrind does not"), name);
  /* Its timer signal would kill the recorder. */
  if (!run->recorder->needs_instrumentation && traits & HL_PROGRAM_INSTRUMENTED)
    return hl_run_result_fail (run->result, _ ("Record with gprof, or rebuild it without -pg."),
                               _ ("%s was built with -pg, which only gprof can record"), name);

  run->may_be_wrapper = !(traits & (HL_PROGRAM_HAS_LINES | HL_PROGRAM_INSTRUMENTED));
  if (run->executables->len > 0)
    traits = hl_program_inspect (run->executables->pdata[0]);
  if (traits & HL_PROGRAM_NATIVE && !(traits & HL_PROGRAM_HAS_LINES))
    {
      HlRunProblem *problem = hl_run_result_warn (
          run->result, rebuild, _ ("%s was built without -g, so its source cannot be shown"), name);

      hl_host_announce (run->terminal_fd, problem->text);
    }
  return TRUE;
}

static gboolean
record (Run *run, HlRunPlan *plan, HlHostCommand command, const char *program)
{
  const HlRunConfig *config = run->config;
  g_autofree char *input = *config->input ? hl_run_config_resolve (config, config->input) : NULL;
  g_autofree char *name = g_path_get_basename (program);
  g_autofree char *line = g_strdup_printf ("$ %s %s", name, config->arguments);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add (plan->argv, program);
  g_strv_builder_addv (plan->argv, (const char **) run->arguments);
  argv = g_strv_builder_end (plan->argv);
  command.argv = (const char *const *) argv;
  command.input = input;
  enter_stage (run, HL_RUN_STAGE_RECORDING);
  hl_host_announce (run->terminal_fd, line);
  if (!hl_host_run (&command, &run->result->exit, run->cancellable, &error))
    return hl_run_result_fail (run->result, NULL, "%s", error->message);
  return TRUE;
}

static gboolean
check_exit (Run *run)
{
  int status = run->result->exit.wait_status;

  if (WIFSIGNALED (status))
    return hl_run_result_fail (run->result, NULL, _ ("The program was ended by signal %d (%s)"),
                               WTERMSIG (status), g_strsignal (WTERMSIG (status)));
  if (WEXITSTATUS (status) != 0)
    return hl_run_result_fail (run->result, NULL, _ ("The program failed with exit status %d"),
                               WEXITSTATUS (status));
  return TRUE;
}

/* A forked child repeats its parent's data, so profiles are never summed. The choice is the
 * process that we started or, behind a wrapper, the one that wrote most. */
static char *
choose_output (Run *run, guint *n_outputs)
{
  g_autoptr (GDir) dir = g_dir_open (run->scratch, 0, NULL);
  g_autofree char *own = g_strdup_printf (OUTPUT_NAME ".%d", run->result->exit.pid);
  char *best = NULL;
  gint64 best_rank = 0;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (run->scratch, name, NULL);
      GStatBuf info;
      gint64 rank;

      if (!g_str_has_prefix (name, OUTPUT_NAME) || g_stat (path, &info) != 0 || info.st_size == 0)
        continue;
      ++*n_outputs;
      rank = !run->may_be_wrapper && g_str_equal (name, own) ? G_MAXINT64 : info.st_size;
      if (rank > best_rank)
        {
          g_free (best);
          best = g_steal_pointer (&path);
          best_rank = rank;
        }
    }
  return best;
}

static gboolean
load (Run *run)
{
  HlRunResult *result = run->result;
  guint n_outputs = 0, i = 0;
  g_autofree char *path = choose_output (run, &n_outputs);
  g_autoptr (GFile) file = NULL;
  g_autoptr (GError) error = NULL;

  if (!path)
    return hl_run_result_fail (result,
                               _ ("It must return from main() or call exit(). For gprof, it must "
                                  "also be linked with -pg."),
                               _ ("The program left no profile"));
  enter_stage (run, HL_RUN_STAGE_LOADING);
  file = g_file_new_for_path (path);
  do
    {
      HlLoadOptions options = { .executable =
                                    run->executables->len ? run->executables->pdata[i] : NULL };

      g_clear_error (&error);
      result->profile = hl_load_file (file, &options, NULL, run->cancellable, &error);
    }
  while (g_error_matches (error, HL_ERROR, HL_ERROR_WRONG_EXECUTABLE)
         && ++i < run->executables->len);
  if (error)
    return hl_run_result_fail (result, NULL, "%s", error->message);

  if (n_outputs > 1)
    hl_run_result_warn (result, _ ("To profile another one, run its program directly."),
                        ngettext ("The profile leaves out %u other process",
                                  "The profile leaves out %u other processes", n_outputs - 1),
                        n_outputs - 1);
  if (run->recorder->review)
    run->recorder->review (run->config, result);
  return TRUE;
}

static void
execute (Run *run)
{
  g_autofree char *output = g_build_filename (run->scratch, OUTPUT_NAME, NULL);
  g_autofree char *stray = g_build_filename (run->scratch, "stray", NULL);
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();
  g_auto (GStrv) environment = NULL;
  g_autofree char *program = NULL;
  HlRunPlan plan = { run->config, output, .argv = argv, .environment = variables };
  HlHostCommand command = { .folder = run->folder, .terminal_fd = run->terminal_fd };

  /* Anything built with -pg would overwrite gmon.out, even a tool that the build itself runs. */
  run->environment = g_environ_setenv (run->environment, "GMON_OUT_PREFIX", stray, TRUE);
  g_strv_builder_addv (variables, (const char **) run->environment);
  if (!run->recorder->plan (&plan, run->result))
    return;
  environment = g_strv_builder_end (variables);

  enter_stage (run, HL_RUN_STAGE_BUILDING);
  command.environment = (const char *const *) run->environment;
  program = hl_build_run (&plan, &command, run->result, run->cancellable);
  command.environment = (const char *const *) environment;
  if (program && check_program (run, program) && record (run, &plan, command, program))
    {
      check_exit (run);
      load (run);
    }
}

static void
remove_scratch (Run *run)
{
  g_autoptr (GDir) dir = g_dir_open (run->scratch, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (run->scratch, name, NULL);

      g_remove (path);
    }
  g_rmdir (run->scratch);
}

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Run *run = data;
  g_autoptr (GError) error = NULL;

  run->task = task;
  run->cancellable = cancellable;
  run->result = hl_run_result_new ();
  if (read_config (run) && (run->scratch = g_dir_make_tmp ("hotline-XXXXXX", &error)))
    {
      execute (run);
      remove_scratch (run);
    }
  if (error)
    hl_run_result_fail (run->result, NULL, "%s", error->message);
  if (run->terminal_fd >= 0)
    close (run->terminal_fd);
  g_task_return_pointer (task, run->result, (GDestroyNotify) hl_run_result_free);
}

void
hl_runner_run_async (const HlRunConfig *config,
                     int terminal_fd,
                     GCancellable *cancellable,
                     HlRunStageFunc on_stage,
                     GAsyncReadyCallback callback,
                     gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Run *run = g_new (Run, 1);

  *run = (Run){ hl_run_config_copy (config), terminal_fd, on_stage, user_data,
                .executables = g_ptr_array_new_with_free_func (g_free) };
  g_task_set_task_data (task, run, run_free);
  g_task_run_in_thread (task, run_in_thread);
}

HlRunResult *
hl_runner_run_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}
