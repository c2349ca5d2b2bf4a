/* Built on GtkFileChooserNative and AdwMessageDialog, which the oldest supported GTK has. */

#include "widgets/hl-dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  gpointer widget;   /* weak */
  gpointer receiver; /* what `chosen` is called with; weak */
  HlFilesChosen chosen;
} FileRequest;

static void
on_response (GtkNativeDialog *dialog, int response, FileRequest *request)
{
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (dialog));

  if (response == GTK_RESPONSE_ACCEPT && request->widget && request->receiver
      && g_list_model_get_n_items (files) > 0)
    request->chosen (request->receiver, files);
  g_clear_weak_pointer (&request->widget);
  g_clear_weak_pointer (&request->receiver);
  g_free (request);
  g_object_unref (dialog);
}

void
hl_ask_for_files (gpointer widget, const HlFileQuestion *question, HlFilesChosen chosen)
{
  g_autoptr (GFile) folder = NULL;
  GtkFileChooserNative *dialog;
  FileRequest *request;

  g_return_if_fail (GTK_IS_WIDGET (widget));
  g_return_if_fail (question != NULL && chosen != NULL);

  dialog = gtk_file_chooser_native_new (question->title, GTK_WINDOW (gtk_widget_get_root (widget)),
                                        question->action, NULL, NULL);
  if (question->folder)
    folder = g_file_new_for_path (question->folder);
  request = g_new0 (FileRequest, 1);
  request->chosen = chosen;
  g_set_weak_pointer (&request->receiver, question->owner ? question->owner : widget);
  g_set_weak_pointer (&request->widget, widget);
  gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (dialog), question->takes_several);
  if (folder)
    gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (dialog), folder, NULL);
  if (question->name)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (dialog), question->name);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), request);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

char *
hl_dup_chosen_path (GListModel *files)
{
  g_autoptr (GFile) file = NULL;

  g_return_val_if_fail (G_IS_LIST_MODEL (files), NULL);

  file = g_list_model_get_item (files, 0);
  return g_file_get_path (file);
}

AdwMessageDialog *
hl_dialog_new (gpointer widget, const char *heading, const char *body)
{
  AdwMessageDialog *dialog;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);

  dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (widget)), heading, body));
  adw_message_dialog_add_response (dialog, "cancel", _ ("_Cancel"));
  adw_message_dialog_set_close_response (dialog, "cancel");
  return dialog;
}

static void
add_list_row (GtkGrid *grid, int row, const char *title, const char *value)
{
  GtkWidget *title_label =
      g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 1.0, "yalign", 0.0, NULL);
  /* The list asks for the height that it has at its least width, so values get some width. */
  GtkWidget *value_label =
      g_object_new (GTK_TYPE_LABEL, "label", value, "xalign", 0.0, "yalign", 0.0, "hexpand", TRUE,
                    "wrap", TRUE, "width-chars", 32, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

  gtk_widget_add_css_class (title_label, "dim-label");
  gtk_grid_attach (grid, title_label, 0, row, 1, 1);
  gtk_grid_attach (grid, value_label, 1, row, 1, 1);
}

AdwMessageDialog *
hl_dialog_new_with_list (gpointer widget,
                         const char *heading,
                         const char *body,
                         const char *const *pairs)
{
  AdwMessageDialog *dialog;
  GtkGrid *grid;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);
  g_return_val_if_fail (pairs != NULL, NULL);

  dialog = hl_dialog_new (widget, heading, body);
  grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 4, NULL);
  for (int row = 0; pairs[0] && pairs[1]; pairs += 2)
    add_list_row (grid, row++, pairs[0], pairs[1]);
  adw_message_dialog_set_extra_child (
      dialog,
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", grid, "hscrollbar-policy", GTK_POLICY_NEVER,
                    "overlay-scrolling", FALSE, "propagate-natural-height", TRUE,
                    "max-content-height", 380, "width-request", 440, NULL));
  return dialog;
}

AdwMessageDialog *
hl_dialog_new_for_name (gpointer widget,
                        const char *heading,
                        const char *name,
                        const char *response,
                        const char *label)
{
  AdwMessageDialog *dialog = hl_dialog_new (widget, heading, NULL);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", name, "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Name"),
                                  -1);
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_add_response (dialog, response, label);
  adw_message_dialog_set_default_response (dialog, response);
  /* Showing the dialog gives the focus to the default response, so the field takes it after that.
   */
  g_signal_connect_data (dialog, "show", G_CALLBACK (gtk_widget_grab_focus), entry, NULL,
                         G_CONNECT_AFTER | G_CONNECT_SWAPPED);
  return dialog;
}

const char *
hl_dialog_get_name (AdwMessageDialog *dialog)
{
  return gtk_editable_get_text (GTK_EDITABLE (adw_message_dialog_get_extra_child (dialog)));
}

GtkCheckButton *
hl_dialog_add_private_choice (GtkBox *box)
{
  GtkWidget *check;

  g_return_val_if_fail (GTK_IS_BOX (box), NULL);

  check = gtk_check_button_new_with_mnemonic (_ ("Include _private data"));
  gtk_box_append (box, check);
  gtk_box_append (box,
                  g_object_new (GTK_TYPE_LABEL, "label",
                                _ ("Hidden and ignored source files, expanded arguments and "
                                   "the values of variables can hold passwords."),
                                "wrap", TRUE, "xalign", 0.0, "max-width-chars", 40, "css-classes",
                                (const char *[]){ "dim-label", "caption", NULL }, NULL));
  return GTK_CHECK_BUTTON (check);
}
