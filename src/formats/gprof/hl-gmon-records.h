/* The records of a gmon.out, as glibc's sys/gmon_out.h lays them out. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The size of the header and one call record with 32-bit pointers. */
#define HL_GMON_LEAST_BYTES 33

typedef struct
{
  guint64 low, high;
  guint32 n_bins;
  guint32 n_bins_present; /* fewer, in a file cut short */
  guint32 rate;           /* samples for one of the dimension; not 0 */
  char dimension[16];     /* usually "seconds" */
  const guint8 *bins;
} HlGmonHistogram;

typedef struct
{
  guint64 from; /* at or a little before the call's return address */
  guint64 self; /* inside the callee's prologue */
  guint32 count;
} HlGmonArc;

typedef struct
{
  gboolean is_big_endian;
  GArray *histograms;
  GArray *arcs;
  gsize damage_offset; /* of the first record that cannot be read, or 0 */
} HlGmon;

/* `bytes` holds at least HL_GMON_LEAST_BYTES, and the result points into it. `pointer_size` is the
 * program's, since the file does not state it. */
void hl_gmon_parse (HlGmon *self, GBytes *bytes, guint pointer_size);
void hl_gmon_clear (HlGmon *self);

guint hl_gmon_get_count (const HlGmon *self, const HlGmonHistogram *histogram, guint32 bin);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlGmon, hl_gmon_clear)

G_END_DECLS
