/* Takes the frames of a module that Cython has compiled back to the source that was written. */

#pragma once

#include "symbols/elf/hl-debug-info.h"

G_BEGIN_DECLS

typedef struct _HlCython HlCython;

/* `path` is that of the module's binary. */
HlCython *hl_cython_new (const char *path);
void hl_cython_free (HlCython *self);

/* Whether the frame is in code that Cython has generated. */
gboolean hl_is_cython_frame (const HlFrame *frame);
/* Gives such a frame its name in Python and, if the generated C is still there, its place in the
 * .pyx file. Cython's own functions lose their place, so that they count as a library's. The
 * strings last as long as `self`. */
void hl_cython_translate (HlCython *self, HlFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCython, hl_cython_free)

G_END_DECLS
