/* Editors have no common option for a line, so the well-known ones are told apart by name. */

#include "views/source/hl-external-editor.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

#include "state/hl-preferences.h"

/* The path is put into the words after they are split, so it stays one word whatever it holds. */
static gboolean
run_editor_command (const char *command, const char *path, int line, GError **error)
{
  g_autofree char *whole = g_strconcat (command, strstr (command, "{file}") ? "" : " {file}", NULL);
  g_autofree char *number = g_strdup_printf ("%d", line);
  g_auto (GStrv) argv = NULL;

  if (!g_shell_parse_argv (whole, NULL, &argv, error))
    return FALSE;
  for (GStrv word = argv; *word; word++)
    {
      GString *text = g_string_new (*word);

      g_string_replace (text, "{line}", number, 0);
      g_string_replace (text, "{file}", path, 0);
      g_free (*word);
      *word = g_string_free (text, FALSE);
    }
  return g_spawn_async (NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}

static gboolean
run_desktop_editor (GAppInfo *editor, const char *path, int line, GError **error)
{
  static const char *const take_plus[] = {
    "emacs", "geany", "gedit", "gvim", "pluma", "xed", NULL
  };
  static const char *const take_colon[] = { "kate", "kwrite", "subl", "zed", NULL };
  static const char *const take_goto[] = { "code", "codium", NULL };
  const char *program = g_app_info_get_executable (editor);
  g_autofree char *name = g_path_get_basename (program ? program : "");
  g_autofree char *plus = g_strdup_printf ("+%d", line);
  g_autofree char *place = g_strdup_printf ("%s:%d", path, line);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  const char *argv[] = { program, NULL, NULL, NULL };

  if (g_strv_contains (take_plus, name))
    {
      argv[1] = plus;
      argv[2] = path;
    }
  else if (g_strv_contains (take_goto, name))
    {
      argv[1] = "--goto";
      argv[2] = place;
    }
  else if (g_strv_contains (take_colon, name))
    argv[1] = place;
  else
    return g_app_info_launch (editor, &(GList){ .data = file }, NULL, error);
  return g_spawn_async (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}

gboolean
hl_open_in_editor (const char *path, int line, GError **error)
{
  g_autofree char *command = hl_preferences_dup_editor ();
  g_autoptr (GAppInfo) editor = NULL;

  g_return_val_if_fail (path != NULL, FALSE);

  if (command)
    return run_editor_command (command, path, line, error);
  /* The default program for the file's own type is not used: for a script, it may run the file. */
  editor = g_app_info_get_default_for_type ("text/plain", FALSE);
  if (editor)
    return run_desktop_editor (editor, path, line, error);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("No text editor is installed"));
  return FALSE;
}
