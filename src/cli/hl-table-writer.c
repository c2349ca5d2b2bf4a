#include "cli/hl-table-writer.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/graph/hl-counters.h"
#include "present/hl-present.h"

#define FLUSH_BYTES (64 << 10)

struct _HlTableWriter
{
  HlOutputFormat format;
  HlUnit unit;
  gint64 total;
  GString *out;
  gboolean is_terminal;
  gboolean has_members; /* of the JSON object, or a CSV heading */

  GPtrArray *counters; /* nullable */
  HlColumn *columns;
  guint n_columns;
  guint n_rows;
  gboolean is_hidden;
  GPtrArray *texts; /* the cells of a text table, which waits for its widths */
};

static void
flush (HlTableWriter *self)
{
  fwrite (self->out->str, 1, self->out->len, stdout);
  g_string_truncate (self->out, 0);
}

HlTableWriter *
hl_table_writer_new (HlOutputFormat format, HlUnit unit, gint64 total)
{
  HlTableWriter *self = g_new (HlTableWriter, 1);

  *self = (HlTableWriter){ format, unit, total, g_string_new (NULL), isatty (STDOUT_FILENO) };
  self->texts = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
hl_table_writer_free (HlTableWriter *self)
{
  if (self->format == HL_OUTPUT_JSON && self->has_members)
    g_string_append (self->out, "\n}\n");
  flush (self);
  g_string_free (self->out, TRUE);
  g_ptr_array_unref (self->texts);
  hl_table_writer_set_counters (self, NULL);
  g_free (self->columns);
  g_free (self);
}

char *
hl_defuse_text (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *out = g_string_new (NULL);

  for (const char *p = valid; *p; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);

      g_string_append_unichar (out, g_unichar_iscntrl (c) && c != '\t' ? 0xfffd : c);
    }
  return g_string_free (out, FALSE);
}

void
hl_table_writer_say (HlTableWriter *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *safe = NULL;
  va_list arguments;

  if (self->format != HL_OUTPUT_TEXT)
    return;
  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  safe = hl_defuse_text (text);
  g_string_append_printf (self->out, "%s\n", safe);
}

static void
append_json_string (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  for (const guchar *p = (const guchar *) text; *p; p++)
    if (*p < 0x20)
      g_string_append_printf (out, "\\u%04x", *p);
    else
      {
        if (*p == '"' || *p == '\\')
          g_string_append_c (out, '\\');
        g_string_append_c (out, *p);
      }
  g_string_append_c (out, '"');
}

/* A file or a pipe gets the text as it is. */
static void
append_text (HlTableWriter *self, const char *text)
{
  g_autofree char *safe = self->is_terminal ? hl_defuse_text (text) : NULL;

  if (self->format == HL_OUTPUT_JSON)
    append_json_string (self->out, safe ? safe : text);
  else
    hl_append_text_cell (self->out, safe ? safe : text, ',');
}

static void
append_value (HlTableWriter *self, HlCellKind kind, const HlCell *cell)
{
  gboolean is_json = self->format == HL_OUTPUT_JSON;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (kind == HL_CELL_TEXT   ? !cell->text
      : kind == HL_CELL_REAL ? !isfinite (cell->real)
                             : cell->number == HL_UNKNOWN)
    g_string_append (self->out, is_json ? "null" : "");
  else if (kind == HL_CELL_BOOLEAN)
    g_string_append (self->out, cell->number ? "true" : "false");
  else if (kind == HL_CELL_REAL)
    g_string_append (self->out, g_ascii_formatd (digits, sizeof digits, "%.15g", cell->real));
  else if (kind != HL_CELL_TEXT)
    g_string_append_len (self->out, digits,
                         g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, cell->number));
  else
    append_text (self, cell->text);
}

static void
begin_member (HlTableWriter *self, const char *key)
{
  g_string_append_printf (self->out, "%s\n  \"%s\": ", self->has_members ? "," : "{", key);
  self->has_members = TRUE;
}

void
hl_table_writer_add_fact (HlTableWriter *self, const char *key, HlCellKind kind, HlCell cell)
{
  if (self->format != HL_OUTPUT_JSON)
    return;
  begin_member (self, key);
  append_value (self, kind, &cell);
}

