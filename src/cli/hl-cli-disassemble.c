#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "analysis/code/hl-listing.h"

static void
write_row (const HlReading *reading, const HlListing *listing, HlId index)
{
  const HlListingRow *row = &listing->rows[index];
  gboolean is_text = reading->options.format == HL_OUTPUT_TEXT;
  g_autofree char *address = g_strdup_printf ("%" G_GINT64_MODIFIER "x", row->instruction->address);
  g_autofree char *text = hl_listing_present_row (listing, index, FALSE);
  g_autofree char *line = g_strdup_printf ("%s  %s", address, text);
  /* Among hundreds of zeros, the few costs would be hard to see. */
  const HlCell cells[] = {
    { address },
    { .number = is_text && row->self == 0 ? HL_UNKNOWN : row->self },
    { .number = is_text && row->total == 0 ? HL_UNKNOWN : row->total },
    { .number = row->executions },
    { hl_profile_get_file (reading->graph->profile, row->file) },
    { .number = row->line ? row->line : HL_UNKNOWN },
    { .number = row->instruction->size },
    { row->piece->symbol },
    { is_text ? line : text },
  };

  hl_table_writer_add_row (reading->writer, cells);
}

HlExitStatus
hl_cli_disassemble (char **arguments)
{
  static const HlColumn columns[] = {
    { "address" },
    { "self", N_ ("Self"), HL_CELL_COST },
    { "total", N_ ("Total"), HL_CELL_COST },
    { "executions", NULL, HL_CELL_COUNT },
    { "file" },
    { "line", N_ ("Line"), HL_CELL_NUMBER },
    { "bytes", NULL, HL_CELL_NUMBER },
    { "symbol" },
    { "text", N_ ("Instruction") },
  };
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlListing) listing = NULL;
  g_autoptr (GError) error = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Shows a function’s machine code with the cost of each instruction."),
      TRUE, NULL);
  const char *name;

  if (status != HL_EXIT_SUCCESS)
    return status;
  if (!(listing = hl_listing_new (reading.graph, reading.function, &error)))
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  if (listing->caveat)
    hl_cli_complain (HL_EXIT_SUCCESS, "%s", listing->caveat);

  name = reading.graph->profile->functions[reading.function].name;
  hl_table_writer_add_fact (reading.writer, "function", HL_CELL_TEXT, (HlCell){ name });
  hl_table_writer_say (reading.writer, _ ("Machine code of %s"), name);
  hl_table_writer_begin (reading.writer, "instructions", columns, G_N_ELEMENTS (columns), FALSE);
  for (HlId row = 0; row < listing->n_rows; row++)
    write_row (&reading, listing, row);
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}
