/* A system call for each block would be most of the time for which a thread is stopped. But a
 * thread's next stack lies mostly in the blocks of its last, and one call can fetch them all. */

#include "sampler/python/hl-remote-memory.h"

#include <string.h>

#include "base/hl-id-table.h"

#define MAX_BLOCKS (1 << 15)

typedef struct
{
  guint64 address;
  gboolean is_readable;
  gboolean was_read;
} Block;

struct _HlRemoteMemory
{
  HlBlockSource source;
  gpointer data;
  GArray *read_addresses; /* not owned */
  guint64 moment;
  guint n_failures;

  guint n_blocks;
  Block *blocks;
  guint8 *bytes; /* of the blocks, in their order */
  HlIdTable index;
};

HlRemoteMemory *
hl_remote_memory_new (void)
{
  HlRemoteMemory *self = g_new0 (HlRemoteMemory, 1);

  self->blocks = g_new (Block, MAX_BLOCKS);
  self->bytes = g_malloc_n (MAX_BLOCKS, HL_REMOTE_BLOCK_BYTES);
  return self;
}

void
hl_remote_memory_free (HlRemoteMemory *self)
{
  hl_id_table_clear (&self->index);
  g_free (self->blocks);
  g_free (self->bytes);
  g_free (self);
}

static gboolean
block_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  return ((const Block *) rows)[id].address == *(const guint64 *) key;
}

static HlId
intern_block (HlRemoteMemory *self, guint64 address)
{
  return hl_id_table_intern (&self->index, hl_hash_pair (address, 0), block_equal, self->blocks,
                             &address, self->n_blocks < MAX_BLOCKS ? self->n_blocks : HL_NONE);
}

static guint8 *
get_bytes (const HlRemoteMemory *self, HlId id)
{
  return self->bytes + (gsize) id * HL_REMOTE_BLOCK_BYTES;
}

void
hl_remote_memory_begin (HlRemoteMemory *self, HlBlockSource source, gpointer data, GArray *blocks)
{
  const guint64 *addresses = (const guint64 *) blocks->data;
  guint n_fetched = blocks->len > 0 ? source (data, addresses, blocks->len, self->bytes) : 0;

  self->source = source;
  self->data = data;
  self->read_addresses = blocks;
  self->moment++;
  self->n_failures = 0;
  hl_id_table_clear (&self->index);
  for (self->n_blocks = 0; self->n_blocks < n_fetched; self->n_blocks++)
    {
      intern_block (self, addresses[self->n_blocks]);
      self->blocks[self->n_blocks] =
          (Block){ .address = addresses[self->n_blocks], .is_readable = TRUE };
    }
  g_array_set_size (blocks, 0);
}

/* Returns NULL if the block cannot be had. */
static const guint8 *
find_block (HlRemoteMemory *self, guint64 address)
{
  HlId id = intern_block (self, address);
  Block *block;

  if (id == HL_NONE)
    return NULL;
  block = &self->blocks[id];
  if (id == self->n_blocks)
    {
      *block = (Block){
        .address = address,
        .is_readable = self->source (self->data, &address, 1, get_bytes (self, id)) == 1,
      };
      self->n_blocks++;
    }
  if (!block->is_readable)
    return NULL;
  if (!block->was_read)
    g_array_append_val (self->read_addresses, address);
  block->was_read = TRUE;
  return get_bytes (self, id);
}

gboolean
hl_remote_memory_read (HlRemoteMemory *self, guint64 address, gpointer buffer, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      gsize offset = (address + done) % HL_REMOTE_BLOCK_BYTES;
      gsize length = MIN (size - done, HL_REMOTE_BLOCK_BYTES - offset);
      const guint8 *block = find_block (self, address + done - offset);

      if (!block)
        {
          self->n_failures++;
          return FALSE;
        }
      memcpy ((guint8 *) buffer + done, block + offset, length);
      done += length;
    }
  return TRUE;
}

guint64
hl_remote_memory_get (HlRemoteMemory *self, guint64 address, gsize size)
{
  guint64 value = 0;

  return hl_remote_memory_read (self, address, &value, size) ? GUINT64_FROM_LE (value) : 0;
}

guint64
hl_remote_memory_get_moment (const HlRemoteMemory *self)
{
  return self->moment;
}

guint
hl_remote_memory_count_failures (const HlRemoteMemory *self)
{
  return self->n_failures;
}
