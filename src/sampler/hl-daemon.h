/* Recognises a program that turns itself into a daemon: it forks, the copy starts a session of its
 * own, and the original ends, having done nothing more. The copy then leads the recording.
 *
 * Helpers that a command leaves behind, such as a compiler's cache or an agent for keys, are other
 * programs, or were started before the command's work. The recording does not wait for those.
 */

#pragma once

#include "sampler/hl-tracee-set.h"

G_BEGIN_DECLS

typedef enum
{
  HL_DAEMON_NONE,
  HL_DAEMON_UNDECIDED, /* a copy has hardly run yet; ask again soon */
  HL_DAEMON_LEADS,
} HlDaemonVerdict;

/* Notes that a process is about to be replaced by the program that it has started. */
void hl_daemon_note_exec (const HlTraceeSet *set, HlProcess *process);
/* Once the leading process has ended, looks for its daemon, and lets that take its place. */
HlDaemonVerdict hl_daemon_succeed (HlTraceeSet *set);

G_END_DECLS
