/* Tells programs apart by their ELF headers, their first lines and their names. */

#include "run/record/hl-program.h"

#include <stdio.h>

#include "base/hl-sandbox.h"
#include "base/hl-words.h"
#include "symbols/elf/hl-binary.h"

#define MAX_SHEBANG_BYTES 256

static const struct
{
  HlLanguage language;
  const char *pattern; /* for the name of the runtime's file */
} runtimes[] = {
  { HL_LANGUAGE_PYTHON, "(python|pypy)[0-9.]*t?" },
  { HL_LANGUAGE_R, "Rscript|R" },
  { HL_LANGUAGE_JAVASCRIPT, "node|nodejs" },
  { HL_LANGUAGE_JAVA, "java" },
};

typedef struct
{
  HlLanguage language;
  const char *pattern;    /* for the end of its name */
  const char *starter[3]; /* the words that go before it */
} ScriptKind;

static const ScriptKind script_kinds[] = {
  { HL_LANGUAGE_PYTHON, "\\.py$", { "python3" } },
  { HL_LANGUAGE_R, "\\.[Rr]$", { "Rscript" } },
  { HL_LANGUAGE_JAVASCRIPT, "\\.[cm]?js$", { "node" } },
  { HL_LANGUAGE_JAVA, "\\.java$", { "java" } },
  { HL_LANGUAGE_JAVA, "\\.jar$", { "java", "-jar" } },
};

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

/* `before` and `after` are regular expressions for what surrounds the name of a runtime. */
static HlLanguage
match_runtime (const char *before, const char *after, const char *text)
{
  for (guint i = 0; i < G_N_ELEMENTS (runtimes); i++)
    {
      g_autofree char *pattern = g_strdup_printf ("%s(%s)%s", before, runtimes[i].pattern, after);

      if (g_regex_match_simple (pattern, text, G_REGEX_RAW, 0))
        return runtimes[i].language;
    }
  return HL_LANGUAGE_OTHER;
}

/* Returns what follows a file's "#!", or NULL. */
static char *
read_shebang_line (const char *path)
{
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "re") : NULL;
  char line[MAX_SHEBANG_BYTES];
  gboolean has_line;

  if (!file)
    return NULL;
  has_line = fgets (line, sizeof line, file) != NULL;
  fclose (file);
  return has_line && g_str_has_prefix (line, "#!") ? g_strdup (line + strlen ("#!")) : NULL;
}

static HlLanguage
find_shebang_language (const char *line)
{
  return line ? match_runtime ("(^|[/ ])", "\\s", line) : HL_LANGUAGE_OTHER;
}

static const ScriptKind *
find_script_kind (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (script_kinds); i++)
    if (g_regex_match_simple (script_kinds[i].pattern, path, G_REGEX_RAW, 0))
      return &script_kinds[i];
  return NULL;
}

HlLanguage
hl_program_find_runtime_language (const char *path)
{
  g_return_val_if_fail (path != NULL, HL_LANGUAGE_OTHER);

  return match_runtime ("(^|/)", "$", path);
}

HlLanguage
hl_program_find_script_language (const char *path)
{
  const ScriptKind *kind;

  g_return_val_if_fail (path != NULL, HL_LANGUAGE_OTHER);

  kind = find_script_kind (path);
  return kind ? kind->language : HL_LANGUAGE_OTHER;
}

HlLanguage
hl_program_find_language (const char *path)
{
  g_autofree char *line = NULL;
  HlLanguage language;

  g_return_val_if_fail (path != NULL, HL_LANGUAGE_OTHER);

  line = read_shebang_line (path);
  language = find_shebang_language (line);
  if (!language)
    language = hl_program_find_runtime_language (path);
  return language ? language : hl_program_find_script_language (path);
}

GStrv
hl_program_read_shebang (const char *path, HlLanguage language)
{
  g_autofree char *line = NULL;

  g_return_val_if_fail (path != NULL && language != HL_LANGUAGE_OTHER, NULL);

  line = read_shebang_line (path);
  return find_shebang_language (line) == language ? hl_words_split (line) : NULL;
}

/* Some file systems call every file executable, so a script needs a "#!" too. */
static gboolean
starts_by_itself (const char *path)
{
  g_autofree char *line = read_shebang_line (path);

  return hl_sandbox_test_file (path, G_FILE_TEST_IS_EXECUTABLE)
         && (line || hl_program_inspect (path));
}

GStrv
hl_program_make_command (GStrv launcher, const char *path, GStrv arguments)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  const ScriptKind *kind;

  g_return_val_if_fail (arguments != NULL, NULL);

  if (launcher)
    g_strv_builder_addv (words, (const char **) launcher);
  if (!path)
    return g_strv_builder_end (words);
  kind = find_script_kind (path);
  if (kind && !starts_by_itself (path))
    g_strv_builder_addv (words, (const char **) kind->starter);
  g_strv_builder_add (words, path);
  g_strv_builder_addv (words, (const char **) arguments);
  return g_strv_builder_end (words);
}
