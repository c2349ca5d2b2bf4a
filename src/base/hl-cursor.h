/* Reads binary fields from memory. Past the end it yields zeros, and remembers that it failed. */

#pragma once

#include <glib.h>
#include <string.h>

G_BEGIN_DECLS

typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gboolean is_big_endian;
  gboolean has_failed;
} HlCursor;

static inline HlCursor
hl_cursor_new (gconstpointer data, gsize length, gboolean is_big_endian)
{
  return (HlCursor){ .at = data,
                     .end = (const guint8 *) data + length,
                     .is_big_endian = is_big_endian };
}

static inline gsize
hl_cursor_get_left (const HlCursor *self)
{
  return self->end - self->at;
}

/* Returns the next `count` items of `size` bytes, or NULL. */
static inline const guint8 *
hl_cursor_take (HlCursor *self, guint64 count, gsize size)
{
  const guint8 *data = self->at;
  guint64 length;

  if (G_UNLIKELY (__builtin_mul_overflow (count, size, &length)
                  || length > hl_cursor_get_left (self) || (length == 0 && self->has_failed)))
    {
      self->at = self->end;
      self->has_failed = TRUE;
      return NULL;
    }
  self->at += length;
  return data;
}

/* Reads an unsigned number of 1 to 8 bytes. */
static inline guint64
hl_cursor_read (HlCursor *self, gsize size)
{
  const guint8 *data = hl_cursor_take (self, 1, size);
  guint64 value = 0;

  if (data)
    memcpy (&value, data, size);
  return self->is_big_endian ? GUINT64_FROM_BE (value) >> (64 - 8 * size) : GUINT64_FROM_LE (value);
}

/* Reads the number that starts `offset` bytes ahead. */
static inline guint64
hl_cursor_peek (HlCursor self, guint64 offset, gsize size)
{
  hl_cursor_take (&self, offset, 1);
  return hl_cursor_read (&self, size);
}

G_END_DECLS
