/* The loops in a listing, as the compiler left them. Immutable; any thread may make them. */

#pragma once

#include "analysis/code/hl-control-flow.h"

G_BEGIN_DECLS

/* What a loop is to the others that were compiled from the same loop of the source. */
typedef enum
{
  HL_COPY_ONLY,
  HL_COPY_MAIN,
  HL_COPY_REMAINDER,   /* does the iterations that do not fill a round of the main one */
  HL_COPY_ALTERNATIVE, /* runs in place of the main one */
} HlLoopCopy;

/* Its figures take in the loops inside it. */
typedef struct
{
  HlId parent; /* or HL_NONE */
  guint depth; /* 0 for an outermost one */
  gboolean is_innermost;
  HlLoopCopy copy;
  HlId header;             /* a block */
  HlId first_row, end_row; /* rows of other code may lie between */
  HlId closing_row;        /* the branch that decides whether it goes round again */

  /* In the function, perhaps an inlined one, that holds the loop; NULL and 0 if unknown. */
  const char *path;
  guint32 line; /* of the closing branch */
  guint32 first_line, last_line;
  guint frame; /* the position of that function among the frames of the closing row */

  gint64 self, total;
  gint64 iterations; /* or HL_UNKNOWN */
  gint64 entries;    /* or HL_UNKNOWN */
  guint n_bytes, n_instructions;
  guint n_by_work[HL_N_WORKS];
  guint n_loads, n_stores, n_divisions;
  guint vector_bits; /* 0 unless its own instructions, outside inner loops, are vectorised */
} HlLoop;

typedef struct
{
  const HlListing *listing;
  HlControlFlow *flow;
  guint n_loops;
  HlLoop *loops; /* each is followed by those inside it; otherwise by address */
} HlLoops;

/* The listing must outlive them. */
HlLoops *hl_loops_new (const HlListing *listing);
void hl_loops_free (HlLoops *self);

gboolean hl_loops_has_row (const HlLoops *self, const HlLoop *loop, HlId row);
/* Whether both were compiled from one loop of the source. */
gboolean hl_loops_are_copies (const HlLoops *self, const HlLoop *a, const HlLoop *b);

/* The mean number of iterations each time it was entered, or NAN. */
double hl_loop_get_trips (const HlLoop *loop);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLoops, hl_loops_free)

G_END_DECLS
