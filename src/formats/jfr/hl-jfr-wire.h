/* The integers and strings of Flight Recorder's files. */

#pragma once

#include "base/hl-cursor.h"

G_BEGIN_DECLS

typedef struct
{
  HlCursor bytes;
  gboolean is_compressed; /* integers have seven bits in each byte, and not a fixed size */
} HlJfrCursor;

/* Reads an integer whose plain form has `size` bytes. */
static inline guint64
hl_jfr_read_integer (HlJfrCursor *self, gsize size)
{
  guint64 value = 0;

  if (!self->is_compressed || size == 1)
    return hl_cursor_read (&self->bytes, size);
  for (guint shift = 0; shift < 56; shift += 7)
    {
      guint64 byte = hl_cursor_read (&self->bytes, 1);

      value |= (byte & 0x7f) << shift;
      if (byte < 0x80)
        return value;
    }
  /* The ninth byte is the last, so all of its bits count. */
  return value | hl_cursor_read (&self->bytes, 1) << 56;
}

static inline guint64
hl_jfr_read_long (HlJfrCursor *self)
{
  return hl_jfr_read_integer (self, sizeof (guint64));
}

/* Reads the number of items that follow, each of which takes a byte at least. Fails, and returns 0,
 * if they cannot fit. */
guint32 hl_jfr_read_count (HlJfrCursor *self);
void hl_jfr_fail (HlJfrCursor *self);

/* Reads a string, and appends it to `text` unless that is NULL; a very long one is cut short.
 * Returns FALSE if it is only the key of a constant, and then sets `key`. */
gboolean hl_jfr_read_string (HlJfrCursor *self, GString *text, guint64 *key);

G_END_DECLS
