/* Hotline's error domain, and errors of the system. */

#include "base/hl-error.h"

#include <errno.h>
#include <gio/gio.h>

G_DEFINE_QUARK (hl - error, hl_error)

gboolean
hl_error_set_from_errno (GError **error, const char *path)
{
  int cause = errno;

  g_return_val_if_fail (path != NULL, FALSE);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause), "%s: %s", path,
               g_strerror (cause));
  return FALSE;
}
