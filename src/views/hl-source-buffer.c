#include "views/hl-source-buffer.h"

#include <adwaita.h>

/* Rows from `first` on move by `change`; if that is negative, so many rows from `first` are gone.
 */
typedef struct
{
  int first;
  int change;
} Edit;

struct _HlSourceBuffer
{
  GtkSourceBuffer parent_instance;

  char *path;
  GBytes *stored;
  GtkSourceFile *file;
  GFileMonitor *monitor;
  gboolean is_loading;
  GQueue savings; /* GTask; the first is under way */
  gboolean was_edited;
  GArray *edits;
};

G_DEFINE_FINAL_TYPE (HlSourceBuffer, hl_source_buffer, GTK_SOURCE_TYPE_BUFFER)

static guint loaded_signal;
static guint lines_moved_signal;

static void
note_edit (HlSourceBuffer *self, Edit edit)
{
  if (self->is_loading)
    return;
  self->was_edited = TRUE;
  if (edit.change == 0)
    return;
  g_array_append_val (self->edits, edit);
  g_signal_emit (self, lines_moved_signal, 0);
}

static void
hl_source_buffer_insert_text (GtkTextBuffer *buffer, GtkTextIter *at, const char *text, int length)
{
  int first = gtk_text_iter_get_line (at) + !gtk_text_iter_starts_line (at);
  int before = gtk_text_buffer_get_line_count (buffer);

  GTK_TEXT_BUFFER_CLASS (hl_source_buffer_parent_class)->insert_text (buffer, at, text, length);
  note_edit (HL_SOURCE_BUFFER (buffer),
             (Edit){ first, gtk_text_buffer_get_line_count (buffer) - before });
}

static void
hl_source_buffer_delete_range (GtkTextBuffer *buffer, GtkTextIter *start, GtkTextIter *end)
{
  Edit edit = { gtk_text_iter_get_line (start) + !gtk_text_iter_starts_line (start),
                gtk_text_iter_get_line (start) - gtk_text_iter_get_line (end) };

  GTK_TEXT_BUFFER_CLASS (hl_source_buffer_parent_class)->delete_range (buffer, start, end);
  note_edit (HL_SOURCE_BUFFER (buffer), edit);
}

static void
follow_theme (HlSourceBuffer *self)
{
  gboolean is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (self),
      gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                  is_dark ? "Adwaita-dark" : "Adwaita"));
}

/* The first language takes a while to find, so the plain text is shown ahead of it. */
static gboolean
choose_language (gpointer data)
{
  HlSourceBuffer *self = data;

  gtk_source_buffer_set_language (
      data, gtk_source_language_manager_guess_language (gtk_source_language_manager_get_default (),
                                                        self->path, NULL));
  return G_SOURCE_REMOVE;
}

static void
on_loaded (GObject *loader, GAsyncResult *result, gpointer data)
{
  g_autoptr (HlSourceBuffer) self = data;
  g_autoptr (GError) error = NULL;

  gtk_source_file_loader_load_finish (GTK_SOURCE_FILE_LOADER (loader), result, &error);
  /* The text is all there, with its stray bytes shown as escapes. */
  if (g_error_matches (error, GTK_SOURCE_FILE_LOADER_ERROR,
                       GTK_SOURCE_FILE_LOADER_ERROR_CONVERSION_FALLBACK))
    g_clear_error (&error);
  self->is_loading = FALSE;
  hl_source_buffer_forget_edits (self);
  g_idle_add_full (G_PRIORITY_LOW, choose_language, g_object_ref (self), g_object_unref);
  g_signal_emit (self, loaded_signal, 0, error);
}

static void
on_file_changed (HlSourceBuffer *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event != G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT || self->savings.length > 0
      || gtk_text_buffer_get_modified (GTK_TEXT_BUFFER (self)))
    return;
  gtk_source_file_check_file_on_disk (self->file);
  if (gtk_source_file_is_externally_modified (self->file))
    hl_source_buffer_reload (self);
}

static void
hl_source_buffer_finalize (GObject *object)
{
  HlSourceBuffer *self = HL_SOURCE_BUFFER (object);

  g_free (self->path);
  g_clear_pointer (&self->stored, g_bytes_unref);
  g_object_unref (self->file);
  g_clear_object (&self->monitor);
  g_array_unref (self->edits);

  G_OBJECT_CLASS (hl_source_buffer_parent_class)->finalize (object);
}

