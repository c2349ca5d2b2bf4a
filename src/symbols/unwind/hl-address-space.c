/* Keeps a process's mappings as a sorted array, and searches it only when an address is outside the
 * mapping that was found last. */

#include "symbols/unwind/hl-address-space.h"

typedef struct
{
  guint64 start, end;
  guint64 bias; /* from an address to a place in the image */
  HlImage *image;
} Mapping;

struct _HlAddressSpace
{
  HlImageSet *images;
  gint64 pid;
  GArray *mappings; /* sorted, and without overlaps */
  Mapping recent;   /* the one that was found last */
  guint version;
  HlJitDump *jit_dump; /* nullable */
};

static void
mark_changed (HlAddressSpace *self)
{
  static int last_version;

  self->version = (guint) g_atomic_int_add (&last_version, 1) + 1;
  self->recent = (Mapping){ 0 };
}

HlAddressSpace *
hl_address_space_new (HlImageSet *images, gint64 pid)
{
  HlAddressSpace *self;

  g_return_val_if_fail (images != NULL, NULL);

  self = g_new0 (HlAddressSpace, 1);
  self->images = images;
  self->pid = pid;
  self->mappings = g_array_new (FALSE, FALSE, sizeof (Mapping));
  return self;
}

void
hl_address_space_free (HlAddressSpace *self)
{
  g_array_unref (self->mappings);
  g_clear_pointer (&self->jit_dump, hl_jit_dump_unref);
  g_free (self);
}

void
hl_address_space_clear (HlAddressSpace *self)
{
  g_return_if_fail (self != NULL);

  g_array_set_size (self->mappings, 0);
  hl_address_space_set_jit_dump (self, NULL);
}

void
hl_address_space_copy_from (HlAddressSpace *self, const HlAddressSpace *parent)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (parent != NULL);
  g_return_if_fail (self != parent);

  hl_address_space_clear (self);
  g_array_append_vals (self->mappings, parent->mappings->data, parent->mappings->len);
  hl_address_space_set_jit_dump (self, parent->jit_dump);
}

void
hl_address_space_map_image (HlAddressSpace *self,
                            guint64 start,
                            guint64 length,
                            guint64 file_offset,
                            HlImage *image)
{
  guint64 end = start + length;
  guint first, past, n = 0;
  const Mapping *rows;
  Mapping pieces[3];

  g_return_if_fail (self != NULL);
  g_return_if_fail (image != NULL);

  if (end <= start)
    return;

  /* The new mapping overlaps the rows from `first` up to, but not including, `past`. */
  rows = (const Mapping *) self->mappings->data;
  first = hl_count_at_or_below (rows, self->mappings->len, sizeof (Mapping), start);
  if (first > 0 && rows[first - 1].end > start)
    first--;
  past = hl_count_at_or_below (rows, self->mappings->len, sizeof (Mapping), end - 1);

  /* What those rows hold before and after the new mapping is kept. */
  if (first < past && rows[first].start < start)
    {
      pieces[n] = rows[first];
      pieces[n++].end = start;
    }
  pieces[n++] = (Mapping){
    .start = start,
    .end = end,
    .bias = image->kind == HL_IMAGE_GENERATED ? 0 : file_offset - start,
    .image = image,
  };
  if (first < past && rows[past - 1].end > end)
    {
      pieces[n] = rows[past - 1];
      pieces[n++].start = end;
    }

  if (first < past)
    g_array_remove_range (self->mappings, first, past - first);
  g_array_insert_vals (self->mappings, first, pieces, n);
  mark_changed (self);
}

void
hl_address_space_map (HlAddressSpace *self,
                      guint64 start,
                      guint64 length,
                      guint64 file_offset,
                      const char *path,
                      const char *build_id)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (path != NULL);

  hl_address_space_map_image (self, start, length, file_offset,
                              hl_image_set_intern (self->images, path, build_id, self->pid));
}

void
hl_address_space_set_jit_dump (HlAddressSpace *self, HlJitDump *dump)
{
  g_autoptr (HlJitDump) earlier = self->jit_dump;

  self->jit_dump = dump ? hl_jit_dump_ref (dump) : NULL;
  mark_changed (self);
}

HlJitDump *
hl_address_space_get_jit_dump (const HlAddressSpace *self)
{
  return self->jit_dump;
}

HlImage *
hl_address_space_find (HlAddressSpace *self, guint64 address, guint64 *place)
{
  if (address < self->recent.start || address >= self->recent.end)
    {
      const Mapping *rows = (const Mapping *) self->mappings->data;
      guint n = hl_count_at_or_below (rows, self->mappings->len, sizeof (Mapping), address);

      if (n == 0 || address >= rows[n - 1].end)
        return NULL;
      self->recent = rows[n - 1];
    }
  *place = address + self->recent.bias;
  return self->recent.image;
}

guint64
hl_address_space_find_alias (HlAddressSpace *self, guint64 address)
{
  guint64 place = 0;
  const HlImage *image = hl_address_space_find (self, address, &place);

  for (guint i = 0; image && image->kind == HL_IMAGE_FILE && i < self->mappings->len; i++)
    {
      const Mapping *mapping = &g_array_index (self->mappings, Mapping, i);
      guint64 alias = place - mapping->bias;

      if (mapping->image == image && alias != address && alias >= mapping->start
          && alias < mapping->end)
        return alias;
    }
  return 0;
}

guint
hl_address_space_get_version (const HlAddressSpace *self)
{
  return self->version;
}
