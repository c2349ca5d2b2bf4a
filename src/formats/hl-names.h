/* Turns the names that a file gives, mangled or not, into functions and locations. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* Each interns a function under its demangled name, and keeps the given name as its symbol.
 * `distinction` is as for hl_builder_intern_function().
 *
 * The first is for a name straight from a symbol table, and also drops the suffixes of a compiler's
 * clones. The second is for a name that a tool may have decoded or decorated already, or that is of
 * another language: it changes only what hl_names_decode() does. */
HlId hl_names_intern_symbol (HlBuilder *builder, HlFunction function, guint64 distinction);
HlId hl_names_intern_function (HlBuilder *builder, HlFunction function, guint64 distinction);

/* A cache of the locations of functions that are known by name alone. */
typedef struct _HlNames HlNames;

HlNames *hl_names_new (HlBuilder *builder);
void hl_names_free (HlNames *self);

/* Returns the location of the function with this name, which is decoded only the first time. */
HlId hl_names_locate (HlNames *self, const char *name, gsize length);

/* Decodes the mangled symbol in a frame's name, and keeps what tools put around it, as in
 * "libx.so`_Z1fv+0x1c" or "_Z1fv_[k]". Returns NULL if there is none: unlike hl_demangle(), it
 * leaves alone the names of other languages that look like a compiler's clones. */
char *hl_names_decode (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlNames, hl_names_free)

G_END_DECLS
