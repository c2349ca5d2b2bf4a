/* A folder in which the files of versions are kept, each under the hash of its contents and so only
 * once. These calls block. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* All zeros stands for contents that were not read. */
typedef struct
{
  guint64 high;
  guint64 low;
} HlContentHash;

gboolean hl_content_hash_is_known (HlContentHash hash);
gboolean hl_content_hash_equal (HlContentHash a, HlContentHash b);

/* Reads `source`, and unless `destination` is NULL, copies it to that new file. */
gboolean
hl_copy_contents (const char *source, const char *destination, HlContentHash *hash, GError **error);

typedef struct _HlFileStore HlFileStore;

/* Makes the folder if need be. While it is open, no other process prunes it. */
HlFileStore *hl_file_store_open (const char *folder, GError **error);
void hl_file_store_close (HlFileStore *self);

gboolean
hl_file_store_add (HlFileStore *self, const char *path, HlContentHash *hash, GError **error);
char *hl_file_store_dup_path (const HlFileStore *self, HlContentHash hash);

/* Keeps others from opening the store until it is closed. Fails if it is open elsewhere. */
gboolean hl_file_store_claim (HlFileStore *self);
/* Removes all files of a claimed store but those in `wanted`, an array of HlContentHash, which this
 * sorts. */
void hl_file_store_prune (HlFileStore *self, GArray *wanted);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlFileStore, hl_file_store_close)

G_END_DECLS
