/* Sums of cost by id, in a hash table: most locations, functions and stacks have none. */

#pragma once

#include "base/hl-id-table.h"

G_BEGIN_DECLS

GHashTable *hl_sums_new (void);
void hl_sums_add (GHashTable *sums, HlId id, double cost);
/* Removes the greatest sum, and returns it and its id; 0 and HL_NONE if there is none. */
double hl_sums_take_greatest (GHashTable *sums, HlId *id);

G_END_DECLS
