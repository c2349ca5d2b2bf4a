/* Hashes a file while it copies it, so that the name in the store is true even if the file is being
 * written. Each user of a store holds a shared lock on it, and pruning needs the only one. */

#include "run/version/hl-file-store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/hl-error.h"

#define CHUNK_BYTES (1 << 16)
#define HALF_HASH_DIGITS 16

struct _HlFileStore
{
  char *folder;
  int lock_fd;
};

gboolean
hl_content_hash_is_known (HlContentHash hash)
{
  return hash.high != 0 || hash.low != 0;
}

gboolean
hl_content_hash_equal (HlContentHash a, HlContentHash b)
{
  return a.high == b.high && a.low == b.low;
}

/* `to` may be NULL. A failure shows in the streams' own state. */
static HlContentHash
copy_stream (FILE *from, FILE *to)
{
  char buffer[CHUNK_BYTES];
  XXH3_state_t state;
  XXH128_hash_t hash;
  gsize length;

  XXH3_128bits_reset (&state);
  while ((length = fread (buffer, 1, sizeof buffer, from)) > 0)
    {
      XXH3_128bits_update (&state, buffer, length);
      if (to && fwrite (buffer, 1, length, to) != length)
        break;
    }
  hash = XXH3_128bits_digest (&state);
  return (HlContentHash){ .high = hash.high64, .low = hash.low64 };
}

static gboolean
copy_from (FILE *from, const char *destination, HlContentHash *hash, GError **error)
{
  FILE *to = fopen (destination, "wbxe");
  gboolean is_written;

  if (!to)
    return hl_error_set_from_errno (error, destination);
  *hash = copy_stream (from, to);
  is_written = !ferror (to);
  if (fclose (to) == 0 && is_written)
    return TRUE;
  hl_error_set_from_errno (error, destination);
  g_remove (destination);
  return FALSE;
}

gboolean
hl_copy_contents (const char *source, const char *destination, HlContentHash *hash, GError **error)
{
  gboolean is_done = TRUE;
  FILE *from;

  g_return_val_if_fail (source != NULL && hash != NULL, FALSE);

  from = fopen (source, "rbe");
  if (!from)
    return hl_error_set_from_errno (error, source);
  if (destination)
    is_done = copy_from (from, destination, hash, error);
  else
    *hash = copy_stream (from, NULL);
  if (is_done && ferror (from))
    is_done = hl_error_set_from_errno (error, source);
  fclose (from);
  return is_done;
}

HlFileStore *
hl_file_store_open (const char *folder, GError **error)
{
  HlFileStore *self;
  int lock_fd;

  g_return_val_if_fail (folder != NULL, NULL);

  lock_fd = g_mkdir_with_parents (folder, 0700) == 0 ? open (folder, O_RDONLY | O_CLOEXEC) : -1;
  if (lock_fd < 0)
    {
      hl_error_set_from_errno (error, folder);
      return NULL;
    }
  flock (lock_fd, LOCK_SH);
  self = g_new (HlFileStore, 1);
  *self = (HlFileStore){ .folder = g_strdup (folder), .lock_fd = lock_fd };
  return self;
}

void
hl_file_store_close (HlFileStore *self)
{
  close (self->lock_fd);
  g_free (self->folder);
  g_free (self);
}

char *
hl_file_store_dup_path (const HlFileStore *self, HlContentHash hash)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_strdup_printf ("%s/%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", self->folder,
                          hash.high, hash.low);
}

gboolean
hl_file_store_add (HlFileStore *self, const char *path, HlContentHash *hash, GError **error)
{
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *unnamed = NULL;
  g_autofree char *named = NULL;

  g_return_val_if_fail (self != NULL && path != NULL && hash != NULL, FALSE);

  unnamed = g_build_filename (self->folder, unique, NULL);
  if (!hl_copy_contents (path, unnamed, hash, error))
    return FALSE;
  named = hl_file_store_dup_path (self, *hash);
  return g_rename (unnamed, named) == 0 || hl_error_set_from_errno (error, named);
}

gboolean
hl_file_store_claim (HlFileStore *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  /* Some network file systems have no locks, and their stores must not grow for ever. */
  return flock (self->lock_fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static int
compare_hashes (gconstpointer left, gconstpointer right)
{
  return memcmp (left, right, sizeof (HlContentHash));
}

/* What an interrupted copy has left behind has another kind of name, and so is wanted by nobody. */
static gboolean
is_wanted (const char *name, GArray *wanted)
{
  char high[HALF_HASH_DIGITS + 1] = "";
  HlContentHash hash;

  if (strlen (name) != (gsize) 2 * HALF_HASH_DIGITS)
    return FALSE;
  memcpy (high, name, HALF_HASH_DIGITS);
  hash.high = g_ascii_strtoull (high, NULL, 16);
  hash.low = g_ascii_strtoull (name + HALF_HASH_DIGITS, NULL, 16);
  return g_array_binary_search (wanted, &hash, compare_hashes, NULL);
}

void
hl_file_store_prune (HlFileStore *self, GArray *wanted)
{
  g_autoptr (GDir) dir = NULL;

  g_return_if_fail (self != NULL && wanted != NULL);

  dir = g_dir_open (self->folder, 0, NULL);
  g_array_sort (wanted, compare_hashes);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    if (!is_wanted (name, wanted))
      unlinkat (self->lock_fd, name, 0);
}
