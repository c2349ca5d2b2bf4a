/* A GHashTable whose values are HlId. It holds each id plus one, so that the NULL of an absent key
 * reads as HL_NONE. */

#pragma once

#include "base/hl-id.h"

G_BEGIN_DECLS

/* Returns HL_NONE if the key is absent. */
static inline HlId
hl_id_map_lookup (GHashTable *map, gconstpointer key)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (map, key)) - 1;
}

/* With an `id` of HL_NONE, only g_hash_table_contains() tells the key from an absent one. */
static inline void
hl_id_map_insert (GHashTable *map, gconstpointer key, HlId id)
{
  g_hash_table_insert (map, (gpointer) key, GUINT_TO_POINTER (id + 1));
}

G_END_DECLS
