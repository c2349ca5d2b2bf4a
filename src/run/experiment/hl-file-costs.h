/* Shares a profile's cost out among the source files that were compiled. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

/* Returns a cost for each of `sources`, an array of real paths. A file's options also decide the
 * cost of what it takes from headers, inlined or not, and of the library calls that the compiler
 * puts in. So code of none of the files counts for the nearest caller that is in one. Among arcs,
 * that includes what such code calls back: the costs serve a choice, and are not to be shown. */
double *hl_file_costs_new (const HlCallGraph *graph, const GPtrArray *sources);

G_END_DECLS
