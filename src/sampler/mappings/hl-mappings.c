/* Keeps the executable lines of /proc/PID/maps, and the address spaces that were made of them. */

#include "sampler/mappings/hl-mappings.h"

#include "sampler/hl-procfs.h"

struct _HlMappings
{
  int pid;
  char *text;
  GMutex lock;
  GHashTable *spaces; /* by their set of images */
};

static char *
read_executable_lines (int tid)
{
  g_autofree char *text = hl_procfs_read (tid, "maps", NULL);
  GString *kept = g_string_new (NULL);
  const char *line = text, *end;

  while (line && (end = strchr (line, '\n')))
    {
      /* The second field reads " r-xp". */
      const char *rights = memchr (line, ' ', end - line);

      if (rights && end - rights > 3 && rights[3] == 'x')
        g_string_append_len (kept, line, end + 1 - line);
      line = end + 1;
    }
  return g_string_free (kept, kept->len == 0);
}

static void
free_space (gpointer space)
{
  hl_address_space_free (space);
}

HlMappings *
hl_mappings_read (int pid, int tid, const HlMappings *earlier)
{
  g_autofree char *text = read_executable_lines (tid);
  HlMappings *self;

  if (!text || (earlier && g_str_equal (text, earlier->text)))
    return NULL;
  self = g_atomic_rc_box_new0 (HlMappings);
  self->pid = pid;
  self->text = g_steal_pointer (&text);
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

  g_free (self->text);
  g_mutex_clear (&self->lock);
  g_hash_table_unref (self->spaces);
}

void
hl_mappings_unref (HlMappings *self)
{
  g_atomic_rc_box_release_full (self, clear_mappings);
}

HlAddressSpace *
hl_mappings_get_space (HlMappings *self, HlImageSet *images)
{
  HlAddressSpace *space;

  g_mutex_lock (&self->lock);
  space = g_hash_table_lookup (self->spaces, images);
  if (!space)
    {
      space = hl_address_space_new (images, self->pid);
      hl_address_space_read_maps (space, self->text);
      g_hash_table_insert (self->spaces, images, space);
    }
  g_mutex_unlock (&self->lock);
  return space;
}
