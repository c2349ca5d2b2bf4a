/* How a page starts experiments on its program. */

#include "app/hl-page-private.h"

#include <glib/gi18n.h>

#include "views/run/hl-experiment-window.h"

static void
open_window (gpointer object)
{
  HlPage *self = object;

  if (hl_session_get_status (self->session))
    hl_document_tell (self->document, _ ("Wait for the run to end, or stop it"));
  else
    gtk_window_present (hl_experiment_window_new (GTK_WINDOW (gtk_widget_get_root (object)),
                                                  hl_session_get_config (self->session)));
}

static void
experiment (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hl_page_prepare_then (data, open_window);
}

void
hl_page_init_experimenting (HlPage *self)
{
  static const GActionEntry entries[] = { { "experiment", experiment } };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
}
