/* CSV and JSON stream to standard output through a buffer. A text table is kept until its end, as
 * only then are the widths of its columns known. */

#include "cli/hl-table-writer.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>

#include "analysis/graph/hl-counters.h"
#include "cli/hl-cli-messages.h"
#include "cli/hl-markdown.h"
#include "present/hl-cells.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"

#define FLUSH_BYTES (64 << 10)
/* In a text table, a cost's share and its value are aligned separately. */
#define TEXTS_PER_COLUMN 2

struct _HlTableWriter
{
  HlOutputFormat format;
  HlUnit unit;
  gint64 total;
  GString *out;
  gboolean is_terminal;
  gboolean has_begun; /* the JSON object is open, or the CSV heading is written */

  yajl_gen json;        /* NULL for the other formats */
  const char *json_gap; /* the white space before the next token; nullable */

  GPtrArray *counters; /* HlCounter; nullable */
  HlColumn *columns;   /* of the current table, with those of the counters */
  guint n_columns;
  guint n_rows;
  gboolean is_hidden; /* the current table does not show in this format */
  GPtrArray *texts;   /* of a text table, row by row from the heading, TEXTS_PER_COLUMN to a cell */
};

static void
flush (HlTableWriter *self)
{
  fwrite (self->out->str, 1, self->out->len, stdout);
  g_string_truncate (self->out, 0);
}

/* A million rows come as a hundred million pieces, most of one byte. Before GLib 2.76,
 * g_string_append_len() is not inline, and would take a third of the time. */
static inline void
append_piece (GString *out, const char *text, gsize length)
{
  char *end = out->str + out->len;

  if (out->len + length >= out->allocated_len)
    {
      g_string_append_len (out, text, length);
      return;
    }
  if (length == 1)
    *end = *text;
  else
    memcpy (end, text, length);
  end[length] = '\0';
  out->len += length;
}

/* yajl can only put everything on one line, or each value on its own. People grep for rows, so we
 * add white space that gives each row a line. yajl prints a token's separator in a call of its own,
 * and the gap goes after that. */
static void
print_json (void *data, const char *text, size_t length)
{
  HlTableWriter *self = data;

  if (self->json_gap && *text != ',' && *text != ':')
    {
      for (const char *space = self->json_gap; *space; space++)
        append_piece (self->out, space, 1);
      self->json_gap = NULL;
    }
  append_piece (self->out, text, length);
}

HlTableWriter *
hl_table_writer_new (HlOutputFormat format, HlUnit unit, gint64 total)
{
  HlTableWriter *self = g_new (HlTableWriter, 1);

  *self = (HlTableWriter){
    .format = format,
    .unit = unit,
    .total = total,
    .out = g_string_new (NULL),
    .is_terminal = isatty (STDOUT_FILENO),
  };
  self->texts = g_ptr_array_new_with_free_func (g_free);
  if (format == HL_OUTPUT_JSON)
    {
      self->json = yajl_gen_alloc (NULL);
      yajl_gen_config (self->json, yajl_gen_print_callback, print_json, self);
    }
  return self;
}

void
hl_table_writer_free (HlTableWriter *self)
{
  if (self->json && self->has_begun)
    {
      self->json_gap = "\n";
      yajl_gen_map_close (self->json);
      g_string_append_c (self->out, '\n');
    }
  flush (self);
  g_clear_pointer (&self->json, yajl_gen_free);
  g_string_free (self->out, TRUE);
  g_ptr_array_unref (self->texts);
  hl_table_writer_set_counters (self, NULL);
  g_free (self->columns);
  g_free (self);
}

HlOutputFormat
hl_table_writer_get_format (const HlTableWriter *self)
{
  g_return_val_if_fail (self != NULL, HL_OUTPUT_TEXT);

  return self->format;
}

/* `emphasis` is the Markdown that goes on either side. */
static void
say (HlTableWriter *self, const char *text, const char *emphasis)
{
  g_autofree char *safe = hl_defuse_text (text);

  if (self->format == HL_OUTPUT_TEXT)
    g_string_append_printf (self->out, "%s\n", safe);
  else if (self->format == HL_OUTPUT_MARKDOWN && *g_strstrip (safe))
    {
      g_autofree char *quoted = hl_markdown_quote_prose (safe);

      g_string_append_printf (self->out, "%s%s%s\n\n", emphasis, quoted, emphasis);
    }
}

void
hl_table_writer_say_headline (HlTableWriter *self, const char *text)
{
  g_return_if_fail (self != NULL && text != NULL);

  say (self, text, "**");
}

void
hl_table_writer_say (HlTableWriter *self, const char *format, ...)
{
  g_return_if_fail (self != NULL);

  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  say (self, text, "");
}