/* Each column has two texts a row: a cost's share, and the value. */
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

      self->columns[i] = (HlColumn){ counter->key, counter->title, HL_CELL_REAL };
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
  set_columns (self, columns, n_columns);
  columns = self->columns;
  n_columns = self->n_columns;
  self->n_rows = 0;
  self->is_hidden = is_json_only && self->format != HL_OUTPUT_JSON;

  if (self->is_hidden)
    return;
  if (self->format == HL_OUTPUT_JSON)
    {
      begin_member (self, key);
      g_string_append_c (self->out, '[');
    }
  else if (self->format == HL_OUTPUT_TEXT)
    for (guint i = 0; i < n_columns; i++)
      add_texts (self, &columns[i], NULL);
  else if (!self->has_members)
    {
      for (guint i = 0; i < n_columns; i++)
        {
          hl_append_text_cell (self->out, columns[i].key, ',');
          g_string_append_c (self->out, i + 1 < n_columns ? ',' : '\n');
        }
      self->has_members = TRUE;
    }
}

void
hl_table_writer_add_row (HlTableWriter *self, const HlCell *cells)
{
  for (guint i = 0; !self->is_hidden && i < self->n_columns; i++)
    {
      gboolean is_last = i + 1 == self->n_columns;

      if (self->format == HL_OUTPUT_TEXT)
        add_texts (self, &self->columns[i], &cells[i]);
      else if (self->format == HL_OUTPUT_CSV)
        {
          append_value (self, self->columns[i].kind, &cells[i]);
          g_string_append_c (self->out, is_last ? '\n' : ',');
        }
      else
        {
          g_string_append (self->out, i > 0 ? ", " : self->n_rows ? ",\n    {" : "\n    {");
          append_json_string (self->out, self->columns[i].key);
          g_string_append (self->out, ": ");
          append_value (self, self->columns[i].kind, &cells[i]);
          g_string_append (self->out, is_last ? "}" : "");
        }
    }
  self->n_rows++;
  if (self->out->len > FLUSH_BYTES)
    flush (self);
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
      gboolean has_text = row != HL_NONE && self->format == HL_OUTPUT_TEXT;

      g_ptr_array_add (texts, has_text ? hl_counter_present (counter, row) : NULL);
      all[n_plain + i] =
          (HlCell){ texts->pdata[i], .real = row == HL_NONE ? NAN : counter->values[row] };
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

static void
write_text_table (HlTableWriter *self)
{
  guint n = 2 * self->n_columns;
  char **texts = (char **) self->texts->pdata;
  g_autofree int *widths = g_new0 (int, n);

  /* A column that is blank in every row keeps a width of 0, and is left out. */
  for (guint i = self->texts->len; i-- > 0;)
    if (i >= n || widths[i] > 0)
      widths[i % n] = MAX (widths[i % n], g_utf8_strlen (texts[i], -1));

  for (guint row = 0; self->n_rows > 0 && row <= self->n_rows; row++)
    {
      for (guint i = 0; i < n; i++)
        if (widths[i] > 0 && self->columns[i / 2].kind != HL_CELL_TEXT)
          append_padded (self->out, texts[row * n + i], widths[i], FALSE);
      /* The first column of text, a name, may be very long: it goes last. */
      for (guint i = n; i-- > 0;)
        if (widths[i] > 0 && self->columns[i / 2].kind == HL_CELL_TEXT)
          append_padded (self->out, texts[row * n + i], widths[i], TRUE);

      while (self->out->len > 0 && self->out->str[self->out->len - 1] == ' ')
        g_string_truncate (self->out, self->out->len - 1);
      g_string_append_c (self->out, '\n');
    }
  g_ptr_array_set_size (self->texts, 0);
}

void
hl_table_writer_end (HlTableWriter *self)
{
  if (self->format == HL_OUTPUT_JSON)
    g_string_append (self->out, self->n_rows > 0 ? "\n  ]" : "]");
  else if (self->format == HL_OUTPUT_TEXT && !self->is_hidden)
    write_text_table (self);
}
