/* Binary search in an array that is in order of time. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

static inline guint
hl_count_rows_before (const GArray *rows, gsize row_size, gsize time_offset, gint64 time)
{
  guint low = 0, high = rows->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (G_STRUCT_MEMBER (gint64, rows->data + middle * row_size, time_offset) < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* How many rows of a GArray of `type` have a `member` that is less than `time`. */
#define hl_count_before(rows, type, member, time)                                                  \
  hl_count_rows_before (rows, sizeof (type), offsetof (type, member), time)

G_END_DECLS
