/* Edits are saved before anything that would lose them, or that needs them on disk. */

#include "views/source/hl-source-view-private.h"

#include <glib/gi18n.h>

#include "widgets/hl-dialogs.h"

typedef struct
{
  HlSourceView *view;
  HlSourceBuffer *buffer;
  HlAfterSaving function;
  gpointer object;
} Saving;

static void on_saved (GObject *buffer, GAsyncResult *result, gpointer data);

static void
finish (Saving *saving, gboolean go_on)
{
  if (go_on && saving->function && gtk_widget_get_root (GTK_WIDGET (saving->view)))
    saving->function (saving->object);
  g_object_unref (saving->view);
  g_object_unref (saving->buffer);
  g_clear_object (&saving->object);
  g_free (saving);
}

static void
on_response (AdwMessageDialog *dialog, const char *response, Saving *saving)
{
  gboolean is_discarded = g_str_equal (response, "discard");

  g_signal_handlers_disconnect_by_data (dialog, saving);
  if (g_str_equal (response, "force"))
    {
      hl_source_buffer_save_async (saving->buffer, TRUE, on_saved, saving);
      return;
    }
  if (is_discarded)
    {
      gtk_text_buffer_set_modified (GTK_TEXT_BUFFER (saving->buffer), FALSE);
      hl_source_buffer_reload (saving->buffer);
    }
  finish (saving, is_discarded);
}

static void
on_saved (GObject *buffer, GAsyncResult *result, gpointer data)
{
  Saving *saving = data;
  g_autofree char *name = g_filename_display_basename (hl_source_buffer_get_path (saving->buffer));
  g_autofree char *heading = g_strdup_printf (_ ("Cannot Save %s"), name);
  g_autoptr (GError) error = NULL;
  AdwMessageDialog *dialog;

  if (hl_source_buffer_save_finish (saving->buffer, result, &error))
    {
      finish (saving, TRUE);
      return;
    }
  dialog = hl_dialog_new (saving->view, heading, error->message);
  adw_message_dialog_add_response (dialog, "discard", _ ("_Discard Edits"));
  /* Force helps with nothing else, and must not be agreed to for another reason. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG))
    adw_message_dialog_add_response (dialog, "force", _ ("_Save Anyway"));
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), saving);
  gtk_window_present (GTK_WINDOW (dialog));
}

gboolean
hl_source_view_has_edits (HlSourceView *self)
{
  return self->buffer && !hl_source_buffer_is_loading (self->buffer)
         && gtk_text_buffer_get_modified (GTK_TEXT_BUFFER (self->buffer));
}

void
hl_source_view_save_then (HlSourceView *self, HlAfterSaving function, gpointer object)
{
  Saving saving = { self, self->buffer, function, object };

  if (!hl_source_view_has_edits (self))
    {
      if (function)
        function (object);
      return;
    }
  g_object_ref (self);
  g_object_ref (self->buffer);
  if (object)
    g_object_ref (object);
  hl_source_buffer_save_async (self->buffer, FALSE, on_saved, g_memdup2 (&saving, sizeof saving));
}
