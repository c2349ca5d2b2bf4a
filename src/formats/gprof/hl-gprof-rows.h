/* One line of gprof's text, recognised by its shape: pastes lose headings and gain indentation. */

#pragma once

#include "formats/gprof/hl-gprof-units.h"

G_BEGIN_DECLS

typedef enum
{
  HL_GPROF_PROSE,
  HL_GPROF_FLAT,      /* 37.50  0.15  0.15  48000  3.12  3.12  name */
  HL_GPROF_PRIMARY,   /* [1]  42.5  0.02  0.15  12+3  name [1] */
  HL_GPROF_ARC,       /* 0.02  0.15  12/40  name [2]; inside recursion, a count alone */
  HL_GPROF_SEPARATOR, /* ------- */
} HlGprofRowKind;

/* Costs are in the metric's unit. Figures that the row lacks are HL_UNKNOWN. */
typedef struct
{
  HlGprofRowKind kind;
  gint64 percent_e4; /* in ten-thousandths of a percent */
  gint64 cumulative;
  gint64 own;
  gint64 children;
  gint64 calls;
  gint64 all_calls;      /* after "/" */
  gint64 per_call_e2[2]; /* self and total, in hundredths of the heading's unit */
  gint64 index;
  HlGprofScales scales; /* of the heading above it */
  gboolean is_in_cycle;
  gboolean is_whole_cycle;

  /* `name` and `file` point into the line. "gprof -l" adds the file and line to a name. */
  const char *name;
  gsize name_length;
  const char *file; /* nullable */
  gsize file_length;
  guint32 line;
  gboolean is_one_line; /* the row stands for a line of its function */
} HlGprofRow;

HlGprofRow hl_gprof_row_parse (const char *line, const char *end, const HlGprofScales *scales);

G_END_DECLS
