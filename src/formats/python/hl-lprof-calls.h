/* The calls between the functions of a line_profiler file, as far as their source tells. */

#pragma once

#include "formats/hl-format.h"

G_BEGIN_DECLS

typedef struct
{
  HlId location;
  gint64 time_ns; /* with all that the line calls */
} HlLprofLine;

/* Adds an arc, with its cost in `metric`, for each call by name from one of the builder's functions
 * to another, and takes that cost off the line. `lines` holds HlLprofLine. */
void hl_lprof_add_calls (HlLoadContext *context, GArray *lines, guint metric);

G_END_DECLS
