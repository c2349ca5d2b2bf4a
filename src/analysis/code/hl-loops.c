/* Lists the loops that hl-control-flow.c found, counts their instructions by kind, and works out
 * which lines they stem from and which of them are copies of one loop of the source. */

#include "analysis/code/hl-loops.h"

#include <math.h>

/* The instructions that count and branch, which an unrolled loop has only once. */
#define OVERHEAD_INSTRUCTIONS 4

gboolean
hl_loops_has_row (const HlLoops *self, const HlLoop *loop, HlId row)
{
  return hl_control_flow_is_in_loop (self->flow, self->flow->row_block[row], loop->header);
}

/* Lists the loops, each before those inside it. */
static void
list_loops (HlLoops *self)
{
  const HlControlFlow *flow = self->flow;
  GArray *loops = g_array_new (FALSE, FALSE, sizeof (HlLoop));
  HlId parent = HL_NONE, block = 0;

  while (block < flow->n_blocks || parent != HL_NONE)
    {
      HlLoop *outer = parent == HL_NONE ? NULL : &g_array_index (loops, HlLoop, parent);

      if (outer && block == flow->n_blocks)
        {
          block = outer->header + 1;
          parent = outer->parent;
        }
      else if (flow->blocks[block].is_header
               && flow->blocks[block].outer == (outer ? outer->header : HL_NONE))
        {
          HlLoop loop = {
            .parent = parent,
            .depth = outer ? outer->depth + 1 : 0,
            .is_innermost = TRUE,
            .header = block,
            .first_row = HL_NONE,
          };

          if (outer)
            outer->is_innermost = FALSE;
          parent = loops->len;
          g_array_append_val (loops, loop);
          block = 0;
        }
      else
        block++;
    }
  self->n_loops = loops->len;
  self->loops = (HlLoop *) g_array_free (loops, FALSE);
}

/* Whether a block is in a loop, and in none of those inside it. */
static gboolean
is_own_block (const HlControlFlow *flow, const HlLoop *loop, HlId block)
{
  return block == loop->header
         || (!flow->blocks[block].is_header && flow->blocks[block].outer == loop->header);
}

static void
add_instruction (HlLoop *loop, const HlListingRow *row)
{
  const HlInstruction *instruction = row->instruction;

  loop->self += row->self;
  loop->n_bytes += instruction->size;
  loop->n_instructions++;
  loop->n_by_work[instruction->work]++;
  loop->n_loads += instruction->loads;
  loop->n_stores += instruction->stores;
  loop->n_divisions += instruction->divides;
}

/* Scalar code moves whole vectors too, to copy a structure or to load a mask. So moves count only
 * in a loop that does nothing to single values. */
static guint
find_vector_bits (const HlLoops *self, const HlLoop *loop)
{
  guint computed = 0, moved = 0;
  gboolean has_scalars = FALSE;

  for (HlId row = loop->first_row; row < loop->end_row; row++)
    {
      const HlInstruction *instruction = self->listing->rows[row].instruction;
      gboolean accesses = instruction->loads || instruction->stores;

      if (!is_own_block (self->flow, loop, self->flow->row_block[row]))
        continue;
      if (instruction->work == HL_WORK_VECTOR)
        computed = MAX (computed, instruction->vector_bits);
      else if (instruction->vector_bits && (accesses || instruction->work == HL_WORK_UNKNOWN))
        moved = MAX (moved, instruction->vector_bits);
      else
        has_scalars |=
            accesses || instruction->work == HL_WORK_FLOAT || instruction->work == HL_WORK_CALL;
    }
  if (computed == 0 && !has_scalars && loop->is_innermost)
    return moved;
  return computed;
}

/* Prefers a branch that can both leave the loop and go back to its start, then one that can leave.
 */
static HlId
find_closing_row (const HlLoops *self, const HlLoop *loop)
{
  enum
  {
    GOES_BACK = 1 << 0,
    LEAVES = 1 << 1,
  };
  const HlControlFlow *flow = self->flow;
  HlId best = loop->header;
  guint best_rank = 0;

  for (HlId b = flow->row_block[loop->first_row]; b <= flow->row_block[loop->end_row - 1]; b++)
    {
      guint rank = 0;

      if (!is_own_block (flow, loop, b))
        continue;
      for (HlId e = flow->blocks[b].first_out; e != HL_NONE; e = flow->edges[e].next_out)
        if (flow->edges[e].to == loop->header)
          rank |= GOES_BACK;
        else if (!hl_control_flow_is_in_loop (flow, flow->edges[e].to, loop->header))
          rank |= LEAVES;
      if (rank > best_rank)
        {
          best = b;
          best_rank = rank;
        }
    }
  return flow->blocks[best].end_row - 1;
}

/* Whether two rows are in one and the same inlined call, down to this frame. */
static gboolean
share_frame (const HlListingRow *a, const HlListingRow *b, guint frame)
{
  if (frame >= a->n_frames || frame >= b->n_frames)
    return FALSE;
  for (guint i = 0; i < frame; i++)
    if (a->frames[i].line != b->frames[i].line
        || a->frames[i + 1].symbol != b->frames[i + 1].symbol)
      return FALSE;
  return TRUE;
}

