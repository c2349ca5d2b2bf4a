/* Where the cells of a flame graph go, for the window and for exports alike. */

#pragma once

#include "analysis/graph/hl-call-tree.h"

G_BEGIN_DECLS

/* What is on show: a stretch of the root's cost, and a range of depths. */
typedef struct
{
  double start;
  double span;
  double width; /* in pixels */
  guint first_depth;
  guint last_depth;
} HlFlameViewport;

typedef struct
{
  HlId node;
  guint32 depth;
  float x; /* in pixels, and cut to the viewport */
  float width;
  /* It stands for the node and its later siblings, each of which is too narrow to draw. */
  gboolean is_crowd;
} HlFlameCell;

/* Returns an array of HlFlameCell. The work follows the number of pixels, not the size of the tree.
 */
GArray *hl_flame_lay_out (HlCallTree *tree, const HlFlameViewport *viewport);

/* The whole name of a node, or what stands for one. */
char *hl_flame_dup_name (const HlCallTree *tree, HlId node);
/* What is written on its cell. */
char *hl_flame_dup_label (const HlCallTree *tree, HlId node);
/* Lines of plain text: its name, costs and place. */
char *hl_flame_describe (HlCallTree *tree, HlId node);

/* The node of `to` that has the same names on its path as one of `from`, or its nearest ancestor.
 */
HlId hl_flame_find_counterpart (HlCallTree *to, const HlCallTree *from, HlId node);

G_END_DECLS
