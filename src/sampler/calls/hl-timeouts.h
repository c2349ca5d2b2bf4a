/* The system calls whose timeout would start anew if they were simply made again. The kernel itself
 * keeps the time that is left of all others, such as poll() and nanosleep(). */

#pragma once

#include "sampler/calls/hl-injection.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 length_ns;
  gint64 result; /* of the call, when the time is up */
  /* If the timeout is a socket's, and not an argument: what the call waits for. Or else all 0. */
  int socket_fd;
  short socket_events;
} HlTimeout;

/* Returns FALSE if the call has no such timeout. */
gboolean hl_timeout_find (const HlTracee *thread, const HlSyscall *call, HlTimeout *timeout);

/* Changes a call so that it waits for `left_ns` at most. One on a socket becomes a ppoll(). */
void hl_timeout_shorten (const HlTracee *thread,
                         const HlTimeout *timeout,
                         gint64 left_ns,
                         HlSyscall *call,
                         HlInjection *injection);

G_END_DECLS
