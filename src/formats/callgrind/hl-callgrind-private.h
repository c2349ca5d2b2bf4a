/* Between the parts of the Callgrind reader: its header lines, its names, and its cost lines. */

#pragma once

#include "base/hl-id-table.h"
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
  int line_column; /* or -1 */
  int address_column;
  gboolean has_positions; /* they were named since the last "events:" line */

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
/* Adds the derived events, and says whether the file looks whole. */
void hl_callgrind_header_finish (HlCallgrindHeader *self);

typedef struct
{
  guint64 number;
  const char *text; /* the builder's */
  HlId id;          /* of the file, the module, or the function that last had this name */
} HlCallgrindName;

/* One table of "(number) name" definitions. All zeros is empty. */
typedef struct
{
  HlCallgrindName *rows;
  guint n_rows;
  HlIdTable index;
} HlCallgrindNames;

typedef enum
{
  HL_NAME_WHOLE,
  HL_NAME_WITHOUT_CONTEXT, /* drops Callgrind's "'2" and "'caller'main" */
} HlCallgrindNameStyle;

/* Reads "(1) name", "(1)" or "name". Returns NULL for a number that was never defined. The result
 * is valid until the next call, and its id is HL_NONE at first. */
HlCallgrindName *hl_callgrind_names_read (HlCallgrindNames *self,
                                          HlBuilder *builder,
                                          const char *text,
                                          const char *end,
                                          HlCallgrindNameStyle style);
void hl_callgrind_names_clear (HlCallgrindNames *self);

G_END_DECLS
