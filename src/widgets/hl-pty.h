/* A pseudo-terminal that never holds up the programs that write to it.
 *
 * A terminal widget reads only as fast as it draws, and that wait would be in their profiles. Here
 * a thread takes all output at once, and the widget gets the latest of it at a pace that it can
 * show. It belongs to the main thread. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _HlPty HlPty;
typedef void (*HlPtyShow) (gpointer owner, const char *text, gsize length);

/* Sets `program_fd` to the programs' side, which the caller closes. */
HlPty *hl_pty_new (HlPtyShow show, gpointer owner, int *program_fd, GError **error);
void hl_pty_free (HlPty *self);

void hl_pty_set_size (HlPty *self, int rows, int columns);
/* Sends the programs what the user typed. */
void hl_pty_type (HlPty *self, const char *text, gsize length);

G_END_DECLS
