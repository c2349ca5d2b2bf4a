/* What gprof's costs are in. A histogram names its dimension, which is "seconds" under glibc, but
 * "cycles", "samples" or anything else from simulators and converters. Headings add SI prefixes. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct
{
  char name[32]; /* of the metric */
  HlUnit unit;
  int exponent; /* one of the dimension is ten to this power of the unit */
} HlGprofDimension;

/* For each column of costs, the power of ten that turns its figures into the metric's unit. */
typedef struct
{
  int cumulative;
  int self;
  int children;
  int per_call[2]; /* self and total */
  gboolean knows_per_call;
} HlGprofScales;

/* `word` is as in a histogram. `has_fractions` says that a sample is worth less than one. */
HlGprofDimension hl_gprof_dimension_parse (const char *word, gsize length, gboolean has_fractions);
/* Returns the dimension of the first heading in the text that names one, or else seconds. */
HlGprofDimension hl_gprof_dimension_find (const char *text);
guint hl_gprof_dimension_intern_metric (const HlGprofDimension *self, HlBuilder *builder);

/* Whether the line has the titles of the flat profile's columns. */
gboolean hl_gprof_is_flat_heading (const char *line, const char *end);

/* Returns the scales of rows that have no heading. */
HlGprofScales hl_gprof_scales_new (const HlGprofDimension *dimension);
/* Takes in a line that is no row. `previous` is the last such line that had text. */
void hl_gprof_scales_read_heading (HlGprofScales *self,
                                   const HlGprofDimension *dimension,
                                   const char *previous,
                                   const char *line);

G_END_DECLS
