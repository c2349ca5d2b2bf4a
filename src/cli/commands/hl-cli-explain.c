/* The command "explain": findings, as numbered paragraphs or as a table for scripts. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "present/findings/hl-finding-words.h"

static const HlColumn columns[] = {
  { .key = "kind" },
  { .key = "title" },
  { .key = "detail" },
  { .key = "share", .kind = HL_CELL_REAL },
  { .key = "function" },
  { .key = "file" },
  { .key = "line", .kind = HL_CELL_NUMBER },
};

/* Writes both the row and the paragraph, of which the writer shows the one for its format. */
static void
write_finding (HlTableWriter *writer,
               const HlCallGraph *graph,
               const HlFinding *finding,
               guint rank)
{
  const HlProfile *profile = graph->profile;
  HlFindingPlace place = finding->place;
  g_autoptr (HlFindingWords) words = hl_finding_words_new (finding, graph);
  g_autofree char *detail = hl_finding_words_dup_detail (words);
  const HlCell cells[] = {
    { .text = hl_finding_get_kind (finding) },
    { .text = words->title },
    { .text = detail },
    { .real = finding->share },
    { .text = place.function == HL_NONE ? NULL : profile->functions[place.function].name },
    { .text = hl_profile_get_file (profile, place.file) },
    { .number = place.line != 0 ? place.line : HL_UNKNOWN },
  };

  hl_table_writer_add_row (writer, cells);
  hl_table_writer_say (writer, "%u. %s", rank, words->title);
  hl_table_writer_say (writer, "   %s", detail);
}

HlExitStatus
hl_cli_explain (char **arguments)
{
  g_auto (HlReading) reading = { 0 };
  g_autoptr (GArray) findings = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Says what stands out in a profile, and what to try."), FALSE, NULL);
  gboolean hides_table = reading.options.format == HL_OUTPUT_TEXT;

  if (status != HL_EXIT_SUCCESS)
    return status;
  findings = hl_detect_findings (reading.graph, NULL);
  if (findings->len == 0)
    hl_table_writer_say (reading.writer, "%s", hl_present_no_findings (reading.graph));

  hl_table_writer_begin (reading.writer, "findings", columns, G_N_ELEMENTS (columns), hides_table);
  for (guint i = 0; i < findings->len; i++)
    write_finding (reading.writer, reading.graph, &g_array_index (findings, HlFinding, i), i + 1);
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}
