/* Tells programs apart by their ELF headers, their first lines and their names. */

#include "run/record/hl-program.h"

#include <stdio.h>

#include "base/hl-sandbox.h"
#include "base/hl-words.h"
#include "symbols/elf/hl-binary.h"

#define MAX_SHEBANG_BYTES 256
#define PYTHON_PATTERN "(python|pypy)[0-9.]*"

HlProgramTraits
hl_program_inspect (const char *path)
{
  g_autoptr (HlBinary) binary = NULL;
  HlProgramTraits traits = HL_PROGRAM_NATIVE;

  g_return_val_if_fail (path != NULL, 0);

  if (!hl_sandbox_test_file (path, G_FILE_TEST_IS_EXECUTABLE))
    return 0;
  binary = hl_binary_open (path, NULL, NULL);
  if (!binary)
    return 0;
  if (hl_binary_has_debug_info (binary))
    traits |= HL_PROGRAM_HAS_LINES;
  if (hl_binary_uses_gprof (binary))
    traits |= HL_PROGRAM_INSTRUMENTED;
  return traits;
}

gboolean
hl_program_is_python (const char *path)
{
  g_auto (GStrv) shebang = NULL;

  g_return_val_if_fail (path != NULL, FALSE);

  shebang = hl_program_read_python_shebang (path);
  return shebang || hl_program_is_python_interpreter (path) || g_str_has_suffix (path, ".py");
}

gboolean
hl_program_is_python_interpreter (const char *path)
{
  g_return_val_if_fail (path != NULL, FALSE);

  return g_regex_match_simple ("(^|/)" PYTHON_PATTERN "$", path, G_REGEX_RAW, 0);
}

GStrv
hl_program_read_python_shebang (const char *path)
{
  char line[MAX_SHEBANG_BYTES];
  gboolean has_line;
  FILE *file;

  g_return_val_if_fail (path != NULL, NULL);

  file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "re") : NULL;
  if (!file)
    return NULL;
  has_line = fgets (line, sizeof line, file) != NULL;
  fclose (file);
  if (!has_line || !g_regex_match_simple ("^#!.*[/ ]" PYTHON_PATTERN "\\s", line, G_REGEX_RAW, 0))
    return NULL;
  return hl_words_split (line + strlen ("#!"));
}

GStrv
hl_program_make_command (GStrv launcher, const char *path, GStrv arguments)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_return_val_if_fail (arguments != NULL, NULL);

  if (launcher)
    g_strv_builder_addv (words, (const char **) launcher);
  if (!path)
    return g_strv_builder_end (words);
  if (g_str_has_suffix (path, ".py") && !hl_sandbox_test_file (path, G_FILE_TEST_IS_EXECUTABLE))
    g_strv_builder_add (words, "python3");
  g_strv_builder_add (words, path);
  g_strv_builder_addv (words, (const char **) arguments);
  return g_strv_builder_end (words);
}
