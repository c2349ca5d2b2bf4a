/* The newer encodings of a Firefox profile's columns. They suit typed arrays, which have no null.
 */

#include "formats/firefox/hl-firefox-private.h"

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
  { HL_FIREFOX_FRAME_ADDRESS, HL_FIREFOX_FRAME_FLAGS, FRAME_HAS_ADDRESS },
  { HL_FIREFOX_FRAME_LIBRARY, HL_FIREFOX_FRAME_FLAGS, FRAME_HAS_ADDRESS },
  { HL_FIREFOX_FRAME_LINE, HL_FIREFOX_FRAME_FLAGS, FRAME_HAS_LINE },
  { HL_FIREFOX_FUNCTION_RESOURCE, HL_FIREFOX_FUNCTION_FLAGS, FUNCTION_HAS_RESOURCE },
  { HL_FIREFOX_FUNCTION_SOURCE, HL_FIREFOX_FUNCTION_FLAGS, FUNCTION_HAS_SOURCE },
  { HL_FIREFOX_FUNCTION_LINE, HL_FIREFOX_FUNCTION_FLAGS, FUNCTION_HAS_LINE },
};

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
    g_array_index (flags, double, row) = has_flag (flags, row, FRAME_IS_INLINED);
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
  GArray **columns = self->columns;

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
