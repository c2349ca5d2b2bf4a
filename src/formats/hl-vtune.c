/* Reads VTune's top-down report as CSV. It has a row for each node of the call tree, indented by
 * its depth. */

#include <glib/gi18n.h>
#include <math.h>

#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/io/hl-scan.h"

#define MAX_TITLE_LINES 40

typedef struct
{
  gsize indent;
  HlId stack;
} Ancestor;

typedef struct
{
  HlBuilder *builder;
  char delimiter;
  GPtrArray *cells; /* of the current row */
  GArray *ancestors;
  guint n_columns;
  /* Column 0 always holds the names, so 0 stands for a column that is absent. */
  guint module_column;
  guint file_column;
  guint full_name_column;
  guint n_metrics;
  guint metric_columns[HL_MAX_METRICS];
} Reader;

/* Returns the delimiter if the line is the heading, or else NUL. */
static char
find_delimiter (const char *line)
{
  line += strspn (line, " \t\"");
  if (!hl_scan_word (&line, "Function Stack"))
    return '\0';
  line += strspn (line, "\" ");
  return *line && strchr (",;\t|", *line) ? *line : '\0';
}

static HlScore
score (const char *prefix, gsize length)
{
  const char *cursor = prefix, *line, *end;

  for (guint i = 0; i < MAX_TITLE_LINES && (line = hl_next_line (&cursor, &end)); i++)
    if (find_delimiter (line))
      return HL_SCORE_CERTAIN;
  return HL_SCORE_NO;
}

/* Splits the line in place. Blanks are kept: VTune indents before a quote, spreadsheets after. */
static void
split_cells (Reader *self, char *line)
{
  gboolean is_quoted = FALSE, has_text = FALSE;
  char *out = line;

  g_ptr_array_set_size (self->cells, 0);
  g_ptr_array_add (self->cells, out);
  for (const char *p = line; *p; p++)
    if (*p == '"' && (is_quoted ? p[1] != '"' : !has_text))
      is_quoted = !is_quoted;
    else if (*p == self->delimiter && !is_quoted)
      {
        *out++ = '\0';
        g_ptr_array_add (self->cells, out);
        has_text = FALSE;
      }
    else
      {
        /* Inside quotes, two quotes stand for one. */
        if (is_quoted && *p == '"')
          p++;
        has_text |= *p != ' ';
        *out++ = *p;
      }
  *out = '\0';
}

static char *
get_cell (Reader *self, guint column)
{
  return g_strstrip (self->cells->pdata[column]);
}

/* Returns NULL for a column that is absent, and for what VTune does not know. */
static const char *
get_known_cell (Reader *self, guint column)
{
  const char *cell = column ? get_cell (self, column) : "";

  return *cell && !g_str_equal (cell, "[Unknown]") ? cell : NULL;
}

/* Only times and counts add up along a stack; rates and shares do not. */
static void
add_metric (Reader *self, guint column, const char *name)
{
  gboolean is_time = strcasestr (name, "Time") != NULL;
  gboolean is_count = strcasestr (name, "Count") || g_ascii_strcasecmp (name, "Clockticks") == 0
                      || g_ascii_strcasecmp (name, "Instructions Retired") == 0;
  HlUnit unit = is_count ? HL_UNIT_COUNT : HL_UNIT_NANOSECONDS;

  if (!(is_time || is_count) || strchr (name, '%') || self->n_metrics >= HL_MAX_METRICS)
    return;
  /* Of two columns with one name, the first is read. */
  if (hl_builder_intern_metric (self->builder, name, NULL, unit) == self->n_metrics)
    self->metric_columns[self->n_metrics++] = column;
}

static gboolean
read_heading (Reader *self, guint64 number, GError **error)
{
  for (guint i = 1; i < self->cells->len; i++)
    {
      char *name = get_cell (self, i);
      char *suffix = strrchr (name, ':');

      if (*name)
        self->n_columns = i + 1;
      if (g_ascii_strcasecmp (name, "Module") == 0)
        self->module_column = i;
      else if (g_ascii_strcasecmp (name, "Function (Full)") == 0)
        self->full_name_column = i;
      else if (g_ascii_strcasecmp (name, "Source Full Path") == 0
               || (g_ascii_strcasecmp (name, "Source File") == 0 && !self->file_column))
        self->file_column = i;
      else if (suffix && g_ascii_strcasecmp (suffix, ":Self") == 0)
        {
          *suffix = '\0';
          add_metric (self, i, name);
        }
    }
  if (self->n_metrics > 0)
    return TRUE;
  return hl_format_fail_at_line (error, number,
                                 _ ("No column holds self costs, such as “CPU Time:Self”. "
                                    "Write the report with that column"));
}

