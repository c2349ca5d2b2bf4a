/* Splits a listing into blocks, joins those by edges, and finds loops as Havlak does: an edge back
 * to an ancestor in a depth-first walk closes one. That needs no dominators, and also finds loops
 * with several ways in. */

#include "analysis/code/hl-control-flow.h"

#include "analysis/graph/hl-call-graph-private.h"

/* Each jump through a table gets an edge to many blocks, so their number can grow as a square. */
#define MAX_TABLE_EDGES 100000
#define MAX_COUNTING_ROUNDS 64

/* Whether a row calls a function that never returns. What follows such a call is unrelated code,
 * and an edge to it would make up loops. */
static gboolean
never_returns (const HlListingRow *row)
{
  static const char *const names[] = {
    "abort",
    "exit",
    "_exit",
    "longjmp",
    "__assert_fail",
    "__stack_chk_fail",
    "__cxa_throw",
    "__cxa_rethrow",
    "_Unwind_Resume",
    "_gfortran_runtime_error",
    "_gfortran_runtime_error_at",
    "_gfortran_os_error_at",
    "_gfortran_stop_string",
  };
  const char *name = row->instruction->flow == HL_FLOW_CALL ? row->target_name : NULL;

  for (guint i = 0; name && i < G_N_ELEMENTS (names); i++)
    if (g_str_has_prefix (name, names[i]) && strcspn (name, "@") == strlen (names[i]))
      return TRUE;
  return name && g_str_has_prefix (name, "std::__throw_");
}

static gboolean
falls_through (const HlListing *listing, HlId index)
{
  const HlListingRow *row = &listing->rows[index];

  return row->instruction->flow < HL_FLOW_JUMP && !never_returns (row)
         && index + 1 < listing->n_rows && row[1].piece == row->piece;
}

static HlBlock
start_block (const HlListingRow *row, HlId index)
{
  return (HlBlock){
    .first_row = index,
    .end_row = index,
    .first_out = HL_NONE,
    .first_in = HL_NONE,
    /* The cold part of a function is reached only from the rest of it. */
    .is_entry =
        row->instruction->address == row->piece->start && !strstr (row->piece->symbol, ".cold"),
    .outer = HL_NONE,
    .order = HL_NONE,
    .executions = row->executions,
  };
}

static void
find_blocks (HlControlFlow *self, const HlListing *listing)
{
  g_autofree guint8 *is_first = g_new0 (guint8, listing->n_rows + 1);
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (HlBlock));
  gboolean is_padding = FALSE;

  for (HlId i = 0; i < listing->n_rows; i++)
    {
      const HlListingRow *row = &listing->rows[i];

      /* Padding after a jump is no part of the block that follows it. */
      is_first[i] |= is_padding && row->instruction->work != HL_WORK_PADDING;
      is_padding =
          !falls_through (listing, i) || (is_padding && row->instruction->work == HL_WORK_PADDING);
      is_first[i + 1] |= !falls_through (listing, i) || row->instruction->flow == HL_FLOW_BRANCH;
      if (row->target != HL_NONE)
        is_first[row->target] = TRUE;
    }
  self->row_block = g_new0 (HlId, listing->n_rows);
  for (HlId i = 0; i < listing->n_rows; i++)
    {
      const HlListingRow *row = &listing->rows[i];
      HlBlock *block;

      if (i == 0 || is_first[i])
        {
          HlBlock started = start_block (row, i);

          g_array_append_val (blocks, started);
        }
      block = &g_array_index (blocks, HlBlock, blocks->len - 1);
      block->end_row = i + 1;
      /* A repeated string instruction, or a call through the PLT, counts more than once. */
      block->executions = MIN (block->executions, row->executions);
      self->row_block[i] = blocks->len - 1;
    }
  self->n_blocks = blocks->len;
  self->blocks = (HlBlock *) g_array_free (blocks, FALSE);
}

static void
add_edge (HlControlFlow *self, GArray *edges, HlId from, HlId to)
{
  HlFlowEdge edge = {
    .from = from,
    .to = to,
    .next_out = self->blocks[from].first_out,
    .next_in = self->blocks[to].first_in,
    .executions = HL_UNKNOWN,
  };

  self->blocks[from].first_out = edges->len;
  self->blocks[to].first_in = edges->len;
  g_array_append_val (edges, edge);
}

