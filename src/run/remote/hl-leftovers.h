/* Keeps track of all that the helper on a host starts, so that nothing can escape Stop there. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Forks, and returns in the child. The parent adopts every process that loses its own, and exits as
 * the child does. Call it before there are any threads. */
void hl_leftovers_adopt (void);
/* Kills the descendants of both, and waits until they are gone. */
void hl_leftovers_end (void);

G_END_DECLS
