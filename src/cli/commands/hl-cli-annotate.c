/* The command "annotate": a function's source, and the code inlined into it, with each line's cost.
 */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-counters.h"
#include "present/hl-present.h"
#include "present/hl-split-words.h"
#include "symbols/hl-source-finder.h"

/* In text, lines without cost are shown this far around those with some. */
#define CONTEXT_LINES 3
#define N_COLUMNS 6

typedef struct
{
  const HlReading *reading;
  const HlLines *lines;
  const HlLineSplits *splits; /* nullable */
} Annotation;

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

/* People read the split beside the total. Programs find it after the columns that every profile
 * has. */
static guint
get_split_position (const Annotation *self)
{
  return hl_output_is_for_people (self->reading->options.format) ? 2 : N_COLUMNS;
}

static gboolean
kept_others_waiting (const Annotation *self)
{
  for (guint i = 0; i < self->lines->n_lines; i++)
    {
      const HlLineSplit *split = hl_line_splits_get (self->splits, &self->lines->lines[i]);

      if (split && split->gil_ns > 0)
        return TRUE;
    }
  return FALSE;
}

/* Python's lines have their three columns under any metric. */
static gboolean
has_column (const Annotation *self, HlTimeKind kind)
{
  return self->splits
         && (hl_line_splits_has_kind (self->splits, kind)
             || (kind == HL_TIME_WAITING
                 && hl_line_splits_has_kind (self->splits, HL_TIME_PYTHON)));
}

static void
begin_table (const Annotation *self, const char *key)
{
  static const HlColumn common[N_COLUMNS] = {
    { .key = "self", .title = N_ ("Self"), .kind = HL_CELL_COST },
    { .key = "total", .title = N_ ("Total"), .kind = HL_CELL_COST },
    { .key = "line", .title = N_ ("Line"), .kind = HL_CELL_NUMBER },
    { .key = "text", .title = N_ ("Source") },
    { .key = "file" },
    { .key = "estimated", .kind = HL_CELL_BOOLEAN },
  };
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (HlColumn));
  guint position = get_split_position (self);

  g_array_append_vals (columns, common, N_COLUMNS);
  for (HlTimeKind kind = 0; kind < HL_N_TIME_KINDS; kind++)
    if (has_column (self, kind))
      g_array_insert_vals (columns, position++,
                           &(HlColumn){ .key = hl_time_kind_get_key (kind),
                                        .title = hl_line_splits_has_kind (self->splits, kind)
                                                     ? hl_time_kind_get_title (kind)
                                                     : NULL,
                                        .kind = HL_CELL_REAL },
                           1);
  if (has_column (self, HL_TIME_PYTHON))
    g_array_insert_vals (
        columns, position,
        &(HlColumn){
            .key = "others_waiting",
            /* Translators: a column with the time that other threads waited for Python's GIL */
            .title = kept_others_waiting (self) ? N_ ("Others’ GIL Wait") : NULL,
            .kind = HL_CELL_REAL },
        1);
  hl_table_writer_begin (self->reading->writer, key, (HlColumn *) columns->data, columns->len,
                         FALSE);
}

/* In text, a time of 0 is blank, so that the kind which a line has stands out. `texts` keeps the
 * cell's text. */
static HlCell
make_time_cell (gint64 time_ns, GPtrArray *texts)
{
  char *text = time_ns > 0 ? hl_present_cost (time_ns, HL_UNIT_NANOSECONDS, FALSE) : NULL;

  g_ptr_array_add (texts, text);
  return (HlCell){ .real = time_ns == HL_UNKNOWN ? NAN : (double) time_ns, .text = text };
}

static void
insert_split (const Annotation *self, const HlLine *cost, GArray *cells, GPtrArray *texts)
{
  const HlLineSplit *split = cost ? hl_line_splits_get (self->splits, cost) : NULL;
  guint position = get_split_position (self);

  for (HlTimeKind kind = 0; kind < HL_N_TIME_KINDS; kind++)
    if (has_column (self, kind))
      {
        gboolean is_known = split && hl_line_splits_has_kind (self->splits, kind);
        HlCell cell = make_time_cell (is_known ? split->time_ns[kind] : HL_UNKNOWN, texts);

        g_array_insert_val (cells, position++, cell);
      }
  if (has_column (self, HL_TIME_PYTHON))
    {
      HlCell cell = make_time_cell (split ? split->gil_ns : HL_UNKNOWN, texts);

      g_array_insert_val (cells, position, cell);
    }
}

