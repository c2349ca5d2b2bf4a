/* How a long loop notices that its work is no longer wanted. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* So many of the slowest steps, which match regular expressions, take a few milliseconds. */
#define HL_STEPS_BETWEEN_POLLS 256

/* Asks `cancellable`, which may be NULL, at every so many steps of a loop. Step 0 is one of those,
 * so after one loop has stopped, a later loop that counts from 0 never sees its unfinished work. */
static inline gboolean
hl_is_cancelled_at (GCancellable *cancellable, guint step)
{
  return G_UNLIKELY (step % HL_STEPS_BETWEEN_POLLS == 0)
         && g_cancellable_is_cancelled (cancellable);
}

G_END_DECLS
