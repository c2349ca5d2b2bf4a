/* A message is its kind and the length of its body, as two little-endian numbers of 32 bits, and
 * then that body. */

#include "run/remote/hl-channel.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

#define TICK_MS 100
#define CONGESTED_BYTES (1 << 18)

typedef struct
{
  guint32 kind;
  guint32 length;
} Header;

struct _HlChannel
{
  int read_fd;
  int write_fd;
  GByteArray *arrived;
  GByteArray *queued;
  gboolean is_lost;
};

void
hl_message_clear (HlMessage *self)
{
  g_clear_pointer (&self->body, g_bytes_unref);
}

GVariant *
hl_message_read_value (const HlMessage *self, const char *type)
{
  return g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (type), self->body, FALSE));
}

HlChannel *
hl_channel_new (int read_fd, int write_fd)
{
  HlChannel *self = g_new (HlChannel, 1);

  *self = (HlChannel){ .read_fd = read_fd,
                       .write_fd = write_fd,
                       .arrived = g_byte_array_new (),
                       .queued = g_byte_array_new () };
  g_unix_set_fd_nonblocking (read_fd, TRUE, NULL);
  g_unix_set_fd_nonblocking (write_fd, TRUE, NULL);
  return self;
}

void
hl_channel_free (HlChannel *self)
{
  close (self->read_fd);
  close (self->write_fd);
  g_byte_array_unref (self->arrived);
  g_byte_array_unref (self->queued);
  g_free (self);
}

void
hl_channel_send (HlChannel *self, HlMessageKind kind, gconstpointer data, gsize length)
{
  Header header = { .kind = GUINT32_TO_LE (kind), .length = GUINT32_TO_LE (length) };

  g_return_if_fail (self != NULL && length <= HL_CHANNEL_MAX_MESSAGE_BYTES);

  if (self->is_lost)
    return;
  g_byte_array_append (self->queued, (const guint8 *) &header, sizeof header);
  if (length > 0)
    g_byte_array_append (self->queued, data, length);
}

void
hl_channel_send_value (HlChannel *self, HlMessageKind kind, GVariant *value)
{
  g_autoptr (GVariant) held = g_variant_ref_sink (value);

  hl_channel_send (self, kind, g_variant_get_data (held), g_variant_get_size (held));
}

static void
read_some (HlChannel *self)
{
  guint8 buffer[HL_CHANNEL_CHUNK_BYTES];
  gssize n = read (self->read_fd, buffer, sizeof buffer);

  if (n > 0)
    g_byte_array_append (self->arrived, buffer, n);
  else if (n == 0 || (errno != EAGAIN && errno != EINTR))
    self->is_lost = TRUE;
}

/* After a failure it is for reading to find the end, since the other side's last words may still
 * be on their way. */
static void
write_some (HlChannel *self)
{
  gssize n = send (self->write_fd, self->queued->data, self->queued->len, MSG_NOSIGNAL);

  if (n < 0 && errno == ENOTSOCK)
    n = write (self->write_fd, self->queued->data, self->queued->len);
  if (n > 0)
    g_byte_array_remove_range (self->queued, 0, n);
  else if (errno != EAGAIN && errno != EINTR)
    g_byte_array_set_size (self->queued, 0);
}

void
hl_channel_exchange (HlChannel *self, GPollFD *others, guint n_others)
{
  g_autofree GPollFD *fds = g_new (GPollFD, n_others + 2);
  GPollFD *reading = &fds[n_others], *writing = &fds[n_others + 1];
  gboolean has_more = !self->is_lost && self->queued->len > 0;

  for (guint i = 0; i < n_others; i++)
    fds[i] = (GPollFD){ .fd = others[i].fd, .events = others[i].events };
  *reading = (GPollFD){ .fd = self->is_lost ? -1 : self->read_fd, .events = G_IO_IN };
  *writing = (GPollFD){ .fd = has_more ? self->write_fd : -1, .events = G_IO_OUT };
  g_poll (fds, n_others + 2, TICK_MS);
  for (guint i = 0; i < n_others; i++)
    others[i].revents = fds[i].revents;
  if (reading->revents)
    read_some (self);
  if (writing->revents)
    write_some (self);
}

gboolean
hl_channel_receive (HlChannel *self, HlMessage *message)
{
  Header header;
  guint32 length;

  hl_message_clear (message);
  if (self->arrived->len < sizeof header)
    return FALSE;
  memcpy (&header, self->arrived->data, sizeof header);
  length = GUINT32_FROM_LE (header.length);
  /* Something else has written to the stream, and nothing after that can be trusted. */
  if (length > HL_CHANNEL_MAX_MESSAGE_BYTES)
    self->is_lost = TRUE;
  if (length > self->arrived->len - sizeof header)
    return FALSE;
  message->kind = GUINT32_FROM_LE (header.kind);
  message->body = g_bytes_new (self->arrived->data + sizeof header, length);
  g_byte_array_remove_range (self->arrived, 0, sizeof header + length);
  return TRUE;
}

char *
hl_channel_receive_line (HlChannel *self)
{
  const GByteArray *arrived = self->arrived;
  const guint8 *end = arrived->len > 0 ? memchr (arrived->data, '\n', arrived->len) : NULL;
  char *line;

  if (!end)
    return NULL;
  line = g_strndup ((const char *) arrived->data, end - arrived->data);
  g_byte_array_remove_range (self->arrived, 0, end - arrived->data + 1);
  return line;
}

gboolean
hl_channel_is_lost (const HlChannel *self)
{
  return self->is_lost;
}

void
hl_channel_abandon (HlChannel *self)
{
  self->is_lost = TRUE;
}

gboolean
hl_channel_is_congested (const HlChannel *self)
{
  return !self->is_lost && self->queued->len > CONGESTED_BYTES;
}

void
hl_channel_hang_up (HlChannel *self, gint64 patience_us)
{
  gint64 deadline_us = g_get_monotonic_time () + patience_us;

  while (!self->is_lost && g_get_monotonic_time () < deadline_us)
    {
      if (self->queued->len == 0)
        shutdown (self->write_fd, SHUT_WR);
      g_byte_array_set_size (self->arrived, 0);
      hl_channel_exchange (self, NULL, 0);
    }
}