/* `cost` is NULL for a line of context. */
static void
write_line (const Annotation *self, const Text *text, guint32 number, const HlLine *cost)
{
  const HlLines *lines = self->lines;
  const HlCell common[N_COLUMNS] = {
    { .number = cost && lines->has_self_costs ? cost->self : HL_UNKNOWN,
      .is_estimated = cost && lines->has_estimated_self_costs },
    { .number = cost ? cost->total : HL_UNKNOWN, .is_estimated = cost && cost->is_estimated },
    { .number = number },
    { .text = number - 1 < text->n_lines ? text->lines[number - 1] : NULL },
    { .text = self->reading->graph->profile->files[text->file] },
    { .number = cost && cost->is_estimated },
  };
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (HlCell));
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

  g_array_append_vals (cells, common, N_COLUMNS);
  if (self->splits)
    insert_split (self, cost, cells, texts);
  hl_table_writer_add_counted_row (self->reading->writer, (HlCell *) cells->data,
                                   cost ? (HlId) (cost - lines->lines) : HL_NONE);
}

static void
write_file (const Annotation *self, const Text *text)
{
  const HlLines *lines = self->lines;
  guint context = self->reading->options.format == HL_OUTPUT_TEXT ? CONTEXT_LINES : 0;
  guint64 next = 1; /* the first line that is not written yet */

  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    {
      guint64 start = line->line > context ? line->line - context : 0;
      guint64 end = MIN ((guint64) line->line + context, text->n_lines);

      if (line->file != text->file)
        continue;
      for (next = MAX (next, start); next < line->line && next <= text->n_lines; next++)
        write_line (self, text, next, NULL);
      write_line (self, text, line->line, line);
      for (next = (guint64) line->line + 1; next <= end && !hl_lines_find (lines, text->file, next);
           next++)
        write_line (self, text, next, NULL);
    }
}

/* `is_own_file` says whether to write the function's own file, or all the others. */
static void
write_lines (const Annotation *self, HlId own_file, gboolean is_own_file)
{
  const HlReading *reading = self->reading;
  const HlLines *lines = self->lines;
  const char *key = is_own_file ? "lines" : "inlined";
  /* Text has a table for each file, under its name. JSON and CSV have one for all. */
  gboolean is_by_file = reading->options.format == HL_OUTPUT_TEXT;
  Text text = { .file = HL_NONE };

  if (!is_by_file)
    begin_table (self, key);
  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    {
      if (line->file == text.file || (line->file == own_file) != is_own_file)
        continue;
      load_text (&text, reading, line->file);
      hl_table_writer_say (reading->writer, "%s", "");
      hl_table_writer_say (reading->writer, is_own_file ? "%s" : _ ("Inlined from %s"),
                           reading->graph->profile->files[line->file]);
      if (is_by_file)
        begin_table (self, key);
      write_file (self, &text);
      if (is_by_file)
        hl_table_writer_end (reading->writer);
    }
  if (!is_by_file)
    hl_table_writer_end (reading->writer);
  g_strfreev (text.lines);
}

HlExitStatus
hl_cli_annotate (char **arguments)
{
  g_auto (HlReading) reading = { 0 };
  g_autoptr (HlLines) lines = NULL;
  g_autoptr (HlLineSplits) splits = NULL;
  HlExitStatus status = hl_reading_start (
      &reading, arguments, _ ("Shows a function’s source with the cost of each line."), TRUE, NULL);
  const HlFunction *function;
  Annotation self;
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
  splits = hl_line_splits_new (reading.graph, lines, NULL);
  self = (Annotation){ .reading = &reading, .lines = lines, .splits = splits };
  write_lines (&self, own_file, TRUE);
  write_lines (&self, own_file, FALSE);
  return HL_EXIT_SUCCESS;
}
