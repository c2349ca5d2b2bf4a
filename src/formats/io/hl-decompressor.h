/* A GConverter that unpacks a whole file. GIO lacks zstd, and its gzip stops after the first
 * member, which would silently drop the rest of what "cat a.gz b.gz" or bgzip wrote. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define HL_TYPE_DECOMPRESSOR (hl_decompressor_get_type ())
G_DECLARE_FINAL_TYPE (HlDecompressor, hl_decompressor, HL, DECOMPRESSOR, GObject)

GConverter *hl_decompressor_new_gzip (void);
GConverter *hl_decompressor_new_zstd (void);

/* How many packed bytes it has used up. */
guint64 hl_decompressor_get_offset (HlDecompressor *self);

G_END_DECLS
