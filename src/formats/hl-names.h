/* The locations of functions that a file gives by name alone, mangled or not. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct _HlNames HlNames;

HlNames *hl_names_new (HlBuilder *builder);
void hl_names_free (HlNames *self);

/* Each name is decoded once, however often it comes. */
HlId hl_names_locate (HlNames *self, const char *name, gsize length);

/* Decodes the mangled symbol in a frame's name, and keeps what tools put around it, as in
 * "libx.so`_Z1fv+0x1c" or "_Z1fv_[k]". Returns NULL if there is none: unlike hl_demangle(), it
 * leaves alone the names of other languages that look like a compiler's clones. */
char *hl_names_decode (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlNames, hl_names_free)

G_END_DECLS
