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

/* The languages whose programs a runtime executes. They are bits, so that they make sets. */
typedef enum
{
  HL_LANGUAGE_OTHER = 0,
  HL_LANGUAGE_PYTHON = 1 << 0,
  HL_LANGUAGE_R = 1 << 1,
  HL_LANGUAGE_JAVASCRIPT = 1 << 2,
  HL_LANGUAGE_JAVA = 1 << 3,
} HlLanguage;

/* Returns 0 for anything but a native executable. */
HlProgramTraits hl_program_inspect (const char *path);

/* The language of a script, by its "#!" line or its name; or that of a runtime itself. */
HlLanguage hl_program_find_language (const char *path);
/* The language of which it is the runtime, going by its name. */
HlLanguage hl_program_find_runtime_language (const char *path);
/* The language of a file that its runtime takes as the program, going by its name. */
HlLanguage hl_program_find_script_language (const char *path);
/* The words after a script's "#!", if they start the runtime of `language`; or NULL. */
GStrv hl_program_read_shebang (const char *path, HlLanguage language);

/* The words that start the program, after those of `launcher`, which may be NULL. `path` is NULL
 * when attaching, and nothing then follows the launcher. */
GStrv hl_program_make_command (GStrv launcher, const char *path, GStrv arguments);

G_END_DECLS
