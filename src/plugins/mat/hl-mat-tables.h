/* What hotline-mat writes to its standard output, and the plugin reads: one serialised GVariant.
 *
 * Times are in nanoseconds. Times and counts are from 0 to HL_MAT_MAX_FIGURE, and indices start at
 * 0. The plugin checks all of that again, since a hostile file may have had its way with libmatio.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A child's index, how often it was called, and the time of those calls. */
#define HL_MAT_CHILD "(xxx)"
/* A line's number, how often it ran, and its time with its calls. */
#define HL_MAT_LINE "(xxx)"
/* A function's name, its file or "", its TotalTime, its calls, its children and its lines. Octave's
 * have no children here, since those have no figures. */
#define HL_MAT_FUNCTION "(ssxxa" HL_MAT_CHILD "a" HL_MAT_LINE ")"
/* A node of Octave's tree: its parent, which comes before it, or -1; its function; its self time.
 */
#define HL_MAT_NODE "(xxx)"
/* An HlMatOutcome, its subject, HlMatFlags, the functions and the nodes. */
#define HL_MAT_TABLES "(usua" HL_MAT_FUNCTION "a" HL_MAT_NODE ")"

/* 104 days. A double holds each whole number up to here. */
#define HL_MAT_MAX_FIGURE (G_GINT64_CONSTANT (1) << 53)

/* What hotline-mat allows itself. */
#define HL_MAT_MAX_MIB 2048
#define HL_MAT_MAX_SECONDS 120

typedef enum
{
  HL_MAT_DAMAGED,
  HL_MAT_READ, /* the subject is the variable */
  HL_MAT_NO_PROFILE,
  HL_MAT_BAD_FIELD, /* the subject is the field, as in "FunctionTable(3).NumCalls" */
} HlMatOutcome;

typedef enum
{
  HL_MAT_IS_OCTAVE = 1 << 0,
  HL_MAT_HAS_OTHERS = 1 << 1,       /* later variables hold profiles too */
  HL_MAT_HAS_PARTIAL_DATA = 1 << 2, /* MATLAB's flag: a function was changed while it was timed */
} HlMatFlags;

static inline gboolean
hl_mat_is_figure (gint64 value)
{
  return value >= 0 && value <= HL_MAT_MAX_FIGURE;
}

G_END_DECLS
