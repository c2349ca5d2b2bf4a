/* Decides whose function each frame of an R profile is. That takes the whole file, so the reader
 * first gathers the frames as they are written. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* The name of the frame of code outside all functions. No function of R's can have it. */
#define HL_RPROF_TOP_LEVEL ""

/* A text whose lines R counts from 1: a file, or one statement of a script. */
typedef struct
{
  const char *path;
  guint32 n_lines_above; /* in the file */
  gboolean is_unplaced;  /* where it is in the file is not known */
} HlRprofText;

/* Adds the stacks of `written` to the builder, and returns the new id of each. The functions of
 * `written` have only names, and the file of each location is an index into `texts`, or HL_NONE.
 * `is_recorded` says that Hotline's recorder wrote the file. Returns NULL if cancelled. */
HlId *hl_rprof_frames_resolve (HlBuilder *builder,
                               const HlProfile *written,
                               const HlRprofText *texts,
                               gboolean is_recorded);

G_END_DECLS
