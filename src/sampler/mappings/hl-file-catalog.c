/* Looks a mapping up by its device, inode and path. Those do not settle which version it is: a file
 * can be overwritten, and a new one often gets the inode of one that was just deleted. So the start
 * of the file in memory, and its date on disk, must be as they were too. */

#include "sampler/mappings/hl-file-catalog.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/hl-id-table.h"
#include "base/hl-path.h"
#include "sampler/mappings/hl-memory-image.h"

/* Each loaded file takes two of the 65,530 mappings that Linux allows a process. */
#define MAX_FILES 20000
#define MAX_REBUILT_BYTES (512 << 20)
/* Files, and the folders of JIT maps, each take at most one part in this many of the descriptors.
 */
#define DESCRIPTOR_SHARE 8
#define MAX_DESCRIPTORS 512

/* The latest version of a file. */
typedef struct
{
  HlIdentity identity;
  gboolean is_certain; /* its device and inode are enough to know it by */
  int failed_tid;      /* through which it was sought in vain; or 0 */
} Version;

struct _HlFileCatalog
{
  HlDeviceGuard guard;
  GHashTable *versions; /* by device, inode and path */
  GHashTable *jit_maps; /* by their folder's device and inode, and the pid */
  GPtrArray *files;     /* all that have been mapped */
  guint n_closed;       /* how many of the first of those are sure to hold no descriptor */
  guint max_descriptors;
  gsize rebuild_budget_bytes;
};

static void
unref_file (gpointer file)
{
  hl_image_file_unref (file);
}

HlFileCatalog *
hl_file_catalog_new (HlDeviceGuard guard)
{
  HlFileCatalog *self = g_new0 (HlFileCatalog, 1);
  struct rlimit limit = { 0 };

  getrlimit (RLIMIT_NOFILE, &limit);
  self->guard = guard;
  self->versions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->jit_maps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, unref_file);
  self->files = g_ptr_array_new_with_free_func (unref_file);
  self->max_descriptors = MIN (limit.rlim_cur / DESCRIPTOR_SHARE, MAX_DESCRIPTORS);
  self->rebuild_budget_bytes = MAX_REBUILT_BYTES;
  return self;
}

void
hl_file_catalog_free (HlFileCatalog *self)
{
  g_hash_table_unref (self->versions);
  g_hash_table_unref (self->jit_maps);
  g_ptr_array_unref (self->files);
  g_free (self);
}

gboolean
hl_file_catalog_may_read (HlFileCatalog *self, int tid, dev_t device)
{
  return self->guard.may_read (self->guard.data, tid, device);
}

static gboolean
is_installed (const HlMapsLine *line)
{
  static const char *const folders[] = {
    "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/bin",
    "/sbin",    "/lib",      "/lib64",   "/nix/store", NULL,
  };

  return hl_path_is_within_any (line->path, folders);
}

static gboolean
is_elf (const HlFileHead *head)
{
  return head->length >= SELFMAG && memcmp (head->bytes, ELFMAG, SELFMAG) == 0;
}

static HlImageFile *
open_file (HlFileCatalog *self, int tid, const HlMapsLine *line, const HlFileHead *head)
{
  HlImageFileKind kind = is_installed (line) ? HL_IMAGE_FILE_INSTALLED : HL_IMAGE_FILE_WRITABLE;
  gboolean has_room = self->files->len < MAX_FILES;
  g_autofree char *root = NULL;
  int fd = has_room ? hl_open_mapped_file (tid, line, head, &root) : -1;

  if (fd < 0 && has_room && is_elf (head))
    {
      kind = HL_IMAGE_FILE_REBUILT;
      root = g_strdup_printf ("/proc/%d/root", tid);
      fd = hl_memory_image_rebuild (tid, line->head_address, head, &self->rebuild_budget_bytes);
    }
  return hl_image_file_new (kind, line->path, root, fd);
}

/* Most files are in no stack, so each is loaded only when it is needed, or its descriptor is. */
static void
add_file (HlFileCatalog *self, HlImageFile *file)
{
  g_ptr_array_add (self->files, hl_image_file_ref (file));
  if (self->files->len - self->n_closed > self->max_descriptors)
    hl_image_file_load (self->files->pdata[self->n_closed++]);
}

