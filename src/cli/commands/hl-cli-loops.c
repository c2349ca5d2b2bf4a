/* The command "loops": the loops of a function's machine code, the compiler's remarks on them, and
 * what llvm-mca predicts. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "present/hl-code-words.h"
#include "present/hl-present.h"
#include "run/loops/hl-loop-report.h"

static const HlColumn columns[] = {
  { .key = "loop", .title = N_ ("Loop"), .kind = HL_CELL_NUMBER },
  { .key = "parent", .kind = HL_CELL_NUMBER },
  { .key = "depth", .title = N_ ("Depth"), .kind = HL_CELL_NUMBER },
  { .key = "file" },
  { .key = "first_line", .title = N_ ("From"), .kind = HL_CELL_NUMBER },
  { .key = "last_line", .title = N_ ("To"), .kind = HL_CELL_NUMBER },
  { .key = "self", .title = N_ ("Self"), .kind = HL_CELL_COST },
  { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
  { .key = "bytes", .kind = HL_CELL_NUMBER },
  { .key = "instructions", .kind = HL_CELL_NUMBER },
  { .key = "vectorized", .kind = HL_CELL_BOOLEAN },
  { .key = "vector_bits", .title = N_ ("Vector bits"), .kind = HL_CELL_NUMBER },
  /* Translators: a noun: which of the compiler's copies of a loop this is */
  { .key = "copy", .title = N_ ("Copy") },
  { .key = "iterations", .kind = HL_CELL_COUNT },
  { .key = "trips", .title = N_ ("Trips"), .kind = HL_CELL_REAL },
  { .key = "vector", .kind = HL_CELL_NUMBER },
  { .key = "float", .kind = HL_CELL_NUMBER },
  { .key = "integer", .kind = HL_CELL_NUMBER },
  { .key = "moves", .kind = HL_CELL_NUMBER },
  { .key = "branches", .kind = HL_CELL_NUMBER },
  { .key = "calls", .kind = HL_CELL_NUMBER },
  { .key = "loads", .kind = HL_CELL_NUMBER },
  { .key = "stores", .kind = HL_CELL_NUMBER },
  { .key = "divisions", .kind = HL_CELL_NUMBER },
  { .key = "predicted_cycles", .kind = HL_CELL_REAL },
  { .key = "predicted_for" },
  { .key = "predicted_limit" },
};

static void
write_loop (const HlReading *reading, const HlLoopReport *report, HlId index)
{
  const HlLoop *loop = &report->loops->loops[index];
  const HlPrediction *prediction = hl_loop_report_get_prediction (report, index);
  const char *copy = hl_loop_copy_to_string (loop->copy);
  g_autofree char *trips = hl_present_mean (hl_loop_get_trips (loop), HL_UNIT_COUNT, FALSE);
  const HlCell cells[] = {
    { .number = index + 1 },
    { .number = loop->parent == HL_NONE ? HL_UNKNOWN : loop->parent + 1 },
    { .number = loop->depth },
    { .text = loop->path },
    { .number = loop->first_line ? loop->first_line : HL_UNKNOWN },
    { .number = loop->last_line ? loop->last_line : HL_UNKNOWN },
    { .number = loop->self },
    { .number = loop->total },
    { .number = loop->n_bytes },
    { .number = loop->n_instructions },
    { .number = loop->vector_bits > 0 },
    { .number = loop->vector_bits ? loop->vector_bits : HL_UNKNOWN },
    { .text = copy && reading->options.format == HL_OUTPUT_TEXT ? _ (copy) : copy },
    { .number = loop->iterations },
    { .text = trips, .real = hl_loop_get_trips (loop) },
    { .number = loop->n_by_work[HL_WORK_VECTOR] },
    { .number = loop->n_by_work[HL_WORK_FLOAT] },
    { .number = loop->n_by_work[HL_WORK_INTEGER] },
    { .number = loop->n_by_work[HL_WORK_MOVE] },
    { .number = loop->n_by_work[HL_WORK_BRANCH] },
    { .number = loop->n_by_work[HL_WORK_CALL] },
    { .number = loop->n_loads },
    { .number = loop->n_stores },
    { .number = loop->n_divisions },
    { .real = prediction ? prediction->cycles : NAN },
    { .text = prediction ? prediction->processor : NULL },
    { .text = prediction ? prediction->limit : NULL },
  };

  G_STATIC_ASSERT (G_N_ELEMENTS (cells) == G_N_ELEMENTS (columns));
  hl_table_writer_add_row (reading->writer, cells);
}

