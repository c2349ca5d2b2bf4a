/* A V8 profile as its file has it. An id is the file's own, and HL_NONE if it is not valid. */

#pragma once

#include "formats/v8/hl-v8.h"

G_BEGIN_DECLS

typedef struct
{
  const char *name; /* interned; nullable */
  const char *url;  /* likewise */
  guint32 line;     /* the file's number plus 1; 0 if unknown */
  guint32 column;
} HlV8Frame;

typedef struct
{
  HlV8Frame frame;
  HlId id;
  HlId parent_id;
  HlId outer; /* the row of the node around it, in an old file */
  guint32 n_hits;
  guint first_tick, n_ticks;
} HlV8Node;

typedef struct
{
  HlId parent; /* a row */
  HlId child_id;
} HlV8Link;

typedef struct
{
  guint32 line;
  guint32 count;
} HlV8Tick;

struct _HlV8
{
  HlBuilder *builder;
  GArray *nodes;
  GArray *links;
  GArray *ticks;
  GArray *samples; /* ids of nodes */
  GArray *lines;   /* guint32, of each sample */
  GArray *times;   /* gint64 nanoseconds, or HL_UNKNOWN */
  gboolean has_deltas;
  gboolean is_nested; /* the old layout */
  gint64 start_ns;    /* or HL_UNKNOWN */
  gint64 end_ns;
  gint64 nested_end_ns; /* the end, read as the seconds that the old layout has */

  HlId node; /* the row being read */
  HlV8Tick tick;
};

G_END_DECLS
