/* Finds the errors in a build's output, and the source file and line that each one names. */

#include <stdlib.h>

#include "run/build/hl-build-copy.h"
#include "run/build/hl-build.h"
#include "run/host/hl-host.h"

#define MAX_ERRORS 50

typedef struct
{
  HlRunResult *result;
  GPtrArray *folders; /* the start, then those that make or ninja has entered */
  char *file;         /* of the last place that was named */
  guint line;
} Scan;

/* Takes the path of a file that may be in a private copy, and returns that of the original. */
static char *
find_original (char *path)
{
  g_autofree char *origin = NULL;
  g_autofree char *top = hl_build_copy_find_top (path, &origin);
  g_autofree char *original = top ? g_build_filename (origin, path + strlen (top), NULL) : NULL;

  if (!original || !g_file_test (original, G_FILE_TEST_IS_REGULAR))
    return path;
  g_free (path);
  return g_steal_pointer (&original);
}

static char *
locate (Scan *scan)
{
  for (guint i = scan->folders->len; i-- > 0;)
    {
      g_autofree char *path = g_canonicalize_filename (scan->file, scan->folders->pdata[i]);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return find_original (g_steal_pointer (&path));
    }
  return NULL;
}

static void
take_match (Scan *scan, const GMatchInfo *match)
{
  g_autofree char *folder = g_match_info_fetch_named (match, "folder");
  g_autofree char *file = g_match_info_fetch_named (match, "file");
  g_autofree char *line = g_match_info_fetch_named (match, "line");
  g_autofree char *text = g_match_info_fetch_named (match, "text");

  if (folder && *folder)
    g_ptr_array_add (scan->folders, g_canonicalize_filename (folder, scan->folders->pdata[0]));
  if (file && *file)
    {
      g_free (scan->file);
      scan->file = g_steal_pointer (&file);
      scan->line = strtoul (line, NULL, 10);
    }
  if (text && *text)
    {
      HlRunProblem *problem = hl_run_result_warn (scan->result, NULL, "%s", text);

      problem->path = scan->file ? locate (scan) : NULL;
      problem->line = scan->line;
      g_clear_pointer (&scan->file, g_free);
    }
}

void
hl_build_find_errors (const char *output, const char *folder, HlRunResult *result)
{
  g_return_if_fail (output != NULL && folder != NULL && result != NULL);

  /* gfortran names the place on one line, and gives the error a few lines later. */
  g_autoptr (GRegex) pattern =
      g_regex_new ("^(?:\\S+: Entering directory [`'](?<folder>.+)'"
                   "|(?:\\S*ld: )?(?<file>[^:\\n]+):(?<line>\\d+):(?:\\d+:)?"
                   "(?: (?:(?:fatal )?error: |\\*\\*\\* |(?=undefined reference))(?<text>.+))?"
                   "|(?:Fatal )?Error: (?<text>.+))$",
                   G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DUPNAMES, 0, NULL);
  g_autofree char *plain = hl_host_strip_styles (output, -1);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GMatchInfo) match = NULL;
  Scan scan = { .result = result, .folders = folders };

  g_ptr_array_add (folders, g_strdup (folder));
  for (g_regex_match (pattern, plain, 0, &match);
       g_match_info_matches (match) && result->problems->len < MAX_ERRORS;
       g_match_info_next (match, NULL))
    take_match (&scan, match);
  g_free (scan.file);
}
