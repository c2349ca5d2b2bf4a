/* The strings, mappings, locations and functions of a pprof file, found by their ids. */

#pragma once

#include "base/hl-id-table.h"
#include "formats/pprof/hl-pprof-wire.h"

G_BEGIN_DECLS

/* A mapping, location or function. It is decoded when a sample first needs it. */
typedef struct
{
  guint64 id;
  HlCursor message;
  HlId decoded; /* where the table's user keeps the result; HL_NONE until then */
} HlPprofRow;

typedef struct
{
  GArray *rows;
  HlIdTable index; /* of the rows whose id is not their position, from 1 */
} HlPprofTable;

/* Messages may come in any order, so the file is indexed before anything is decoded. */
typedef struct
{
  GPtrArray *strings;
  HlPprofTable mappings;
  HlPprofTable locations;
  HlPprofTable functions;
  /* The patterns of the names of functions that are to be left out, and of exceptions; or "". */
  const char *drop_frames;
  const char *keep_frames;
} HlPprofTables;

HlPprofTable hl_pprof_table_new (void);
void hl_pprof_table_clear (HlPprofTable *self);
/* The row points into the message. */
void hl_pprof_table_add (HlPprofTable *self, HlCursor message);
/* Returns NULL if there is no such row. */
HlPprofRow *hl_pprof_table_find (HlPprofTable *self, guint64 id);

static inline const char *
hl_pprof_get_string (const HlPprofTables *self, guint64 index)
{
  return index < self->strings->len ? self->strings->pdata[index] : "";
}

G_END_DECLS
