#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-findings.h"

HlExitStatus
hl_cli_explain (char **arguments)
{
  static const HlColumn columns[] = {
    { "kind" },
    { "title" },
    { "detail" },
    { "share", NULL, HL_CELL_REAL },
    { "function" },
    { "file" },
    { "line", NULL, HL_CELL_NUMBER },
  };
  g_auto (HlReading) reading = { 0 };
  g_autoptr (GArray) findings = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Says what stands out in a profile, and what to try."), FALSE, NULL);
  gboolean is_text = reading.options.format == HL_OUTPUT_TEXT;

  if (status != HL_EXIT_SUCCESS)
    return status;
  findings = hl_findings_new (reading.graph);
  if (findings->len == 0)
    hl_table_writer_say (reading.writer, "%s", hl_findings_get_none_text (reading.graph));

  hl_table_writer_begin (reading.writer, "findings", columns, G_N_ELEMENTS (columns), is_text);
  for (guint i = 0; i < findings->len; i++)
    {
      const HlProfile *profile = reading.graph->profile;
      const HlFinding *finding = &g_array_index (findings, HlFinding, i);
      g_autofree char *detail = hl_finding_describe (finding, reading.graph);
      const HlCell cells[] = {
        { finding->kind },
        { finding->title },
        { detail },
        { .real = finding->share },
        { finding->function == HL_NONE ? NULL : profile->functions[finding->function].name },
        { hl_profile_get_file (profile, finding->file) },
        { .number = finding->line ? finding->line : HL_UNKNOWN },
      };

      hl_table_writer_add_row (reading.writer, cells);
      hl_table_writer_say (reading.writer, "%u. %s", i + 1, finding->title);
      hl_table_writer_say (reading.writer, "   %s", detail);
    }
  hl_table_writer_end (reading.writer);
  return HL_EXIT_SUCCESS;
}