static void
write_remarks (HlTableWriter *writer, const HlLoopReport *report)
{
  static const HlColumn fields[] = { { .key = "loop", .kind = HL_CELL_NUMBER },
                                     { .key = "line", .kind = HL_CELL_NUMBER },
                                     { .key = "kind" },
                                     { .key = "text" } };
  static const char *const kinds[] = { "done", "not-vectorized", "note" };

  hl_table_writer_begin (writer, "remarks", fields, G_N_ELEMENTS (fields), TRUE);
  for (HlId i = 0; i < report->loops->n_loops; i++)
    {
      g_autoptr (GPtrArray) remarks =
          hl_remarks_select (report->remarks, report->loops, &report->loops->loops[i]);

      for (guint r = 0; r < remarks->len; r++)
        {
          const HlRemark *remark = remarks->pdata[r];

          hl_table_writer_add_row (writer, (HlCell[]){ { .number = i + 1 },
                                                       { .number = remark->line },
                                                       { .text = kinds[remark->kind] },
                                                       { .text = remark->text } });
        }
    }
  hl_table_writer_end (writer);
}

static void
write_units (HlTableWriter *writer, const HlLoopReport *report)
{
  static const HlColumn fields[] = { { .key = "loop", .kind = HL_CELL_NUMBER },
                                     { .key = "name" },
                                     { .key = "predicted_cycles", .kind = HL_CELL_REAL } };

  hl_table_writer_begin (writer, "units", fields, G_N_ELEMENTS (fields), TRUE);
  for (HlId i = 0; i < report->loops->n_loops; i++)
    {
      const HlPrediction *prediction = hl_loop_report_get_prediction (report, i);

      for (guint u = 0; prediction && u < prediction->units->len; u++)
        {
          const HlExecutionUnit *unit = &g_array_index (prediction->units, HlExecutionUnit, u);

          hl_table_writer_add_row (
              writer,
              (HlCell[]){ { .number = i + 1 }, { .text = unit->name }, { .real = unit->cycles } });
        }
    }
  hl_table_writer_end (writer);
}

/* Text has a paragraph on each loop, in place of the remarks and units of JSON. */
static void
tell_facts (HlTableWriter *writer, const HlLoopReport *report, HlId index)
{
  const char *path = report->loops->loops[index].path;
  g_autoptr (GArray) facts = hl_loop_report_describe (report, index);

  hl_table_writer_say (writer, "%s", "");
  if (path)
    /* Translators: the number of a loop, and a file */
    hl_table_writer_say (writer, _ ("Loop %u, in %s"), index + 1, path);
  else
    hl_table_writer_say (writer, _ ("Loop %u"), index + 1);
  for (guint i = 0; i < facts->len; i++)
    {
      const HlLoopFact *fact = &g_array_index (facts, HlLoopFact, i);
      g_auto (GStrv) lines = g_strsplit (fact->text, "\n", -1);

      for (guint l = 0; lines[l]; l++)
        hl_table_writer_say (writer, "  %-11s %s", l ? "" : fact->title, lines[l]);
    }
}

HlExitStatus
hl_cli_loops (char **arguments)
{
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlLoopReport) report = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *caveat = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Lists the loops in a function’s machine code."), TRUE, NULL);
  const char *name;

  if (status != HL_EXIT_SUCCESS)
    return status;
  report = hl_loop_report_new (reading.graph, reading.function, reading.folder, NULL, &error);
  if (!report)
    return hl_cli_complain (HL_EXIT_FAILURE, "%s", error->message);
  caveat = hl_listing_dup_caveat (report->listing);
  if (caveat)
    hl_cli_tell ("%s", caveat);

  name = reading.graph->profile->functions[reading.function].name;
  hl_table_writer_add_text_fact (reading.writer, "function", name);
  hl_table_writer_say (reading.writer, _ ("Loops of %s"), name);
  hl_table_writer_begin (reading.writer, "loops", columns, G_N_ELEMENTS (columns), FALSE);
  for (HlId i = 0; i < report->loops->n_loops; i++)
    write_loop (&reading, report, i);
  hl_table_writer_end (reading.writer);
  write_remarks (reading.writer, report);
  write_units (reading.writer, report);
  for (HlId i = 0; i < report->loops->n_loops; i++)
    tell_facts (reading.writer, report, i);
  if (report->loops->n_loops == 0)
    hl_table_writer_say (reading.writer, _ ("Its machine code has no loops."));
  return HL_EXIT_SUCCESS;
}
