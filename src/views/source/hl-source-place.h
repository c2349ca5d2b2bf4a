/* Decides what source to show for a selection. It reads the disk, so it is made on a worker. */

#pragma once

#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-line-split.h"
#include "symbols/hl-source-finder.h"
#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_MAX_LISTED_CALLS 4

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

  HlSource *source;     /* NULL if the file is not here */
  HlLines *lines;       /* of the whole file; NULL without a source */
  GPtrArray *counters;  /* HlCounter, for those lines; NULL without a source */
  HlLineSplits *splits; /* for those lines; NULL unless they are split */
  gint64 hottest_total; /* the greatest total among the function's lines in that file */

  /* Without a source: the nearest caller that has one, or HL_NONE, and whom it calls on the way. */
  HlId caller;
  HlId callee;
} HlSourcePlace;

/* What is shown with one line that has a cost. */
typedef struct
{
  const HlLine *line;
  const HlLineSplit *split; /* nullable */
  guint n_calls;            /* how many of the line's calls are listed under it */
  gboolean is_own;          /* it belongs to the selected function */
  gboolean is_hottest;
  gboolean is_hot; /* stepping through the hot lines stops at it */
  GdkRGBA heat;    /* the colour behind it */
} HlLineNote;

/* Returns NULL if the request is cancelled. */
HlSourcePlace *hl_source_place_new (const HlViewRequest *request);
void hl_source_place_free (HlSourcePlace *self);

/* For a place with a source. Returns FALSE if the line, counted from 1, has no cost. */
gboolean hl_source_place_get_note (const HlSourcePlace *self, guint32 number, HlLineNote *note);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSourcePlace, hl_source_place_free)

G_END_DECLS