/* The innermost function that holds most of the loop. Compilers mix in a little of its caller. */
static guint
find_frame (const HlLoops *self, const HlLoop *loop)
{
  const HlListingRow *rows = self->listing->rows;

  for (guint frame = rows[loop->closing_row].n_frames; frame-- > 1;)
    {
      guint n_inside = 0;

      for (HlId row = loop->first_row; row < loop->end_row; row++)
        if (hl_loops_has_row (self, loop, row)
            && share_frame (&rows[row], &rows[loop->closing_row], frame))
          n_inside++;
      if (n_inside * 3 >= loop->n_instructions * 2)
        return frame;
    }
  return 0;
}

static void
find_lines (const HlLoops *self, HlLoop *loop)
{
  const HlListingRow *closing = &self->listing->rows[loop->closing_row];
  const HlProfile *profile = self->listing->graph->profile;

  loop->frame = find_frame (self, loop);
  if (closing->n_frames > 0)
    {
      loop->path = closing->frames[loop->frame].file;
      loop->line = closing->frames[loop->frame].line;
    }
  for (HlId i = loop->first_row; i < loop->end_row; i++)
    {
      const HlListingRow *row = &self->listing->rows[i];
      HlFrame place = { .file = hl_profile_get_file (profile, row->file), .line = row->line };

      if (closing->n_frames > 0)
        place = share_frame (row, closing, loop->frame) ? row->frames[loop->frame] : (HlFrame){ 0 };
      if (place.line == 0 || !hl_loops_has_row (self, loop, i)
          || (loop->path && place.file != loop->path))
        continue;
      loop->path = place.file;
      loop->first_line = loop->first_line ? MIN (loop->first_line, place.line) : place.line;
      loop->last_line = MAX (loop->last_line, place.line);
    }
}

typedef struct
{
  const HlLoops *loops;
  const HlLoop *loop;
} Choice;

static gboolean
is_chosen (HlId row, gconstpointer data)
{
  const Choice *choice = data;

  return hl_loops_has_row (choice->loops, choice->loop, row);
}

static void
measure (const HlLoops *self, HlLoop *loop)
{
  for (HlId b = 0; b < self->flow->n_blocks; b++)
    {
      const HlBlock *block = &self->flow->blocks[b];

      if (!hl_control_flow_is_in_loop (self->flow, b, loop->header))
        continue;
      loop->first_row = MIN (loop->first_row, block->first_row);
      loop->end_row = block->end_row;
      for (HlId row = block->first_row; row < block->end_row; row++)
        add_instruction (loop, &self->listing->rows[row]);
    }
  loop->total =
      hl_listing_sum_total (self->listing, is_chosen, &(Choice){ .loops = self, .loop = loop });
  loop->iterations = self->flow->blocks[loop->header].executions;
  loop->entries = hl_control_flow_count_entries (self->flow, loop->header);
  loop->vector_bits = find_vector_bits (self, loop);
  loop->closing_row = find_closing_row (self, loop);
  find_lines (self, loop);
}

gboolean
hl_loops_are_copies (const HlLoops *self, const HlLoop *a, const HlLoop *b)
{
  const HlListingRow *left;
  const HlListingRow *right;

  g_return_val_if_fail (self != NULL && a != NULL && b != NULL, FALSE);

  left = &self->listing->rows[a->closing_row];
  right = &self->listing->rows[b->closing_row];
  return a->line != 0 && a->line == b->line && a->path == b->path && a->frame == b->frame
         && a->parent == b->parent && a->is_innermost == b->is_innermost
         && left->piece == right->piece && share_frame (left, right, a->frame);
}

/* Of the copies of one loop, the widest is the main one. A narrower one that runs before or after
 * it does the remainder. */
static void
find_copy (const HlLoops *self, HlLoop *loop)
{
  const HlLoop *widest = NULL;
  guint n_copies = 0;

  for (const HlLoop *other = self->loops; other < self->loops + self->n_loops; other++)
    {
      if (!hl_loops_are_copies (self, loop, other))
        continue;
      n_copies++;
      if (!widest || other->vector_bits > widest->vector_bits
          || (other->vector_bits == widest->vector_bits
              && other->n_instructions > widest->n_instructions))
        widest = other;
    }
  if (n_copies < 2)
    return;
  if (widest == loop)
    loop->copy = HL_COPY_MAIN;
  else if ((loop->vector_bits < widest->vector_bits
            || 2 * loop->n_instructions <= widest->n_instructions + OVERHEAD_INSTRUCTIONS)
           && (hl_control_flow_leads_to (self->flow, widest->header, loop->header)
               || hl_control_flow_leads_to (self->flow, loop->header, widest->header)))
    loop->copy = HL_COPY_REMAINDER;
  else
    loop->copy = HL_COPY_ALTERNATIVE;
}

HlLoops *
hl_loops_new (const HlListing *listing)
{
  HlLoops *self;

  g_return_val_if_fail (listing != NULL, NULL);

  self = g_new0 (HlLoops, 1);
  self->listing = listing;
  self->flow = hl_control_flow_new (listing);
  list_loops (self);
  for (guint i = 0; i < self->n_loops; i++)
    measure (self, &self->loops[i]);
  for (guint i = 0; i < self->n_loops; i++)
    find_copy (self, &self->loops[i]);
  return self;
}

void
hl_loops_free (HlLoops *self)
{
  hl_control_flow_free (self->flow);
  g_free (self->loops);
  g_free (self);
}

double
hl_loop_get_trips (const HlLoop *loop)
{
  g_return_val_if_fail (loop != NULL, NAN);

  return loop->entries > 0 ? (double) loop->iterations / loop->entries : NAN;
}
