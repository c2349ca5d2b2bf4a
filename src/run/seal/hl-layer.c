/* Writes into a layer, one step of a path at a time. */

#include "run/seal/hl-layer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/hl-error.h"
#include "run/host/hl-host.h"

#define NS_PER_SECOND 1000000000

typedef enum
{
  MAKE_NONE,
  MAKE_MISSING,
  MAKE_ALL, /* also in place of files and links */
} Making;

/* Goes down to the folder `path`. It fails with ENOENT or ENOTDIR at one that it may not make. */
static gboolean
make_way (const char *layer, const char *path, Making making)
{
  g_autofree char *place = g_strconcat (layer, path, "/", NULL);
  char *real = place + strlen (layer);
  GStatBuf info;

  for (char *end = strchr (real + 1, '/'); end; *end = '/', end = strchr (end + 1, '/'))
    {
      *end = '\0';
      if (g_lstat (place, &info) == 0)
        {
          if (S_ISDIR (info.st_mode))
            continue;
          errno = ENOTDIR;
          if (making != MAKE_ALL || g_unlink (place) != 0)
            return FALSE;
        }
      if (making == MAKE_NONE || g_mkdir (place, 0755) != 0)
        return FALSE;
      if (g_stat (real, &info) == 0 && S_ISDIR (info.st_mode))
        g_chmod (place, (info.st_mode & ALLPERMS) | S_IRWXU);
    }
  return TRUE;
}

gboolean
hl_layer_make_folder (const char *layer, const char *path, GError **error)
{
  g_return_val_if_fail (layer != NULL && path != NULL, FALSE);

  return make_way (layer, path, MAKE_ALL) || hl_error_set_from_errno (error, layer);
}

static gboolean
copy_file (const HlVersionFile *file, const char *source, const char *place, GError **error)
{
  struct timespec modified = { .tv_sec = file->modified_ns / NS_PER_SECOND,
                               .tv_nsec = file->modified_ns % NS_PER_SECOND };
  HlContentHash hash;

  if (!hl_copy_contents (source, place, &hash, error))
    return FALSE;
  if (hl_content_hash_is_known (file->hash) && !hl_content_hash_equal (hash, file->hash))
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("The kept copy of %s is damaged"),
                   file->path);
      return FALSE;
    }
  g_chmod (place, file->mode & ACCESSPERMS);
  utimensat (AT_FDCWD, place, (struct timespec[]){ modified, modified }, 0);
  return TRUE;
}

gboolean
hl_layer_put (const char *layer, const HlVersionFile *file, const char *source, GError **error)
{
  g_autofree char *folder = NULL;
  g_autofree char *place = NULL;

  g_return_val_if_fail (layer != NULL && file != NULL, FALSE);

  if (S_ISDIR (file->mode))
    return hl_layer_make_folder (layer, file->path, error);
  folder = g_path_get_dirname (file->path);
  place = g_strconcat (layer, file->path, NULL);
  if (!hl_layer_make_folder (layer, folder, error))
    return FALSE;
  hl_host_remove (place);
  if (S_ISLNK (file->mode))
    return symlink (file->target, place) == 0 || hl_error_set_from_errno (error, place);
  return copy_file (file, source, place, error);
}

gboolean
hl_layer_remove (const char *layer, const char *path, gboolean hides, GError **error)
{
  g_autofree char *folder = NULL;
  g_autofree char *place = NULL;

  g_return_val_if_fail (layer != NULL && path != NULL, FALSE);

  folder = g_path_get_dirname (path);
  place = g_strconcat (layer, path, NULL);
  /* A file is gone already if its folder is. */
  if (!make_way (layer, folder, hides ? MAKE_MISSING : MAKE_NONE))
    return errno == ENOTDIR || errno == ENOENT || hl_error_set_from_errno (error, place);
  hl_host_remove (place);
  return !hides || mknod (place, S_IFCHR, 0) == 0 || hl_error_set_from_errno (error, place);
}
