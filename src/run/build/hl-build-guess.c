/* An unchecked guess is an empty file among the user's data, named after the program and command.
 */

#include "run/build/hl-build-guess.h"

#include <glib/gstdio.h>

#include "run/host/hl-host.h"
#include "run/project/hl-local-config.h"

static char *
dup_guess_path (const HlRunConfig *config)
{
  g_autofree char *program = hl_run_config_dup_program (config);
  g_autofree char *both = g_strjoin ("\n", program, config->build, NULL);
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA1, both, -1);

  return g_build_filename (g_get_user_data_dir (), "hotline", "guessed-builds", key, NULL);
}

gboolean
hl_build_is_guessed (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, FALSE);

  g_autofree char *path = dup_guess_path (config);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

void
hl_build_confirm_guess (const HlRunConfig *config)
{
  g_return_if_fail (config != NULL);

  g_autofree char *path = dup_guess_path (config);

  g_unlink (path);
}

gboolean
hl_build_note_guess (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, FALSE);

  g_autofree char *path = dup_guess_path (config);

  return hl_host_write_file (path, "", 0600, NULL);
}
