/* A mapping keeps a file that is deleted or renamed, and needs no descriptor. It does not keep one
 * that is overwritten, as by cp, so a file to which that may happen is copied if it is small. */

#include "symbols/elf/hl-image-file.h"

#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/hl-id-table.h"
#include "base/hl-time.h"
#include "symbols/elf/hl-binary-private.h"

/* Samples wait while a file is copied, about a millisecond for every 2 MiB. */
#define MAX_COPY_BYTES (16 << 20)
#define MAX_ALL_COPIES_BYTES (256 << 20)
#define FINGERPRINT_BYTES 4096

HlImageFile *
hl_image_file_new (HlImageFileKind kind, const char *path, const char *root, int fd)
{
  HlImageFile *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = g_atomic_rc_box_new0 (HlImageFile);
  self->kind = kind;
  self->path = g_strdup (path);
  self->root = g_strdup (root);
  self->fd = fd;
  self->built_us = fd >= 0 && fstat (fd, &self->info) == 0
                       ? hl_timespec_to_ns (self->info.st_mtim) / 1000
                       : g_get_real_time ();
  g_mutex_init (&self->lock);
  return self;
}

HlImageFile *
hl_image_file_ref (HlImageFile *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_file (gpointer data)
{
  HlImageFile *self = data;

  if (self->fd >= 0)
    close (self->fd);
  g_clear_pointer (&self->code, hl_binary_free);
  g_clear_pointer (&self->names, hl_binary_free);
  g_mutex_clear (&self->lock);
  g_free (self->path);
  g_free (self->root);
}

void
hl_image_file_unref (HlImageFile *self)
{
  g_atomic_rc_box_release_full (self, clear_file);
}

gboolean
hl_stat_is_same_version (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size
         && hl_timespec_to_ns (a->st_mtim) == hl_timespec_to_ns (b->st_mtim);
}

/* Returns a descriptor of a copy in memory, or -1. */
static int
copy_if_small (const HlImageFile *self)
{
  static gssize n_bytes_copied; /* atomic */
  off_t size = self->info.st_size, at = 0;
  int copy;

  if (size > MAX_COPY_BYTES || g_atomic_pointer_add (&n_bytes_copied, size) > MAX_ALL_COPIES_BYTES)
    return -1;
  copy = memfd_create ("binary", MFD_CLOEXEC);
  if (copy < 0 || sendfile (copy, self->fd, &at, size) == size)
    return copy;
  close (copy);
  return -1;
}

/* The start of a file has its build id, and the end the sizes of its sections. */
static guint32
take_fingerprint (const HlBinary *binary)
{
  gsize size = 0;
  const char *bytes = elf_rawfile (binary->elf, &size);
  gsize length = MIN (size, FINGERPRINT_BYTES);

  return hl_hash_pair (hl_hash_bytes (bytes, length),
                       hl_hash_bytes (bytes + size - length, length));
}

static void
open_binaries (HlImageFile *self)
{
  g_autofree char *path = g_strconcat (self->root ? self->root : "", self->path, NULL);
  int copy = self->kind == HL_IMAGE_FILE_WRITABLE ? copy_if_small (self) : -1;
  g_autoptr (HlBinary) code = hl_binary_open_fd (copy >= 0 ? copy : self->fd, path, self->root);
  g_autoptr (HlBinary) names = hl_binary_open_fd (copy >= 0 ? copy : self->fd, path, self->root);
  struct stat now;

  if (copy >= 0)
    close (copy);
  if (!code || !names)
    return;
  self->fingerprint = take_fingerprint (names);
  if (fstat (self->fd, &now) != 0 || !hl_stat_is_same_version (&now, &self->info))
    return;
  /* The way into a container closes when the process ends. */
  if (self->root)
    hl_binary_get_debug_file (names);
  self->code = g_steal_pointer (&code);
  self->names = g_steal_pointer (&names);
}

void
hl_image_file_load (HlImageFile *self)
{
  g_return_if_fail (self != NULL && self->kind != HL_IMAGE_FILE_JIT_MAP);

  g_mutex_lock (&self->lock);
  if (self->fd >= 0)
    {
      open_binaries (self);
      close (g_steal_fd (&self->fd));
    }
  g_mutex_unlock (&self->lock);
}

gboolean
hl_image_file_is_intact (const HlImageFile *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->names && take_fingerprint (self->names) == self->fingerprint;
}

gboolean
hl_image_file_is_at_path (const HlImageFile *self)
{
  g_autoptr (HlBinary) other = NULL;
  const char *build_id;
  struct stat info;

  g_return_val_if_fail (self != NULL, FALSE);

  if (stat (self->path, &info) == 0 && hl_stat_is_same_version (&info, &self->info))
    return TRUE;
  build_id = self->code ? self->code->facts.build_id : NULL;
  other = build_id ? hl_binary_open (self->path, NULL, NULL) : NULL;
  return other && g_strcmp0 (other->facts.build_id, build_id) == 0;
}

char *
hl_image_file_locate_jit_map (const HlImageFile *self)
{
  g_autofree char *name = NULL;

  g_return_val_if_fail (self != NULL && self->kind == HL_IMAGE_FILE_JIT_MAP, NULL);

  name = g_path_get_basename (self->path);
  return g_strdup_printf ("/proc/self/fd/%d/%s", self->fd, name);
}
