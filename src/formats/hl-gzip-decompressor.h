/* A GConverter for gzip that reads every member of a file. GIO's own stops after the first, which
 * would silently drop the rest of what "cat a.gz b.gz" or bgzip wrote. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define HL_TYPE_GZIP_DECOMPRESSOR (hl_gzip_decompressor_get_type ())
G_DECLARE_FINAL_TYPE (HlGzipDecompressor, hl_gzip_decompressor, HL, GZIP_DECOMPRESSOR, GObject)

GConverter *hl_gzip_decompressor_new (void);

G_END_DECLS
