/* A copy of a project, for where no overlay can be mounted. It is a layer that has all the files,
 * and it is moved to one and the same place whenever a command runs in it. These calls block. */

#pragma once

#include "run/seal/hl-testbed.h"

G_BEGIN_DECLS

typedef struct _HlTreeCopy HlTreeCopy;

/* Fills the empty folder `layer` with the files of `present`. The testbed must outlive it. */
HlTreeCopy *hl_tree_copy_new (HlTestbed *testbed,
                              const char *layer,
                              const HlVersion *present,
                              GCancellable *cancellable,
                              GError **error);
void hl_tree_copy_free (HlTreeCopy *self);

/* Returns the text with the project's paths changed to those in the copy. */
char *hl_tree_copy_relocate (const HlTreeCopy *self, const char *text);
/* Returns the place in the copy of a real folder. It may be a link to that folder. */
char *hl_tree_copy_dup_folder (const HlTreeCopy *self, const char *folder);
/* Says that a file has been put into the layer, or removed from it. */
void hl_tree_copy_note_change (HlTreeCopy *self, const char *path);

/* Moves the copy to its place. Unless `keeps_writes`, leaving undoes what was written meanwhile. */
gboolean hl_tree_copy_enter (HlTreeCopy *self, gboolean keeps_writes, GError **error);
gboolean hl_tree_copy_leave (HlTreeCopy *self, GError **error);

/* While it is entered: as hl_seal_list_writes(). */
GHashTable *hl_tree_copy_list_writes (HlTreeCopy *self);
/* Returns `environment`, which it takes, with the search paths that lead programs to the copy's
 * libraries and Python packages before the project's own. */
GStrv hl_tree_copy_lead_here (const HlTreeCopy *self, GStrv environment);
/* Returns the words before a build, which keep it from writing to the project where the kernel can.
 */
GStrv hl_tree_copy_confine (const HlTreeCopy *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTreeCopy, hl_tree_copy_free)

G_END_DECLS
