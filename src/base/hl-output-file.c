/* Follows links to the real file, and replaces that atomically. */

#include "base/hl-output-file.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdlib.h>

char *
hl_output_file_resolve (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autofree char *target = realpath (path, NULL);

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return g_strdup (path);
  if (target && g_file_test (target, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&target);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
               _ ("“%s” is no plain file, so it is not replaced"), path);
  return NULL;
}

gboolean
hl_output_file_save (GBytes *bytes, const char *path, GError **error)
{
  g_return_val_if_fail (bytes != NULL && path != NULL, FALSE);

  g_autofree char *target = hl_output_file_resolve (path, error);

  return target
         && g_file_set_contents_full (
             target, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666, error);
}
