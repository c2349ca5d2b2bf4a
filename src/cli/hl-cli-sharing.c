/* Names the sources and private data of a run on standard error, so that none is handed on
 * unawares. */

#include "cli/hl-cli-sharing.h"

#include "cli/hl-cli.h"
#include "run/store/hl-run-saving.h"

/* Paths below the current folder are given relative to it. */
static char *
join_paths (GStrv paths)
{
  g_autofree char *folder = g_get_current_dir ();
  g_autofree char *prefix = g_strconcat (folder, "/", NULL);
  GString *line = g_string_new (NULL);

  for (; *paths; paths++)
    {
      const char *path = *paths;

      if (g_str_has_prefix (path, prefix))
        path += strlen (prefix);
      g_string_append_printf (line, "%s%s", line->len ? ", " : "", path);
    }
  return g_string_free (line, FALSE);
}

void
hl_cli_tell_private (const HlRedaction *run, gboolean with_private)
{
  g_autofree char *names = join_paths (run->private_sources);

  if (*names)
    hl_cli_tell (with_private ? _ ("It holds hidden or ignored files: %s")
                              : _ ("Hidden or ignored files are left out; --with-private adds "
                                   "them: %s"),
                 names);
  if (run->hides_values)
    hl_cli_tell ("%s", with_private ? _ ("It holds arguments or variables that may be private.")
                                    : _ ("Arguments or variables that may be private are left out; "
                                         "--with-private adds them."));
}

gboolean
hl_cli_finish_recording (const HlProfile *profile, const char *output, gboolean with_private)
{
  g_autoptr (HlRedaction) run = hl_redaction_new (profile->record, NULL);
  g_autofree char *names = join_paths (run->sources);
  g_autoptr (GError) error = NULL;

  if (with_private && !hl_run_save_copy (run, TRUE, output, &error))
    {
      hl_cli_tell ("%s", error->message);
      return FALSE;
    }
  if (*names)
    hl_cli_tell (_ ("Recorded with the source of %s"), names);
  if (output)
    hl_cli_tell_private (run, with_private);
  return TRUE;
}
