/* The basic blocks of a listing, and the loops that they form. */

#pragma once

#include "analysis/code/hl-listing.h"

G_BEGIN_DECLS

typedef struct
{
  HlId first_row;
  HlId end_row;
  HlId first_out, first_in; /* edges, or HL_NONE */
  gboolean is_entry;        /* it is reached from outside the listing */
  gboolean is_exit;         /* it may leave the listing */
  gboolean is_header;       /* the block by which a loop is entered, which stands for that loop */
  HlId outer;               /* the header of the nearest loop around it, other than its own */
  /* Its position in a depth-first walk, or HL_NONE if it is not reached; and the end of its
   * descendants there. */
  HlId order, order_end;
  gint64 executions; /* or HL_UNKNOWN */
} HlBlock;

typedef struct
{
  HlId from, to;
  HlId next_out, next_in; /* the next edge out of `from`, and into `to`; or HL_NONE */
  gint64 executions;      /* or HL_UNKNOWN */
} HlFlowEdge;

typedef struct
{
  guint n_blocks;
  HlBlock *blocks;
  guint n_edges;
  HlFlowEdge *edges;
  HlId *row_block;
} HlControlFlow;

HlControlFlow *hl_control_flow_new (const HlListing *listing);
void hl_control_flow_free (HlControlFlow *self);

gboolean hl_control_flow_is_in_loop (const HlControlFlow *self, HlId block, HlId header);
/* Whether one loop can follow another within one iteration of the loop around it. */
gboolean hl_control_flow_leads_to (const HlControlFlow *self, HlId from, HlId to);
/* How often a loop was entered, or HL_UNKNOWN. */
gint64 hl_control_flow_count_entries (const HlControlFlow *self, HlId header);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlControlFlow, hl_control_flow_free)

G_END_DECLS
