/* Numbers are written as LEB128: seven bits to a byte, whose top bit says that more follow. Each is
 * chosen to be small, and so short. */

#include "sampler/hl-span-log.h"

struct _HlSpanLog
{
  gint64 origin_ns;
  GByteArray *bytes;
};

HlSpanLog *
hl_span_log_new (gint64 origin_ns)
{
  HlSpanLog *self = g_new (HlSpanLog, 1);

  *self = (HlSpanLog){ .origin_ns = origin_ns, .bytes = g_byte_array_new () };
  return self;
}

void
hl_span_log_free (HlSpanLog *self)
{
  g_byte_array_unref (self->bytes);
  g_free (self);
}

static void
put (HlSpanLog *self, guint64 number)
{
  do
    {
      guint8 byte = number & 0x7f;

      number >>= 7;
      if (number != 0)
        byte |= 0x80;
      g_byte_array_append (self->bytes, &byte, 1);
    }
  while (number != 0);
}

static guint64
take (const HlSpanLog *self, gsize *position)
{
  guint64 number = 0;

  for (guint shift = 0;; shift += 7)
    {
      guint8 byte = self->bytes->data[*position];

      (*position)++;
      number |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return number;
    }
}

void
hl_span_log_append (HlSpanLog *self, const HlLoggedSpan *logged)
{
  const HlThreadSpan *span = &logged->span;

  put (self, (guint64) logged->stretch * HL_N_SPAN_KINDS + span->kind);
  put (self, logged->row == HL_NONE ? 0 : logged->row + 1);
  put (self, MAX (span->start_ns - self->origin_ns, 0) / 1000);
  put (self, span->length_ns / 1000);
  put (self, span->spent_ns);
  put (self, span->spent_ns - span->wall_ns);
  put (self, span->gil_ns);
  put (self, span->n_samples);
  if (span->kind != HL_SPAN_BLOCKED)
    {
      put (self, span->held_locks);
      return;
    }
  put (self, span->spent_ns - span->shared_ns);
  put (self, span->n_sleeps);
  put (self, span->call.state);
  put (self, span->call.may_have_peer);
  put (self, (guint) span->call.awaited_tid);
  put (self, span->call.address);
}

gboolean
hl_span_log_read (const HlSpanLog *self, gsize *position, HlLoggedSpan *logged)
{
  HlThreadSpan *span = &logged->span;
  guint64 stretch_and_kind, row_code;

  if (*position == self->bytes->len)
    return FALSE;
  stretch_and_kind = take (self, position);
  row_code = take (self, position);
  *logged = (HlLoggedSpan){ .span.kind = stretch_and_kind % HL_N_SPAN_KINDS,
                            .stretch = stretch_and_kind / HL_N_SPAN_KINDS,
                            .row = row_code == 0 ? HL_NONE : row_code - 1 };
  span->start_ns = self->origin_ns + take (self, position) * 1000;
  span->length_ns = take (self, position) * 1000;
  span->spent_ns = take (self, position);
  span->wall_ns = span->spent_ns - take (self, position);
  span->gil_ns = take (self, position);
  span->n_samples = take (self, position);
  if (span->kind != HL_SPAN_BLOCKED)
    {
      span->held_locks = take (self, position);
      return TRUE;
    }
  span->shared_ns = span->spent_ns - take (self, position);
  span->n_sleeps = take (self, position);
  span->call.state = take (self, position);
  span->call.may_have_peer = take (self, position) != 0;
  span->call.awaited_tid = (int) take (self, position);
  span->call.address = take (self, position);
  return TRUE;
}
