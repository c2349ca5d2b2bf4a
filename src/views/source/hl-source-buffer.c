/* Edits that add or remove lines are logged, and a line is mapped by replaying the log. The file is
 * read and written on workers. */

#include "views/source/hl-source-buffer.h"

#include <adwaita.h>

#include "symbols/hl-source-file.h"
#include "symbols/hl-source-text.h"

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
  GBytes *stored;  /* an earlier text that is shown in place of the file; nullable */
  GBytes *on_disk; /* as last read or written; nullable */
  HlSourceForm form;
  GFileMonitor *monitor;
  gboolean is_loading;
  gboolean is_replaying; /* it is undoing or redoing */
  guint n_changes;       /* tells whether the text has changed while a worker was busy with it */
  GQueue savings;        /* GTask; the first is under way */
  gboolean was_edited;
  GArray *edits; /* Edit, oldest first */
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
  self->n_changes++;
  if (edit.change == 0)
    return;
  g_array_append_val (self->edits, edit);
  g_signal_emit (self, lines_moved_signal, 0);
}

/* The ending, such as "\r\n", for new lines: that of the line in which they are inserted. */
static const char *
find_line_end (HlSourceBuffer *self, GtkTextIter at)
{
  gunichar first;

  if (!gtk_text_iter_ends_line (&at))
    gtk_text_iter_forward_to_line_end (&at);
  if (gtk_text_iter_is_end (&at))
    {
      if (*self->form.final_end)
        return self->form.final_end;
      if (!gtk_text_iter_get_line (&at))
        return "\n";
      gtk_text_iter_backward_line (&at);
      if (!gtk_text_iter_ends_line (&at))
        gtk_text_iter_forward_to_line_end (&at);
    }
  first = gtk_text_iter_get_char (&at);
  gtk_text_iter_forward_char (&at);
  if (first != '\r')
    return "\n";
  return gtk_text_iter_get_char (&at) == '\n' ? "\r\n" : "\r";
}

/* An edit inside a line leaves that line where it is. */
static int
get_first_moved_row (const GtkTextIter *at)
{
  int row = gtk_text_iter_get_line (at);

  return gtk_text_iter_starts_line (at) ? row : row + 1;
}

static void
hl_source_buffer_insert_text (GtkTextBuffer *buffer, GtkTextIter *at, const char *text, int length)
{
  HlSourceBuffer *self = HL_SOURCE_BUFFER (buffer);
  int first = get_first_moved_row (at);
  int before = gtk_text_buffer_get_line_count (buffer);
  g_autofree char *adapted = NULL;

  if (!self->is_loading && !self->is_replaying)
    {
      adapted = hl_source_text_adapt (text, length, find_line_end (self, *at), &self->form);
      text = adapted;
      length = (int) strlen (adapted);
    }
  GTK_TEXT_BUFFER_CLASS (hl_source_buffer_parent_class)->insert_text (buffer, at, text, length);
  note_edit (self,
             (Edit){ .first = first, .change = gtk_text_buffer_get_line_count (buffer) - before });
}

static void
hl_source_buffer_delete_range (GtkTextBuffer *buffer, GtkTextIter *start, GtkTextIter *end)
{
  Edit edit = { .first = get_first_moved_row (start),
                .change = gtk_text_iter_get_line (start) - gtk_text_iter_get_line (end) };

  GTK_TEXT_BUFFER_CLASS (hl_source_buffer_parent_class)->delete_range (buffer, start, end);
  note_edit (HL_SOURCE_BUFFER (buffer), edit);
}

static void
replay (GtkTextBuffer *buffer, void (*step) (GtkTextBuffer *buffer))
{
  HL_SOURCE_BUFFER (buffer)->is_replaying = TRUE;
  step (buffer);
  HL_SOURCE_BUFFER (buffer)->is_replaying = FALSE;
}

static void
hl_source_buffer_undo (GtkTextBuffer *buffer)
{
  replay (buffer, GTK_TEXT_BUFFER_CLASS (hl_source_buffer_parent_class)->undo);
}

