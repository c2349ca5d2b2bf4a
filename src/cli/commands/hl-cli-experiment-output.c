/* Text is a grid for people to read across. JSON and CSV are records with fixed keys. */

#include "cli/commands/hl-cli-experiment-output.h"

#include <glib/gi18n.h>

#include "cli/hl-cli.h"
#include "present/hl-present.h"
#include "run/experiment/hl-speedup-words.h"

/* In a text table, the trials' columns follow the name and the conclusion. */
#define FIRST_TRIAL_COLUMN 2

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

/* As write_grid(), with the figures of each count above, and each function's at the compared one.
 */
static void
write_speedup_grid (HlTableWriter *writer, const HlExperiment *self)
{
  guint gain = FIRST_TRIAL_COLUMN + self->n_trials, lost = gain + 1;
  guint n_columns = self->fit.compared == HL_NONE ? gain : lost + 1;
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autofree HlColumn *columns = g_new0 (HlColumn, lost + 1);
  g_autofree HlCell *cells = g_new0 (HlCell, lost + 1);
  g_autofree char *functions = hl_speedup_describe_functions (self);

  if (*functions)
    hl_table_writer_say (writer, "%s", functions);
  columns[0].title = N_ ("Function");
  columns[1].title = N_ ("Scaling");
  for (guint i = 0; i < self->n_trials; i++)
    columns[FIRST_TRIAL_COLUMN + i] =
        (HlColumn){ .title = self->trials[i].label, .kind = HL_CELL_REAL };
  columns[gain] = (HlColumn){ .title = N_ ("Speed-up"), .kind = HL_CELL_REAL };
  columns[lost] = (HlColumn){ .title = N_ ("Time Lost"), .kind = HL_CELL_REAL };
  hl_table_writer_say (writer, "%s", "");
  hl_table_writer_begin (writer, NULL, columns, n_columns, FALSE);
  for (HlCountFact fact = 0; fact < HL_N_COUNT_FACTS; fact++)
    {
      cells[0].text = hl_count_fact_get_title (fact);
      for (guint i = 0; i < self->n_trials; i++)
        cells[FIRST_TRIAL_COLUMN + i].text = keep (texts, hl_speedup_present_fact (self, fact, i));
      hl_table_writer_add_row (writer, cells);
    }
  for (const HlExperimentRow *row = self->rows; row < self->rows + self->n_rows; row++)
    {
      cells[0].text = keep (texts, hl_experiment_present_name (row));
      cells[1].text = hl_speedup_present_scaling (self, row);
      for (guint i = 0; i < self->n_trials; i++)
        cells[FIRST_TRIAL_COLUMN + i].text =
            keep (texts, hl_present_mean (row->costs[i], self->unit, row->name != NULL));
      cells[gain].text = keep (texts, hl_speedup_present_gain (self, row));
      cells[lost].text =
          keep (texts, hl_present_mean (row->scaling.lost_ns, self->unit, row->name != NULL));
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
    { .text = hl_growth_doubt_to_string (row->cost_growth.doubt) },
    { .text = self->has_calls ? hl_growth_doubt_to_string (row->call_growth.doubt) : NULL },
  };

  hl_table_writer_add_row (writer, cells);
}

static void
write_count_record (HlTableWriter *writer,
                    const HlExperiment *self,
                    const HlExperimentRow *row,
                    guint index)
{
  gboolean is_judged = index == self->fit.compared;
  const HlCell cells[] = {
    { .text = row->name },
    { .text = row->caller },
    { .number = (gint64) self->trials[index].size },
    { .real = round (row->costs[index]) },
    { .real = hl_experiment_get_speedup (self, row, index) },
    { .real = hl_experiment_get_efficiency (self, row, index) },
    { .text = is_judged ? hl_scaling_to_string (row->scaling.scaling) : NULL },
    { .real = is_judged ? round (row->scaling.lost_ns) : NAN },
    { .text = hl_count_state_to_string (self->points[index].state) },
  };

  hl_table_writer_add_row (writer, cells);
}

static const HlColumn option_columns[] = {
  { .key = "name" },
  { .key = "options" },
  { .key = "cost", .kind = HL_CELL_REAL },
  { .key = "calls", .kind = HL_CELL_NUMBER },
  { .key = "best", .kind = HL_CELL_BOOLEAN },
  { .key = "within_noise", .kind = HL_CELL_BOOLEAN },
  { .key = "output_matches", .kind = HL_CELL_BOOLEAN },
  { .key = "code_bytes", .kind = HL_CELL_NUMBER },
};

static const HlColumn size_columns[] = {
  { .key = "name" },
  { .key = "size", .kind = HL_CELL_REAL },
  { .key = "cost", .kind = HL_CELL_REAL },
  { .key = "calls", .kind = HL_CELL_NUMBER },
  { .key = "growth" },
  { .key = "exponent", .kind = HL_CELL_REAL },
  { .key = "calls_growth" },
  { .key = "calls_exponent", .kind = HL_CELL_REAL },
  { .key = "doubt" },
  { .key = "calls_doubt" },
};

