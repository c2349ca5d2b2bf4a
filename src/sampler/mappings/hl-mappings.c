/* Keeps the executable lines of /proc/PID/maps, each with the file that it was found to be, and the
 * address spaces that were made of them. */

#include "sampler/mappings/hl-mappings.h"

#include <stdlib.h>
#include <sys/sysmacros.h>

#include "sampler/hl-procfs.h"

#define DELETED_SUFFIX " (deleted)"
/* Each check takes a system call. The latest libraries are at the lowest addresses, so come first.
 */
#define MAX_CHECKED_FILES 8

typedef struct
{
  HlMapsLine line;
  HlIdentity identity; /* its file is owned here */
} Mapping;

struct _HlMappings
{
  GArray *mappings; /* by address */

  /* For code that was made at run time; 0 and NULL until there is some. */
  int own_pid;          /* in the process's own namespace */
  HlImageFile *jit_map; /* NULL if it is in our /tmp */
  HlJitDump *jit_dump;
  guint64 jit_dump_inode;

  GMutex lock;
  GHashTable *spaces; /* by their set of images */
};

static void
clear_mapping (gpointer data)
{
  Mapping *mapping = data;

  g_free (mapping->line.path);
  g_clear_pointer (&mapping->identity.file, hl_image_file_unref);
}

/* A line reads "START-END r-xp OFFSET MAJOR:MINOR INODE PATH". The path is left in `text`. */
static gboolean
parse_line (char *text, HlMapsLine *line, gboolean *is_code)
{
  guint device_major, device_minor;

  line->start = strtoull (text, &text, 16);
  if (*text != '-')
    return FALSE;
  line->end = strtoull (text + 1, &text, 16);
  if (strlen (text) < strlen (" r-xp "))
    return FALSE;
  *is_code = text[3] == 'x';
  line->offset = strtoull (text + strlen (" r-xp "), &text, 16);
  device_major = strtoul (text, &text, 16);
  if (*text != ':')
    return FALSE;
  device_minor = strtoul (text + 1, &text, 16);
  line->device = makedev (device_major, device_minor);
  line->inode = strtoull (text, &text, 10);
  line->path = text + strspn (text, " ");
  return TRUE;
}

static void
add_line (GArray *mappings, HlMapsLine line)
{
  GString *path = g_string_new (line.path);

  line.is_deleted = g_str_has_suffix (path->str, DELETED_SUFFIX);
  if (line.is_deleted)
    g_string_truncate (path, path->len - strlen (DELETED_SUFFIX));
  g_string_replace (path, "\\012", "\n", 0);
  line.path = g_string_free (path, FALSE);
  g_array_append_vals (mappings, &(Mapping){ .line = line }, 1);
}

static GArray *
read_lines (int tid)
{
  g_autofree char *text = hl_procfs_read (tid, "maps", NULL);
  GArray *mappings = g_array_new (FALSE, FALSE, sizeof (Mapping));
  HlMapsLine head = { 0 }; /* the last mapping of the start of a file */
  char *rest = text;

  g_array_set_clear_func (mappings, clear_mapping);
  while (rest)
    {
      HlMapsLine line = { 0 };
      gboolean is_code;

      if (!parse_line (strsep (&rest, "\n"), &line, &is_code))
        continue;
      if (line.inode != 0 && line.offset == 0)
        head = line;
      if (line.inode == head.inode && line.device == head.device)
        line.head_address = head.start;
      if (is_code)
        add_line (mappings, line);
    }
  return mappings;
}

static const Mapping *
find_mapping (const GArray *mappings, guint64 address)
{
  const Mapping *rows = (const Mapping *) mappings->data;
  guint n = hl_count_at_or_below (rows, mappings->len, sizeof (Mapping), address);

  return n > 0 && address < rows[n - 1].line.end ? &rows[n - 1] : NULL;
}

static gboolean
is_generated (const Mapping *mapping)
{
  return !mapping->identity.file && !g_str_equal (mapping->line.path, "[vdso]")
         && !g_str_equal (mapping->line.path, "[vsyscall]");
}

static gboolean
is_same_mapping (const Mapping *a, const Mapping *b)
{
  return a->line.start == b->line.start && a->line.end == b->line.end
         && a->line.offset == b->line.offset && a->identity.file == b->identity.file
         && a->identity.head_hash == b->identity.head_hash;
}