/* Whether the process has only written into its own mapping of the earlier file. */
static gboolean
is_patched (const HlImageFile *earlier, const HlImageFile *file, const HlFileHead *head)
{
  return file->fd >= 0 && hl_stat_is_same_version (&earlier->info, &file->info)
         && !hl_file_head_matches (head, file->fd);
}

/* `earlier` may be NULL. */
static Version *
find_version (HlFileCatalog *self,
              int tid,
              const HlMapsLine *line,
              const HlFileHead *head,
              const Version *earlier)
{
  g_autoptr (HlImageFile) file = open_file (self, tid, line, head);
  Version *version = g_new0 (Version, 1);

  version->identity.head_hash = hl_hash_bytes (head->bytes, head->length);
  if (earlier && is_patched (earlier->identity.file, file, head))
    {
      version->identity.file = earlier->identity.file;
      return version;
    }
  version->identity.file = file;
  version->is_certain = file->kind == HL_IMAGE_FILE_INSTALLED && file->info.st_dev == line->device
                        && file->info.st_ino == line->inode;
  version->failed_tid = file->fd < 0 ? tid : 0;
  add_file (self, file);
  return version;
}

/* Two builds without a build id can start alike. */
static gboolean
has_changed_on_disk (const HlImageFile *file, int tid)
{
  g_autofree char *path =
      file->root ? g_strdup_printf ("/proc/%d/root%s", tid, file->path) : g_strdup (file->path);
  struct stat info;

  return stat (path, &info) == 0 && info.st_dev == file->info.st_dev
         && info.st_ino == file->info.st_ino && !hl_stat_is_same_version (&info, &file->info);
}

static gboolean
is_current (const Version *version, int tid, const HlFileHead *head)
{
  if (version->failed_tid != 0 && version->failed_tid != tid && is_elf (head))
    return FALSE;
  /* A process that has just ended shows nothing. */
  if (head->length > 0 && version->identity.head_hash != hl_hash_bytes (head->bytes, head->length))
    return FALSE;
  return !has_changed_on_disk (version->identity.file, tid);
}

HlIdentity
hl_file_catalog_identify (HlFileCatalog *self, int tid, const HlMapsLine *line)
{
  g_autofree char *key = g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s",
                                          (guint64) line->device, line->inode, line->path);
  Version *version = g_hash_table_lookup (self->versions, key);
  HlFileHead head;

  if (version && version->is_certain)
    return version->identity;
  hl_file_head_read (&head, tid, line);
  if (version && is_current (version, tid, &head))
    return version->identity;
  /* Shared memory and the files of JIT compilers show as deleted. */
  if (line->is_deleted && !is_elf (&head))
    return (HlIdentity){ 0 };

  version = find_version (self, tid, line, &head, version);
  g_hash_table_insert (self->versions, g_steal_pointer (&key), version);
  return version->identity;
}

gboolean
hl_identity_holds (const HlIdentity *self, int tid, const HlMapsLine *line)
{
  HlFileHead head;

  hl_file_head_read (&head, tid, line);
  return hl_hash_bytes (head.bytes, head.length) == self->head_hash;
}

HlImageFile *
hl_file_catalog_find_jit_map (HlFileCatalog *self, int tid, int own_pid)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/root/tmp", tid);
  g_autofree char *path = g_strdup_printf ("/tmp/perf-%d.map", own_pid);
  g_autofree char *key = NULL;
  struct stat theirs, ours;
  HlImageFile *map;
  int fd;

  if (stat (folder, &theirs) != 0
      || (stat ("/tmp", &ours) == 0 && ours.st_dev == theirs.st_dev
          && ours.st_ino == theirs.st_ino))
    return NULL;
  key = g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %d", (guint64) theirs.st_dev,
                         (guint64) theirs.st_ino, own_pid);
  map = g_hash_table_lookup (self->jit_maps, key);
  if (map)
    return map;

  /* A folder that is held can be read after its namespace has ended. */
  fd = g_hash_table_size (self->jit_maps) < self->max_descriptors
           ? open (folder, O_PATH | O_DIRECTORY | O_CLOEXEC)
           : -1;
  map = hl_image_file_new (HL_IMAGE_FILE_JIT_MAP, path, NULL, fd);
  g_hash_table_insert (self->jit_maps, g_steal_pointer (&key), map);
  return map;
}
