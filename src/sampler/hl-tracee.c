/* Makes and frees the records of threads and processes. A thread's files in /proc stay open, since
 * they are read in every round. */

#include "sampler/hl-tracee.h"

#include <unistd.h>

#include "sampler/hl-ptrace.h"

HlProcess *
hl_process_new (int pid, int parent_pid)
{
  HlProcess *self = g_new0 (HlProcess, 1);

  self->pid = pid;
  self->parent_pid = parent_pid;
  return self;
}

void
hl_process_free (HlProcess *self)
{
  g_clear_pointer (&self->code, hl_process_code_free);
  g_free (self);
}

HlTracee *
hl_tracee_new (int tid, HlProcess *process)
{
  HlTracee *self;

  g_return_val_if_fail (process != NULL, NULL);

  self = g_new0 (HlTracee, 1);
  self->tid = tid;
  self->process = process;
  self->syscall_fd = hl_procfs_open (tid, "syscall");
  self->schedule_fd = hl_procfs_open (tid, "schedstat");
  process->n_threads++;
  return self;
}

void
hl_tracee_free (HlTracee *self)
{
  if (self->syscall_fd >= 0)
    close (self->syscall_fd);
  if (self->schedule_fd >= 0)
    close (self->schedule_fd);
  self->process->n_threads--;
  g_free (self->window);
  g_free (self);
}

void
hl_tracee_interrupt (HlTracee *self)
{
  if (self->interrupted_ns)
    return;
  if (hl_ptrace (PTRACE_INTERRUPT, self->tid, 0))
    self->interrupted_ns = hl_get_time_ns ();
}
