/* The cost of one kind of library call, by the user's lines that make it and by what they call. */

#pragma once

#include "analysis/findings/hl-entries.h"

G_BEGIN_DECLS

typedef struct
{
  double total;
  /* The finding's place is the costliest line of the costliest function, and not of all. That suits
   * cost which spreads over the lines of a loop. */
  gboolean goes_by_function;
  GHashTable *by_site;  /* sums by location */
  GHashTable *by_entry; /* sums by the id of an entry's name */
} HlTally;

HlTally hl_tally_new (void);
void hl_tally_clear (HlTally *self);

/* `site` and `entry` may be HL_NONE. */
void hl_tally_add (HlTally *self, HlId site, HlId entry, double cost);
/* Returns a finding of a type that has HlLibraryFacts, at the costliest line. The total must be
 * above zero. Uses up the sums by entry and, if it goes by function, those by site. */
HlFinding hl_tally_to_finding (HlTally *self, const HlDetection *detection, HlFindingType type);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlTally, hl_tally_clear)

G_END_DECLS
