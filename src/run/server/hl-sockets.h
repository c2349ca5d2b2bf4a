/* The sockets on which processes wait for clients. They are read from /proc, so nothing is ever
 * connected to. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _HlSockets HlSockets;

/* Reads the TCP and Unix sockets that listen now, and the UDP ones that have no peer. */
HlSockets *hl_sockets_read (void);
void hl_sockets_free (HlSockets *self);

/* Whether a process holds one of them. `ports`, which may be NULL, is an array of guint16, and gets
 * their ports, each once and in rising order. */
gboolean hl_sockets_find (const HlSockets *self, GPid pid, GArray *ports);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSockets, hl_sockets_free)

G_END_DECLS
