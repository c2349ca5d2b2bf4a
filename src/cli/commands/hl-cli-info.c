/* The command "info": what a stored run ran, how, and which sources it holds. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "formats/hl-run-file.h"
#include "present/hl-run-words.h"

/* Takes `pairs`, which holds each title and then its value. */
static void
add_rows (HlTableWriter *writer, GStrv pairs)
{
  for (GStrv pair = pairs; *pair; pair += 2)
    hl_table_writer_add_row (writer, (HlCell[]){ { .text = pair[1] }, { .text = pair[0] } });
  g_strfreev (pairs);
}

HlExitStatus
hl_cli_info (char **arguments)
{
  static const HlColumn columns[] = { { .key = "value", .title = N_ ("Value") },
                                      { .key = "fact", .title = N_ ("Fact") } };
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlRecord) alone = NULL;
  g_autofree char *private_path = NULL;
  const HlProfile *profile;
  const HlRecord *record;
  HlExitStatus status = hl_reading_start (&reading, arguments,
                                          _ ("Tells what a stored run ran, and how."), FALSE, NULL);

  if (status != HL_EXIT_SUCCESS)
    return status;
  profile = reading.graph->original;
  if (!hl_profile_is_stored_run (profile))
    return hl_cli_complain (HL_EXIT_FAILURE, _ ("Only a .hotline file has such facts"));
  /* People look here before they hand a file on, so the private data that is kept in a second file
   * beside it must not count. */
  private_path = hl_run_file_dup_private_path (reading.options.operands[0]);
  if (g_file_test (private_path, G_FILE_TEST_EXISTS))
    alone = hl_run_file_read_alone (reading.options.operands[0], NULL);
  record = alone ? alone : profile->record;

  hl_table_writer_begin (reading.writer, "facts", columns, G_N_ELEMENTS (columns), FALSE);
  add_rows (reading.writer, hl_run_describe (record->facts));
  add_rows (reading.writer, hl_run_describe_sources (record));
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}
