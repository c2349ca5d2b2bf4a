/* What a profile format is, and helpers for its reader. hl-registry.c says how to add one. */

#pragma once

#include <gio/gio.h>

#include "base/hl-error.h"
#include "formats/io/hl-input.h"
#include "model/hl-builder.h"
#include "symbols/elf/hl-image.h"

G_BEGIN_DECLS

/* A format is scored on at least this many bytes, unless the file is shorter. */
#define HL_FORMAT_PREFIX_BYTES (64 << 10)

typedef enum
{
  HL_SCORE_NO,
  HL_SCORE_MAYBE,   /* the text has a shape that others share */
  HL_SCORE_LIKELY,  /* it has the format's own words */
  HL_SCORE_CERTAIN, /* it has the format's magic number or signature */
} HlScore;

/* What the user said about how to load. All zeros means the defaults. */
typedef struct
{
  const char *executable; /* the profiled program, for formats that need it */
  /* Files and folders in which to look for binaries whose build ids fit; a folder may also be a
   * sysroot. NULL, or ended by NULL. */
  const char *const *binaries;
  /* Where to look for sources, if the format names none; ended by NULL. NULL means beside the
   * profile. */
  const char *const *source_folders;
  gboolean uses_debuginfod;        /* the only case in which loading contacts a network */
  gboolean prefers_processor_time; /* as the default metric, where that would be elapsed time */
} HlLoadOptions;

typedef struct
{
  HlInput *input;
  HlBuilder *builder;
  const char *path; /* of the profile; NULL for pasted text and pipes */
  const HlLoadOptions *options;
  GCancellable *cancellable; /* reading heeds it already; check it in other long loops */
  goffset size;              /* of the file; 0 if unknown */
  const char *folder;        /* that holds `path`; nullable */
} HlLoadContext;

typedef struct
{
  const char *name; /* becomes HlProfile.format */

  /* How sure it is that a file which starts with `prefix` has this format. The prefix is followed
   * by a NUL, and may end in the middle of a line. */
  HlScore (*score) (const char *prefix, gsize length);

  /* Reads the file into the context's builder, on any thread. An error gives the place and the
   * cause, as in "Line 3: …"; the loader adds the file's name. If part of the file can be read,
   * keep it and add an HL_NOTE_PARTIAL; the loader makes that the error if no part could. */
  gboolean (*load) (HlLoadContext *context, GError **error);
} HlFormat;

/* For a reader that needs the whole input in memory: returns all that is left of it, or fails if
 * that is more than `max_mib`. */
const char *
hl_format_read_rest (HlLoadContext *context, guint max_mib, gsize *length, GError **error);

/* Returns the stack that gathers samples without frames. */
HlId hl_format_intern_no_stack (HlBuilder *builder);

/* Returns a set that looks for binaries where the user said, and beside the profile. */
HlImageSet *hl_format_new_images (HlLoadContext *context);

/* Sets HL_ERROR_INVALID as "Line N: cause", and returns FALSE. */
gboolean hl_format_fail_at_line (GError **error, guint64 line, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Sets HL_ERROR_INVALID as "Byte N: cause", and returns FALSE. */
gboolean hl_format_fail_at_byte (GError **error, guint64 offset, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Notes that a line is left out, which marks the profile as partial. `cause` is a clause, as in "it
 * has no weight". */
void hl_format_skip_line (HlBuilder *builder, guint64 line, const char *cause);

G_END_DECLS
