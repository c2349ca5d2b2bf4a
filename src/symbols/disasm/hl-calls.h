/* Recognises call instructions, for profiles that give only roughly where a call is. */

#pragma once

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

/* FALSE only if the processor is known and no call ends at this address. */
gboolean hl_binary_may_follow_call (const HlBinary *self, guint64 address);

/* Returns an address inside the call to `callee` that returns to one of the `window` bytes from
 * `start`; failing that, inside any call that does; failing that, `start`. */
guint64 hl_binary_find_call (const HlBinary *self, guint64 start, guint64 window, guint64 callee);

G_END_DECLS
