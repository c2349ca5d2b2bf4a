#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "formats/hl-run-file.h"
#include "run/store/hl-redaction.h"
#include "run/store/hl-run-facts.h"

/* Takes `pairs`. */
static void
add_rows (HlTableWriter *writer, GStrv pairs)
{
  for (GStrv pair = pairs; *pair; pair += 2)
    hl_table_writer_add_row (writer, (HlCell[]){ { pair[1] }, { pair[0] } });
  g_strfreev (pairs);
}

HlExitStatus
hl_cli_info (char **arguments)
{
  static const HlColumn columns[] = { { "value", N_ ("Value") }, { "fact", N_ ("Fact") } };
  g_auto (HlReading) reading = { 0 };
  g_auto (HlRunContents) inside = { NULL };
  g_autofree char *private_path = NULL;
  const HlProfile *profile;
  HlExitStatus status = hl_reading_start (&reading, arguments,
                                          _ ("Tells what a stored run ran, and how."), FALSE, NULL);

  if (status != HL_EXIT_SUCCESS)
    return status;
  profile = reading.graph->original;
  if (!profile->run_facts)
    return hl_cli_complain (HL_EXIT_FAILURE, _ ("Only a .hotline file has such facts"));
  /* People look here before they hand a file on, so what lies beside it must not count. */
  private_path = hl_run_file_dup_private_path (reading.options.operands[0]);
  if (g_file_test (private_path, G_FILE_TEST_EXISTS))
    hl_run_file_read (reading.options.operands[0], &inside.facts, &inside.data, NULL);

  hl_table_writer_begin (reading.writer, "facts", columns, G_N_ELEMENTS (columns), FALSE);
  add_rows (reading.writer, hl_run_describe (inside.data ? inside.facts : profile->run_facts));
  add_rows (reading.writer,
            hl_run_describe_sources (inside.data ? inside.data : profile->run_data));
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}
