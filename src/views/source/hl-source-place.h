/* Decides what source to show for a selection. It reads the disk, so it is made on a worker. */

#pragma once

#include "analysis/graph/hl-counters.h"
#include "symbols/hl-source-finder.h"
#include "views/hl-view.h"

G_BEGIN_DECLS

/* One of the files that hold the function's code: its own, or one that it inlines from. */
typedef struct
{
  HlId file;
  guint32 line; /* the hottest there */
  gint64 self;
} HlSourcePart;

typedef struct
{
  HlCallGraph *graph;
  HlId function; /* or HL_NONE */
  GArray *parts; /* HlSourcePart */
  HlId file;     /* HL_NONE if the profile names none */
  guint32 line;

  HlSource *source;    /* NULL if the file is not here */
  HlLines *lines;      /* of the whole file; NULL with the source, like the next */
  GPtrArray *counters; /* HlCounter, for those lines */

  /* Without a source: the nearest caller that has one, or HL_NONE, and whom it calls on the way. */
  HlId caller;
  HlId callee;
} HlSourcePlace;

HlSourcePlace *hl_source_place_new (const HlViewRequest *request);
void hl_source_place_free (HlSourcePlace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSourcePlace, hl_source_place_free)

G_END_DECLS