/* Whether a block is only padding, which nothing reaches. */
static gboolean
is_dead_padding (const HlControlFlow *self, const HlListing *listing, HlId b)
{
  const HlBlock *block = &self->blocks[b];

  return !block->is_entry && block->first_in == HL_NONE
         && listing->rows[block->end_row - 1].instruction->work == HL_WORK_PADDING;
}

/* A jump through a table is taken to reach each block of its piece that nothing else does. */
static void
add_table_edges (HlControlFlow *self, const HlListing *listing, GArray *edges)
{
  g_autoptr (GArray) unreached = g_array_new (FALSE, FALSE, sizeof (HlId));

  for (HlId b = 0; b < self->n_blocks; b++)
    if (self->blocks[b].first_in == HL_NONE && !self->blocks[b].is_entry
        && !is_dead_padding (self, listing, b))
      g_array_append_val (unreached, b);
  for (HlId b = 0; b < self->n_blocks && edges->len < MAX_TABLE_EDGES; b++)
    {
      const HlListingRow *last = &listing->rows[self->blocks[b].end_row - 1];

      if (last->instruction->flow != HL_FLOW_JUMP || last->instruction->target != 0)
        continue;
      for (guint i = 0; i < unreached->len; i++)
        if (listing->rows[self->blocks[g_array_index (unreached, HlId, i)].first_row].piece
            == last->piece)
          add_edge (self, edges, b, g_array_index (unreached, HlId, i));
    }
}

static void
find_edges (HlControlFlow *self, const HlListing *listing)
{
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (HlFlowEdge));

  for (HlId b = 0; b < self->n_blocks; b++)
    {
      const HlListingRow *last = &listing->rows[self->blocks[b].end_row - 1];

      if (last->target != HL_NONE)
        add_edge (self, edges, b, self->row_block[last->target]);
      else
        self->blocks[b].is_exit = last->instruction->flow >= HL_FLOW_BRANCH;
    }
  for (HlId b = 0; b < self->n_blocks; b++)
    if (falls_through (listing, self->blocks[b].end_row - 1) && !is_dead_padding (self, listing, b))
      add_edge (self, edges, b, b + 1);
  add_table_edges (self, listing, edges);
  self->n_edges = edges->len;
  self->edges = (HlFlowEdge *) g_array_free (edges, FALSE);
}

/* Appends the blocks that `root` is the first to reach, in depth-first order. */
static void
walk (HlControlFlow *self, HlId root, GArray *order)
{
  typedef struct
  {
    HlId block, edge;
  } Step;
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (Step));

  for (HlId next = root; next != HL_NONE || path->len > 0;)
    {
      Step *step;

      if (next != HL_NONE && self->blocks[next].order == HL_NONE)
        {
          self->blocks[next].order = order->len;
          g_array_append_val (order, next);
          g_array_append_vals (path, &(Step){ .block = next, .edge = self->blocks[next].first_out },
                               1);
        }
      step = &g_array_index (path, Step, path->len - 1);
      next = step->edge == HL_NONE ? HL_NONE : self->edges[step->edge].to;
      if (next != HL_NONE)
        step->edge = self->edges[step->edge].next_out;
      else
        {
          self->blocks[step->block].order_end = order->len;
          g_array_set_size (path, path->len - 1);
        }
    }
}

/* Marks the blocks that lead back to `header` as its loop. Inner loops must have been gathered
 * already, and are taken in whole. */
static void
gather_loop (HlControlFlow *self, HlId header, GArray *pending)
{
  HlBlock *head = &self->blocks[header];

  g_array_append_val (pending, header);
  while (pending->len > 0)
    {
      HlId block = g_array_index (pending, HlId, pending->len - 1);

      g_array_set_size (pending, pending->len - 1);
      for (HlId e = self->blocks[block].first_in; e != HL_NONE; e = self->edges[e].next_in)
        {
          HlId from = self->edges[e].from;

          if (self->blocks[from].order < head->order || self->blocks[from].order >= head->order_end)
            continue;
          head->is_header = TRUE;
          while (self->blocks[from].outer != HL_NONE)
            from = self->blocks[from].outer;
          if (from == header)
            continue;
          self->blocks[from].outer = header;
          g_array_append_val (pending, from);
        }
    }
}

