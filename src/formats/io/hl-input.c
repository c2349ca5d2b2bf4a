/* One buffer that is refilled a block at a time, behind whichever converters the first bytes call
 * for. The functions that read are called for each line or record, so they check no arguments. */

#include "formats/io/hl-input.h"

#include <glib/gi18n.h>
#include <string.h>

#include "base/hl-error.h"
#include "formats/io/hl-decompressor.h"

/* Small enough that what the kernel copies is still in the cache when it is parsed. */
#define BLOCK_BYTES (128 << 10)
/* Enough for an archive in an archive, and a byte-order mark on the text inside. */
#define MAX_WRAPPERS 3
#define MAX_MAGIC_BYTES 4

struct _HlInput
{
  GInputStream *source;
  GInputStream *stream;         /* the source, behind any converters */
  HlDecompressor *decompressor; /* the first of them, which the stream owns; nullable */
  GCancellable *cancellable;
  HlInputWatch watch;
  gpointer user_data;

  char *buffer;
  gsize capacity;
  gsize start; /* of the unread bytes */
  gsize end;
  guint64 n_read;

  guint64 line_number;
  gboolean is_unterminated;
  gboolean is_converted;
  gboolean has_ended;
  GError *error;
};

static GConverter *
new_utf16le (void)
{
  return G_CONVERTER (g_charset_converter_new ("UTF-8", "UTF-16LE", NULL));
}

static GConverter *
new_utf16be (void)
{
  return G_CONVERTER (g_charset_converter_new ("UTF-8", "UTF-16BE", NULL));
}

static const struct
{
  const char *magic;
  gboolean drop_magic;
  GConverter *(*new_converter) (void);
} wrappers[] = {
  { .magic = "\x1f\x8b", .drop_magic = FALSE, .new_converter = hl_decompressor_new_gzip },
  { .magic = "\x28\xb5\x2f\xfd", .drop_magic = FALSE, .new_converter = hl_decompressor_new_zstd },
  /* pzstd starts with a frame to be skipped */
  { .magic = "\x50\x2a\x4d\x18", .drop_magic = FALSE, .new_converter = hl_decompressor_new_zstd },
  { .magic = "\xef\xbb\xbf", .drop_magic = TRUE },
  { .magic = "\xff\xfe", .drop_magic = TRUE, .new_converter = new_utf16le },
  { .magic = "\xfe\xff", .drop_magic = TRUE, .new_converter = new_utf16be },
};

/* Takes one wrapper off the stream, if its first bytes show one. Returns whether they do. */
static gboolean
unwrap (HlInput *self)
{
  g_autoptr (GInputStream) plain = self->stream;
  GBufferedInputStream *buffered;
  const char *head;
  gsize length;

  self->stream = g_buffered_input_stream_new_sized (plain, BLOCK_BYTES / 2);
  buffered = G_BUFFERED_INPUT_STREAM (self->stream);
  while (g_buffered_input_stream_get_available (buffered) < MAX_MAGIC_BYTES)
    if (g_buffered_input_stream_fill (buffered, MAX_MAGIC_BYTES, self->cancellable, &self->error)
        <= 0)
      break;
  head = g_buffered_input_stream_peek_buffer (buffered, &length);

  for (guint i = 0; !self->error && i < G_N_ELEMENTS (wrappers); i++)
    {
      gsize magic_length = strlen (wrappers[i].magic);

      if (length < magic_length || memcmp (head, wrappers[i].magic, magic_length) != 0)
        continue;

      self->is_converted = TRUE;
      if (wrappers[i].drop_magic)
        g_input_stream_skip (self->stream, magic_length, NULL, NULL);
      if (wrappers[i].new_converter)
        {
          g_autoptr (GConverter) converter = wrappers[i].new_converter ();

          self->stream = g_converter_input_stream_new (self->stream, converter);
          g_object_unref (buffered);
          if (!self->decompressor && HL_IS_DECOMPRESSOR (converter))
            self->decompressor = HL_DECOMPRESSOR (converter);
        }
      return TRUE;
    }
  return FALSE;
}

HlInput *
hl_input_new (GInputStream *stream,
              HlInputWatch watch,
              gpointer user_data,
              GCancellable *cancellable)
{
  HlInput *self;

  g_return_val_if_fail (G_IS_INPUT_STREAM (stream), NULL);

  self = g_new0 (HlInput, 1);

  self->source = g_object_ref (stream);
  self->stream = g_object_ref (stream);
  self->watch = watch;
  self->user_data = user_data;
  g_set_object (&self->cancellable, cancellable);
  self->buffer = g_malloc0 (HL_INPUT_PADDING);

  for (guint i = 0; i < MAX_WRAPPERS; i++)
    if (!unwrap (self))
      break;
  self->has_ended = self->error != NULL;
  return self;
}

void
hl_input_free (HlInput *self)
{
  g_object_unref (self->stream);
  g_object_unref (self->source);
  g_clear_object (&self->cancellable);
  g_clear_error (&self->error);
  g_free (self->buffer);
  g_free (self);
}