static gboolean
is_unknown (HlCellKind kind, const HlCell *cell)
{
  if (kind == HL_CELL_TEXT)
    return !cell->text;
  if (kind == HL_CELL_REAL)
    return !isfinite (cell->real);
  return cell->number == HL_UNKNOWN;
}

/* JSON and CSV have the same digits, in any locale. yajl_gen_double() would give other ones. */
static const char *
format_number (HlCellKind kind, const HlCell *cell, char digits[G_ASCII_DTOSTR_BUF_SIZE])
{
  if (kind == HL_CELL_REAL)
    g_ascii_formatd (digits, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", cell->real);
  else
    g_snprintf (digits, G_ASCII_DTOSTR_BUF_SIZE, "%" G_GINT64_FORMAT, cell->number);
  return digits;
}

/* Returns NULL for a file or a pipe, which gets the text as it is. */
static char *
defuse_for_terminal (const HlTableWriter *self, const char *text)
{
  return self->is_terminal ? hl_defuse_text (text) : NULL;
}

static void
write_csv_value (HlTableWriter *self, HlCellKind kind, const HlCell *cell)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (is_unknown (kind, cell))
    return;
  if (kind == HL_CELL_TEXT)
    {
      g_autofree char *safe = defuse_for_terminal (self, cell->text);

      hl_append_text_cell (self->out, safe ? safe : cell->text, ',');
    }
  else if (kind == HL_CELL_BOOLEAN)
    g_string_append (self->out, cell->number ? "true" : "false");
  else
    g_string_append (self->out, format_number (kind, cell, digits));
}

static void
write_json_string (HlTableWriter *self, const char *text)
{
  yajl_gen_string (self->json, (const unsigned char *) text, strlen (text));
}

static void
write_json_value (HlTableWriter *self, HlCellKind kind, const HlCell *cell)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (is_unknown (kind, cell))
    yajl_gen_null (self->json);
  else if (kind == HL_CELL_TEXT)
    {
      g_autofree char *safe = defuse_for_terminal (self, cell->text);

      write_json_string (self, safe ? safe : cell->text);
    }
  else if (kind == HL_CELL_BOOLEAN)
    yajl_gen_bool (self->json, cell->number != 0);
  else
    {
      format_number (kind, cell, digits);
      yajl_gen_number (self->json, digits, strlen (digits));
    }
}

/* `gap`, which may be NULL, is the white space before the key. */
static void
write_json_key (HlTableWriter *self, const char *gap, const char *key)
{
  self->json_gap = gap;
  write_json_string (self, key);
  self->json_gap = " ";
}

/* Starts a member of the outermost object. */
static void
begin_json_member (HlTableWriter *self, const char *key)
{
  if (!self->has_begun)
    yajl_gen_map_open (self->json);
  self->has_begun = TRUE;
  write_json_key (self, "\n  ", key);
}

/* Leaves the row's object open. */
static void
open_json_row (HlTableWriter *self, const HlColumn *columns, guint n_columns, const HlCell *cells)
{
  yajl_gen_map_open (self->json);
  for (guint i = 0; i < n_columns; i++)
    {
      write_json_key (self, i > 0 ? " " : NULL, columns[i].key);
      write_json_value (self, columns[i].kind, &cells[i]);
    }
}

static void
write_json_row (HlTableWriter *self, const HlCell *cells)
{
  self->json_gap = "\n    ";
  open_json_row (self, self->columns, self->n_columns, cells);
  yajl_gen_map_close (self->json);
}

static void
write_csv_row (HlTableWriter *self, const HlCell *cells)
{
  for (guint i = 0; i < self->n_columns; i++)
    {
      write_csv_value (self, self->columns[i].kind, &cells[i]);
      g_string_append_c (self->out, i + 1 < self->n_columns ? ',' : '\n');
    }
}

void
hl_table_writer_add_fact (HlTableWriter *self, const char *key, HlCellKind kind, HlCell cell)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (key != NULL);

  if (self->format != HL_OUTPUT_JSON)
    return;
  begin_json_member (self, key);
  write_json_value (self, kind, &cell);
}

void
hl_table_writer_add_text_fact (HlTableWriter *self, const char *key, const char *text)
{
  hl_table_writer_add_fact (self, key, HL_CELL_TEXT, (HlCell){ .text = text });
}

void
hl_table_writer_add_list_fact (HlTableWriter *self, const char *key, const char *const *texts)
{
  g_return_if_fail (self != NULL && key != NULL);

  if (!texts || self->format != HL_OUTPUT_JSON)
    {
      hl_table_writer_add_text_fact (self, key, NULL);
      return;
    }
  begin_json_member (self, key);
  yajl_gen_array_open (self->json);
  for (; *texts; texts++)
    write_json_value (self, HL_CELL_TEXT, &(HlCell){ .text = *texts });
  yajl_gen_array_close (self->json);
}

