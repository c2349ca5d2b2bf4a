/* Chooses how GTK draws.
 *
 * Without a GPU, GTK would load a software OpenGL, which is slower than cairo and far larger. Only
 * the environment can tell it not to, and the programs that the user runs must not inherit that. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Sets the variables. Call it before there are threads. */
void hl_renderer_choose (void);
/* Unsets them. Call it once GTK has started. */
void hl_renderer_settle (void);

G_END_DECLS
