/* Where the versions of a project are laid out and executed: a temporary folder, and the means that
 * keeps their writes from the user's files. The folder goes when it is freed, or when Hotline is
 * killed. These calls block. */

#pragma once

#include "model/record/hl-run-facts.h"
#include "run/seal/hl-seal.h"
#include "run/version/hl-version.h"

G_BEGIN_DECLS

typedef struct
{
  HlIsolation isolation;
  char *folder;
  char *exchange; /* a folder in it, which commands really write to */
  GStrv roots;    /* as in HlVersion */
  GStrv aliases;  /* links outside the roots, by which commands reach into them */
  HlSeal *seal;   /* NULL if the versions are copies */

  /* Private. */
  guint n_names;
  GSubprocess *tidier;
} HlTestbed;

/* `named` are further paths that commands may write to. Unless `is_in_place`, it fails with
 * G_IO_ERROR_NOT_SUPPORTED and the reason, in lower case, where executions cannot be sealed. */
HlTestbed *hl_testbed_new (const char *const *roots,
                           const char *const *named,
                           gboolean is_in_place,
                           GError **error);
void hl_testbed_free (HlTestbed *self);

/* Returns a path in `folder`, one of the testbed's own, that it has not given out before. */
char *hl_testbed_dup_new_path (HlTestbed *self, const char *folder);
/* Whether its disk has next to no room left, which would explain any failure. */
gboolean hl_testbed_is_full (const HlTestbed *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTestbed, hl_testbed_free)

G_END_DECLS
