/* Keeps the names in a hash table, since a file may choose any numbers for them. */

#include "formats/callgrind/hl-callgrind-names.h"

#include "formats/io/hl-scan.h"

/* Names without a number are kept under the address of their text, with this bit. */
#define UNNUMBERED (G_GUINT64_CONSTANT (1) << 63)

static inline gboolean
number_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  return ((const HlCallgrindName *) rows)[id].number == *(const guint64 *) key;
}

/* Returns where the "'2" or "'caller" after a function's name starts, or `end`. */
static const char *
find_context (const char *text, const char *end)
{
  for (const char *p = text + 1; p < end && (p = memchr (p, '\'', end - p)); p++)
    if (!strchr ("<& ", p[-1])) /* as in "<'a>", where the quote starts a lifetime of Rust */
      return p;
  return end;
}

HlCallgrindName *
hl_callgrind_names_read (HlCallgrindNames *self,
                         HlBuilder *builder,
                         const char *text,
                         const char *end,
                         HlCallgrindNameStyle style)
{
  const char *p = text + 1;
  const char *name = NULL;
  guint64 number = 0;
  gboolean is_numbered = *text == '(' && hl_scan_decimal (&p, &number) && *p == ')';
  HlId row;

  if (is_numbered)
    text = MIN (hl_skip_blanks (p + 1), end);
  if (text < end || !is_numbered)
    name = hl_builder_intern_string (
        builder, text, (style == HL_NAME_WHOLE ? end : find_context (text, end)) - text);
  if (!is_numbered)
    number = UNNUMBERED | (guintptr) name;

  row = hl_id_table_intern (&self->index, hl_hash_pair (number, 0), number_equal, self->rows,
                            &number, name ? self->n_rows : HL_NONE);
  if (row == HL_NONE)
    return NULL;
  if (row == self->n_rows)
    {
      /* The array is full at each power of two. */
      if ((row & (row - 1)) == 0)
        self->rows = g_renew (HlCallgrindName, self->rows, MAX (1, 2 * (gsize) row));
      self->rows[self->n_rows++].text = NULL;
    }
  if (name && self->rows[row].text != name)
    self->rows[row] = (HlCallgrindName){ .number = number, .text = name, .id = HL_NONE };
  return &self->rows[row];
}

void
hl_callgrind_names_clear (HlCallgrindNames *self)
{
  g_free (self->rows);
  hl_id_table_clear (&self->index);
}
