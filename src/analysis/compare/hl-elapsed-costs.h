/* How much of a parallel run's elapsed time each of the user's functions accounts for. A sum over
 * threads cannot show that: it stays the same however well the work is shared. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  /* The user's innermost function, with the libraries that it calls. Where a stack has none of the
   * user's code, its innermost function. */
  HlId function;
  HlId caller; /* of the innermost helper on the stack; or HL_NONE */
  double cost_ns;
} HlElapsedCost;

/* Whether the graph's costs are times, with stacks, that tell threads or ranks apart. */
gboolean hl_has_elapsed_costs (const HlCallGraph *graph);

/* Returns the set of the names of helpers: the user's functions that several others call for a good
 * part of their cost. Such a one may be serial for one caller and parallel for the next. */
GHashTable *hl_find_helpers (const HlCallGraph *graph);

/* Returns an array of HlElapsedCost, in no order. It takes the critical path if the profile has
 * one, and otherwise each function's time in its busiest thread. `helpers` may be those of another
 * recording of the program. */
GArray *hl_list_elapsed_costs (const HlCallGraph *graph, GHashTable *helpers);

G_END_DECLS
