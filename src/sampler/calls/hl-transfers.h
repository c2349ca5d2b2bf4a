/* The system calls that return early, having done part of their work, when their thread is woken.
 */

#pragma once

#include "sampler/calls/hl-injection.h"

G_BEGIN_DECLS

/* If `call`, left alone, might have gone on past its result, makes `rest` a call that does, and
 * returns TRUE. The results of the two add up. What `rest` points to is pushed onto `injection`,
 * which may be NULL if only the answer is wanted.
 *
 * A long list of buffers is moved a few at a time. If `rest` ends with the result that it is given
 * here, there may be more to plan. */
gboolean
hl_transfer_plan_rest (int tid, const HlSyscall *call, HlSyscall *rest, HlInjection *injection);

G_END_DECLS
