/* The "key: value" lines of a Callgrind file, which say who wrote it and what its columns hold. */

#pragma once

#include "formats/hl-format.h"

G_BEGIN_DECLS

#define HL_CALLGRIND_MAX_POSITIONS 4

typedef enum
{
  HL_PRODUCER_UNNAMED, /* Cachegrind, if the file has a command */
  HL_PRODUCER_CALLGRIND,
  HL_PRODUCER_XDEBUG,
  HL_PRODUCER_OTHER,
} HlCallgrindProducer;

/* What the header lines so far have said. */
typedef struct
{
  HlBuilder *builder;
  HlCallgrindProducer producer;

  guint n_positions;
  int line_column;        /* among the positions, or -1 */
  int address_column;     /* among the positions, or -1 */
  gboolean has_positions; /* a "positions:" line came since the last "events:" line */

  guint n_events;
  guint metrics[HL_MAX_METRICS];  /* for each column */
  gint64 factors[HL_MAX_METRICS]; /* for each metric: from the file's unit to ours */
  GHashTable *descriptions;       /* by event name */
  GPtrArray *formulas;            /* "NAME = A + 2 B" */

  gboolean has_ending; /* the line that closes a part was seen after its last cost */
  gint64 stated_total; /* of the first metric, in the parts closed so far; or HL_UNKNOWN */
} HlCallgrindHeader;

void hl_callgrind_header_init (HlCallgrindHeader *self, HlBuilder *builder);
void hl_callgrind_header_clear (HlCallgrindHeader *self);
/* Returns FALSE if the line is not of the form "key: value". */
gboolean hl_callgrind_header_read (HlCallgrindHeader *self, const char *line, const char *end);
gboolean hl_callgrind_header_is_cachegrind (const HlCallgrindHeader *self);
/* Adds the derived events, and a note if the file does not look whole. */
void hl_callgrind_header_finish (HlCallgrindHeader *self);

G_END_DECLS
