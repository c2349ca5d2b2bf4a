/* The commands "options" and "scaling", which run a program once for each set of compiler options
 * or size of input, and compare the runs. */

#include "cli/hl-cli.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

#include "present/hl-present.h"
#include "run/experiment/hl-experiment-history.h"
#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"

/* In a text table, the trials' columns follow the name and the conclusion. */
#define FIRST_TRIAL_COLUMN 2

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

/* Has `texts` free a text later, and returns that text. */
static const char *
keep (GPtrArray *texts, char *text)
{
  g_ptr_array_add (texts, text);
  return text;
}

static void
write_trial_facts (HlTableWriter *writer, const HlExperiment *self, HlCell *cells, GPtrArray *texts)
{
  cells[0].text = _ ("Result");
  for (guint i = 0; i < self->n_trials; i++)
    cells[FIRST_TRIAL_COLUMN + i].text = hl_experiment_present_result (self, i);
  hl_table_writer_add_row (writer, cells);
  cells[0].text = _ ("Code size");
  for (guint i = 0; i < self->n_trials; i++)
    cells[FIRST_TRIAL_COLUMN + i].text =
        keep (texts, hl_present_cost (self->trials[i].code_bytes, HL_UNIT_BYTES, FALSE));
  hl_table_writer_add_row (writer, cells);
}

static void
write_elapsed_times (HlTableWriter *writer,
                     const HlExperiment *self,
                     HlCell *cells,
                     GPtrArray *texts)
{
  cells[0].text = _ ("Elapsed, with no recorder");
  for (guint i = 0; i < self->n_trials; i++)
    cells[FIRST_TRIAL_COLUMN + i].text =
        keep (texts, hl_present_mean (self->trials[i].elapsed_ns, HL_UNIT_NANOSECONDS, FALSE));
  hl_table_writer_add_row (writer, cells);
}

/* Text has a row for each function and a column for each trial, of costs or else of calls. */
static void
write_grid (HlTableWriter *writer, const HlExperiment *self, gboolean of_calls)
{
  gboolean is_options = self->kind == HL_EXPERIMENT_OPTIONS;
  /* The first row is the whole program, which has no calls. */
  const HlExperimentRow *first = of_calls ? self->rows + 1 : self->rows;
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autofree HlColumn *columns = g_new0 (HlColumn, FIRST_TRIAL_COLUMN + self->n_trials);
  g_autofree HlCell *cells = g_new0 (HlCell, FIRST_TRIAL_COLUMN + self->n_trials);

  /* Translators: a column's title, above names of functions */
  columns[0].title = of_calls ? N_ ("Calls of") : N_ ("Function");
  columns[1].title = is_options ? N_ ("Best") : N_ ("Growth");
  for (guint i = 0; i < self->n_trials; i++)
    columns[FIRST_TRIAL_COLUMN + i] =
        (HlColumn){ .title = self->trials[i].label, .kind = HL_CELL_REAL };
  hl_table_writer_say (writer, "%s", "");
  hl_table_writer_begin (writer, NULL, columns, FIRST_TRIAL_COLUMN + self->n_trials, FALSE);
  if (is_options)
    write_trial_facts (writer, self, cells, texts);
  if (!of_calls && hl_experiment_shows_time_apart (self))
    write_elapsed_times (writer, self, cells, texts);
  for (const HlExperimentRow *row = first; row < self->rows + self->n_rows; row++)
    {
      const HlGrowthFit *growth = of_calls ? &row->call_growth : &row->cost_growth;

      cells[0].text = keep (texts, hl_experiment_present_name (row));
      cells[1].text = keep (texts, is_options ? hl_experiment_present_best (self, row)
                                              : hl_experiment_present_growth (growth));
      for (guint i = 0; i < self->n_trials; i++)
        cells[FIRST_TRIAL_COLUMN + i].text =
            keep (texts, of_calls ? hl_present_cost (row->calls[i], HL_UNIT_COUNT, FALSE)
                                  : hl_present_mean (row->costs[i], self->unit, FALSE));
      hl_table_writer_add_row (writer, cells);
    }
  hl_table_writer_end (writer);
}

static void
write_option_record (HlTableWriter *writer,
                     const HlExperiment *self,
                     const HlExperimentRow *row,
                     guint index)
{
  const HlTrial *trial = &self->trials[index];
  HlResultVerdict verdict = trial->result;
  const HlCell cells[] = {
    { .text = row->name },
    { .text = trial->label },
    { .real = round (row->costs[index]) },
    { .number = row->calls[index] },
    { .number = row->best == index },
    { .number = row->best == index ? !row->is_clear : HL_UNKNOWN },
    { .number = verdict == HL_RESULT_UNCHECKED ? HL_UNKNOWN : verdict == HL_RESULT_SAME },
    { .number = trial->code_bytes },
  };

  hl_table_writer_add_row (writer, cells);
}

