/* Puts the frames of one module into a profile, as functions and locations. */

#pragma once

#include "symbols/elf/hl-debug-info.h"

G_BEGIN_DECLS

typedef struct _HlSymbolizer HlSymbolizer;

/* `binary` may be NULL if frames come from elsewhere. It, and the strings of every frame, must
 * outlive the symbolizer. */
HlSymbolizer *hl_symbolizer_new (HlBuilder *builder, HlBinary *binary, HlId module);
void hl_symbolizer_free (HlSymbolizer *self);

/* Writes a location for each of the frames of an address. */
void hl_symbolizer_intern_frames (HlSymbolizer *self,
                                  guint64 address,
                                  const HlFrame *frames,
                                  guint n_frames,
                                  HlId *locations);

/* Looks the address up in the binary, and appends the HlId of those locations, outermost first. */
void hl_symbolizer_locate (HlSymbolizer *self, guint64 address, GArray *locations);

/* Returns one location, for profiles without stacks: the function that holds an address, at the
 * innermost line there. */
HlId hl_symbolizer_locate_flat (HlSymbolizer *self, guint64 address);
/* Returns the profile's function for one of the binary's symbols. */
HlId hl_symbolizer_find_function (HlSymbolizer *self, const HlSymbol *symbol);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSymbolizer, hl_symbolizer_free)

G_END_DECLS
