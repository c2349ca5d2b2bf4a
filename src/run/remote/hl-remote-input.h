/* Reads what the user types or pipes in, for a program on a host. It reads no further ahead than
 * one message. */

#pragma once

#include "run/remote/hl-channel.h"

G_BEGIN_DECLS

typedef struct _HlRemoteInput HlRemoteInput;

/* `terminal_fd` is as in HlHostCommand. Make it only once ssh has asked its questions. */
HlRemoteInput *hl_remote_input_new (int terminal_fd);
void hl_remote_input_free (HlRemoteInput *self);

/* The descriptor to wait for; -1 while nothing should be read. */
int hl_remote_input_get_fd (const HlRemoteInput *self);
/* Call it when that is ready. Returns FALSE if the user has pressed Ctrl+C. */
gboolean hl_remote_input_pass_on (HlRemoteInput *self, HlChannel *channel);
void hl_remote_input_note_taken (HlRemoteInput *self);

G_END_DECLS