static void
hl_source_buffer_class_init (HlSourceBufferClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_source_buffer_finalize;
  GTK_TEXT_BUFFER_CLASS (klass)->insert_text = hl_source_buffer_insert_text;
  GTK_TEXT_BUFFER_CLASS (klass)->delete_range = hl_source_buffer_delete_range;

  loaded_signal = g_signal_new ("loaded", HL_TYPE_SOURCE_BUFFER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
  lines_moved_signal = g_signal_new ("lines-moved", HL_TYPE_SOURCE_BUFFER, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hl_source_buffer_init (HlSourceBuffer *self)
{
  self->file = gtk_source_file_new ();
  self->edits = g_array_new (FALSE, FALSE, sizeof (Edit));
}

HlSourceBuffer *
hl_source_buffer_new (const char *path, GBytes *stored)
{
  HlSourceBuffer *self = g_object_new (HL_TYPE_SOURCE_BUFFER, NULL);
  g_autoptr (GFile) location = g_file_new_for_path (path);

  self->path = g_strdup (path);
  gtk_source_file_set_location (self->file, location);
  self->stored = stored ? g_bytes_ref (stored) : NULL;
  if (!stored && (self->monitor = g_file_monitor_file (location, G_FILE_MONITOR_NONE, NULL, NULL)))
    g_signal_connect_object (self->monitor, "changed", G_CALLBACK (on_file_changed), self,
                             G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (follow_theme), self, G_CONNECT_SWAPPED);
  follow_theme (self);
  hl_source_buffer_reload (self);
  return self;
}

const char *
hl_source_buffer_get_path (HlSourceBuffer *self)
{
  return self->path;
}

GBytes *
hl_source_buffer_get_stored (HlSourceBuffer *self)
{
  return self->stored;
}

gboolean
hl_source_buffer_is_loading (HlSourceBuffer *self)
{
  return self->is_loading;
}

void
hl_source_buffer_reload (HlSourceBuffer *self)
{
  g_autoptr (GInputStream) stream =
      self->stored ? g_memory_input_stream_new_from_bytes (self->stored) : NULL;
  g_autoptr (GtkSourceFileLoader) loader = NULL;

  if (self->is_loading)
    return;
  self->is_loading = TRUE;
  loader =
      stream ? gtk_source_file_loader_new_from_stream (GTK_SOURCE_BUFFER (self), self->file, stream)
             : gtk_source_file_loader_new (GTK_SOURCE_BUFFER (self), self->file);
  gtk_source_file_loader_load_async (loader, G_PRIORITY_DEFAULT, NULL, NULL, NULL, NULL, on_loaded,
                                     g_object_ref (self));
}

static void start_saving (HlSourceBuffer *self);

static void
on_saved (GObject *saver, GAsyncResult *result, gpointer data)
{
  HlSourceBuffer *self = data;
  g_autoptr (GTask) task = g_queue_pop_head (&self->savings);
  GError *error = NULL;

  gtk_source_file_saver_save_finish (GTK_SOURCE_FILE_SAVER (saver), result, &error);
  if (self->savings.length > 0)
    start_saving (self);
  if (error)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
start_saving (HlSourceBuffer *self)
{
  gboolean by_force = GPOINTER_TO_INT (g_task_get_task_data (g_queue_peek_head (&self->savings)));
  g_autoptr (GtkSourceFileSaver) saver =
      gtk_source_file_saver_new (GTK_SOURCE_BUFFER (self), self->file);

  if (by_force)
    gtk_source_file_saver_set_flags (saver, GTK_SOURCE_FILE_SAVER_FLAGS_IGNORE_MODIFICATION_TIME
                                                | GTK_SOURCE_FILE_SAVER_FLAGS_IGNORE_INVALID_CHARS);
  gtk_source_file_saver_save_async (saver, G_PRIORITY_DEFAULT, NULL, NULL, NULL, NULL, on_saved,
                                    self);
}

/* One at a time: a second would take what the first wrote for another program's change. */
void
hl_source_buffer_save_async (HlSourceBuffer *self,
                             gboolean by_force,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);

  g_task_set_task_data (task, GINT_TO_POINTER (by_force), NULL);
  g_queue_push_tail (&self->savings, task);
  if (self->savings.length == 1)
    start_saving (self);
}

gboolean
hl_source_buffer_save_finish (HlSourceBuffer *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

int
hl_source_buffer_map_line (HlSourceBuffer *self, guint32 line)
{
  gint64 row = (gint64) line - 1;

  for (guint i = 0; i < self->edits->len; i++)
    {
      const Edit *edit = &g_array_index (self->edits, Edit, i);

      if (row >= edit->first && (row += edit->change) < edit->first)
        return -1;
    }
  return row < gtk_text_buffer_get_line_count (GTK_TEXT_BUFFER (self)) ? row : -1;
}

guint32
hl_source_buffer_map_row (HlSourceBuffer *self, int row)
{
  for (guint i = self->edits->len; i-- > 0;)
    {
      const Edit *edit = &g_array_index (self->edits, Edit, i);

      if (row >= edit->first && (row -= edit->change) < edit->first)
        return 0;
    }
  return row + 1;
}

gboolean
hl_source_buffer_was_edited (HlSourceBuffer *self)
{
  return self->was_edited;
}

void
hl_source_buffer_forget_edits (HlSourceBuffer *self)
{
  self->was_edited = gtk_text_buffer_get_modified (GTK_TEXT_BUFFER (self));
  g_array_set_size (self->edits, 0);
}
