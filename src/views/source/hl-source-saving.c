/* One saving goes from the write to the dialog and back, until it succeeds or the user gives up. */

#include "views/source/hl-source-saving.h"

#include <glib/gi18n.h>

#include "widgets/hl-dialogs.h"

typedef struct
{
  GtkWidget *widget;
  HlSourceBuffer *buffer;
  HlAfterSaving function;
  gpointer object;
} Saving;

static void on_saved (GObject *buffer, GAsyncResult *result, gpointer data);

static void
finish (Saving *saving, gboolean goes_on)
{
  if (goes_on && saving->function && gtk_widget_get_root (saving->widget))
    saving->function (saving->object);
  g_object_unref (saving->widget);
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
  dialog = hl_dialog_new (saving->widget, heading, error->message);
  adw_message_dialog_add_response (dialog, "discard", _ ("_Discard Edits"));
  /* Saving anyway overwrites another program's change, so it is offered only when that is the
   * error that the user has just read. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG))
    adw_message_dialog_add_response (dialog, "force", _ ("_Save Anyway"));
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), saving);
  gtk_window_present (GTK_WINDOW (dialog));
}

void
hl_source_saving_start (GtkWidget *widget,
                        HlSourceBuffer *buffer,
                        HlAfterSaving function,
                        gpointer object)
{
  Saving *saving;

  g_return_if_fail (GTK_IS_WIDGET (widget));
  g_return_if_fail (HL_IS_SOURCE_BUFFER (buffer));

  saving = g_new (Saving, 1);
  *saving = (Saving){
    .widget = g_object_ref (widget),
    .buffer = g_object_ref (buffer),
    .function = function,
    .object = object ? g_object_ref (object) : NULL,
  };
  hl_source_buffer_save_async (buffer, FALSE, on_saved, saving);
}
