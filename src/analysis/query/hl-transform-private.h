/* What hl-transform.c hands to the reshaping of stacks, or to that of arcs. */

#pragma once

#include "analysis/graph/hl-call-graph.h"
#include "analysis/query/hl-transform.h"
#include "model/hl-copier.h"

G_BEGIN_DECLS

typedef enum
{
  HL_RESHAPE_ELIMINATE, /* the marked functions, whose cost goes to their callers */
  HL_RESHAPE_FOCUS,
  HL_RESHAPE_DROP,
  HL_RESHAPE_FOLD,
  HL_RESHAPE_GROUP,
} HlReshapeKind;

typedef struct
{
  HlReshapeKind kind;
  const HlProfile *profile;
  HlBuilder *builder;
  HlCopier *copier;
  GCancellable *cancellable;   /* once it is cancelled, the builder is left unfinished */
  const guint8 *is_marked;     /* for each function */
  const char *callerless_name; /* for eliminated cost that has no caller left */
  const HlId *groups;          /* for each function, the builder's location of its group */
} HlReshaping;

void hl_reshape_stacks (const HlReshaping *self);
/* `graph` is that of the profile. It is NULL for grouping, which is exact for every metric. */
void hl_reshape_arcs (const HlReshaping *self, const HlCallGraph *graph);

G_END_DECLS
