/* The distinct places in generated code that a recording has met, in all of its jitdumps. An
 * address is another place whenever other code has come there. */

#pragma once

#include "symbols/jit/hl-jit-symbolizer.h"

G_BEGIN_DECLS

typedef struct _HlJitSites HlJitSites;

HlJitSites *hl_jit_sites_new (void);
void hl_jit_sites_free (HlJitSites *self);

/* Must come before the addresses of each sample. `time_ns` may be HL_JIT_NO_TIME. */
void hl_jit_sites_begin_sample (HlJitSites *self, HlJitDump *dump, guint64 time_ns);
/* Returns the site of an address, or HL_NONE if the dump has no code there. With `is_expected` it
 * gets one even so, as its compiler may not have flushed the record yet. */
HlId hl_jit_sites_intern (HlJitSites *self, guint64 address, gboolean is_expected);

/* Reads the dumps to their present ends, and adds notes on them. It must come before locating. */
void hl_jit_sites_begin_export (HlJitSites *self, HlBuilder *builder);
/* The result has no locations if the dump has no code for the site. */
HlJitFrames hl_jit_sites_locate (HlJitSites *self, HlBuilder *builder, HlId id);

G_END_DECLS