gboolean
hl_check_unpacked_size (guint64 n_unpacked, guint64 n_packed, GError **error)
{
  if (n_unpacked > HL_MAX_UNPACKED_BYTES)
    g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("The profile is larger than %d GiB"),
                 (int) (HL_MAX_UNPACKED_BYTES >> 30));
  else if (n_unpacked > HL_MAX_FREE_UNPACKED_BYTES && n_unpacked / HL_MAX_PACKING_RATIO > n_packed)
    g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("It unpacks to more than %d times its size"),
                 HL_MAX_PACKING_RATIO);
  else
    return TRUE;
  return FALSE;
}

static gboolean
may_continue (HlInput *self)
{
  gint64 position = self->is_converted && G_IS_SEEKABLE (self->source)
                        ? g_seekable_tell (G_SEEKABLE (self->source))
                        : (gint64) self->n_read;

  return hl_check_unpacked_size (self->n_read, hl_input_get_packed_size (self), &self->error)
         && (!self->watch || self->watch (position, self->user_data, &self->error));
}

/* Appends up to a block to the unread bytes. The buffer grows only as real data arrives. */
static gboolean
refill (HlInput *self)
{
  gsize unread = self->end - self->start;
  gsize n = 0;

  if (self->has_ended)
    return FALSE;

  if (self->start > 0)
    memmove (self->buffer, self->buffer + self->start, unread);
  self->start = 0;
  if (unread + BLOCK_BYTES > self->capacity)
    {
      self->capacity = 2 * unread + BLOCK_BYTES;
      self->buffer = g_realloc (self->buffer, self->capacity + HL_INPUT_PADDING);
    }

  if (may_continue (self))
    g_input_stream_read_all (self->stream, self->buffer + unread, BLOCK_BYTES, &n,
                             self->cancellable, &self->error);
  self->end = unread + n;
  self->n_read += n;
  self->has_ended = n < BLOCK_BYTES;
  memset (self->buffer + self->end, 0, HL_INPUT_PADDING);
  return n > 0;
}

const char *
hl_input_peek (HlInput *self, gsize wanted, gsize *length)
{
  while (self->end - self->start < wanted)
    if (!refill (self))
      break;
  *length = self->end - self->start;
  return self->buffer + self->start;
}

gsize
hl_input_skip (HlInput *self, gsize length)
{
  gsize left = length;

  do
    {
      gsize step = MIN (left, self->end - self->start);

      self->start += step;
      left -= step;
    }
  while (left > 0 && refill (self));
  return length - left;
}

const void *
hl_input_read (HlInput *self, gsize length)
{
  gsize available;
  const char *data = hl_input_peek (self, length, &available);

  if (available < length)
    return NULL;
  self->start += length;
  return data;
}

/* Refills until the unread bytes hold a line end, and returns the first; or NULL at the end. */
static inline char *
find_line_end (HlInput *self)
{
  gsize searched = 0;

  do
    {
      gsize unread = self->end - self->start;
      char *found = memchr (self->buffer + self->start + searched, '\n', unread - searched);

      if (G_LIKELY (found))
        return found;
      searched = unread;
      if (searched > HL_MAX_LINE_BYTES && !self->error)
        {
          g_set_error (&self->error, HL_ERROR, HL_ERROR_LIMIT, _ ("A line is longer than %d MiB"),
                       HL_MAX_LINE_BYTES >> 20);
          self->has_ended = TRUE;
        }
    }
  while (refill (self));

  /* A line that a failure cut could end inside a name or a number, and still look whole. */
  if (self->error)
    self->start = self->end;
  return NULL;
}

char *
hl_input_read_line (HlInput *self, gsize *length)
{
  char *stop = find_line_end (self);
  char *line = self->buffer + self->start;

  if (G_LIKELY (stop))
    self->start = stop + 1 - self->buffer;
  else if (self->start < self->end)
    {
      stop = self->buffer + self->end;
      self->start = self->end;
      self->is_unterminated = TRUE;
    }
  else
    return NULL;

  if (stop > line && stop[-1] == '\r')
    stop--;
  *stop = '\0';
  *length = stop - line;
  self->line_number++;
  return line;
}

const char *
hl_input_read_lines (HlInput *self, gsize *length)
{
  gboolean has_line_end = find_line_end (self) != NULL;
  const char *lines = self->buffer + self->start;

  *length = self->end - self->start;
  if (has_line_end)
    *length = (const char *) memrchr (lines, '\n', *length) + 1 - lines;
  self->start += *length;
  return *length > 0 ? lines : NULL;
}

guint64
hl_input_get_line_number (HlInput *self)
{
  return self->line_number;
}

gboolean
hl_input_line_is_unterminated (HlInput *self)
{
  return self->is_unterminated;
}

guint64
hl_input_get_offset (HlInput *self)
{
  return self->n_read - (self->end - self->start);
}

guint64
hl_input_get_packed_size (HlInput *self)
{
  return self->decompressor ? hl_decompressor_get_offset (self->decompressor) : self->n_read;
}

gboolean
hl_input_is_converted (HlInput *self)
{
  return self->is_converted;
}

const GError *
hl_input_get_error (HlInput *self)
{
  return self->error;
}
