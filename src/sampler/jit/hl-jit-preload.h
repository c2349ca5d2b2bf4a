/* Has Node and Julia write a jitdump, through the library of helpers/hl-preload-jit.c. */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

/* For a thread that has stopped at the end of exec, with `registers`, which are kept up to date.
 * Any other program is left as it is. */
void hl_jit_preload_offer (HlTracee *thread, HlRegisters *registers, HlJournal *journal);

G_END_DECLS
