#include "widgets/hl-dialogs.h"

#include <glib/gi18n.h>

#include "state/hl-preferences.h"

typedef struct
{
  gpointer widget; /* weak */
  HlFilesChosen chosen;
} Asking;

static void
on_response (GtkNativeDialog *dialog, int response, Asking *asking)
{
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (dialog));

  if (response == GTK_RESPONSE_ACCEPT && asking->widget && g_list_model_get_n_items (files) > 0)
    asking->chosen (asking->widget, files);
  g_clear_weak_pointer (&asking->widget);
  g_free (asking);
  g_object_unref (dialog);
}

void
hl_ask_for_files (gpointer widget, const HlFileQuestion *question, HlFilesChosen chosen)
{
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new (
      question->title, GTK_WINDOW (gtk_widget_get_root (widget)), question->action, NULL, NULL);
  g_autoptr (GFile) folder = question->folder ? g_file_new_for_path (question->folder) : NULL;
  Asking *asking = g_new0 (Asking, 1);

  asking->chosen = chosen;
  g_set_weak_pointer (&asking->widget, widget);
  gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (dialog), question->takes_several);
  if (folder)
    gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (dialog), folder, NULL);
  if (question->name)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (dialog), question->name);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), asking);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

char *
hl_dup_chosen_path (GListModel *files)
{
  g_autoptr (GFile) file = g_list_model_get_item (files, 0);

  return g_file_get_path (file);
}

AdwMessageDialog *
hl_dialog_new (gpointer widget, const char *heading, const char *body)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (widget)), heading, body));

  adw_message_dialog_add_response (dialog, "cancel", _ ("_Cancel"));
  adw_message_dialog_set_close_response (dialog, "cancel");
  return dialog;
}

AdwMessageDialog *
hl_dialog_new_with_list (gpointer widget,
                         const char *heading,
                         const char *body,
                         const char *const *pairs)
{
  AdwMessageDialog *dialog = hl_dialog_new (widget, heading, body);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 4, NULL);

  /* The list asks for the height that it has at its least width, so values get some width. */
  for (int i = 0; pairs[i]; i++)
    gtk_grid_attach (grid,
                     g_object_new (GTK_TYPE_LABEL, "label", pairs[i], "xalign", i % 2 ? 0.0 : 1.0,
                                   "yalign", 0.0, "hexpand", i % 2, "wrap", i % 2, "width-chars",
                                   i % 2 ? 32 : -1, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                   "css-classes",
                                   (const char *[]){ i % 2 ? NULL : "dim-label", NULL }, NULL),
                     i % 2, i / 2, 1, 1);
  adw_message_dialog_set_extra_child (
      dialog,
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", grid, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "overlay-scrolling", FALSE, "propagate-natural-height", TRUE,
                    "max-content-height", 380, "width-request", 440, NULL));
  return dialog;
}

GtkCheckButton *
hl_dialog_add_private_choice (GtkBox *box)
{
  GtkWidget *check = gtk_check_button_new_with_mnemonic (_ ("Include _private data"));

  gtk_box_append (box, check);
  gtk_box_append (box,
                  g_object_new (GTK_TYPE_LABEL, "label",
                                _ ("Hidden and ignored source files, expanded arguments and "
                                   "the values of variables can hold passwords."),
                                "wrap", TRUE, "xalign", 0.0, "max-width-chars", 40, "css-classes",
                                (const char *[]){ "dim-label", "caption", NULL }, NULL));
  return GTK_CHECK_BUTTON (check);
}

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

gboolean
hl_open_in_editor (const char *path, int line, GError **error)
{
  static const char *const take_plus[] = {
    "emacs", "geany", "gedit", "gvim", "pluma", "xed", NULL
  };
  static const char *const take_colon[] = { "kate", "kwrite", "subl", "zed", NULL };
  static const char *const take_goto[] = { "code", "codium", NULL };
  /* Not the default for the file's own type, which for a script may be to run it. */
  g_autoptr (GAppInfo) editor = g_app_info_get_default_for_type ("text/plain", FALSE);
  const char *program = editor ? g_app_info_get_executable (editor) : NULL;
  g_autofree char *name = g_path_get_basename (program ? program : "");
  g_autofree char *plus = g_strdup_printf ("+%d", line);
  g_autofree char *place = g_strdup_printf ("%s:%d", path, line);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  const char *argv[] = { program, place, NULL, NULL };
  g_autofree char *command = hl_preferences_dup_editor ();

  if (command)
    return run_editor_command (command, path, line, error);
  if (!editor)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("No text editor is installed"));
      return FALSE;
    }
  if (g_strv_contains (take_plus, name))
    argv[1] = plus, argv[2] = path;
  else if (g_strv_contains (take_goto, name))
    argv[1] = "--goto", argv[2] = place;
  else if (!g_strv_contains (take_colon, name))
    return g_app_info_launch (editor, &(GList){ file }, NULL, error);
  return g_spawn_async (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}