static void
find_loops (HlControlFlow *self)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (HlId));
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (HlId));

  for (HlId b = 0; b < self->n_blocks; b++)
    if (self->blocks[b].is_entry && self->blocks[b].order == HL_NONE)
      walk (self, b, order);
  for (guint i = order->len; i-- > 0;)
    gather_loop (self, g_array_index (order, HlId, i), pending);
}

/* As much flows into a block, and out of it, as it ran. Returns whether that settled an edge. */
static gboolean
balance (HlControlFlow *self, const HlBlock *block, gboolean is_inward)
{
  gboolean is_open = is_inward ? block->is_entry : block->is_exit;
  gint64 rest = MAX (block->executions, 0);
  HlFlowEdge *unknown = NULL;
  guint n_unknown = 0;

  for (HlId e = is_inward ? block->first_in : block->first_out; e != HL_NONE;
       e = is_inward ? self->edges[e].next_in : self->edges[e].next_out)
    if (self->edges[e].executions != HL_UNKNOWN)
      rest -= MIN (rest, self->edges[e].executions);
    else
      {
        unknown = &self->edges[e];
        n_unknown++;
      }
  if (!unknown || (rest > 0 && (n_unknown > 1 || is_open)))
    return FALSE;
  unknown->executions = rest;
  return TRUE;
}

static void
count_edges (HlControlFlow *self)
{
  gboolean has_changed = self->blocks[0].executions != HL_UNKNOWN;

  for (guint round = 0; has_changed && round < MAX_COUNTING_ROUNDS; round++)
    {
      has_changed = FALSE;
      for (const HlBlock *block = self->blocks; block < self->blocks + self->n_blocks; block++)
        {
          has_changed |= balance (self, block, TRUE);
          has_changed |= balance (self, block, FALSE);
        }
    }
}

HlControlFlow *
hl_control_flow_new (const HlListing *listing)
{
  HlControlFlow *self;

  g_return_val_if_fail (listing != NULL, NULL);

  self = g_new0 (HlControlFlow, 1);
  find_blocks (self, listing);
  find_edges (self, listing);
  find_loops (self);
  count_edges (self);
  return self;
}

void
hl_control_flow_free (HlControlFlow *self)
{
  g_free (self->blocks);
  g_free (self->edges);
  g_free (self->row_block);
  g_free (self);
}

gboolean
hl_control_flow_is_in_loop (const HlControlFlow *self, HlId block, HlId header)
{
  while (block != HL_NONE && block != header)
    block = self->blocks[block].outer;
  return block == header;
}

gboolean
hl_control_flow_leads_to (const HlControlFlow *self, HlId from, HlId to)
{
  g_autofree guint8 *is_seen = NULL;
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (HlId));

  g_return_val_if_fail (self != NULL && from < self->n_blocks && to < self->n_blocks, FALSE);

  is_seen = g_new0 (guint8, self->n_blocks);
  for (HlId outer = self->blocks[from].outer; outer != HL_NONE; outer = self->blocks[outer].outer)
    is_seen[outer] = TRUE;
  g_array_append_val (queue, from);
  for (guint i = 0; i < queue->len && !is_seen[to]; i++)
    for (HlId e = self->blocks[g_array_index (queue, HlId, i)].first_out; e != HL_NONE;
         e = self->edges[e].next_out)
      if (!is_seen[self->edges[e].to])
        {
          is_seen[self->edges[e].to] = TRUE;
          g_array_append_val (queue, self->edges[e].to);
        }
  return is_seen[to];
}

gint64
hl_control_flow_count_entries (const HlControlFlow *self, HlId header)
{
  gint64 entries = 0;

  g_return_val_if_fail (self != NULL && header < self->n_blocks, HL_UNKNOWN);

  if (self->blocks[header].is_entry)
    return HL_UNKNOWN;
  for (HlId e = self->blocks[header].first_in; e != HL_NONE; e = self->edges[e].next_in)
    {
      if (hl_control_flow_is_in_loop (self, self->edges[e].from, header))
        continue;
      if (self->edges[e].executions == HL_UNKNOWN)
        return HL_UNKNOWN;
      entries = hl_add_known (entries, self->edges[e].executions);
    }
  return entries;
}