static void
hl_source_buffer_redo (GtkTextBuffer *buffer)
{
  replay (buffer, GTK_TEXT_BUFFER_CLASS (hl_source_buffer_parent_class)->redo);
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

/* Runs when idle, after the plain text is on screen, as finding the first language is slow. */
static gboolean
choose_language (gpointer data)
{
  HlSourceBuffer *self = data;

  gtk_source_buffer_set_language (
      data, gtk_source_language_manager_guess_language (gtk_source_language_manager_get_default (),
                                                        self->path, NULL));
  return G_SOURCE_REMOVE;
}

/* What passes between the buffer and the thread that reads or writes its file. */
typedef struct
{
  char *path;
  GBytes *bytes;
  char *text;
  HlSourceForm form;
  GBytes *expected; /* the file, as the buffer knew it; NULL if that does not matter */
  guint n_changes;
} Transfer;

static void
transfer_free (gpointer data)
{
  Transfer *transfer = data;

  g_clear_pointer (&transfer->bytes, g_bytes_unref);
  g_clear_pointer (&transfer->expected, g_bytes_unref);
  g_free (transfer->path);
  g_free (transfer->text);
  g_free (transfer);
}

/* Takes `text`, which is what to write, or NULL for reading. */
static void
start_transfer (HlSourceBuffer *self,
                char *text,
                GBytes *expected,
                GTaskThreadFunc work,
                GAsyncReadyCallback callback)
{
  /* The task must not hold the buffer, as the other thread may be the last to let it go. */
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, g_object_ref (self));
  Transfer *transfer = g_new0 (Transfer, 1);

  transfer->path = g_strdup (self->path);
  transfer->bytes = self->stored && !text ? g_bytes_ref (self->stored) : NULL;
  transfer->text = text;
  transfer->form = self->form;
  transfer->expected = expected ? g_bytes_ref (expected) : NULL;
  transfer->n_changes = self->n_changes;
  g_task_set_task_data (task, transfer, transfer_free);
  g_task_run_in_thread (task, work);
}

static void
read_file (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  Transfer *transfer = data;
  GError *error = NULL;

  if (!transfer->bytes)
    transfer->bytes = hl_source_file_read (transfer->path, &error);
  if (error)
    {
      g_task_return_error (task, error);
      return;
    }
  transfer->text = hl_source_text_decode (transfer->bytes, transfer->path, &transfer->form);
  g_task_return_boolean (task, TRUE);
}

static void
take_bytes (HlSourceBuffer *self, Transfer *transfer)
{
  g_clear_pointer (&self->on_disk, g_bytes_unref);
  self->on_disk = g_steal_pointer (&transfer->bytes);
}

static void
on_loaded (GObject *object, GAsyncResult *result, gpointer data)
{
  g_autoptr (HlSourceBuffer) self = data;
  GtkTextBuffer *buffer = data;
  Transfer *transfer = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  GtkTextIter start;

  g_task_propagate_boolean (G_TASK (result), &error);
  take_bytes (self, transfer);
  self->form = transfer->form;
  gtk_text_buffer_begin_irreversible_action (buffer);
  gtk_text_buffer_set_text (buffer, error ? "" : transfer->text, -1);
  gtk_text_buffer_end_irreversible_action (buffer);
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_place_cursor (buffer, &start);
  gtk_text_buffer_set_modified (buffer, FALSE);

  self->is_loading = FALSE;
  hl_source_buffer_forget_edits (self);
  g_idle_add_full (G_PRIORITY_LOW, choose_language, g_object_ref (self), g_object_unref);
  g_signal_emit (self, loaded_signal, 0, error);
}

/* Whether the buffer may be read again when another program changes its file. */
static gboolean
follows_file (HlSourceBuffer *self)
{
  return !self->is_loading && self->savings.length == 0
         && !gtk_text_buffer_get_modified (GTK_TEXT_BUFFER (self));
}

static void
on_checked (GObject *object, GAsyncResult *result, gpointer data)
{
  g_autoptr (HlSourceBuffer) self = data;
  const Transfer *transfer = g_task_get_task_data (G_TASK (result));

  if (transfer->bytes && follows_file (self) && transfer->n_changes == self->n_changes
      && !(self->on_disk && g_bytes_equal (self->on_disk, transfer->bytes)))
    hl_source_buffer_reload (self);
}

static void
on_file_changed (HlSourceBuffer *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT)
    start_transfer (self, NULL, NULL, read_file, on_checked);
}

