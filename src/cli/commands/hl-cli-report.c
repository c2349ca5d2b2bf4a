/* The command "report": the functions of a profile, costliest first. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-ranking.h"
#include "present/hl-present.h"

#define DEFAULT_TEXT_LIMIT 30
#define LIMIT_NOT_GIVEN G_MININT

static void
write_heading (const HlReading *reading)
{
  static const HlColumn columns[] = { { .key = "name" },
                                      { .key = "unit" },
                                      { .key = "description" } };
  const HlCallGraph *graph = reading->graph;
  const HlProfile *profile = graph->profile;
  const char *metric = profile->metrics[graph->metric].name;
  HlTableWriter *writer = reading->writer;
  g_autofree char *total = hl_present_cost (graph->total, graph->unit, profile->is_estimated);

  /* Translators: a format, a metric and its sum, as in "gprof profile, time: 1.24 s" */
  hl_table_writer_say (writer, _ ("%s profile, %s: %s"), profile->format, metric, total);
  if (graph->magnitude != graph->total)
    {
      g_autofree char *signs = hl_present_negative_costs (graph->magnitude, graph->unit);

      hl_table_writer_say (writer, "%s", signs);
    }
  hl_table_writer_say (writer, "%s", "");

  hl_table_writer_add_text_fact (writer, "format", profile->format);
  hl_table_writer_add_text_fact (writer, "metric", metric);
  hl_table_writer_add_text_fact (writer, "unit", hl_unit_to_string (graph->unit));
  hl_table_writer_add_fact (writer, "total", HL_CELL_COST, (HlCell){ .number = graph->total });
  hl_table_writer_add_fact (writer, "magnitude", HL_CELL_COST,
                            (HlCell){ .number = graph->magnitude });
  hl_table_writer_add_fact (writer, "partial", HL_CELL_BOOLEAN,
                            (HlCell){ .number = hl_profile_is_partial (profile) });

  hl_table_writer_begin (writer, "metrics", columns, G_N_ELEMENTS (columns), TRUE);
  for (const HlMetric *m = profile->metrics; m < profile->metrics + profile->n_metrics; m++)
    hl_table_writer_add_row (writer, (HlCell[]){ { .text = m->name },
                                                 { .text = hl_unit_to_string (m->unit) },
                                                 { .text = m->description } });
  hl_table_writer_end (writer);
}

static void
write_functions (const HlReading *reading, const HlId *functions, guint n_functions)
{
  static const HlColumn columns[] = {
    { .key = "name", .title = N_ ("Function") },
    { .key = "symbol" },
    { .key = "module", .title = N_ ("Module") },
    { .key = "file" },
    { .key = "line", .kind = HL_CELL_NUMBER },
    { .key = "self", .title = N_ ("Self"), .kind = HL_CELL_COST },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
    { .key = "calls", .title = N_ ("Calls"), .kind = HL_CELL_COUNT },
    { .key = "estimated", .kind = HL_CELL_BOOLEAN },
  };
  const HlProfile *profile = reading->graph->profile;
  GPtrArray *counters = hl_count_functions (reading->graph, NULL);

  g_ptr_array_extend_and_steal (counters, hl_count_spread (reading->graph, NULL));
  hl_table_writer_set_counters (reading->writer, counters);
  hl_table_writer_begin (reading->writer, "functions", columns, G_N_ELEMENTS (columns), FALSE);
  for (const HlId *f = functions; f < functions + n_functions; f++)
    {
      const HlFunction *function = &profile->functions[*f];
      const HlFunctionCost *cost = &reading->graph->costs[*f];
      const HlCell cells[] = {
        { .text = function->name },
        { .text = function->symbol },
        {
            .text = reading->options.format == HL_OUTPUT_TEXT
                        ? hl_profile_get_module_name (profile, *f)
                        : hl_profile_get_module_path (profile, *f),
        },
        { .text = hl_profile_get_file (profile, function->file) },
        { .number = function->line ? function->line : HL_UNKNOWN },
        { .number = cost->self, .is_estimated = profile->is_estimated },
        { .number = cost->total, .is_estimated = cost->is_estimated },
        { .number = cost->calls },
        { .number = cost->is_estimated },
      };

      hl_table_writer_add_counted_row (reading->writer, cells, *f);
    }
  hl_table_writer_end (reading->writer);
}

HlExitStatus
hl_cli_report (char **arguments)
{
  int limit = LIMIT_NOT_GIVEN;
  const GOptionEntry entries[] = {
    {
        .long_name = "limit",
        .arg = G_OPTION_ARG_INT,
        .arg_data = &limit,
        .description =
            N_ ("List at most N functions; 0 lists all (the default is 30 in text, else all)"),
        .arg_description = "N",
    },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (HlReading) reading = { 0 };
  g_autoptr (GArray) ranking = NULL;
  HlExitStatus status =
      hl_reading_start (&reading, arguments,
                        _ ("Lists the functions of a profile, costliest first."), FALSE, entries);
  guint n_listed, n_more;

  if (status != HL_EXIT_SUCCESS)
    return status;
  if (limit == LIMIT_NOT_GIVEN)
    limit = reading.options.format == HL_OUTPUT_TEXT ? DEFAULT_TEXT_LIMIT : 0;
  if (limit < 0)
    return hl_cli_complain (HL_EXIT_USAGE, _ ("The limit cannot be negative"));

  ranking =
      hl_rank_costliest (reading.graph, limit > 0 ? (guint) limit : G_MAXUINT, &n_listed, NULL);
  n_more = n_listed - ranking->len;

  write_heading (&reading);
  write_functions (&reading, (const HlId *) ranking->data, ranking->len);
  if (n_more > 0)
    hl_table_writer_say (reading.writer,
                         ngettext ("… and %u more function; --limit 0 lists all",
                                   "… and %u more functions; --limit 0 lists all", n_more),
                         n_more);
  return HL_EXIT_SUCCESS;
}
