#include "analysis/query/hl-marks.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-origin.h"
#include "base/hl-error.h"
#include "base/hl-settings-file.h"

#define FILE_NAME "own-code.ini"

static const char *const scope_keys[] = { "function", "folder", "module" };

gboolean
hl_marks_set (const HlProfile *profile,
              HlId function,
              HlMarkScope scope,
              gboolean is_own,
              GError **error)
{
  g_autoptr (GKeyFile) marks = hl_settings_file_load (FILE_NAME);
  const char *file = hl_profile_get_file (profile, profile->functions[function].file);
  g_autofree char *folder =
      file && strchr (file, '/') ? g_strndup (file, strrchr (file, '/') + 1 - file) : NULL;
  const char *names[] = { profile->functions[function].name, folder,
                          hl_profile_get_module_path (profile, function) };
  g_autofree char *group = NULL;

  if (!names[scope])
    {
      g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND,
                   scope == HL_MARK_FOLDER ? _ ("The profile does not say which folder it is in")
                                           : _ ("The profile does not say which module it is in"));
      return FALSE;
    }
  group = hl_settings_file_add_group (marks, names[scope]);
  g_key_file_set_string (marks, group, scope_keys[scope], names[scope]);
  g_key_file_set_boolean (marks, group, "own", is_own);
  return hl_settings_file_save (marks, FILE_NAME, error);
}

gboolean
hl_marks_clear (GError **error)
{
  g_autoptr (GKeyFile) none = g_key_file_new ();

  return hl_settings_file_save (none, FILE_NAME, error);
}

static gboolean
covers (HlMarkScope scope, const char *name, const HlProfile *profile, HlId f)
{
  if (scope == HL_MARK_FUNCTION)
    return g_str_equal (profile->functions[f].name, name);
  if (scope == HL_MARK_MODULE)
    return g_strcmp0 (hl_profile_get_module_path (profile, f), name) == 0;
  return profile->functions[f].file != HL_NONE
         && g_str_has_prefix (profile->files[profile->functions[f].file], name);
}

void
hl_marks_apply (const HlProfile *profile, guint8 *origins)
{
  g_autoptr (GKeyFile) marks = hl_settings_file_load (FILE_NAME);
  g_auto (GStrv) groups = g_key_file_get_groups (marks, NULL);

  for (GStrv group = groups; *group; group++)
    for (HlMarkScope scope = HL_MARK_FUNCTION; scope <= HL_MARK_MODULE; scope++)
      {
        g_autofree char *name = g_key_file_get_string (marks, *group, scope_keys[scope], NULL);
        HlOrigin origin = g_key_file_get_boolean (marks, *group, "own", NULL) ? HL_ORIGIN_USER
                                                                              : HL_ORIGIN_LIBRARY;

        for (HlId f = 0; name && f < profile->n_functions; f++)
          if (covers (scope, name, profile, f))
            origins[f] = origin;
      }
}
