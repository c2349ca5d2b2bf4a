/* The functions through which calls enter libraries.
 *
 * A library's inner names change between its versions, and are often stripped. The name that its
 * caller used does not, so that is read from the call instruction wherever the code is at hand.
 */

#pragma once

#include "analysis/findings/hl-detection-private.h"

G_BEGIN_DECLS

typedef struct
{
  HlId name;          /* for hl_entries_get_name(); HL_NONE for a row that is no code */
  guint8 purpose;     /* HlLibraryPurpose */
  guint8 is_nameless; /* its name says only where it is */
} HlEntry;

/* Reads the code of the costliest callers, and blocks. Among arcs, a function that is known only by
 * its address gets the purpose of the name by which it is called. */
HlEntries *hl_entries_new (HlDetection *detection);
void hl_entries_free (HlEntries *self);

/* The entry of a call to `callee` from the location `site`, which may be HL_NONE. */
HlEntry hl_entries_find (HlEntries *self, HlId site, HlId callee);
/* The entry of a stack that is Python's work, by the name that the user knows. It has none if the
 * user's line calls nothing there. */
HlEntry hl_entries_find_python (HlEntries *self, HlId stack);
/* Returns the id of a name that is no function's, such as a program's. */
HlId hl_entries_add_name (HlEntries *self, const char *name);
const char *hl_entries_get_name (const HlEntries *self, HlId name);

/* The name of the entry that costs most among the calls from a place, or NULL. A line of 0 stands
 * for the whole function. */
char *hl_entries_dup_costliest (HlEntries *self, HlFindingPlace place);

G_END_DECLS
