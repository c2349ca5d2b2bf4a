/* The system calls that return early, having done part of their work, when their thread is woken.
 */

#pragma once

#include "sampler/arch/hl-arch.h"

G_BEGIN_DECLS

/* If `call`, left alone, might have gone on past its result, makes `rest` a call that does, and
 * returns TRUE. The results of the two add up. */
gboolean hl_transfer_plan_rest (int tid, const HlSyscall *call, HlSyscall *rest);

/* Whether the rest of a call might take more than one other, or cannot be planned at all. */
gboolean hl_transfer_is_piecemeal (gint64 number);

G_END_DECLS