static const HlColumn count_columns[] = {
  { .key = "name" },
  { .key = "caller" },
  { .key = "count", .kind = HL_CELL_NUMBER },
  { .key = "cost", .kind = HL_CELL_REAL },
  { .key = "speedup", .kind = HL_CELL_REAL },
  { .key = "efficiency", .kind = HL_CELL_REAL },
  { .key = "scaling" },
  { .key = "lost", .kind = HL_CELL_REAL },
  { .key = "state" },
};

typedef void (*RecordFunc) (HlTableWriter *writer,
                            const HlExperiment *self,
                            const HlExperimentRow *row,
                            guint index);

/* There is a record for each function in each trial. */
static void
write_records (HlTableWriter *writer,
               const HlExperiment *self,
               const HlColumn *columns,
               guint n_columns,
               RecordFunc write_record)
{
  hl_table_writer_begin (writer, "costs", columns, n_columns, FALSE);
  for (const HlExperimentRow *row = self->rows; row < self->rows + self->n_rows; row++)
    for (guint i = 0; i < self->n_trials; i++)
      write_record (writer, self, row, i);
  hl_table_writer_end (writer);
}

static void
write_speedup_facts (HlTableWriter *writer, const HlExperiment *self)
{
  static const HlColumn columns[] = {
    { .key = "count", .kind = HL_CELL_NUMBER },
    { .key = "elapsed", .kind = HL_CELL_REAL },
    { .key = "speedup", .kind = HL_CELL_REAL },
    { .key = "efficiency", .kind = HL_CELL_REAL },
    { .key = "serial_fraction", .kind = HL_CELL_REAL },
    { .key = "busy_cores", .kind = HL_CELL_REAL },
    { .key = "state" },
  };
  const HlSpeedupFit *fit = &self->fit;
  g_autofree char *functions = hl_speedup_describe_functions (self);

  hl_table_writer_add_text_fact (writer, "functions_summary", *functions ? functions : NULL);
  hl_table_writer_add_text_fact (writer, "over",
                                 self->kind == HL_EXPERIMENT_RANKS ? "ranks" : "threads");
  hl_table_writer_add_fact (writer, "cores", HL_CELL_NUMBER,
                            (HlCell){ .number = self->n_cores > 0 ? self->n_cores : HL_UNKNOWN });
  hl_table_writer_add_fact (writer, "serial_fraction", HL_CELL_REAL,
                            (HlCell){ .real = fit->serial_fraction });
  hl_table_writer_add_fact (writer, "serial_low", HL_CELL_REAL, (HlCell){ .real = fit->low });
  hl_table_writer_add_fact (writer, "serial_high", HL_CELL_REAL, (HlCell){ .real = fit->high });
  hl_table_writer_add_text_fact (writer, "doubt", hl_serial_doubt_to_string (fit->doubt));
  hl_table_writer_begin (writer, "counts", columns, G_N_ELEMENTS (columns), TRUE);
  for (const HlCountPoint *point = self->points; point < self->points + self->n_trials; point++)
    {
      const HlCell cells[] = {
        { .number = (gint64) point->count },
        { .real = round (point->elapsed_ns) },
        { .real = point->speedup },
        { .real = point->efficiency },
        { .real = point->serial_fraction },
        { .real = point->state == HL_COUNT_MISSING ? NAN : point->usage.own_cores },
        { .text = hl_count_state_to_string (point->state) },
      };

      hl_table_writer_add_row (writer, cells);
    }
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

static void
write_for_programs (HlTableWriter *writer, const HlExperiment *self)
{
  if (self->kind == HL_EXPERIMENT_OPTIONS)
    {
      write_records (writer, self, option_columns, G_N_ELEMENTS (option_columns),
                     write_option_record);
      write_mixture_facts (writer, self);
    }
  else if (self->kind == HL_EXPERIMENT_SCALING)
    write_records (writer, self, size_columns, G_N_ELEMENTS (size_columns), write_size_record);
  else
    {
      write_speedup_facts (writer, self);
      write_records (writer, self, count_columns, G_N_ELEMENTS (count_columns), write_count_record);
    }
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

void
hl_cli_write_experiment (const HlExperiment *self, HlOutputFormat format)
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
      write_for_programs (writer, self);
      return;
    }
  if (hl_experiment_is_parallel (self))
    write_speedup_grid (writer, self);
  else
    write_grid (writer, self, FALSE);
  if (self->kind == HL_EXPERIMENT_SCALING && self->has_calls)
    write_grid (writer, self, TRUE);
  say_paragraph (writer, figures);
  say_paragraph (writer, mixture);
  say_paragraph (writer, self->mixture.snippet);
}
