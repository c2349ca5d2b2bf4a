/* Recognises the programs that tracing would change. A thread has only one tracer, and a traced
 * program gains no privileges. So the sampler lets go of debuggers and set-uid programs as they
 * start, and of a sanitizer just before its leak check. */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

/* Looks at the program of a thread that has just been attached, and sets `program` and
 * `checks_leaks` of its process. */
void hl_check_attached_program (HlTracee *thread);
/* Does the same for a thread that is stopped in exec. If the program must not be traced, it also
 * sets `is_detaching`, and adds a note that says why. */
void hl_check_new_program (HlTracee *thread, HlJournal *journal);

gboolean hl_syscall_starts_leak_check (const HlSyscall *call);

G_END_DECLS
