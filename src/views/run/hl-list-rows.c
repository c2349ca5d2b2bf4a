/* Rows are reused because the focus would otherwise fall to the program's field, where the next key
 * would replace the program's name. */

#include "views/run/hl-list-rows.h"

void
hl_list_box_set_n_rows (GtkListBox *list, int n_rows)
{
  GtkWidget *focused = gtk_widget_get_focus_child (GTK_WIDGET (list));
  GtkListBoxRow *row;

  while (n_rows > 0 && !gtk_list_box_get_row_at_index (list, n_rows - 1))
    gtk_list_box_append (list, gtk_list_box_row_new ());
  if (focused && n_rows > 0)
    {
      int position = MIN (gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (focused)), n_rows - 1);

      gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (list, position)));
    }
  while ((row = gtk_list_box_get_row_at_index (list, n_rows)))
    gtk_list_box_remove (list, GTK_WIDGET (row));
}
