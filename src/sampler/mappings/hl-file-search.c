/* The path in /proc/PID/maps is only a hint: it may be of another mount namespace, or name a newer
 * file. So each way to the file is tried, and what it leads to is compared with the mapping. */

#include "sampler/mappings/hl-file-search.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hl-path.h"
#include "sampler/hl-procfs.h"

/* A server may have very many descriptors, and it waits while they are searched. */
#define MAX_DESCRIPTORS 4096

typedef struct
{
  int tid;
  const HlMapsLine *line;
  const HlFileHead *head;
  gboolean accepts_copy; /* another file of the same build will do */
} Search;

void
hl_file_head_read (HlFileHead *self, int tid, const HlMapsLine *line)
{
  self->length = line->head_address != 0
                     ? hl_read_memory (tid, line->head_address, self->bytes, sizeof self->bytes)
                     : 0;
}

/* Looks for the type and the name of the note, which follow each other. */
static gboolean
has_build_id (const HlFileHead *head)
{
  static const struct
  {
    guint32 type;
    char name[4];
  } mark = { .type = NT_GNU_BUILD_ID, .name = "GNU" };

  return memmem (head->bytes, head->length, &mark, sizeof mark) != NULL;
}

gboolean
hl_file_head_matches (const HlFileHead *self, int fd)
{
  guint8 bytes[HL_HEAD_BYTES] = { 0 };

  return self->length > 0 && pread (fd, bytes, sizeof bytes, 0) > 0
         && memcmp (bytes, self->bytes, self->length) == 0;
}

/* On btrfs and overlayfs, stat() gives another device than the maps do, and overlayfs may put the
 * number of a layer in the top bits of the inode. */
static gboolean
has_inode (const Search *search, const struct stat *info)
{
  return (guint32) info->st_ino == (guint32) search->line->inode;
}

static gboolean
is_mapped_file (const Search *search, int fd)
{
  struct stat info;

  if (fstat (fd, &info) != 0)
    return FALSE;
  if (info.st_dev == search->line->device && info.st_ino == search->line->inode)
    return TRUE;
  return (search->accepts_copy || has_inode (search, &info))
         && hl_file_head_matches (search->head, fd);
}

static int
try_path (const Search *search, const char *path)
{
  struct stat info;
  int fd;

  /* Opening a device or a pipe can have effects. */
  if (stat (path, &info) != 0 || !S_ISREG (info.st_mode)
      || !(search->accepts_copy || has_inode (search, &info)))
    return -1;
  fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0 || is_mapped_file (search, fd))
    return fd;
  close (fd);
  return -1;
}

/* After chroot(), the maps still give paths from the root of the mount namespace. */
static int
try_under_root (const Search *search, const char *root)
{
  g_autofree char *prefix = g_file_read_link (root, NULL);
  g_autofree char *path = g_build_filename (
      root, hl_path_get_relative (search->line->path, prefix ? prefix : ""), NULL);

  return try_path (search, path);
}

static int
try_descriptors (const Search *search)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/fd", search->tid);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;
  int fd = -1;

  for (guint i = 0; dir && fd < 0 && i < MAX_DESCRIPTORS && (name = g_dir_read_name (dir)); i++)
    {
      g_autofree char *link = g_build_filename (folder, name, NULL);
      g_autofree char *target = g_file_read_link (link, NULL);

      if (target && g_str_has_prefix (target, search->line->path))
        fd = try_path (search, link);
    }
  return fd;
}

/* These links lead to a file even if it has no path. Only a privileged user may follow those in
 * "map_files". */
static int
try_links (const Search *search)
{
  g_autofree char *program = g_strdup_printf ("/proc/%d/exe", search->tid);
  g_autofree char *mapping =
      g_strdup_printf ("/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                       search->tid, search->line->start, search->line->end);
  int fd = try_path (search, program);

  if (fd < 0)
    fd = try_path (search, mapping);
  return fd >= 0 || search->accepts_copy ? fd : try_descriptors (search);
}

static int
try_all (const Search *search, char **root)
{
  g_autofree char *own_root = g_strdup_printf ("/proc/%d/root", search->tid);
  int fd = try_path (search, search->line->path);

  if (fd >= 0)
    return fd;
  fd = try_under_root (search, own_root);
  if (fd < 0)
    return try_links (search);
  *root = g_steal_pointer (&own_root);
  return fd;
}

int
hl_open_mapped_file (int tid, const HlMapsLine *line, const HlFileHead *head, char **root)
{
  Search search = { .tid = tid, .line = line, .head = head };
  int fd;

  *root = NULL;
  fd = try_all (&search, root);
  if (fd >= 0 || !has_build_id (head))
    return fd;
  search.accepts_copy = TRUE;
  return try_all (&search, root);
}
