/* After the header, each record is a tag and then fields in the byte order of the program. */

#include "formats/gprof/hl-gmon-records.h"

#include <string.h>

#include "base/hl-cursor.h"

#define HEADER_BYTES 20
#define VERSION_OFFSET 4

enum
{
  TAG_HISTOGRAM,
  TAG_ARC,
  TAG_BLOCK_COUNTS,
};

static void
read_histogram (HlGmon *self, HlCursor *cursor, guint pointer_size)
{
  HlGmonHistogram histogram = { 0 };
  const guint8 *dimension;

  histogram.low = hl_cursor_read (cursor, pointer_size);
  histogram.high = hl_cursor_read (cursor, pointer_size);
  histogram.n_bins = hl_cursor_read (cursor, 4);
  histogram.rate = hl_cursor_read (cursor, 4);
  dimension = cursor->at;
  hl_cursor_take (cursor, sizeof histogram.dimension, 1);
  cursor->has_failed |= histogram.rate == 0 || histogram.high < histogram.low;
  if (cursor->has_failed)
    return;

  /* The last byte is a letter that stands for the name. */
  memcpy (histogram.dimension, dimension, sizeof histogram.dimension - 1);
  histogram.bins = cursor->at;
  histogram.n_bins_present = MIN (histogram.n_bins, hl_cursor_get_left (cursor) / 2);
  hl_cursor_take (cursor, histogram.n_bins, 2);
  g_array_append_val (self->histograms, histogram);
}

static void
read_arc (HlGmon *self, HlCursor *cursor, guint pointer_size)
{
  HlGmonArc arc;

  arc.from = hl_cursor_read (cursor, pointer_size);
  arc.self = hl_cursor_read (cursor, pointer_size);
  arc.count = hl_cursor_read (cursor, 4);
  if (!cursor->has_failed)
    g_array_append_val (self->arcs, arc);
}

/* gprof expects a count of 32 bits here, and glibc writes one as wide as a pointer. No block is at
 * an address whose low half is zero, and that tells them apart. */
static void
skip_block_counts (HlCursor *cursor, guint pointer_size)
{
  HlCursor wide = *cursor;
  guint64 count = hl_cursor_read (&wide, pointer_size);

  if (wide.has_failed || count > G_MAXUINT32)
    count = hl_cursor_read (cursor, 4);
  else
    *cursor = wide;
  hl_cursor_take (cursor, count, (gsize) 2 * pointer_size);
}

void
hl_gmon_parse (HlGmon *self, GBytes *bytes, guint pointer_size)
{
  gsize length;
  const guint8 *data;
  HlCursor cursor;

  g_return_if_fail (self != NULL);
  g_return_if_fail (bytes != NULL && g_bytes_get_size (bytes) >= HL_GMON_LEAST_BYTES);

  data = g_bytes_get_data (bytes, &length);
  /* The version is 1, so its first byte tells the byte order. */
  cursor = hl_cursor_new (data, length, data[VERSION_OFFSET] == 0);

  *self = (HlGmon){
    .is_big_endian = cursor.is_big_endian,
    .histograms = g_array_new (FALSE, FALSE, sizeof (HlGmonHistogram)),
    .arcs = g_array_new (FALSE, FALSE, sizeof (HlGmonArc)),
  };
  hl_cursor_take (&cursor, HEADER_BYTES, 1);
  while (hl_cursor_get_left (&cursor) > 0 && !cursor.has_failed)
    {
      gsize offset = cursor.at - data;
      guint64 tag = hl_cursor_read (&cursor, 1);

      if (tag == TAG_HISTOGRAM)
        read_histogram (self, &cursor, pointer_size);
      else if (tag == TAG_ARC)
        read_arc (self, &cursor, pointer_size);
      else if (tag == TAG_BLOCK_COUNTS)
        skip_block_counts (&cursor, pointer_size);
      else
        cursor.has_failed = TRUE;
      if (cursor.has_failed)
        self->damage_offset = offset;
    }
}

void
hl_gmon_clear (HlGmon *self)
{
  g_clear_pointer (&self->histograms, g_array_unref);
  g_clear_pointer (&self->arcs, g_array_unref);
}

guint
hl_gmon_get_count (const HlGmon *self, const HlGmonHistogram *histogram, guint32 bin)
{
  HlCursor cursor = hl_cursor_new (histogram->bins + 2 * (gsize) bin, 2, self->is_big_endian);

  return hl_cursor_read (&cursor, 2);
}
