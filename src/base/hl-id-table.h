/* A hash index over the rows of a table that its owner keeps.
 *
 * GHashTable costs a pointer per key and an indirect call per probe, which is most of the time of
 * loading a large profile. This holds 8 bytes a slot, and the comparison is inlined.
 */

#pragma once

#include "base/hl-id.h"

G_BEGIN_DECLS

typedef struct
{
  guint32 hash;
  guint32 id_plus_one; /* 0 in an empty slot */
} HlIdSlot;

/* All zeros is an empty table. */
typedef struct
{
  HlIdSlot *slots;
  guint32 mask;
  guint32 n_used;
} HlIdTable;

/* Says whether row `id` of `rows` has this key. */
typedef gboolean (*HlIdEqual) (gconstpointer rows, HlId id, gconstpointer key);

void hl_id_table_clear (HlIdTable *self);
void hl_id_table_grow (HlIdTable *self);

guint32 hl_hash_bytes (gconstpointer data, gsize length);
/* In place of g_int64_hash(), which in GLib 2.74 ignores the upper half. */
guint hl_hash_int64 (gconstpointer key);

static inline guint32
hl_hash_pair (guint64 a, guint64 b)
{
  guint64 hash = (a ^ (a >> 32)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + b;

  hash = (hash ^ (hash >> 29)) * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
  return hash >> 32;
}

/* Returns the row with this key. If there is none, records and returns `new_id`, and the caller
 * adds that row; with a `new_id` of HL_NONE, nothing is recorded. */
G_ALWAYS_INLINE static inline HlId
hl_id_table_intern (HlIdTable *self,
                    guint32 hash,
                    HlIdEqual equal,
                    gconstpointer rows,
                    gconstpointer key,
                    HlId new_id)
{
  if (G_UNLIKELY (self->n_used >= self->mask - self->mask / 4))
    hl_id_table_grow (self);

  for (guint32 i = hash & self->mask;; i = (i + 1) & self->mask)
    {
      HlIdSlot *slot = &self->slots[i];

      if (slot->id_plus_one == 0)
        {
          *slot = (HlIdSlot){ .hash = hash, .id_plus_one = new_id + 1 };
          self->n_used += new_id != HL_NONE;
          return new_id;
        }
      if (slot->hash == hash && equal (rows, slot->id_plus_one - 1, key))
        return slot->id_plus_one - 1;
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlIdTable, hl_id_table_clear)

G_END_DECLS
