#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "run/hl-run-facts.h"

HlExitStatus
hl_cli_info (char **arguments)
{
  static const HlColumn columns[] = { { "value", N_ ("Value") }, { "fact", N_ ("Fact") } };
  g_auto (HlReading) reading = { 0 };
  g_auto (GStrv) pairs = NULL;
  HlExitStatus status = hl_reading_start (&reading, arguments,
                                          _ ("Tells what a stored run ran, and how."), FALSE, NULL);

  if (status != HL_EXIT_SUCCESS)
    return status;
  if (!reading.graph->original->run_facts)
    return hl_cli_complain (HL_EXIT_FAILURE, _ ("Only a .hotline file has such facts"));
  pairs = hl_run_describe (reading.graph->original->run_facts);
  hl_table_writer_begin (reading.writer, "facts", columns, G_N_ELEMENTS (columns), FALSE);
  for (GStrv pair = pairs; *pair; pair += 2)
    hl_table_writer_add_row (reading.writer, (HlCell[]){ { pair[1] }, { pair[0] } });
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}
