/* Questions to the user: file choosers and message dialogs. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* `files` is a list of GFile, and not empty. */
typedef void (*HlFilesChosen) (gpointer widget, GListModel *files);

typedef struct
{
  const char *title;
  GtkFileChooserAction action;
  gboolean takes_several;
  const char *folder; /* nullable */
  const char *name;   /* to save under; nullable */
  gpointer owner;     /* a GObject that `chosen` gets in place of the widget; nullable */
} HlFileQuestion;

/* `chosen` is called only if the user chooses, and `widget` and any owner are still there. */
void hl_ask_for_files (gpointer widget, const HlFileQuestion *question, HlFilesChosen chosen);
/* The path of the first file; NULL for one that is not local. */
char *hl_dup_chosen_path (GListModel *files);

/* Returns a dialog over the widget's window, with Cancel as its only response so far. */
AdwMessageDialog *hl_dialog_new (gpointer widget, const char *heading, const char *body);

/* As hl_dialog_new(), with a list under the body. `pairs` holds each title and then its value. */
AdwMessageDialog *hl_dialog_new_with_list (gpointer widget,
                                           const char *heading,
                                           const char *body,
                                           const char *const *pairs);

/* As hl_dialog_new(), with a field that holds `name`, and a default response with this id and
 * label.
 */
AdwMessageDialog *hl_dialog_new_for_name (gpointer widget,
                                          const char *heading,
                                          const char *name,
                                          const char *response,
                                          const char *label);
const char *hl_dialog_get_name (AdwMessageDialog *dialog);

/* Appends the check button "Include private data", unchecked, and a warning about it. */
GtkCheckButton *hl_dialog_add_private_choice (GtkBox *box);

G_END_DECLS
