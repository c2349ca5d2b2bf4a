/* Questions to the user, and the other programs that the window hands things to. */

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
} HlFileQuestion;

/* `chosen` is called only if the user chooses, and `widget` is still there. */
void hl_ask_for_files (gpointer widget, const HlFileQuestion *question, HlFilesChosen chosen);
/* The path of the first file; NULL for one that is not local. */
char *hl_dup_chosen_path (GListModel *files);

/* Returns a dialog over the widget's window, with Cancel as its only response so far. */
AdwMessageDialog *hl_dialog_new (gpointer widget, const char *heading, const char *body);

/* The same, with strings in pairs of title and value under its body. */
AdwMessageDialog *hl_dialog_new_with_list (gpointer widget,
                                           const char *heading,
                                           const char *body,
                                           const char *const *pairs);

/* Appends the choice to hand on what is private, which starts off. */
GtkCheckButton *hl_dialog_add_private_choice (GtkBox *box);

/* Starts the user's editor, or else the desktop's: at a line from 1 if it is an editor that we
 * know. */
gboolean hl_open_in_editor (const char *path, int line, GError **error);

G_END_DECLS
