/* The memory of another process at one moment, read in blocks that are each fetched once. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define HL_REMOTE_BLOCK_BYTES 512

typedef struct _HlRemoteMemory HlRemoteMemory;

/* Copies whole blocks into `buffer`, one after the other. Returns how many of the first it could.
 */
typedef guint (*HlBlockSource) (gpointer data,
                                const guint64 *addresses,
                                guint n_addresses,
                                guint8 *buffer);

HlRemoteMemory *hl_remote_memory_new (void);
void hl_remote_memory_free (HlRemoteMemory *self);

/* Starts a new moment. `blocks` has the addresses, as guint64, of the blocks that are likely to be
 * read. They are fetched at once, and replaced by those that are read from now on. */
void
hl_remote_memory_begin (HlRemoteMemory *self, HlBlockSource source, gpointer data, GArray *blocks);

/* Returns FALSE if some of it is not there, or if too much has been read in this moment. */
gboolean hl_remote_memory_read (HlRemoteMemory *self, guint64 address, gpointer buffer, gsize size);
/* Reads an unsigned number of at most 8 bytes. Returns 0, and counts a failure, if it cannot. */
guint64 hl_remote_memory_get (HlRemoteMemory *self, guint64 address, gsize size);
/* A number that differs for each moment. */
guint64 hl_remote_memory_get_moment (const HlRemoteMemory *self);
/* How many reads have failed in this moment. */
guint hl_remote_memory_count_failures (const HlRemoteMemory *self);

static inline guint64
hl_remote_memory_get_word (HlRemoteMemory *self, guint64 address)
{
  return hl_remote_memory_get (self, address, sizeof (guint64));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRemoteMemory, hl_remote_memory_free)

G_END_DECLS
