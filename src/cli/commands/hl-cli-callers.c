/* The command "callers": who calls a function, and whom it calls. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

static void
write_calls (const HlReading *reading, const char *key, const char *relation, const GArray *calls)
{
  static const HlColumn columns[] = {
    { .key = "name", .title = N_ ("Function") },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
    { .key = "calls", .title = N_ ("Calls"), .kind = HL_CELL_COUNT },
    { .key = "estimated", .kind = HL_CELL_BOOLEAN },
    { .key = "relation" },
  };

  hl_table_writer_begin (reading->writer, key, columns, G_N_ELEMENTS (columns), FALSE);
  for (guint i = 0; i < calls->len; i++)
    {
      const HlCall *call = &g_array_index (calls, HlCall, i);
      const HlCell cells[] = {
        { .text = reading->graph->profile->functions[call->function].name },
        { .number = call->total, .is_estimated = call->is_estimated },
        { .number = call->calls },
        { .number = call->is_estimated },
        { .text = relation },
      };

      hl_table_writer_add_row (reading->writer, cells);
    }
  hl_table_writer_end (reading->writer);
  if (calls->len == 0)
    hl_table_writer_say (reading->writer, _ ("None recorded."));
}

HlExitStatus
hl_cli_callers (char **arguments)
{
  g_auto (HlReading) reading = { 0 };
  g_autoptr (GArray) callers = NULL;
  g_autoptr (GArray) callees = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Lists who calls a function, and whom it calls."), TRUE, NULL);
  const char *name;

  if (status != HL_EXIT_SUCCESS)
    return status;

  name = reading.graph->profile->functions[reading.function].name;
  callers = hl_call_graph_list_callers (reading.graph, reading.function);
  callees = hl_call_graph_list_callees (reading.graph, reading.function);

  hl_table_writer_add_text_fact (reading.writer, "function", name);
  hl_table_writer_say (reading.writer, _ ("Callers of %s"), name);
  write_calls (&reading, "callers", "caller", callers);
  hl_table_writer_say (reading.writer, "%s", "");
  hl_table_writer_say (reading.writer, _ ("Callees of %s"), name);
  write_calls (&reading, "callees", "callee", callees);
  return HL_EXIT_SUCCESS;
}
