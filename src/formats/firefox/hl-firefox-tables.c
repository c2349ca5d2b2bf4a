/* Reads cells, and undoes the newer encodings of columns. Those suit typed arrays, which have no
 * null, so they have flags and offsets in its place. */

#include "formats/firefox/hl-firefox-tables.h"

#include <math.h>

#define FRAME_IS_INLINED (1 << 0)
#define FRAME_HAS_ADDRESS (1 << 1)
#define FRAME_HAS_LINE (1 << 4)
#define FUNCTION_HAS_RESOURCE (1 << 2)
#define FUNCTION_HAS_SOURCE (1 << 3)
#define FUNCTION_HAS_LINE (1 << 4)

/* A cell of these columns means something only if its row has the flag. */
static const struct
{
  HlFirefoxColumn column;
  HlFirefoxColumn flags;
  guint flag;
} optional_columns[] = {
  { .column = HL_FIREFOX_FRAME_ADDRESS,
    .flags = HL_FIREFOX_FRAME_FLAGS,
    .flag = FRAME_HAS_ADDRESS },
  { .column = HL_FIREFOX_FRAME_LIBRARY,
    .flags = HL_FIREFOX_FRAME_FLAGS,
    .flag = FRAME_HAS_ADDRESS },
  { .column = HL_FIREFOX_FRAME_LINE, .flags = HL_FIREFOX_FRAME_FLAGS, .flag = FRAME_HAS_LINE },
  { .column = HL_FIREFOX_FUNCTION_RESOURCE,
    .flags = HL_FIREFOX_FUNCTION_FLAGS,
    .flag = FUNCTION_HAS_RESOURCE },
  { .column = HL_FIREFOX_FUNCTION_SOURCE,
    .flags = HL_FIREFOX_FUNCTION_FLAGS,
    .flag = FUNCTION_HAS_SOURCE },
  { .column = HL_FIREFOX_FUNCTION_LINE,
    .flags = HL_FIREFOX_FUNCTION_FLAGS,
    .flag = FUNCTION_HAS_LINE },
};

const GArray *
hl_firefox_get_column (const HlFirefoxThread *thread, HlFirefoxColumn column)
{
  const GArray *own = thread->tables.columns[column];

  return own ? own : thread->process->shared.columns[column];
}

double
hl_firefox_get_number (const HlFirefoxThread *thread, HlFirefoxColumn column, HlId row)
{
  const GArray *cells = hl_firefox_get_column (thread, column);

  return cells && row < cells->len ? g_array_index (cells, double, row) : NAN;
}

HlId
hl_firefox_get_index (const HlFirefoxThread *thread, HlFirefoxColumn column, HlId row)
{
  double number = hl_firefox_get_number (thread, column, row);

  return number >= 0 && number <= G_MAXINT32 ? (HlId) number : HL_NONE;
}

const char *
hl_firefox_get_string (const HlFirefoxThread *thread, HlFirefoxColumn column, HlId row)
{
  const GPtrArray *strings =
      thread->tables.strings ? thread->tables.strings : thread->process->shared.strings;
  HlId index = hl_firefox_get_index (thread, column, row);

  return strings && index < strings->len ? strings->pdata[index] : NULL;
}

static gboolean
has_flag (const GArray *flags, guint row, guint flag)
{
  double bits = row < flags->len ? g_array_index (flags, double, row) : 0;

  return bits >= 0 && bits <= G_MAXUINT32 && ((guint32) bits & flag) != 0;
}

static void
clear_unflagged_cells (GArray *column, const GArray *flags, guint flag)
{
  for (guint row = 0; column && flags && row < column->len; row++)
    if (!has_flag (flags, row, flag))
      g_array_index (column, double, row) = NAN;
}

static GArray *
decode_depths (GArray *flags)
{
  for (guint row = 0; row < flags->len; row++)
    g_array_index (flags, double, row) = has_flag (flags, row, FRAME_IS_INLINED) ? 1 : 0;
  return flags;
}

/* An offset says how many rows earlier the prefix is, and is 0 for a root. */
static GArray *
decode_prefixes (GArray *offsets)
{
  for (guint row = 0; row < offsets->len; row++)
    {
      double *cell = &g_array_index (offsets, double, row);

      if (*cell == 0)
        *cell = NAN;
      else if (*cell >= 1 && *cell <= row)
        *cell = row - *cell;
      else
        *cell = row; /* which is reported as damage */
    }
  return offsets;
}

void
hl_firefox_tables_decode (HlFirefoxTables *self)
{
  GArray **columns;

  g_return_if_fail (self != NULL);

  columns = self->columns;

  for (guint i = 0; i < G_N_ELEMENTS (optional_columns); i++)
    clear_unflagged_cells (columns[optional_columns[i].column], columns[optional_columns[i].flags],
                           optional_columns[i].flag);
  if (columns[HL_FIREFOX_FRAME_FLAGS] && !columns[HL_FIREFOX_FRAME_DEPTH])
    columns[HL_FIREFOX_FRAME_DEPTH] =
        decode_depths (g_steal_pointer (&columns[HL_FIREFOX_FRAME_FLAGS]));
  if (columns[HL_FIREFOX_STACK_PREFIX_OFFSET] && !columns[HL_FIREFOX_STACK_PREFIX])
    columns[HL_FIREFOX_STACK_PREFIX] =
        decode_prefixes (g_steal_pointer (&columns[HL_FIREFOX_STACK_PREFIX_OFFSET]));
}
