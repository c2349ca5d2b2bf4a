/* Reads the pstats of Python's sampling profiler, for hl-pstats.c. */

#pragma once

#include "formats/hl-format.h"

G_BEGIN_DECLS

#define HL_PSTATS_SAMPLED_MARKER "__sampled__"

/* Returns FALSE, having added nothing, if the data is of another profiler. Otherwise `damage_at` is
 * the byte at which reading had to stop, or 0. */
gboolean
hl_pstats_load_sampled (HlLoadContext *context, const char *data, gsize length, gsize *damage_at);

G_END_DECLS
