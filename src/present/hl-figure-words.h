/* Says in a word or two what a figure is. One run has several times, which differ by right: on the
 * clock, on processors, and in its profile. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

/* What a graph's costs are, as in "processor time", "sampled time" or "Ir". It is borrowed. */
const char *hl_call_graph_name_cost (const HlCallGraph *self);
/* As in "191 ms sampled time" or "12.4 M Ir". */
char *hl_present_named_cost (double cost, HlUnit unit, const char *name);
/* As in "319 ms elapsed". */
char *hl_present_elapsed (double time_ns);
/* The heading of a table of functions, as in "Cost of each function: sampled time". */
char *hl_present_function_costs (const HlCallGraph *graph);

G_END_DECLS
