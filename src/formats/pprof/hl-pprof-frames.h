/* Turns the locations of a pprof sample into a stack, without the frames that the file asks to
 * drop. */

#pragma once

#include "formats/hl-format.h"
#include "formats/pprof/hl-pprof-tables.h"

G_BEGIN_DECLS

/* A sample's stack, as it grows from the root. */
typedef struct
{
  HlId id;                  /* HL_NONE while it is empty */
  guint8 has_kept_location; /* until it has one, nothing is dropped, so no stack ends up empty */
  guint8 is_cut;            /* it has reached a dropped frame, and grows no more */
} HlPprofStack;

typedef struct _HlPprofFrames HlPprofFrames;

HlPprofFrames *hl_pprof_frames_new (HlPprofTables *tables, HlLoadContext *context);
void hl_pprof_frames_free (HlPprofFrames *self);
/* Returns the stack with the frames of a location on top; an empty stack if the file lacks that
 * location. */
HlPprofStack hl_pprof_frames_push (HlPprofFrames *self, HlPprofStack stack, guint64 location_id);
/* Adds notes on the binaries that were needed and not found. */
void hl_pprof_frames_add_notes (HlPprofFrames *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlPprofFrames, hl_pprof_frames_free)

G_END_DECLS
