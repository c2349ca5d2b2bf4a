/* A GConverter over libzstd, which GIO lacks. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define HL_TYPE_ZSTD_DECOMPRESSOR (hl_zstd_decompressor_get_type ())
G_DECLARE_FINAL_TYPE (HlZstdDecompressor, hl_zstd_decompressor, HL, ZSTD_DECOMPRESSOR, GObject)

GConverter *hl_zstd_decompressor_new (void);

G_END_DECLS
