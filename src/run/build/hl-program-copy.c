/* Judges by its profile whether a program can be copied for later turns, and copies it. */

#include "run/build/hl-program-copy.h"

#include <glib/gstdio.h>

#include "analysis/query/hl-origin.h"
#include "run/project/hl-user-settings.h"
#include "run/record/hl-recorder.h"

#define MAX_PROGRAM_BYTES (1 << 30)

static gboolean
links_own_library (const char *program, const HlRunConfig *config)
{
  g_auto (GStrv) environment = hl_words_split (config->environment);
  g_autofree char *folder = hl_run_config_dup_folder (config);
  g_autoptr (GString) list = g_string_new (NULL);
  HlHostCommand command = { .argv = (const char *[]){ "ldd", program, NULL },
                            .environment = (const char *const *) environment,
                            .folder = folder,
                            .terminal_fd = HL_HOST_NO_STREAMS,
                            .transcript = list,
                            .is_quiet = TRUE };

  hl_host_run (&command, &(HlHostExit){ 0 }, NULL, NULL);
  /* As in "libmine.so => /home/me/libmine.so (0x7f00)", or "./libmine.so (0x7f00)". */
  return g_regex_match_simple ("^\\s*(\\S+ => )?(?!/lib|/usr/lib)\\S*/.* \\(0x", list->str,
                               G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

gboolean
hl_program_stands_alone (const char *program, const HlRunConfig *config, const HlProfile *profile)
{
  g_return_val_if_fail (program != NULL && config != NULL && profile != NULL, FALSE);

  g_autoptr (HlContext) context = hl_user_settings_load_context (NULL, NULL);
  g_autofree guint8 *origins = hl_origins_new (profile, context);
  g_autofree char *name = g_path_get_basename (program);
  HlProgramTraits traits = hl_program_inspect (program);
  gboolean is_seen = traits & HL_PROGRAM_HAS_LINES;
  GStatBuf info;

  for (HlId f = 0; f < profile->n_functions; f++)
    if (g_strcmp0 (hl_profile_get_file (profile, profile->functions[f].file), program) == 0)
      is_seen = TRUE; /* a script */
    else if (origins[f] == HL_ORIGIN_USER
             && g_strcmp0 (hl_profile_get_module_name (profile, f), name) != 0)
      return FALSE;
  if (!is_seen || g_stat (program, &info) != 0 || info.st_size > MAX_PROGRAM_BYTES)
    return FALSE;
  /* gprof's profile shows no library, so the loader is asked. */
  return !(traits & HL_PROGRAM_INSTRUMENTED) || !links_own_library (program, config);
}

gboolean
hl_program_copy (const char *from, const char *to, GError **error)
{
  g_return_val_if_fail (from != NULL && to != NULL, FALSE);

  g_autoptr (GFile) original = g_vfs_get_file_for_path (g_vfs_get_local (), from);
  g_autoptr (GFile) copy = g_vfs_get_file_for_path (g_vfs_get_local (), to);

  return g_file_copy (original, copy, G_FILE_COPY_OVERWRITE | G_FILE_COPY_ALL_METADATA, NULL, NULL,
                      NULL, error);
}
