/* The commands "options" and "scaling", which run a program with each set of compiler options, size
 * of input, or number of threads or ranks. */

#include "cli/hl-cli.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

#include "cli/commands/hl-cli-experiment-output.h"
#include "run/experiment/hl-experiment-history.h"
#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"

typedef struct
{
  HlExperiment *experiment;
  GCancellable *cancellable;
  GError *error;
  int is_done;
} Work;

static void
tell_progress (gpointer data, const char *step)
{
  hl_cli_tell ("%s", step);
}

static gpointer
work_in_thread (gpointer data)
{
  Work *work = data;

  hl_experiment_run (work->experiment, tell_progress, NULL, work->cancellable, &work->error);
  g_atomic_int_set (&work->is_done, TRUE);
  g_main_context_wakeup (NULL);
  return NULL;
}

static gboolean
stop (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

/* The program has a session of its own, which the terminal's signals do not reach. So the
 * experiment runs on a thread, and this one turns those signals into a cancellation. */
static GError *
run_until_interrupted (HlExperiment *experiment)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Work work = { .experiment = experiment, .cancellable = cancellable };
  const guint sources[] = { g_unix_signal_add (SIGINT, stop, cancellable),
                            g_unix_signal_add (SIGTERM, stop, cancellable),
                            g_unix_signal_add (SIGHUP, stop, cancellable) };
  GThread *thread = g_thread_new ("experiment", work_in_thread, &work);

  while (!g_atomic_int_get (&work.is_done))
    g_main_context_iteration (NULL, TRUE);
  g_thread_join (thread);
  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    g_source_remove (sources[i]);
  return work.error;
}

static HlExitStatus
explain_failure (const HlExperiment *experiment, const GError *error)
{
  g_auto (GStrv) lines = g_strsplit (error->message, "\n", -1);
  guint n = hl_experiment_count_executions (experiment);

  for (GStrv line = lines; *line; line++)
    hl_cli_complain (HL_EXIT_FAILURE, "%s", *line);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED))
    hl_cli_tell (ngettext ("With --in-place, the program runs unsealed, up to %u time.",
                           "With --in-place, the program runs unsealed, up to %u times.", n),
                 n);
  return HL_EXIT_FAILURE;
}

/* An option that lists the trials, and so says which kind of experiment it is. */
typedef struct
{
  HlExperimentKind kind;
  const char *name;
  const char *help;
} ListOption;

#define MAX_LIST_OPTIONS 3

/* What was given for each of a command's ListOption. */
typedef struct
{
  GStrv lists[MAX_LIST_OPTIONS];
} Given;

static void
given_clear (Given *self)
{
  for (guint i = 0; i < MAX_LIST_OPTIONS; i++)
    g_strfreev (self->lists[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Given, given_clear)

static HlExperiment *
plan (const HlRunConfig *config, const ListOption *options, const Given *given, GError **error)
{
  g_autofree char *list = NULL;
  guint n_given = 0, chosen = 0;

  for (guint i = 0; i < MAX_LIST_OPTIONS; i++)
    if (given->lists[i])
      {
        n_given++;
        chosen = i;
      }
  if (n_given == 0 && options->kind == HL_EXPERIMENT_OPTIONS)
    return hl_experiment_new (options->kind, config, HL_DEFAULT_OPTION_SETS, error);
  if (n_given != 1)
    {
      g_set_error_literal (
          error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
          _ ("Give one of --sizes, --threads and --ranks, as in --threads 1,2,4."));
      return NULL;
    }
  list = g_strjoinv (", ", given->lists[chosen]);
  return hl_experiment_new (options[chosen].kind, config, list, error);
}

static HlExitStatus
run_command (char **arguments, const char *summary, const ListOption *options, guint n_options)
{
  g_auto (Given) given = { 0 };
  g_autofree char *format_name = NULL;
  gboolean is_in_place = FALSE;
  g_autoptr (GArray) entries = g_array_new (TRUE, FALSE, sizeof (GOptionEntry));
  const GOptionEntry common_entries[] = {
    {
        .long_name = "in-place",
        .arg = G_OPTION_ARG_NONE,
        .arg_data = &is_in_place,
        .description = N_ ("Run the program unsealed; only its writes to the project are undone"),
    },
    {
        .long_name = "format",
        .arg = G_OPTION_ARG_STRING,
        .arg_data = &format_name,
        .description = N_ ("How to write the result"),
        .arg_description = "text|json|csv",
    },
  };
  HlOutputFormat format = HL_OUTPUT_TEXT;
  g_autoptr (HlRunConfig) config = NULL;
  g_autoptr (HlExperiment) experiment = NULL;
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < n_options; i++)
    {
      GOptionEntry entry = { .long_name = options[i].name,
                             .arg = G_OPTION_ARG_FILENAME_ARRAY,
                             .arg_data = &given.lists[i],
                             .description = options[i].help,
                             .arg_description = N_ ("LIST") };

      g_array_append_val (entries, entry);
    }
  g_array_append_vals (entries, common_entries, G_N_ELEMENTS (common_entries));
  config = hl_cli_parse_run (arguments, summary, (GOptionEntry *) entries->data);
  if (!config)
    return HL_EXIT_USAGE;
  if (!hl_recorder_find (config->recorder))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("There is no recorder “%s”"), config->recorder);
  if (format_name && !hl_cli_parse_format (format_name, &format, &error))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  experiment = plan (config, options, &given, &error);
  if (!experiment)
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  experiment->is_in_place = is_in_place;
  error = run_until_interrupted (experiment);
  if (error)
    return explain_failure (experiment, error);

  /* The window comes to a history by way of its configuration. */
  hl_project_save_if_new (config);
  if (!hl_experiment_history_add (config, experiment, &error))
    hl_cli_tell (_ ("The experiment is not kept in the history: %s"), error->message);
  hl_cli_write_experiment (experiment, format);
  for (guint i = 0; i < experiment->n_trials; i++)
    if (!hl_trial_is_right (&experiment->trials[i]))
      return HL_EXIT_FAILURE;
  return experiment->was_stopped ? HL_EXIT_FAILURE : HL_EXIT_SUCCESS;
}

HlExitStatus
hl_cli_try_options (char **arguments)
{
  static const ListOption option = {
    .kind = HL_EXPERIMENT_OPTIONS,
    .name = "sets",
    .help = N_ ("Sets of options, parted by commas; “-O2, -O3, -Os” by default"),
  };

  return run_command (
      arguments,
      _ ("Builds and runs a program with each set of compiler options, and names the best."),
      &option, 1);
}

HlExitStatus
hl_cli_scaling (char **arguments)
{
  static const ListOption options[MAX_LIST_OPTIONS] = {
    { .kind = HL_EXPERIMENT_SCALING,
      .name = "sizes",
      .help = N_ ("The sizes, as in 1000,2000,4000,8000") },
    { .kind = HL_EXPERIMENT_THREADS,
      .name = "threads",
      .help = N_ ("The numbers of threads, as in 1,2,4; sets OMP_NUM_THREADS and the like") },
    { .kind = HL_EXPERIMENT_RANKS,
      .name = "ranks",
      .help = N_ ("The numbers of ranks, as in 1,2,4; for --launcher, or else mpirun") },
  };

  return run_command (arguments,
                      _ ("Runs a command with each size, or number of threads or ranks, and tells "
                         "how its functions scale. Each number takes the place of {n}."),
                      options, G_N_ELEMENTS (options));
}
