/* The rows of a list in the run panel. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Adds empty rows, or removes the last ones. The others stay, and the focus stays among them. */
void hl_list_box_set_n_rows (GtkListBox *list, int n_rows);

G_END_DECLS
