/* The private folder of one run, for what its recorder writes and for input that must be read more
 * than once. It is immutable once made, and freeing it removes the folder. */

#pragma once

#include "run/hl-run-controls.h"
#include "run/hl-run-setup.h"

G_BEGIN_DECLS

typedef struct
{
  char *folder;
  char *input; /* the setup's, or a copy of what came down a pipe; nullable */
  /* The setup's, with variables that lead the stray output of instrumented programs here. */
  GStrv environment;
} HlScratch;

/* If `is_input_reread`, piped input is saved, which blocks until the pipe ends. Returns NULL after
 * failing the result. */
HlScratch *hl_scratch_new (const HlRunSetup *setup,
                           gboolean is_input_reread,
                           const HlRunControls *controls,
                           HlRunResult *result);
void hl_scratch_free (HlScratch *self);

/* Returns such a folder alone, for the caller to remove; or NULL after failing the result. */
char *hl_scratch_make_folder (HlRunResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlScratch, hl_scratch_free)

G_END_DECLS
