/* Compares paths by their bytes, so the result does not depend on the locale. */

#include "base/hl-path.h"

#include <string.h>

gboolean
hl_path_is_within (const char *path, const char *folder)
{
  gsize length;

  g_return_val_if_fail (path != NULL && folder != NULL, FALSE);

  length = g_str_equal (folder, "/") ? 0 : strlen (folder);
  return strncmp (path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

gboolean
hl_path_is_within_any (const char *path, const char *const *folders)
{
  g_return_val_if_fail (path != NULL && folders != NULL, FALSE);

  for (; *folders; folders++)
    if (hl_path_is_within (path, *folders))
      return TRUE;
  return FALSE;
}

const char *
hl_path_get_relative (const char *path, const char *folder)
{
  g_return_val_if_fail (path != NULL && folder != NULL, NULL);

  if (!hl_path_is_within (path, folder) || g_str_equal (path, folder))
    return path;
  return path + strlen (folder) + !g_str_equal (folder, "/");
}

int
hl_path_compare (gconstpointer left, gconstpointer right)
{
  return strcmp (*(char *const *) left, *(char *const *) right);
}