static gboolean
are_same (const GArray *a, const GArray *b)
{
  for (guint i = 0; a->len == b->len && i < a->len; i++)
    if (!is_same_mapping (&g_array_index (a, Mapping, i), &g_array_index (b, Mapping, i)))
      return FALSE;
  return a->len == b->len;
}

static int
read_own_pid (int tid)
{
  HlStatus status;

  hl_procfs_read_status (tid, &status);
  return status.inner_pid;
}

static void
find_jit_map (HlMappings *self, HlFileCatalog *catalog, int tid, const HlMappings *earlier)
{
  HlImageFile *map;

  if (earlier && earlier->own_pid != 0)
    {
      self->own_pid = earlier->own_pid;
      map = earlier->jit_map;
    }
  else
    {
      self->own_pid = read_own_pid (tid);
      map = hl_file_catalog_find_jit_map (catalog, tid, self->own_pid);
    }
  self->jit_map = map ? hl_image_file_ref (map) : NULL;
}

/* A compiler maps the start of its dump as code, so that profilers can find it. */
static gboolean
is_jit_dump (const Mapping *mapping)
{
  return hl_jit_dump_parse_path (mapping->line.path) != 0;
}

/* The copy that fork() makes has its parent's mapping, but is about to start another program. */
static void
find_jit_dump (HlMappings *self, int tid, const HlMappings *earlier)
{
  for (guint i = 0; i < self->mappings->len && !self->jit_dump; i++)
    {
      const HlMapsLine *line = &g_array_index (self->mappings, Mapping, i).line;
      g_autofree char *root = NULL;
      HlFileHead head;
      int fd;

      if (hl_jit_dump_parse_path (line->path) != self->own_pid)
        continue;
      self->jit_dump_inode = line->inode;
      if (earlier && earlier->jit_dump && earlier->jit_dump_inode == line->inode)
        {
          self->jit_dump = hl_jit_dump_ref (earlier->jit_dump);
          return;
        }
      hl_file_head_read (&head, tid, line);
      fd = hl_open_mapped_file (tid, line, &head, &root);
      if (fd >= 0)
        self->jit_dump = hl_jit_dump_new (fd);
    }
}

static void
free_space (gpointer space)
{
  hl_address_space_free (space);
}

static gboolean
may_read_files (HlFileCatalog *catalog, int tid, const GArray *mappings)
{
  dev_t allowed = 0;

  for (guint i = 0; i < mappings->len; i++)
    {
      dev_t device = g_array_index (mappings, Mapping, i).line.device;

      if (device == 0 || device == allowed)
        continue;
      if (!hl_file_catalog_may_read (catalog, tid, device))
        return FALSE;
      allowed = device;
    }
  return TRUE;
}

HlMappings *
hl_mappings_read (HlFileCatalog *catalog, int tid, guint64 pc, const HlMappings *earlier)
{
  g_autoptr (GArray) mappings = read_lines (tid);
  gboolean has_generated_code = FALSE;
  HlMappings *self;

  /* The files of a program are not touched before the tracer has seen it start. */
  if (!find_mapping (mappings, pc) || !may_read_files (catalog, tid, mappings))
    return NULL;
  for (guint i = 0; i < mappings->len; i++)
    {
      Mapping *mapping = &g_array_index (mappings, Mapping, i);

      if (mapping->line.path[0] == '/' && !is_jit_dump (mapping))
        mapping->identity = hl_file_catalog_identify (catalog, tid, &mapping->line);
      if (mapping->identity.file)
        hl_image_file_ref (mapping->identity.file);
      has_generated_code |= is_generated (mapping);
    }
  if (earlier && are_same (mappings, earlier->mappings))
    return NULL;

  self = g_atomic_rc_box_new0 (HlMappings);
  self->mappings = g_steal_pointer (&mappings);
  if (has_generated_code)
    {
      find_jit_map (self, catalog, tid, earlier);
      if (self->own_pid != 0)
        find_jit_dump (self, tid, earlier);
    }
  g_mutex_init (&self->lock);
  self->spaces = g_hash_table_new_full (NULL, NULL, NULL, free_space);
  return self;
}

