/* CMake, Meson and configure keep their options in the build folder. Make keeps none, so its
 * variables go among the user's settings. */

#include "run/targets/hl-preparation.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "base/hl-settings-file.h"
#include "base/hl-words.h"
#include "run/build/hl-build-files.h"
#include "run/host/hl-host.h"
#include "run/targets/hl-project-files.h"

#define SETTINGS_NAME "make-variables.ini"
#define GROUP "Variables"

/* A path may hold characters that a key may not. */
static char *
dup_key (const char *folder)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA1, folder, -1);
}

static gboolean
keep_make_variables (const char *folder, const char *command, GError **error)
{
  g_auto (GStrv) words = hl_words_split (command);
  g_autoptr (GKeyFile) settings = hl_settings_file_load (SETTINGS_NAME);
  g_autoptr (GPtrArray) variables = g_ptr_array_new ();
  g_autofree char *key = dup_key (folder);
  g_autofree char *line = NULL;

  if (!words || g_strcmp0 (*words, "make") != 0)
    return TRUE;
  for (GStrv word = words; *word; word++)
    if (hl_text_matches (*word, "\\A\\w+="))
      g_ptr_array_add (variables, *word);
  g_ptr_array_add (variables, NULL);
  line = hl_words_join ((const char *const *) variables->pdata);
  g_key_file_set_string (settings, GROUP, key, line);
  return hl_settings_file_save (settings, SETTINGS_NAME, error);
}

GStrv
hl_preparation_dup_make_variables (const char *folder)
{
  g_return_val_if_fail (folder != NULL, NULL);

  g_autoptr (GKeyFile) settings = hl_settings_file_load (SETTINGS_NAME);
  g_autofree char *key = dup_key (folder);
  g_autofree char *line = g_key_file_get_string (settings, GROUP, key, NULL);

  return line ? hl_words_split (line) : NULL;
}

gboolean
hl_preparation_run (const char *folder,
                    const char *command,
                    int terminal_fd,
                    GCancellable *cancellable,
                    GError **error)
{
  g_return_val_if_fail (folder != NULL && command != NULL, FALSE);

  const char *argv[] = { "/bin/sh", "-c", command, NULL };
  g_autofree char *line = g_strconcat ("$ ", command, NULL);
  HlHostExit outcome;

  hl_build_prepare_own_folder (folder, command);
  hl_host_announce (terminal_fd, line);
  if (!hl_host_run (&(HlHostCommand){ .argv = argv, .folder = folder, .terminal_fd = terminal_fd },
                    &outcome, cancellable, error)
      || g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (outcome.repeat.status == 0)
    return keep_make_variables (folder, command, error);
  g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID,
                       _ ("The command failed. Its messages are in the terminal."));
  return FALSE;
}
