/* Gives this process standard streams like the user's, pipes or terminals, and carries what goes
 * through them over a channel. A program so buffers its output as it would on the user's machine.
 */

#pragma once

#include "run/remote/hl-channel.h"
#include "run/remote/hl-remote-order.h"

G_BEGIN_DECLS

typedef struct _HlServedStreams HlServedStreams;

/* The channel must outlive them. */
HlServedStreams *
hl_served_streams_new (const HlRemoteStreams *wanted, HlChannel *channel, GError **error);
void hl_served_streams_free (HlServedStreams *self);

/* As hl_channel_exchange(), and it also carries what there is to carry. */
void hl_served_streams_exchange (HlServedStreams *self);
/* Takes the body of an HL_MESSAGE_INPUT. */
void hl_served_streams_add_input (HlServedStreams *self, GBytes *input);
/* Sends what is left of the output, once the program has ended. */
void hl_served_streams_flush (HlServedStreams *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlServedStreams, hl_served_streams_free)

G_END_DECLS
