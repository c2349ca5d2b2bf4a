/* An interrupted thread cannot return to the program before the tracer has answered its stop, which
 * is after the signal has been sent. */

#include "sampler/hl-child-signal.h"

#include <signal.h>

#include "sampler/calls/hl-syscall-restart.h"

/* Among more threads than this, one that was last seen in a harmless wait is taken to be there
 * still.
 */
#define SMALL_POOL 16

static gboolean
is_running (const HlTracee *thread)
{
  return thread->look.activity == HL_ACTIVITY_RUNNING;
}

static gboolean
is_at_risk (HlTracee *thread)
{
  gboolean was_safe =
      thread->look.activity == HL_ACTIVITY_BLOCKED && !hl_restart_is_in_fragile_wait (thread);

  if (thread->is_dormant || (was_safe && thread->process->n_threads > SMALL_POOL))
    return FALSE;
  hl_tracee_look (thread);
  hl_restart_note_look (thread);
  return is_running (thread) || hl_restart_is_in_fragile_wait (thread);
}

void
hl_child_signal_guard (HlTraceeSet *set, const HlProcess *parent)
{
  HlTracee *first = hl_tracee_set_find_thread (set, parent->pid);
  g_autoptr (GPtrArray) threads = NULL;
  guint n_running = 0;
  HlStatus status;

  if ((parent->n_threads < 2 && hl_arch_keeps_arguments) || !first
      || !hl_tracee_read_status (first, &status) || (status.caught & hl_signal_bit (SIGCHLD)))
    return;
  threads = hl_tracee_set_list_threads (set, parent);
  for (guint i = threads->len; i-- > 0;)
    if (!is_at_risk (threads->pdata[i]))
      g_ptr_array_remove_index_fast (threads, i);
    else if (is_running (threads->pdata[i]))
      n_running++;

  /* Only a thread that runs takes a signal that has woken another. Where arguments are not kept,
   * the looks above were needed, but a call that an interrupt cuts by chance could not be finished.
   */
  if (n_running == 0 || threads->len < 2 || !hl_arch_keeps_arguments)
    return;
  for (guint i = 0; i < threads->len; i++)
    {
      HlTracee *thread = threads->pdata[i];

      /* One whose call is being finished stops at its exit in any case. */
      if (hl_restart_is_following (thread))
        continue;
      if (is_running (thread))
        hl_tracee_interrupt (thread);
      else
        hl_restart_wake (thread);
    }
}