/* Keeps the texts of one cell of a text table, or of its column's heading if `cell` is NULL. */
static void
add_texts (HlTableWriter *self, const HlColumn *column, const HlCell *cell)
{
  char *share = NULL;
  char *value = NULL;

  if (!column->title)
    value = NULL;
  else if (!cell)
    value = hl_defuse_text (_ (column->title));
  else if (column->kind == HL_CELL_TEXT || column->kind == HL_CELL_REAL)
    value = hl_defuse_text (cell->text ? cell->text : "");
  else if (column->kind == HL_CELL_NUMBER && cell->number != HL_UNKNOWN)
    value = g_strdup_printf ("%" G_GINT64_FORMAT, cell->number);
  else if (column->kind == HL_CELL_COST)
    {
      share = hl_present_share (cell->number, self->total, cell->is_estimated);
      value = hl_present_cost (cell->number, self->unit, cell->is_estimated);
    }
  else
    value = hl_present_cost (cell->number, HL_UNIT_COUNT, cell->is_estimated);

  g_ptr_array_add (self->texts, share ? share : g_strdup (""));
  g_ptr_array_add (self->texts, value ? value : g_strdup (""));
}

void
hl_table_writer_set_counters (HlTableWriter *self, GPtrArray *counters)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->counters, g_ptr_array_unref);
  self->counters = counters;
}

static void
set_columns (HlTableWriter *self, const HlColumn *columns, guint n_columns)
{
  self->n_columns = n_columns + (self->counters ? self->counters->len : 0);
  self->columns = g_renew (HlColumn, self->columns, self->n_columns);
  memcpy (self->columns, columns, n_columns * sizeof *columns);
  for (guint i = n_columns; i < self->n_columns; i++)
    {
      const HlCounter *counter = self->counters->pdata[i - n_columns];

      self->columns[i] = (HlColumn){ .key = counter->key,
                                     .title = hl_counter_get_title (counter),
                                     .kind = HL_CELL_REAL };
      /* A second member of one name would hide the first from whoever parses the result. */
      for (guint j = 0; j < i; j++)
        if (g_strcmp0 (self->columns[j].key, self->columns[i].key) == 0)
          {
            g_autofree char *key = g_strdup_printf ("%s:%u", counter->key, i - n_columns + 1);

            self->columns[i].key = g_intern_string (key);
          }
    }
}

void
hl_table_writer_begin (HlTableWriter *self,
                       const char *key,
                       const HlColumn *columns,
                       guint n_columns,
                       gboolean is_json_only)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (columns != NULL);

  set_columns (self, columns, n_columns);
  columns = self->columns;
  n_columns = self->n_columns;
  self->n_rows = 0;
  self->is_hidden = is_json_only && self->format != HL_OUTPUT_JSON;

  if (self->is_hidden)
    return;
  if (self->format == HL_OUTPUT_JSON)
    {
      begin_json_member (self, key);
      yajl_gen_array_open (self->json);
    }
  else if (hl_output_is_for_people (self->format))
    for (guint i = 0; i < n_columns; i++)
      add_texts (self, &columns[i], NULL);
  else if (!self->has_begun)
    {
      for (guint i = 0; i < n_columns; i++)
        {
          hl_append_text_cell (self->out, columns[i].key, ',');
          g_string_append_c (self->out, i + 1 < n_columns ? ',' : '\n');
        }
      self->has_begun = TRUE;
    }
}

void
hl_table_writer_add_row (HlTableWriter *self, const HlCell *cells)
{
  if (self->is_hidden)
    return;
  if (self->format == HL_OUTPUT_JSON)
    write_json_row (self, cells);
  else if (self->format == HL_OUTPUT_CSV)
    write_csv_row (self, cells);
  else
    for (guint i = 0; i < self->n_columns; i++)
      add_texts (self, &self->columns[i], &cells[i]);
  self->n_rows++;
  if (self->out->len > FLUSH_BYTES)
    flush (self);
}

void
hl_table_writer_begin_outer_row (HlTableWriter *self, const HlCell *cells, const char *key)
{
  if (!self->json)
    {
      hl_table_writer_add_row (self, cells);
      return;
    }
  self->json_gap = "\n    ";
  open_json_row (self, self->columns, self->n_columns, cells);
  write_json_key (self, " ", key);
  yajl_gen_array_open (self->json);
  self->n_rows++;
}

void
hl_table_writer_add_inner_row (HlTableWriter *self,
                               const HlColumn *columns,
                               guint n_columns,
                               const HlCell *cells)
{
  if (!self->json)
    return;
  self->json_gap = "\n      ";
  open_json_row (self, columns, n_columns, cells);
  yajl_gen_map_close (self->json);
}

