/* Turns a file or a stream of any known format into a profile.
 *
 * These calls block, and may be made on any thread. An error names the file, the place and the
 * cause. `options`, `progress` and `cancellable` may be NULL.
 */

#pragma once

#include "formats/hl-format.h"

G_BEGIN_DECLS

/* Written by the loading thread; another reads it with g_atomic_int_get(). */
typedef struct
{
  int permille;
} HlProgress;

HlProfile *hl_load_file (GFile *file,
                         const HlLoadOptions *options,
                         HlProgress *progress,
                         GCancellable *cancellable,
                         GError **error);

/* Sums several files, or loads one. */
HlProfile *hl_load_files (GFile *const *files,
                          guint n_files,
                          const HlLoadOptions *options,
                          HlProgress *progress,
                          GCancellable *cancellable,
                          GError **error);

/* `name` stands for the stream in messages, as in "Pasted text". */
HlProfile *hl_load_stream (GInputStream *stream,
                           const char *name,
                           const HlLoadOptions *options,
                           GCancellable *cancellable,
                           GError **error);

G_END_DECLS
