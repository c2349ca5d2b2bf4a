/* Gives OpenMP's regions the name of the function that they are written in, and the line of their
 * directive. */

#pragma once

#include "symbols/elf/hl-debug-info.h"

G_BEGIN_DECLS

/* The regions of one compile unit. */
typedef struct _HlRegions HlRegions;

/* A row of a unit's table of lines. */
typedef struct
{
  guint64 address;
  const char *file; /* nullable */
  guint32 line;
  gboolean is_statement;
} HlLineRow;

/* Appends HlFrame as hl_binary_describe() does, but leaves regions as the compiler has them. */
typedef void (*HlDescribeFunc) (HlBinary *binary, guint64 address, GArray *frames);

/* `rows` are all the unit's HlLineRow, in the order of their addresses. `program` is the name of
 * its Fortran main program, or NULL. */
HlRegions *
hl_regions_new (HlBinary *binary, const GArray *rows, const char *program, HlDescribeFunc describe);
void hl_regions_free (HlRegions *self);

/* Names the regions among the frames of an address, which start at `first`. Frames that are only
 * the inlined body of a region are removed. */
void hl_regions_name_frames (const HlRegions *self, GArray *frames, guint first);

G_END_DECLS
