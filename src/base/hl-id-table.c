/* The parts of the hash index that are not worth inlining: growing it, and hashing bytes. */

#include "base/hl-id-table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void
hl_id_table_clear (HlIdTable *self)
{
  g_free (self->slots);
  *self = (HlIdTable){ 0 };
}

void
hl_id_table_grow (HlIdTable *self)
{
  guint32 mask = self->slots ? self->mask * 2 + 1 : 7;
  HlIdSlot *slots = g_new0 (HlIdSlot, (gsize) mask + 1);

  for (gsize old = 0; self->slots && old <= self->mask; old++)
    if (self->slots[old].id_plus_one != 0)
      {
        guint32 i = self->slots[old].hash & mask;

        while (slots[i].id_plus_one != 0)
          i = (i + 1) & mask;
        slots[i] = self->slots[old];
      }

  g_free (self->slots);
  self->slots = slots;
  self->mask = mask;
}

guint32
hl_hash_bytes (gconstpointer data, gsize length)
{
  return (guint32) XXH3_64bits (data, length);
}

guint
hl_hash_int64 (gconstpointer key)
{
  return hl_hash_pair (*(const guint64 *) key, 0);
}
