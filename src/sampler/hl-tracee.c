/* Makes and frees the records of threads and processes. A thread's files in /proc are opened only
 * when they are first read, as many threads end before that, and then stay open while descriptors
 * are not scarce. */

#include "sampler/hl-tracee.h"

#include <sys/resource.h>
#include <unistd.h>

#include "sampler/hl-ptrace.h"
#include "sampler/python/hl-python.h"

/* This many descriptors are left for other uses. */
#define SPARE_FDS 512

HlProcess *
hl_process_new (int pid, int parent_pid)
{
  HlProcess *self = g_new0 (HlProcess, 1);

  self->pid = pid;
  self->parent_pid = parent_pid;
  self->rank = -1;
  self->stale_timers = g_array_new (FALSE, FALSE, sizeof (int));
  return self;
}

void
hl_process_free (HlProcess *self)
{
  g_clear_pointer (&self->code, hl_process_code_free);
  g_clear_pointer (&self->python, hl_python_process_free);
  g_array_unref (self->stale_timers);
  g_free (self);
}

HlTracee *
hl_tracee_new (int tid, HlProcess *process, const HlStatus *status)
{
  HlTracee *self;

  g_return_val_if_fail (process != NULL, NULL);
  g_return_val_if_fail (status != NULL, NULL);

  self = g_new0 (HlTracee, 1);
  self->tid = tid;
  self->process = process;
  self->first_status = *status;
  self->syscall_fd = -1;
  self->schedule_fd = -1;
  self->status_fd = -1;
  self->entered_call.number = -1;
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
  if (self->status_fd >= 0)
    close (self->status_fd);
  self->process->n_threads--;
  g_clear_pointer (&self->python, hl_python_thread_free);
  g_free (self->window);
  g_free (self);
}

/* Returns the descriptor of a file, which is kept in `fd` until put_back(). */
static int
take_out (const HlTracee *self, const char *name, int *fd)
{
  if (*fd < 0)
    *fd = hl_procfs_open (self->tid, name);
  return *fd;
}

/* Descriptors are given out lowest first, so a high one shows that few are left. */
static void
put_back (int *fd)
{
  static struct rlimit limit;

  if (limit.rlim_cur == 0)
    getrlimit (RLIMIT_NOFILE, &limit);
  if (*fd < 0 || (rlim_t) *fd + SPARE_FDS < limit.rlim_cur)
    return;
  close (*fd);
  *fd = -1;
}

gboolean
hl_tracee_read_status (HlTracee *self, HlStatus *status)
{
  gboolean is_read = hl_procfs_reread_status (take_out (self, "status", &self->status_fd), status);

  put_back (&self->status_fd);
  return is_read;
}

gboolean
hl_tracee_read_schedule (HlTracee *self, HlSchedule *schedule)
{
  gboolean is_read =
      hl_procfs_read_schedule (take_out (self, "schedstat", &self->schedule_fd), schedule);

  put_back (&self->schedule_fd);
  return is_read;
}

HlActivity
hl_tracee_read_activity (HlTracee *self, HlBlockage *blockage)
{
  HlActivity activity =
      hl_procfs_read_activity (take_out (self, "syscall", &self->syscall_fd), blockage);

  put_back (&self->syscall_fd);
  return activity;
}

/* The counts are read first, so that they show a change if the thread moves on in between. */
void
hl_tracee_look (HlTracee *self)
{
  hl_tracee_read_schedule (self, &self->look.schedule);
  self->look.activity = hl_tracee_read_activity (self, &self->look.blockage);
  self->look.time_ns = hl_get_time_ns ();
}

void
hl_tracee_interrupt (HlTracee *self)
{
  if (self->interrupted_ns)
    return;
  if (hl_ptrace (PTRACE_INTERRUPT, self->tid, 0))
    self->interrupted_ns = hl_get_time_ns ();
}

gboolean
hl_status_has_own_filter (const HlStatus *status)
{
  static HlStatus sampler;

  if (sampler.pid == 0)
    hl_procfs_read_status (getpid (), &sampler);
  return status->n_filters > sampler.n_filters;
}
