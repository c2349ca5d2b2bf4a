/* What kind of program a file is, and how it is started. These calls read the file, and so block.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  HL_PROGRAM_NATIVE = 1 << 0, /* machine code, not a script */
  HL_PROGRAM_HAS_LINES = 1 << 1,
  HL_PROGRAM_INSTRUMENTED = 1 << 2, /* built with -pg */
} HlProgramTraits;

/* Returns 0 for anything but a native executable. */
HlProgramTraits hl_program_inspect (const char *path);

/* Whether it is a Python script, or Python itself. */
gboolean hl_program_is_python (const char *path);
/* Whether it is Python itself, going by its name. */
gboolean hl_program_is_python_interpreter (const char *path);
/* The words after a script's "#!", if they start Python; or NULL. */
GStrv hl_program_read_python_shebang (const char *path);

/* The words that start the program, after those of `launcher`, which may be NULL. `path` is NULL
 * when attaching, and nothing then follows the launcher. */
GStrv hl_program_make_command (GStrv launcher, const char *path, GStrv arguments);

G_END_DECLS
