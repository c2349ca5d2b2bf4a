/* Decodes strings, each of which starts with a byte that says how it is stored. */

#include "formats/jfr/hl-jfr-wire.h"

/* A class's name is repeated in that of each method, so a long one would multiply. */
#define MAX_STRING_LENGTH 4096

typedef enum
{
  ENCODING_NULL,
  ENCODING_EMPTY,
  ENCODING_CONSTANT,
  ENCODING_UTF8,
  ENCODING_UTF16,
  ENCODING_LATIN1,
} Encoding;

void
hl_jfr_fail (HlJfrCursor *self)
{
  self->bytes.at = self->bytes.end;
  self->bytes.has_failed = TRUE;
}

guint32
hl_jfr_read_count (HlJfrCursor *self)
{
  guint32 count = hl_jfr_read_integer (self, sizeof (guint32));

  if (count <= hl_cursor_get_left (&self->bytes))
    return count;
  hl_jfr_fail (self);
  return 0;
}

/* `unit` is one of UTF-16. `high` holds the first half of a pair until the second comes. */
static void
append_unit (GString *text, gunichar2 unit, gunichar2 *high)
{
  gunichar2 first = *high;

  *high = 0;
  if (unit >= 0xd800 && unit < 0xdc00)
    *high = unit;
  else if (unit < 0xdc00 || unit >= 0xe000)
    g_string_append_unichar (text, unit);
  else if (first)
    g_string_append_unichar (text, 0x10000 + ((first - 0xd800) << 10) + (unit - 0xdc00));
}

/* The JVM's own kind of UTF-8 encodes each half of a pair by itself, in three bytes. */
static void
append_utf8 (GString *text, const guint8 *bytes, gsize length)
{
  gunichar2 high = 0;

  for (gsize i = 0; i < length; i++)
    if (bytes[i] == 0xed && i + 2 < length)
      {
        append_unit (text, 0xd000 | (bytes[i + 1] & 0x3f) << 6 | (bytes[i + 2] & 0x3f), &high);
        i += 2;
      }
    else
      g_string_append_c (text, bytes[i]);
}

static void
read_utf16 (HlJfrCursor *self, GString *text)
{
  guint32 length = hl_jfr_read_count (self);
  gunichar2 high = 0;

  for (guint32 i = 0; i < length; i++)
    {
      gunichar2 unit = hl_jfr_read_integer (self, sizeof unit);

      if (text && i < MAX_STRING_LENGTH)
        append_unit (text, unit, &high);
    }
}

static void
read_bytes (HlJfrCursor *self, Encoding encoding, GString *text)
{
  guint32 length = hl_jfr_read_count (self);
  const guint8 *bytes = hl_cursor_take (&self->bytes, length, 1);

  if (!text || !bytes)
    return;
  length = MIN (length, MAX_STRING_LENGTH);
  if (encoding == ENCODING_UTF8)
    append_utf8 (text, bytes, length);
  else
    for (guint32 i = 0; i < length; i++)
      g_string_append_unichar (text, bytes[i]);
}

gboolean
hl_jfr_read_string (HlJfrCursor *self, GString *text, guint64 *key)
{
  Encoding encoding = hl_cursor_read (&self->bytes, 1);

  switch (encoding)
    {
    case ENCODING_NULL:
    case ENCODING_EMPTY:
      break;
    case ENCODING_CONSTANT:
      *key = hl_jfr_read_long (self);
      return FALSE;
    case ENCODING_UTF16:
      read_utf16 (self, text);
      break;
    case ENCODING_UTF8:
    case ENCODING_LATIN1:
      read_bytes (self, encoding, text);
      break;
    default:
      hl_jfr_fail (self);
    }
  return TRUE;
}
