/* A channel to the helper hotline-remote: on a host, by way of the user's ssh, or on this machine.
 * ssh asks its questions on the run's terminal, and none where there is none. These calls block. */

#pragma once

#include "run/hl-run-controls.h"
#include "run/hl-run-result.h"
#include "run/remote/hl-channel.h"

G_BEGIN_DECLS

typedef struct _HlConnection HlConnection;

/* Whether ssh would take it for a host's name, and for nothing more. */
gboolean hl_connection_is_host_name (const char *text);

/* `host` is empty for this machine. Returns NULL after failing the result with what to do. */
HlConnection *
hl_connection_open (const char *host, const HlRunControls *controls, HlRunResult *result);
HlChannel *hl_connection_get_channel (HlConnection *self);
/* Sends what is queued, and waits a little for the helper to end. */
void hl_connection_free (HlConnection *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlConnection, hl_connection_free)

G_END_DECLS