HlMappings *
hl_mappings_ref (HlMappings *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_mappings (gpointer data)
{
  HlMappings *self = data;

  g_array_unref (self->mappings);
  g_clear_pointer (&self->jit_map, hl_image_file_unref);
  g_clear_pointer (&self->jit_dump, hl_jit_dump_unref);
  g_mutex_clear (&self->lock);
  g_hash_table_unref (self->spaces);
}

void
hl_mappings_unref (HlMappings *self)
{
  g_atomic_rc_box_release_full (self, clear_mappings);
}

static HlImage *
intern_image (const HlMappings *self, const Mapping *mapping, HlImageSet *images)
{
  if (mapping->identity.file)
    return hl_image_set_intern_file (images, mapping->identity.file);
  if (!is_generated (mapping))
    return hl_image_set_intern (images, mapping->line.path, NULL, 0);
  return self->jit_map ? hl_image_set_intern_file (images, self->jit_map)
                       : hl_image_set_intern (images, "", NULL, self->own_pid);
}

static HlAddressSpace *
make_space (const HlMappings *self, HlImageSet *images)
{
  HlAddressSpace *space = hl_address_space_new (images, self->own_pid);

  for (guint i = 0; i < self->mappings->len; i++)
    {
      const Mapping *mapping = &g_array_index (self->mappings, Mapping, i);
      const HlMapsLine *line = &mapping->line;

      hl_address_space_map_image (space, line->start, line->end - line->start, line->offset,
                                  intern_image (self, mapping, images));
    }
  hl_address_space_set_jit_dump (space, self->jit_dump);
  return space;
}

HlAddressSpace *
hl_mappings_get_space (HlMappings *self, HlImageSet *images)
{
  HlAddressSpace *space;

  g_mutex_lock (&self->lock);
  space = g_hash_table_lookup (self->spaces, images);
  if (!space)
    {
      space = make_space (self, images);
      g_hash_table_insert (self->spaces, images, space);
    }
  g_mutex_unlock (&self->lock);
  return space;
}

const HlImageFile *
hl_mappings_find_file (const HlMappings *self, guint64 address)
{
  const Mapping *mapping = find_mapping (self->mappings, address);

  return mapping ? mapping->identity.file : NULL;
}

gboolean
hl_mappings_find_bias (const HlMappings *self, const HlImageFile *file, guint64 *bias)
{
  for (guint i = 0; i < self->mappings->len; i++)
    {
      const Mapping *mapping = &g_array_index (self->mappings, Mapping, i);
      /* The first and the last page of a mapping may hold another segment too. */
      guint64 middle = (mapping->line.end - mapping->line.start) / 2, address;

      if (mapping->identity.file == file
          && hl_binary_offset_to_address (file->code, mapping->line.offset + middle, &address))
        {
          *bias = mapping->line.start + middle - address;
          return TRUE;
        }
    }
  return FALSE;
}

gboolean
hl_mappings_have_generated_code (const HlMappings *self)
{
  return self->own_pid != 0;
}

gboolean
hl_mappings_lack_file_of (const HlMappings *self, const HlMappings *earlier)
{
  for (guint i = 0; i < earlier->mappings->len; i++)
    {
      const Mapping *then = &g_array_index (earlier->mappings, Mapping, i);
      const Mapping *now = find_mapping (self->mappings, then->line.start);

      if (then->identity.file && (!now || now->identity.file != then->identity.file))
        return TRUE;
    }
  return FALSE;
}

static gboolean
may_be_replaced (const Mapping *mapping)
{
  return mapping->identity.file && mapping->identity.file->kind != HL_IMAGE_FILE_INSTALLED;
}

gboolean
hl_mappings_check (const HlMappings *self, int tid, guint64 address, gboolean checks_callers)
{
  const Mapping *innermost = find_mapping (self->mappings, address);
  guint n_checked = 0;

  if (!innermost
      || (may_be_replaced (innermost)
          && !hl_identity_holds (&innermost->identity, tid, &innermost->line)))
    return FALSE;
  for (guint i = 0; checks_callers && i < self->mappings->len && n_checked < MAX_CHECKED_FILES; i++)
    {
      const Mapping *mapping = &g_array_index (self->mappings, Mapping, i);

      if (mapping == innermost || !may_be_replaced (mapping) || !mapping->identity.file->code)
        continue;
      if (!hl_identity_holds (&mapping->identity, tid, &mapping->line))
        return FALSE;
      n_checked++;
    }
  return TRUE;
}
