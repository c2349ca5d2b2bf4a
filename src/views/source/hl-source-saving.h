/* Saves a buffer on the user's behalf: if that fails, a dialog asks what to do with the edits. */

#pragma once

#include "views/source/hl-source-buffer.h"

G_BEGIN_DECLS

typedef void (*HlAfterSaving) (gpointer object);

/* The dialog belongs to the window of `widget`. Once the edits are saved or discarded, `function`
 * is called with `object`, a GObject that is held until then; either may be NULL. Nothing is called
 * if the user cancels, or if the widget has left its window. */
void hl_source_saving_start (GtkWidget *widget,
                             HlSourceBuffer *buffer,
                             HlAfterSaving function,
                             gpointer object);

G_END_DECLS
