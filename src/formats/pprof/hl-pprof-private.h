/* What the parts of the pprof reader share. */

#pragma once

#include "base/hl-id-table.h"
#include "formats/hl-format.h"
#include "formats/pprof/hl-pprof-wire.h"

G_BEGIN_DECLS

/* A mapping, location or function. It is decoded when a sample first needs it. */
typedef struct
{
  guint64 id;
  HlCursor message;
  guint decoded; /* 0, or one more than where its table's user keeps the result */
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

/* Returns NULL if there is no such row. */
HlPprofRow *hl_pprof_table_find (HlPprofTable *self, guint64 id);

static inline const char *
hl_pprof_get_string (const HlPprofTables *self, guint64 index)
{
  return index < self->strings->len ? self->strings->pdata[index] : "";
}

/* A sample's stack, as it grows from the root. */
typedef struct
{
  HlId id;                  /* HL_NONE while it is empty */
  guint8 has_kept_location; /* frames are dropped only after one, so that some always remain */
  guint8 is_cut;            /* at a dropped frame, so it grows no more */
} HlPprofStack;

typedef struct _HlPprofFrames HlPprofFrames;

HlPprofFrames *hl_pprof_frames_new (HlPprofTables *tables, HlLoadContext *context);
void hl_pprof_frames_free (HlPprofFrames *self);
/* Returns the stack with the frames of a location on top; an empty one if there is no such one. */
HlPprofStack hl_pprof_frames_push (HlPprofFrames *self, HlPprofStack stack, guint64 location_id);
/* Says which binaries were needed and not found. */
void hl_pprof_frames_add_notes (HlPprofFrames *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlPprofFrames, hl_pprof_frames_free)

G_END_DECLS
