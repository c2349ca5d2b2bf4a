/* Puts the code of one jitdump into a profile, as functions and locations. */

#pragma once

#include "model/hl-builder.h"
#include "symbols/jit/hl-jit-dump.h"

G_BEGIN_DECLS

typedef struct _HlJitSymbolizer HlJitSymbolizer;

/* The frames of one address. */
typedef struct
{
  HlId locations[2]; /* a function, and one that was inlined into it */
  guint n_locations;
  gboolean is_plumbing; /* it is a part of its caller, and worth a frame only if that is unknown */
} HlJitFrames;

/* The dump must outlive the symbolizer. */
HlJitSymbolizer *hl_jit_symbolizer_new (HlJitDump *dump);
void hl_jit_symbolizer_free (HlJitSymbolizer *self);

/* `code` is the one that hl_jit_dump_find() has found at `address`. */
HlJitFrames
hl_jit_symbolizer_locate (HlJitSymbolizer *self, HlBuilder *builder, HlId code, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJitSymbolizer, hl_jit_symbolizer_free)

G_END_DECLS
