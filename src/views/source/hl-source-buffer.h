/* The text of one source file, which follows the file on disk unless it has been edited here.
 *
 * Signals:
 *   loaded       (const GError *error, nullable) It was read, for the first time or again.
 *   lines-moved  An edit added or removed lines.
 */

#pragma once

#include <gtksourceview/gtksource.h>

G_BEGIN_DECLS

#define HL_TYPE_SOURCE_BUFFER (hl_source_buffer_get_type ())
G_DECLARE_FINAL_TYPE (HlSourceBuffer, hl_source_buffer, HL, SOURCE_BUFFER, GtkSourceBuffer)

/* `stored`, unless it is NULL, is an earlier text of the file, which is shown in its place. */
HlSourceBuffer *hl_source_buffer_new (const char *path, GBytes *stored);

const char *hl_source_buffer_get_path (HlSourceBuffer *self);
GBytes *hl_source_buffer_get_stored (HlSourceBuffer *self);
gboolean hl_source_buffer_is_loading (HlSourceBuffer *self);
/* Reads the file again, and drops any edits. */
void hl_source_buffer_reload (HlSourceBuffer *self);

/* Changes only the bytes that were edited. Unless `by_force`, it fails if another program has
 * changed the file meanwhile. */
void hl_source_buffer_save_async (HlSourceBuffer *self,
                                  gboolean by_force,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);
gboolean hl_source_buffer_save_finish (HlSourceBuffer *self, GAsyncResult *result, GError **error);

/* The buffer follows its lines through the edits made since it was read, or since they were last
 * forgotten. Mapping turns a line of that time, from 1, into a row of now, from 0; or -1. */
int hl_source_buffer_map_line (HlSourceBuffer *self, guint32 line);
/* Turns a row back into a line; 0 for a row that is new. */
guint32 hl_source_buffer_map_row (HlSourceBuffer *self, int row);
gboolean hl_source_buffer_was_edited (HlSourceBuffer *self);
void hl_source_buffer_forget_edits (HlSourceBuffer *self);

G_END_DECLS
