/* The sampler stands between the program and whoever started it. The relay passes on the signals
 * that were sent to the sampler alone, and not those that reached the program as well.
 */

#pragma once

#include <glib.h>
#include <signal.h>

G_BEGIN_DECLS

typedef struct _HlRelay HlRelay;

/* The signals that every thread of the sampler must block, and that the tracer reads. */
void hl_relay_fill_signals (sigset_t *signals);

/* Making a relay forks, so do it before any thread is started, and with those signals blocked.
 * `private_fd` is not left open in the fork. */
HlRelay *hl_relay_new (GPid program, int private_fd);
void hl_relay_free (HlRelay *self);

/* Makes another process the program, as when that has become a daemon. */
void hl_relay_set_program (HlRelay *self, GPid program);
/* Sends a signal that the sampler got to the program, unless the program has got it too. */
void hl_relay_pass_on (HlRelay *self, int number);

/* Lets a blocked signal take its default effect on this process. */
void hl_relay_take_default_action (int number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRelay, hl_relay_free)

G_END_DECLS
