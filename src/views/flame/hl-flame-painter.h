/* Draws the cells of a flame graph with cairo. */

#pragma once

#include <pango/pangocairo.h>

#include "analysis/graph/hl-matches.h"
#include "present/hl-flame-changes.h"
#include "present/hl-flame-layout.h"

G_BEGIN_DECLS

typedef struct _HlFlamePainter HlFlamePainter;

typedef struct
{
  HlCallTree *tree;
  const GArray *cells;      /* HlFlameCell */
  const HlMatches *matches; /* nullable */
  guint root_depth;         /* cells of less depth are callers of what is on show, and are pale */
  double root_y;            /* the top of the row of depth 0 */
  double step_y;            /* from one depth to the next: negative where flames rise */
  HlFlameChanges *changes;  /* nullable; it colours the cells by their change */
} HlFlameScene;

/* A painter keeps the shaped labels of one tree. */
HlFlamePainter *hl_flame_painter_new (PangoContext *context);
void hl_flame_painter_free (HlFlamePainter *self);

int hl_flame_painter_get_row_height (const HlFlamePainter *self);
void hl_flame_painter_paint (HlFlamePainter *self, cairo_t *cr, const HlFlameScene *scene);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlFlamePainter, hl_flame_painter_free)

G_END_DECLS
