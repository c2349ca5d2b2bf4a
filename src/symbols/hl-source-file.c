/* Saves by renaming a complete copy over the file where that keeps the file's identity, and
 * otherwise by overwriting it in an order that survives a full disk. */

#include "symbols/hl-source-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/xattr.h>

#define COPY_NAME ".hotline-saving-XXXXXX"

GBytes *
hl_source_file_read (const char *path, GError **error)
{
  gboolean exists;
  GStatBuf info;
  gsize length;
  char *data;

  g_return_val_if_fail (path != NULL, NULL);

  exists = g_stat (path, &info) == 0;
  if (exists && (!S_ISREG (info.st_mode) || info.st_size > HL_MAX_SOURCE_BYTES))
    {
      g_autofree char *name = g_filename_display_name (path);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                   _ ("%s is too large for a source file, or is no regular file"), name);
      return NULL;
    }
  /* A profile may name a file in /proc, which claims to be empty and may never end. */
  if (exists && info.st_size == 0)
    return g_bytes_new_static ("", 0);
  if (!g_file_get_contents (path, &data, &length, error))
    return NULL;
  return g_bytes_new_take (data, length);
}

static gboolean
fail (int number, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (number), g_strerror (number));
  return FALSE;
}

/* Writes a part of `bytes` to the same place in a file. Some file systems say that they are full
 * only when they are synced. Returns an errno, or 0. */
static int
write_range (int fd, GBytes *bytes, gsize start, gsize end)
{
  const char *data = g_bytes_get_data (bytes, NULL);

  while (start < end)
    {
      gssize n = TEMP_FAILURE_RETRY (pwrite (fd, data + start, end - start, start));

      if (n <= 0)
        return n < 0 ? errno : ENOSPC;
      start += n;
    }
  return fsync (fd) == 0 || errno == EINVAL ? 0 : errno;
}

/* Writes a new file at `path`, whose final XXXXXX is replaced to make it unique. Returns an errno,
 * or 0. */
static int
write_copy (char *path, GBytes *contents)
{
  int fd = g_mkstemp_full (path, O_WRONLY | O_CLOEXEC, 0600);
  int failure;

  if (fd < 0)
    return errno;
  failure = write_range (fd, contents, 0, g_bytes_get_size (contents));
  close (fd);
  if (failure != 0)
    g_unlink (path);
  return failure;
}

/* Whether a file has extended attributes, such as an access list, that a copy would lack. An
 * SELinux label does not count, as a new file gets that from its folder. */
static gboolean
has_attributes (const char *path)
{
  static const char label[] = "security.selinux";
  char names[sizeof label];
  gssize length = listxattr (path, names, sizeof names);

  if (length < 0)
    return errno == ERANGE;
  return length > 0 && !g_str_equal (names, label);
}

/* Renames the copy over the file, which is the one way of saving that a crash cannot interrupt.
 * Fails if the file would lose a link, an attribute, its owner or its mode. */
static gboolean
replace_by_copy (const char *path, const GStatBuf *info, const char *copy)
{
  if (info->st_nlink != 1 || has_attributes (path))
    return FALSE;
  if (chown (copy, info->st_uid, info->st_gid) != 0
      || g_chmod (copy, info->st_mode & ALLPERMS) != 0)
    return FALSE;
  return g_rename (copy, path) == 0;
}

/* Writes into the file itself. It grows first, so that a full disk shows before an old byte is
 * lost. Where even overwriting needs room, the old bytes are put back. Returns an errno, or 0. */
static int
overwrite (const char *path, GBytes *old, GBytes *contents, gboolean *is_damaged)
{
  gsize old_size = g_bytes_get_size (old), size = g_bytes_get_size (contents);
  gsize shared = MIN (old_size, size);
  int fd = open (path, O_WRONLY | O_CLOEXEC);
  int failure;

  if (fd < 0)
    return errno;
  failure = write_range (fd, contents, shared, size);
  if (failure == 0)
    {
      failure = write_range (fd, contents, 0, shared);
      if (failure != 0)
        *is_damaged = write_range (fd, old, 0, shared) != 0;
    }
  if (ftruncate (fd, failure == 0 ? size : old_size) != 0)
    {
      failure = errno;
      *is_damaged = TRUE;
    }
  close (fd);
  return failure;
}

/* `path` names a regular file, by no symbolic link. A whole copy of the new contents is on disk
 * before the file is touched. */
static gboolean
rewrite (const char *path, GBytes *old, GBytes *contents, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  gboolean is_beside = g_access (folder, W_OK) == 0;
  g_autofree char *copy = g_build_filename (is_beside ? folder : g_get_tmp_dir (), COPY_NAME, NULL);
  gboolean is_damaged = FALSE;
  GStatBuf info;
  int failure;

  if (g_access (path, W_OK) != 0 || g_stat (path, &info) != 0)
    return fail (errno, error);
  failure = write_copy (copy, contents);
  if (failure != 0)
    return fail (failure, error);
  if (is_beside && replace_by_copy (path, &info, copy))
    return TRUE;

  failure = overwrite (path, old, contents, &is_damaged);
  if (is_damaged)
    {
      g_autofree char *name = g_filename_display_name (copy);

      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (failure),
                   /* Translators: the system's reason, and a file */
                   _ ("%s. The file may be damaged; all of your text is in %s."),
                   g_strerror (failure), name);
      return FALSE;
    }
  g_unlink (copy);
  if (failure != 0)
    return fail (failure, error);
  return TRUE;
}

gboolean
hl_source_file_write (const char *path, GBytes *contents, GBytes *expected, GError **error)
{
  g_autofree char *real_path = NULL;
  g_autoptr (GBytes) old = NULL;
  struct rlimit limit;
  const char *data;
  gsize size;

  g_return_val_if_fail (path != NULL, FALSE);
  g_return_val_if_fail (contents != NULL, FALSE);

  data = g_bytes_get_data (contents, &size);
  /* Writing past the limit would raise SIGXFSZ, and so lose the edits. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
    return fail (EFBIG, error);
  real_path = realpath (path, NULL);
  if (real_path)
    {
      old = hl_source_file_read (real_path, error);
      if (!old)
        return FALSE;
    }
  if (old && g_bytes_equal (old, contents))
    return TRUE;
  if (expected && !(old && g_bytes_equal (old, expected)))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                           _ ("Another program has changed or removed the file."));
      return FALSE;
    }
  if (!old)
    return g_file_set_contents (path, data, size, error);
  return rewrite (real_path, old, contents, error);
}
