/* Compares each process with the leader that has ended, and chooses the oldest that fits. */

#include "sampler/hl-daemon.h"

#include <unistd.h>

/* Forking, starting a session and ending each take less processor time than this. */
#define HARDLY_ANY_NS (50 * HL_NS_PER_MS)

static gboolean
has_left_session (const HlProcess *process)
{
  return getsid (process->pid) != getsid (0);
}

void
hl_daemon_note_exec (const HlTraceeSet *set, HlProcess *process)
{
  if (process->pid != set->pid && process->program == set->program && has_left_session (process))
    process->was_daemon_once = TRUE;
}

static HlDaemonVerdict
judge (const HlTraceeSet *set, const HlProcess *process)
{
  HlStatus status;

  if (process->is_detaching || set->final_cpu_ns - process->leader_cpu_ns > HARDLY_ANY_NS)
    return HL_DAEMON_NONE;
  if (process->was_daemon_once)
    return HL_DAEMON_LEADS;
  if (process->program != set->program || !hl_procfs_read_status (process->pid, &status))
    return HL_DAEMON_NONE;
  if (has_left_session (process))
    return HL_DAEMON_LEADS;
  if (status.is_asleep || hl_get_process_cpu_ns (process->pid) > HARDLY_ANY_NS)
    return HL_DAEMON_NONE;
  return HL_DAEMON_UNDECIDED;
}

HlDaemonVerdict
hl_daemon_succeed (HlTraceeSet *set)
{
  HlDaemonVerdict verdict = HL_DAEMON_NONE;
  HlProcess *process, *oldest = NULL;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, set->processes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &process))
    {
      HlDaemonVerdict found = judge (set, process);

      verdict = MAX (verdict, found);
      if (found == HL_DAEMON_LEADS && (!oldest || process->born_ns < oldest->born_ns))
        oldest = process;
    }
  if (!oldest)
    return verdict;

  set->pid = oldest->pid;
  set->program = oldest->program;
  set->has_ended = FALSE;
  /* The others were born before the new leader had done anything. */
  g_hash_table_iter_init (&iter, set->processes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &process))
    process->leader_cpu_ns = 0;
  return HL_DAEMON_LEADS;
}