static void
write_size_record (HlTableWriter *writer,
                   const HlExperiment *self,
                   const HlExperimentRow *row,
                   guint index)
{
  const HlCell cells[] = {
    { .text = row->name },
    { .real = self->trials[index].size },
    { .real = round (row->costs[index]) },
    { .number = row->calls[index] },
    { .text = hl_growth_to_string (row->cost_growth.growth) },
    { .real = row->cost_growth.exponent },
    { .text = hl_growth_to_string (row->call_growth.growth) },
    { .real = row->call_growth.exponent },
  };

  hl_table_writer_add_row (writer, cells);
}

/* JSON and CSV have a record for each function in each trial, so that their keys are fixed. */
static void
write_records (HlTableWriter *writer, const HlExperiment *self)
{
  static const HlColumn columns[][8] = {
    [HL_EXPERIMENT_OPTIONS] = { { .key = "name" },
                                { .key = "options" },
                                { .key = "cost", .kind = HL_CELL_REAL },
                                { .key = "calls", .kind = HL_CELL_NUMBER },
                                { .key = "best", .kind = HL_CELL_BOOLEAN },
                                { .key = "within_noise", .kind = HL_CELL_BOOLEAN },
                                { .key = "output_matches", .kind = HL_CELL_BOOLEAN },
                                { .key = "code_bytes", .kind = HL_CELL_NUMBER } },
    [HL_EXPERIMENT_SCALING] = { { .key = "name" },
                                { .key = "size", .kind = HL_CELL_REAL },
                                { .key = "cost", .kind = HL_CELL_REAL },
                                { .key = "calls", .kind = HL_CELL_NUMBER },
                                { .key = "growth" },
                                { .key = "exponent", .kind = HL_CELL_REAL },
                                { .key = "calls_growth" },
                                { .key = "calls_exponent", .kind = HL_CELL_REAL } },
  };

  hl_table_writer_begin (writer, "costs", columns[self->kind], G_N_ELEMENTS (*columns), FALSE);
  for (const HlExperimentRow *row = self->rows; row < self->rows + self->n_rows; row++)
    for (guint i = 0; i < self->n_trials; i++)
      if (self->kind == HL_EXPERIMENT_OPTIONS)
        write_option_record (writer, self, row, i);
      else
        write_size_record (writer, self, row, i);
  hl_table_writer_end (writer);
}

static void
write_mixture_facts (HlTableWriter *writer, const HlExperiment *self)
{
  static const HlColumn columns[] = { { .key = "file" }, { .key = "options" } };
  const HlMixture *mixture = &self->mixture;
  gboolean has_change = mixture->state >= HL_MIXTURE_UNPROVEN;
  g_autofree char *summary = hl_experiment_describe_mixture (self);

  hl_table_writer_add_text_fact (writer, "mixture", hl_mixture_state_to_string (mixture->state));
  hl_table_writer_add_text_fact (writer, "mixture_summary", *summary ? summary : NULL);
  hl_table_writer_add_fact (
      writer, "mixture_ratio", HL_CELL_REAL,
      (HlCell){ .real = has_change ? mixture->change.after / mixture->change.before : NAN });
  hl_table_writer_add_text_fact (writer, "build_system", mixture->system);
  hl_table_writer_add_text_fact (writer, "snippet", mixture->snippet);
  hl_table_writer_begin (writer, "mixture_files", columns, G_N_ELEMENTS (columns), TRUE);
  for (guint i = 0; mixture->files && mixture->files[i]; i++)
    hl_table_writer_add_row (
        writer, (HlCell[]){ { .text = mixture->files[i] }, { .text = mixture->options[i] } });
  hl_table_writer_end (writer);
}

/* Says nothing of a text that is NULL or empty. */
static void
say_paragraph (HlTableWriter *writer, const char *text)
{
  g_autofree char *trimmed = g_strchomp (g_strconcat ("\n", text, NULL));
  g_auto (GStrv) lines = g_strsplit (trimmed, "\n", -1);

  for (GStrv line = lines; *line; line++)
    hl_table_writer_say (writer, "%s", *line);
}

