/* The command "disassemble": a function's machine code, with each instruction's cost. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "present/hl-code-words.h"

static void
write_row (const HlReading *reading, const HlListing *listing, HlId index)
{
  const HlListingRow *row = &listing->rows[index];
  gboolean is_text = reading->options.format == HL_OUTPUT_TEXT;
  g_autofree char *address = g_strdup_printf ("%" G_GINT64_MODIFIER "x", row->instruction->address);
  g_autofree char *text = hl_listing_present_row (listing, index, FALSE);
  g_autofree char *line = g_strdup_printf ("%s  %s", address, text);
  /* Text leaves zeros blank: among hundreds of them, the few costs would be hard to see. */
  const HlCell cells[] = {
    { .text = address },
    { .number = is_text && row->self == 0 ? HL_UNKNOWN : row->self },
    { .number = is_text && row->total == 0 ? HL_UNKNOWN : row->total },
    { .number = row->executions },
    { .text = hl_profile_get_file (reading->graph->profile, row->file) },
    { .number = row->line ? row->line : HL_UNKNOWN },
    { .number = row->instruction->size },
    { .text = row->piece->symbol },
    { .text = is_text ? line : text },
  };

  hl_table_writer_add_row (reading->writer, cells);
}

HlExitStatus
hl_cli_disassemble (char **arguments)
{
  static const HlColumn columns[] = {
    { .key = "address" },
    { .key = "self", .title = N_ ("Self"), .kind = HL_CELL_COST },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
    { .key = "executions", .kind = HL_CELL_COUNT },
    { .key = "file" },
    { .key = "line", .title = N_ ("Line"), .kind = HL_CELL_NUMBER },
    { .key = "bytes", .kind = HL_CELL_NUMBER },
    { .key = "symbol" },
    { .key = "text", .title = N_ ("Instruction") },
  };
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlListing) listing = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *caveat = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Shows a function’s machine code with the cost of each instruction."),
      TRUE, NULL);
  const char *name;

  if (status != HL_EXIT_SUCCESS)
    return status;
  listing = hl_listing_new (reading.graph, reading.function, NULL, &error);
  if (!listing)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  caveat = hl_listing_dup_caveat (listing);
  if (caveat)
    hl_cli_tell ("%s", caveat);

  name = reading.graph->profile->functions[reading.function].name;
  hl_table_writer_add_text_fact (reading.writer, "function", name);
  hl_table_writer_say (reading.writer, _ ("Machine code of %s"), name);
  hl_table_writer_begin (reading.writer, "instructions", columns, G_N_ELEMENTS (columns), FALSE);
  for (HlId row = 0; row < listing->n_rows; row++)
    write_row (&reading, listing, row);
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}
