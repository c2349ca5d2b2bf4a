/* The command "annotate": a function's source, and the code inlined into it, with each line's cost.
 */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-counters.h"
#include "symbols/hl-source-finder.h"

/* In text, lines without cost are shown this far around those with some. */
#define CONTEXT_LINES 3

typedef struct
{
  HlId file;
  GStrv lines; /* NULL if the file was not found */
  guint n_lines;
} Text;

static void
load_text (Text *text, const HlReading *reading, HlId file)
{
  const HlProfile *profile = reading->graph->profile;
  g_autoptr (HlSource) source = hl_source_find (profile, file, reading->folder);

  g_strfreev (text->lines);
  *text = (Text){ .file = file, .lines = source ? hl_source_dup_lines (source) : NULL };
  if (!source || !text->lines)
    hl_cli_tell (_ ("The source file %s is not here"), profile->files[file]);
  else if (source->is_newer)
    hl_cli_tell (_ ("%s is newer than the profile or its program, so costs may stand beside "
                    "the wrong lines"),
                 profile->files[file]);
  text->n_lines = text->lines ? g_strv_length (text->lines) : 0;
}

/* `cost` is NULL for a line of context. */
static void
write_line (const HlReading *reading,
            const HlLines *lines,
            const Text *text,
            guint32 number,
            const HlLine *cost)
{
  const HlCell cells[] = {
    { .number = cost && lines->has_self_costs ? cost->self : HL_UNKNOWN },
    { .number = cost ? cost->total : HL_UNKNOWN, .is_estimated = cost && cost->is_estimated },
    { .number = number },
    { .text = number - 1 < text->n_lines ? text->lines[number - 1] : NULL },
    { .text = reading->graph->profile->files[text->file] },
    { .number = cost && cost->is_estimated },
  };

  hl_table_writer_add_counted_row (reading->writer, cells,
                                   cost ? (HlId) (cost - lines->lines) : HL_NONE);
}

static void
write_file (const HlReading *reading, const HlLines *lines, const Text *text)
{
  guint context = reading->options.format == HL_OUTPUT_TEXT ? CONTEXT_LINES : 0;
  guint64 next = 1; /* the first line that is not written yet */

  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    {
      guint64 start = line->line > context ? line->line - context : 0;
      guint64 end = MIN ((guint64) line->line + context, text->n_lines);

      if (line->file != text->file)
        continue;
      for (next = MAX (next, start); next < line->line && next <= text->n_lines; next++)
        write_line (reading, lines, text, next, NULL);
      write_line (reading, lines, text, line->line, line);
      for (next = (guint64) line->line + 1; next <= end && !hl_lines_find (lines, text->file, next);
           next++)
        write_line (reading, lines, text, next, NULL);
    }
}

/* `is_own_file` says whether to write the function's own file, or all the others. */
static void
write_lines (const HlReading *reading, const HlLines *lines, HlId own_file, gboolean is_own_file)
{
  static const HlColumn columns[] = {
    { .key = "self", .title = N_ ("Self"), .kind = HL_CELL_COST },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
    { .key = "line", .title = N_ ("Line"), .kind = HL_CELL_NUMBER },
    { .key = "text", .title = N_ ("Source") },
    { .key = "file" },
    { .key = "estimated", .kind = HL_CELL_BOOLEAN },
  };
  const char *key = is_own_file ? "lines" : "inlined";
  /* Text has a table for each file, under its name. JSON and CSV have one for all. */
  gboolean is_split = reading->options.format == HL_OUTPUT_TEXT;
  Text text = { .file = HL_NONE };

  if (!is_split)
    hl_table_writer_begin (reading->writer, key, columns, G_N_ELEMENTS (columns), FALSE);
  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    {
      if (line->file == text.file || (line->file == own_file) != is_own_file)
        continue;
      load_text (&text, reading, line->file);
      hl_table_writer_say (reading->writer, "%s", "");
      hl_table_writer_say (reading->writer, is_own_file ? "%s" : _ ("Inlined from %s"),
                           reading->graph->profile->files[line->file]);
      if (is_split)
        hl_table_writer_begin (reading->writer, key, columns, G_N_ELEMENTS (columns), FALSE);
      write_file (reading, lines, &text);
      if (is_split)
        hl_table_writer_end (reading->writer);
    }
  if (!is_split)
    hl_table_writer_end (reading->writer);
  g_strfreev (text.lines);
}

HlExitStatus
hl_cli_annotate (char **arguments)
{
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlLines) lines = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Shows a function’s source with the cost of each line."), TRUE, NULL);
  const HlFunction *function;
  HlId own_file;

  if (status != HL_EXIT_SUCCESS)
    return status;

  function = &reading.graph->profile->functions[reading.function];
  lines = hl_lines_new (reading.graph, reading.function, HL_NONE, NULL);
  own_file = function->file;
  if (lines->n_lines == 0 && own_file != HL_NONE && function->line != 0)
    hl_cli_tell (/* Translators: a function, a file, and a line */
                 _ ("The profile has no costs for the lines of %s, which starts at %s:%u"),
                 function->name, reading.graph->profile->files[own_file], function->line);
  else if (lines->n_lines == 0)
    hl_cli_tell (_ ("The profile has no source lines for %s"), function->name);
  else if (own_file == HL_NONE)
    own_file = hl_lines_find_hottest (lines, HL_NONE)->file;

  hl_table_writer_add_text_fact (reading.writer, "function", function->name);
  hl_table_writer_add_text_fact (reading.writer, "file",
                                 hl_profile_get_file (reading.graph->profile, own_file));
  hl_table_writer_say (reading.writer, "%s", function->name);
  hl_table_writer_set_counters (reading.writer, hl_count_lines (reading.graph, lines, NULL));
  write_lines (&reading, lines, own_file, TRUE);
  write_lines (&reading, lines, own_file, FALSE);
  return HL_EXIT_SUCCESS;
}