static void
write_experiment (const HlExperiment *self, HlOutputFormat format)
{
  g_autoptr (HlTableWriter) writer = hl_table_writer_new (format, self->unit, 0);
  g_autofree char *summary = hl_experiment_describe (self);
  g_autofree char *problems = hl_experiment_describe_problems (self);
  g_autofree char *figures = hl_experiment_describe_figures (self);
  g_autofree char *mixture = hl_experiment_describe_mixture (self);
  g_auto (GStrv) lines = g_strsplit (problems, "\n", -1);

  for (GStrv line = lines; *line; line++)
    hl_cli_tell ("%s", *line);
  hl_table_writer_add_text_fact (writer, "summary", summary);
  hl_table_writer_add_text_fact (writer, "problems", *problems ? problems : NULL);
  hl_table_writer_add_text_fact (writer, "metric", self->metric);
  hl_table_writer_add_text_fact (writer, "unit", hl_unit_to_string (self->unit));
  hl_table_writer_add_text_fact (writer, "figures", figures);
  hl_table_writer_add_fact (writer, "sealed", HL_CELL_BOOLEAN,
                            (HlCell){ .number = !self->is_in_place });
  hl_table_writer_add_fact (writer, "rounds", HL_CELL_NUMBER, (HlCell){ .number = self->n_rounds });
  hl_table_writer_say (writer, "%s", summary);
  if (format != HL_OUTPUT_TEXT)
    {
      write_records (writer, self);
      if (self->kind == HL_EXPERIMENT_OPTIONS)
        write_mixture_facts (writer, self);
      return;
    }
  write_grid (writer, self, FALSE);
  if (self->kind == HL_EXPERIMENT_SCALING && self->has_calls)
    write_grid (writer, self, TRUE);
  say_paragraph (writer, figures);
  say_paragraph (writer, mixture);
  say_paragraph (writer, self->mixture.snippet);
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

/* `list_entry` is the option that lists the trials; where its value goes is filled in here. */
static HlExitStatus
run_command (HlExperimentKind kind, char **arguments, const char *summary, GOptionEntry list_entry)
{
  g_auto (GStrv) lists = NULL;
  g_autofree char *format_name = NULL;
  gboolean is_in_place = FALSE;
  GOptionEntry entries[] = {
    list_entry,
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
    G_OPTION_ENTRY_NULL,
  };
  HlOutputFormat format = HL_OUTPUT_TEXT;
  g_autoptr (HlRunConfig) config = NULL;
  g_autoptr (HlExperiment) experiment = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *list = NULL;

  entries[0].arg_data = &lists;
  config = hl_cli_parse_run (arguments, summary, entries);
  if (!config)
    return HL_EXIT_USAGE;
  if (!hl_recorder_find (config->recorder))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("There is no recorder “%s”"), config->recorder);
  if (format_name && !hl_cli_parse_format (format_name, &format, &error))
    return hl_cli_complain (HL_EXIT_USAGE, "%s", error->message);
  if (lists)
    list = g_strjoinv (", ", lists);
  else
    list = g_strdup (kind == HL_EXPERIMENT_OPTIONS ? HL_DEFAULT_OPTION_SETS : "");
  experiment = hl_experiment_new (kind, config, list, &error);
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
  write_experiment (experiment, format);
  for (guint i = 0; i < experiment->n_trials; i++)
    if (!hl_trial_is_right (&experiment->trials[i]))
      return HL_EXIT_FAILURE;
  return experiment->was_stopped ? HL_EXIT_FAILURE : HL_EXIT_SUCCESS;
}

HlExitStatus
hl_cli_try_options (char **arguments)
{
  return run_command (
      HL_EXPERIMENT_OPTIONS, arguments,
      _ ("Builds and runs a program with each set of compiler options, and names the best."),
      (GOptionEntry){
          .long_name = "sets",
          .arg = G_OPTION_ARG_FILENAME_ARRAY,
          .description = N_ ("Sets of options, parted by commas; “-O2, -O3, -Os” by default"),
          .arg_description = N_ ("LIST"),
      });
}

HlExitStatus
hl_cli_scaling (char **arguments)
{
  return run_command (
      HL_EXPERIMENT_SCALING, arguments,
      _ ("Runs a command with each size in place of {n}, and names how its functions grow."),
      (GOptionEntry){ .long_name = "sizes",
                      .arg = G_OPTION_ARG_FILENAME_ARRAY,
                      .description = N_ ("The sizes, as in 1000,2000,4000,8000"),
                      .arg_description = N_ ("LIST") });
}
