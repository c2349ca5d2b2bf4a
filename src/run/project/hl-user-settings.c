/* Marks and ratios each have a key file. A mark is a group, and the groups are in the order in
 * which they were made. The ratios are the keys of one group. */

#include "run/project/hl-user-settings.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "base/hl-settings-file.h"

#define MARKS_FILE "own-code.ini"
#define OWN_KEY "own"
#define RATIOS_FILE "ratios.ini"
#define RATIOS_GROUP "Ratios"

static const char *const scope_keys[] = {
  [HL_MARK_FUNCTION] = "function",
  [HL_MARK_FOLDER] = "folder",
  [HL_MARK_MODULE] = "module",
};

static void
load_marks (HlContext *context)
{
  g_autoptr (GKeyFile) file = hl_settings_file_load (MARKS_FILE);
  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);

  for (GStrv group = groups; *group; group++)
    for (HlMarkScope scope = HL_MARK_FUNCTION; scope <= HL_MARK_MODULE; scope++)
      {
        g_autofree char *name = g_key_file_get_string (file, *group, scope_keys[scope], NULL);

        if (name)
          hl_context_add_mark (context, scope, name,
                               g_key_file_get_boolean (file, *group, OWN_KEY, NULL));
      }
}

static void
load_ratios (HlContext *context)
{
  g_autoptr (GKeyFile) file = hl_settings_file_load (RATIOS_FILE);
  g_auto (GStrv) titles = g_key_file_get_keys (file, RATIOS_GROUP, NULL, NULL);

  for (GStrv title = titles; title && *title; title++)
    {
      g_autofree char *formula = g_key_file_get_string (file, RATIOS_GROUP, *title, NULL);

      if (formula)
        hl_context_add_ratio (context, *title, formula);
    }
}

HlContext *
hl_user_settings_load_context (const char *project_folder, GCancellable *cancellable)
{
  HlContext *context = hl_context_new (project_folder, cancellable);

  load_marks (context);
  load_ratios (context);
  return context;
}

/* Returns the name of the mark that covers a function, or NULL if the profile does not tell it. */
static char *
dup_mark_name (const HlProfile *profile, HlId function, HlMarkScope scope)
{
  const char *file = hl_profile_get_file (profile, profile->functions[function].file);
  const char *slash = file ? strrchr (file, '/') : NULL;

  if (scope == HL_MARK_FUNCTION)
    return g_strdup (profile->functions[function].name);
  if (scope == HL_MARK_MODULE)
    return g_strdup (hl_profile_get_module_path (profile, function));
  return slash ? g_strndup (file, slash + 1 - file) : NULL;
}

gboolean
hl_user_settings_set_mark (const HlProfile *profile,
                           HlId function,
                           HlMarkScope scope,
                           gboolean is_own,
                           GError **error)
{
  g_autoptr (GKeyFile) file = NULL;
  g_autofree char *name = NULL;
  g_autofree char *group = NULL;

  g_return_val_if_fail (profile != NULL && function < profile->n_functions, FALSE);
  g_return_val_if_fail (scope < G_N_ELEMENTS (scope_keys), FALSE);

  name = dup_mark_name (profile, function, scope);
  if (!name)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND,
                   scope == HL_MARK_FOLDER ? _ ("The profile does not say which folder it is in")
                                           : _ ("The profile does not say which module it is in"));
      return FALSE;
    }
  file = hl_settings_file_load (MARKS_FILE);
  group = hl_settings_file_add_group (file, name);
  g_key_file_set_string (file, group, scope_keys[scope], name);
  g_key_file_set_boolean (file, group, OWN_KEY, is_own);
  return hl_settings_file_save (file, MARKS_FILE, error);
}

gboolean
hl_user_settings_clear_marks (GError **error)
{
  g_autoptr (GKeyFile) none = g_key_file_new ();

  return hl_settings_file_save (none, MARKS_FILE, error);
}

gboolean
hl_user_settings_save_ratio (const HlFormula *ratio, GError **error)
{
  g_autoptr (GKeyFile) file = NULL;

  g_return_val_if_fail (ratio != NULL, FALSE);

  if (strpbrk (ratio->title, "[]=#\n"))
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                   _ ("A ratio’s name cannot hold [, ], = or #"));
      return FALSE;
    }
  file = hl_settings_file_load (RATIOS_FILE);
  g_key_file_set_string (file, RATIOS_GROUP, ratio->title, ratio->text);
  return hl_settings_file_save (file, RATIOS_FILE, error);
}
