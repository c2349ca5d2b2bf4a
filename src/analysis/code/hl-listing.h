/* The machine code of a function, with the cost of each instruction.
 *
 * A function may lie in several pieces: clones, a cold part or, if it was inlined, the functions
 * that took it in. Making a listing reads files. It is immutable, so any thread may use it.
 */

#pragma once

#include "analysis/graph/hl-call-graph.h"
#include "symbols/disasm/hl-machine-code.h"

G_BEGIN_DECLS

typedef struct
{
  const HlInstruction *instruction;
  const HlMachineCode *piece;
  const char *target_name; /* nullable */
  const HlFrame *frames;   /* the function that holds it, then those inlined there */
  guint n_frames;
  HlId target; /* the row to which it jumps, or HL_NONE */
  /* Where it belongs in the listed function; HL_NONE and 0 if unknown or outside it. */
  HlId file;
  guint32 line;
  gint64 self;
  gint64 total;      /* with what it calls, where that is known */
  gint64 executions; /* or HL_UNKNOWN */
} HlListingRow;

typedef struct
{
  HlCallGraph *graph;
  HlId function;
  const HlModule *module;
  gboolean is_stored;    /* it came from the stored run, as the binary is gone or may be another */
  gboolean is_truncated; /* the function has more pieces than these, which are the costliest */
  gboolean is_unproven;  /* the addresses fit the binary, but no build id shows it to be the same */
  GPtrArray *pieces;     /* HlMachineCode, by address */
  guint n_rows;          /* at least 1 */
  HlListingRow *rows;    /* by address */
  GArray *visits;        /* private */
} HlListing;

/* Whether the profile has the addresses that a listing needs. */
gboolean hl_listing_is_possible (const HlProfile *profile);

/* The error says why there is no code to show. */
HlListing *
hl_listing_new (HlCallGraph *graph, HlId function, GCancellable *cancellable, GError **error);
void hl_listing_free (HlListing *self);

/* The row that holds an address, or HL_NONE. */
HlId hl_listing_find (const HlListing *self, guint64 address);
/* The profile's file of this path, or HL_NONE. */
HlId hl_listing_find_file (const HlListing *self, const char *path);
/* Whether the row stems from this line, directly or through inlining. */
gboolean hl_listing_row_has_line (const HlListing *self, HlId index, HlId file, guint32 line);

/* The cost of some rows with what they call. Recursion counts once. */
gint64 hl_listing_sum_total (const HlListing *self,
                             gboolean (*is_chosen) (HlId row, gconstpointer data),
                             gconstpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlListing, hl_listing_free)

G_END_DECLS