static gboolean
parse_cost (Reader *self, guint metric, guint64 number, gint64 *cost, GError **error)
{
  gboolean is_time = hl_builder_peek (self->builder)->metrics[metric].unit != HL_UNIT_COUNT;
  const char *cell = get_cell (self, self->metric_columns[metric]);
  const char *comma = strchr (cell, ',');
  const char *point = strchr (cell, '.');
  g_autofree char *copy = g_strdelimit (g_strdup (cell), ",", '.');
  char *end;
  double value = g_ascii_strtod (copy, &end) * (is_time ? 1e9 : 1);

  if (comma && strspn (comma + 1, "0123456789") == 3 && *cell != '0'
      && (self->delimiter != ';' || !is_time))
    return hl_format_fail_at_line (error, number,
                                   _ ("The comma in “%.40s” may group digits or start a fraction. "
                                      "Write the cost without it, or with a point"),
                                   cell);
  if (is_time && *end == 's')
    end++;
  /* Where semicolons part the cells, a point in a count groups its digits. */
  if ((!is_time && self->delimiter == ';' && point && strspn (point + 1, "0123456789") == 3)
      || *end != '\0' || !(value >= 0 && value < (double) G_MAXINT64))
    return hl_format_fail_at_line (error, number, _ ("“%.40s” is no count or number of seconds"),
                                   cell);
  *cost = llround (value);
  return TRUE;
}

static HlId
intern_location (Reader *self, const char *name)
{
  const char *module = get_known_cell (self, self->module_column);
  const char *file = get_known_cell (self, self->file_column);
  const char *full_name = get_known_cell (self, self->full_name_column);
  HlFunction function = {
    .name = full_name ? full_name : name,
    .symbol = name,
    .module =
        module ? hl_builder_intern_module (self->builder, &(HlModule){ .path = module }) : HL_NONE,
    .file = file ? hl_builder_intern_file (self->builder, file, -1) : HL_NONE,
  };
  HlLocation location = {
    .function = hl_names_intern_function (self->builder, function, 0),
    .file = function.file,
  };

  return hl_builder_intern_location (self->builder, &location);
}

static gboolean
read_row (Reader *self, guint64 number, GError **error)
{
  const Ancestor *ancestors = (const Ancestor *) self->ancestors->data;
  Ancestor row = { .indent = strspn (self->cells->pdata[0], " "), .stack = HL_NONE };
  const char *name = get_cell (self, 0);
  guint depth = self->ancestors->len;
  gboolean is_first = depth == 0;

  if (!*name)
    return TRUE;
  if (self->cells->len < self->n_columns)
    {
      hl_format_skip_line (self->builder, number, _ ("it has fewer cells than the heading"));
      return TRUE;
    }
  while (depth > 0 && ancestors[depth - 1].indent >= row.indent)
    depth--;
  if (depth > 0 || g_ascii_strcasecmp (name, "Total") != 0)
    row.stack = hl_builder_intern_stack (
        self->builder, depth ? ancestors[depth - 1].stack : HL_NONE, intern_location (self, name));
  g_array_append_val (g_array_set_size (self->ancestors, depth), row);
  /* A "Total" below other rows is a spreadsheet's sum of them. */
  if (row.stack == HL_NONE && !is_first)
    return TRUE;

  for (guint i = 0; i < self->n_metrics; i++)
    {
      gint64 cost = 0;

      if (!parse_cost (self, i, number, &cost, error))
        return FALSE;
      if (cost == 0)
        continue;
      if (row.stack == HL_NONE)
        row.stack = hl_format_intern_no_stack (self->builder);
      hl_builder_add_sample_value (self->builder,
                                   hl_builder_intern_sample (self->builder, row.stack), i, cost);
    }
  return TRUE;
}

/* Nothing in a report says whether its times are seconds or percentages. */
static void
warn_of_percentages (Reader *self)
{
  const HlProfile *profile = hl_builder_peek (self->builder);
  double sum = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    sum += (double) profile->sample_values[0][i];
  if (profile->metrics[0].unit == HL_UNIT_NANOSECONDS && fabs (sum / 1e9 - 100) < 0.5)
    hl_builder_add_note (self->builder, HL_NOTE_INFO,
                         _ ("The times add up to 100, so they may be percentages rather than "
                            "seconds. If so, write the report with “-show-as values”."));
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new ();
  g_autoptr (GArray) ancestors = g_array_new (FALSE, FALSE, sizeof (Ancestor));
  Reader self = { .builder = context->builder, .cells = cells, .ancestors = ancestors };
  gsize length;
  char *line;

  while ((line = hl_input_read_line (context->input, &length)))
    {
      guint64 number = hl_input_get_line_number (context->input);
      char delimiter = find_delimiter (line);
      gboolean is_read;

      if (delimiter && self.delimiter)
        continue;
      if (delimiter)
        self.delimiter = delimiter;
      if (!self.delimiter || g_str_has_prefix (line, "vtune: "))
        continue;
      /* A paste may be indented by tabs. */
      split_cells (&self, line + (self.delimiter == '\t' ? 0 : strspn (line, "\t")));
      if (delimiter)
        is_read = read_heading (&self, number, error);
      else
        is_read = read_row (&self, number, error);
      if (!is_read)
        return FALSE;
    }
  if (self.n_metrics == 0)
    return hl_format_fail_at_line (error, 1, _ ("The report has no heading"));
  if (hl_builder_peek (self.builder)->n_samples == 0)
    hl_builder_add_note (self.builder, HL_NOTE_INFO, _ ("No row of the report has a self cost."));
  warn_of_percentages (&self);
  return TRUE;
}

const HlFormat hl_vtune_format = {
  .name = "vtune",
  .score = score,
  .load = load,
};
