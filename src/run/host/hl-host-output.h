/* How the standard output of a command is seen, without the command's noticing.
 *
 *   It leads to            The command gets            It is seen by
 *   a regular file         that file                   reading it back at the end
 *   the same, when quiet   a nameless file beside it   likewise
 *   /dev/null              a file in memory            likewise, up to a size
 *   a terminal             another terminal            copying it to the first
 *   a pipe or a socket     another pipe                likewise
 *   any other device       that device                 no means
 */

#pragma once

#include "run/host/hl-host.h"

G_BEGIN_DECLS

typedef struct _HlHostOutput HlHostOutput;

/* `command` must have a transcript, and outlive the result. */
HlHostOutput *hl_host_output_new (const HlHostCommand *command, GError **error);
void hl_host_output_free (HlHostOutput *self);

/* What the command is to have as its standard output; -1 for that of this process. */
int hl_host_output_get_command_fd (const HlHostOutput *self);
/* Whether it is to have that as its standard error too. */
gboolean hl_host_output_takes_errors (const HlHostOutput *self);
/* Call it once the command has started. */
void hl_host_output_close_command_fd (HlHostOutput *self);

/* What to poll for input while the command runs; or -1. */
int hl_host_output_get_poll_fd (const HlHostOutput *self);
/* Call it after each poll. */
void hl_host_output_pass_on (HlHostOutput *self, gboolean has_input);
/* Completes the transcript and the digest, once the command has ended. */
HlOutputCapture hl_host_output_finish (HlHostOutput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlHostOutput, hl_host_output_free)

G_END_DECLS
