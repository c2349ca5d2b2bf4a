/* Turns each of the three encodings into runs of instructions that have one line. */

#include "sampler/python/hl-python-lines.h"

#include "symbols/elf/hl-symbol-table.h"

#define UNIT_BYTES 2
#define NO_LINE_STEP (-128)

/* The kinds of entry from 3.11. Those below the first keep the line. */
enum
{
  KIND_SAME_LINE = 10, /* and the next two add 1 and 2 */
  KIND_WITHOUT_COLUMNS = 13,
  KIND_LONG = 14,
  KIND_NO_LINE = 15,
};

typedef struct
{
  guint64 start;
  guint32 line;
} Run;

static void
add_run (GArray *runs, guint64 start, gint64 line)
{
  Run run = { .start = start, .line = line > 0 && line <= G_MAXINT32 ? line : 0 };

  if (runs->len == 0 || g_array_index (runs, Run, runs->len - 1).line != run.line)
    g_array_append_val (runs, run);
}

/* In 3.9, a pair says after how many bytes the line changes, and by how much. */
static void
decode_steps (GArray *runs, const guint8 *table, gsize size, gint64 line)
{
  guint64 offset = 0;

  add_run (runs, 0, line);
  for (gsize i = 0; i + 1 < size; i += 2)
    {
      offset += table[i];
      line += (gint8) table[i + 1];
      add_run (runs, offset, line);
    }
}

/* In 3.10, a pair gives the length of a run, and the step to its line. */
static void
decode_ranges (GArray *runs, const guint8 *table, gsize size, gint64 line)
{
  guint64 offset = 0;

  for (gsize i = 0; i + 1 < size; i += 2)
    {
      gboolean has_line = (gint8) table[i + 1] != NO_LINE_STEP;

      if (has_line)
        line += (gint8) table[i + 1];
      add_run (runs, offset, has_line ? line : 0);
      offset += table[i];
    }
  add_run (runs, offset, 0);
}

/* A number has six bits in each byte, the lowest first, and its sign in the very lowest. */
static gint64
read_signed (const guint8 *at, const guint8 *end)
{
  guint64 bits = 0;

  for (guint shift = 0; at < end && shift < 36; shift += 6, at++)
    {
      bits |= (guint64) (*at & 0x3f) << shift;
      if (!(*at & 0x40))
        break;
    }
  return bits & 1 ? -(gint64) (bits >> 1) : (gint64) (bits >> 1);
}

/* From 3.11, only the first byte of an entry has its top bit set. It holds the kind and the length.
 */
static void
decode_locations (GArray *runs, const guint8 *table, gsize size, gint64 line)
{
  guint64 offset = 0;

  for (gsize i = 0; i < size; i++)
    {
      guint kind = table[i] >> 3 & 0xf;

      if (!(table[i] & 0x80))
        continue;
      if (kind == KIND_WITHOUT_COLUMNS || kind == KIND_LONG)
        line += read_signed (table + i + 1, table + size);
      else if (kind >= KIND_SAME_LINE && kind != KIND_NO_LINE)
        line += kind - KIND_SAME_LINE;
      add_run (runs, offset, kind == KIND_NO_LINE ? 0 : line);
      offset += (guint64) ((table[i] & 7) + 1) * UNIT_BYTES;
    }
  add_run (runs, offset, 0);
}

GArray *
hl_python_lines_decode (guint minor, const guint8 *table, gsize size, guint32 first_line)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (Run));

  if (minor <= 9)
    decode_steps (runs, table, size, first_line);
  else if (minor == 10)
    decode_ranges (runs, table, size, first_line);
  else
    decode_locations (runs, table, size, first_line);
  return runs;
}

guint32
hl_python_lines_find (const GArray *lines, guint64 offset)
{
  guint n = hl_count_at_or_below (lines->data, lines->len, sizeof (Run), offset);

  return n > 0 ? g_array_index (lines, Run, n - 1).line : 0;
}