void
hl_table_writer_end_outer_row (HlTableWriter *self)
{
  if (!self->json)
    return;
  yajl_gen_array_close (self->json);
  yajl_gen_map_close (self->json);
}

void
hl_table_writer_add_counted_row (HlTableWriter *self, const HlCell *cells, HlId row)
{
  guint n_plain = self->n_columns - self->counters->len;
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autofree HlCell *all = g_new (HlCell, self->n_columns);

  memcpy (all, cells, n_plain * sizeof *cells);
  for (guint i = 0; i < self->counters->len; i++)
    {
      const HlCounter *counter = self->counters->pdata[i];
      gboolean has_text = row != HL_NONE && hl_output_is_for_people (self->format);

      g_ptr_array_add (texts, has_text ? hl_counter_present (counter, row) : NULL);
      all[n_plain + i] =
          (HlCell){ .text = texts->pdata[i], .real = row == HL_NONE ? NAN : counter->values[row] };
    }
  hl_table_writer_add_row (self, all);
}

static void
append_padded (GString *out, const char *text, int width, gboolean is_left_aligned)
{
  int padding = width - (int) g_utf8_strlen (text, -1);

  g_string_append_printf (out, "%*s%s%*s  ", is_left_aligned ? 0 : padding, "", text,
                          is_left_aligned ? padding : 0, "");
}

/* Returns the width of each of the texts in a row. */
static int *
measure_texts (const HlTableWriter *self)
{
  guint n = TEXTS_PER_COLUMN * self->n_columns;
  char **texts = (char **) self->texts->pdata;
  int *widths = g_new0 (int, n);

  /* A column that is blank in every row keeps a width of 0, and is left out. So the heading, which
   * is the first row, is measured last, and only for columns that have a width by then. */
  for (guint i = self->texts->len; i-- > 0;)
    if (i >= n || widths[i] > 0)
      widths[i % n] = MAX (widths[i % n], g_utf8_strlen (texts[i], -1));
  return widths;
}

static void
write_text_table (HlTableWriter *self)
{
  guint n = TEXTS_PER_COLUMN * self->n_columns;
  char **texts = (char **) self->texts->pdata;
  g_autofree int *widths = measure_texts (self);

  for (guint row = 0; self->n_rows > 0 && row <= self->n_rows; row++)
    {
      for (guint i = 0; i < n; i++)
        if (widths[i] > 0 && self->columns[i / TEXTS_PER_COLUMN].kind != HL_CELL_TEXT)
          append_padded (self->out, texts[row * n + i], widths[i], FALSE);
      /* Columns of text follow in reverse order, because the first, a name, may be very long. */
      for (guint i = n; i-- > 0;)
        if (widths[i] > 0 && self->columns[i / TEXTS_PER_COLUMN].kind == HL_CELL_TEXT)
          append_padded (self->out, texts[row * n + i], widths[i], TRUE);

      while (self->out->len > 0 && self->out->str[self->out->len - 1] == ' ')
        g_string_truncate (self->out, self->out->len - 1);
      g_string_append_c (self->out, '\n');
    }
}

static void
write_markdown_table (HlTableWriter *self)
{
  guint n = TEXTS_PER_COLUMN * self->n_columns;
  char **texts = (char **) self->texts->pdata;
  g_autofree int *widths = measure_texts (self);
  g_autoptr (GString) rule = g_string_new (NULL);

  if (self->n_rows == 0)
    return;
  for (guint i = 0; i < n; i++)
    if (widths[i] > 0)
      g_string_append (rule,
                       self->columns[i / TEXTS_PER_COLUMN].kind == HL_CELL_TEXT ? "|---" : "|--:");
  for (guint row = 0; row <= self->n_rows; row++)
    {
      for (guint i = 0; i < n; i++)
        if (widths[i] > 0)
          hl_markdown_append_cell (self->out, texts[row * n + i],
                                   row > 0 && self->columns[i / TEXTS_PER_COLUMN].is_code);
      g_string_append (self->out, "|\n");
      if (row == 0)
        g_string_append_printf (self->out, "%s|\n", rule->str);
    }
  g_string_append_c (self->out, '\n');
}

void
hl_table_writer_end (HlTableWriter *self)
{
  g_return_if_fail (self != NULL);

  if (self->format == HL_OUTPUT_JSON)
    {
      self->json_gap = self->n_rows > 0 ? "\n  " : NULL;
      yajl_gen_array_close (self->json);
    }
  else if (self->format == HL_OUTPUT_TEXT && !self->is_hidden)
    write_text_table (self);
  else if (self->format == HL_OUTPUT_MARKDOWN && !self->is_hidden)
    write_markdown_table (self);
  g_ptr_array_set_size (self->texts, 0);
}
