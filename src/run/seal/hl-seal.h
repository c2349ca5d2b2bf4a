/* Has bubblewrap show a command a version of a project at the project's own path, and catch what it
 * writes. A closed seal also keeps it from the network, from other processes and from devices. It
 * is a guard against mistakes, and no defence against a program that means harm. These calls block.
 */

#pragma once

#include "run/seal/hl-mounts.h"

G_BEGIN_DECLS

/* A closed seal's words name other programs' sockets and files, and bubblewrap gives up if one of
 * them goes away before it is mounted. The command has not started by then, so new words are tried.
 */
#define HL_SEAL_MAX_ATTEMPTS 5

typedef struct
{
  char *program; /* bubblewrap */
  gboolean is_closed;
  char *ground;   /* the folder of all layers and writes */
  char *exchange; /* a folder in that, which commands really write to */
  GStrv folders;  /* that commands can write to */
  GArray *mounts; /* HlMount */
} HlSeal;

/* `projects` are the folders that must take a layer, and `others` those that should be writable if
 * they can. It tries the seal, and fails with the reason if it does not work here. */
HlSeal *hl_seal_new (const char *const *projects,
                     const char *const *others,
                     const char *ground,
                     gboolean is_closed,
                     GError **error);
void hl_seal_free (HlSeal *self);

/* Returns the words that go before a command. Under `layer` lie, at their absolute paths, the files
 * to show in place of the real ones. What the command writes goes likewise under the new folder
 * `scratch`; or with `keeps_writes`, into the layer where the mount has one. */
GStrv hl_seal_wrap (const HlSeal *self,
                    const char *layer,
                    const char *scratch,
                    gboolean keeps_writes,
                    GError **error);

/* Returns a table from each path that the command has written to where its contents are now; or to
 * an empty text if it was deleted. */
GHashTable *hl_seal_list_writes (const HlSeal *self, const char *scratch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSeal, hl_seal_free)

G_END_DECLS
