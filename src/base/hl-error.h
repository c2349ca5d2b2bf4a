/* The error domain, and the limits past which a profile is refused. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define HL_ERROR (hl_error_quark ())

typedef enum
{
  HL_ERROR_UNKNOWN_FORMAT,
  HL_ERROR_INVALID,
  HL_ERROR_LIMIT,
  /* The profile cannot be read without its program: ask the user for it and load again. */
  HL_ERROR_NEEDS_EXECUTABLE,
  HL_ERROR_WRONG_EXECUTABLE,
  /* The profile has no such metric, function or thread. */
  HL_ERROR_NOT_FOUND,
} HlError;

#define HL_MAX_METRICS 256
#define HL_MAX_ROWS 500000000 /* in any one table */
#define HL_MAX_DEPTH 1000000  /* frames in a stack */
#define HL_MAX_NAME_BYTES (1 << 20)
#define HL_MAX_LINE_BYTES (256 << 20)
#define HL_MAX_UNPACKED_BYTES (G_GINT64_CONSTANT (64) << 30)
/* Past HL_MAX_FREE_UNPACKED_BYTES, a file may unpack to this many times its size. */
#define HL_MAX_PACKING_RATIO 5000
#define HL_MAX_FREE_UNPACKED_BYTES (64 << 20)

GQuark hl_error_quark (void);

/* Sets a G_IO_ERROR that names the path and the cause in errno. Returns FALSE. */
gboolean hl_error_set_from_errno (GError **error, const char *path);

G_END_DECLS