static void
hl_source_buffer_finalize (GObject *object)
{
  HlSourceBuffer *self = HL_SOURCE_BUFFER (object);

  g_free (self->path);
  g_clear_pointer (&self->stored, g_bytes_unref);
  g_clear_pointer (&self->on_disk, g_bytes_unref);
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
  GTK_TEXT_BUFFER_CLASS (klass)->undo = hl_source_buffer_undo;
  GTK_TEXT_BUFFER_CLASS (klass)->redo = hl_source_buffer_redo;

  loaded_signal = g_signal_new ("loaded", HL_TYPE_SOURCE_BUFFER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
  lines_moved_signal = g_signal_new ("lines-moved", HL_TYPE_SOURCE_BUFFER, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hl_source_buffer_init (HlSourceBuffer *self)
{
  self->form = (HlSourceForm){ .mark = "", .final_end = "" };
  self->edits = g_array_new (FALSE, FALSE, sizeof (Edit));
}

HlSourceBuffer *
hl_source_buffer_new (const char *path, GBytes *stored)
{
  g_autoptr (GFile) location = NULL;
  HlSourceBuffer *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = g_object_new (HL_TYPE_SOURCE_BUFFER, NULL);
  location = g_file_new_for_path (path);
  self->path = g_strdup (path);
  self->stored = stored ? g_bytes_ref (stored) : NULL;
  if (!stored)
    self->monitor = g_file_monitor_file (location, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor)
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
  g_return_val_if_fail (HL_IS_SOURCE_BUFFER (self), NULL);

  return self->path;
}

GBytes *
hl_source_buffer_get_stored (HlSourceBuffer *self)
{
  g_return_val_if_fail (HL_IS_SOURCE_BUFFER (self), NULL);

  return self->stored;
}

gboolean
hl_source_buffer_is_loading (HlSourceBuffer *self)
{
  g_return_val_if_fail (HL_IS_SOURCE_BUFFER (self), FALSE);

  return self->is_loading;
}

void
hl_source_buffer_reload (HlSourceBuffer *self)
{
  g_return_if_fail (HL_IS_SOURCE_BUFFER (self));

  if (self->is_loading)
    return;
  self->is_loading = TRUE;
  start_transfer (self, NULL, NULL, read_file, on_loaded);
}

static void
write_file (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  Transfer *transfer = data;
  GError *error = NULL;

  transfer->bytes = hl_source_text_encode (transfer->text, &transfer->form, &error);
  if (transfer->bytes
      && hl_source_file_write (transfer->path, transfer->bytes, transfer->expected, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void start_saving (HlSourceBuffer *self);

static void
on_saved (GObject *object, GAsyncResult *result, gpointer data)
{
  g_autoptr (HlSourceBuffer) self = data;
  Transfer *transfer = g_task_get_task_data (G_TASK (result));
  g_autoptr (GTask) task = g_queue_pop_head (&self->savings);
  GError *error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    {
      take_bytes (self, transfer);
      /* What was typed meanwhile is still to be saved. */
      if (transfer->n_changes == self->n_changes)
        gtk_text_buffer_set_modified (GTK_TEXT_BUFFER (self), FALSE);
    }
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
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (GTK_TEXT_BUFFER (self), &start, &end);
  start_transfer (self, gtk_text_iter_get_text (&start, &end), by_force ? NULL : self->on_disk,
                  write_file, on_saved);
}

/* Saves run one at a time: a second would take what the first wrote for another program's change.
 */
void
hl_source_buffer_save_async (HlSourceBuffer *self,
                             gboolean by_force,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  GTask *task;

  g_return_if_fail (HL_IS_SOURCE_BUFFER (self));

  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_task_data (task, GINT_TO_POINTER (by_force), NULL);
  g_queue_push_tail (&self->savings, task);
  if (self->savings.length == 1)
    start_saving (self);
}

gboolean
hl_source_buffer_save_finish (HlSourceBuffer *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

int
hl_source_buffer_map_line (HlSourceBuffer *self, guint32 line)
{
  gint64 row = (gint64) line - 1;

  g_return_val_if_fail (HL_IS_SOURCE_BUFFER (self), -1);

  for (guint i = 0; i < self->edits->len; i++)
    {
      const Edit *edit = &g_array_index (self->edits, Edit, i);

      if (row < edit->first)
        continue;
      row += edit->change;
      if (row < edit->first)
        return -1;
    }
  return row < gtk_text_buffer_get_line_count (GTK_TEXT_BUFFER (self)) ? row : -1;
}

guint32
hl_source_buffer_map_row (HlSourceBuffer *self, int row)
{
  g_return_val_if_fail (HL_IS_SOURCE_BUFFER (self), 0);

  for (guint i = self->edits->len; i-- > 0;)
    {
      const Edit *edit = &g_array_index (self->edits, Edit, i);

      if (row < edit->first)
        continue;
      row -= edit->change;
      if (row < edit->first)
        return 0;
    }
  return row + 1;
}

gboolean
hl_source_buffer_was_edited (HlSourceBuffer *self)
{
  g_return_val_if_fail (HL_IS_SOURCE_BUFFER (self), FALSE);

  return self->was_edited;
}

void
hl_source_buffer_forget_edits (HlSourceBuffer *self)
{
  g_return_if_fail (HL_IS_SOURCE_BUFFER (self));

  self->was_edited = gtk_text_buffer_get_modified (GTK_TEXT_BUFFER (self));
  g_array_set_size (self->edits, 0);
}
