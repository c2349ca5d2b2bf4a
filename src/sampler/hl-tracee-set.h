/* The threads and processes that are traced. One process leads: the recording ends with it. */

#pragma once

#include "sampler/hl-accounts.h"

G_BEGIN_DECLS

/* It belongs to the tracer's thread. */
typedef struct
{
  GPid pid;            /* of the leading process */
  gboolean is_child;   /* the sampler started the first process, rather than attached to it */
  gboolean is_leaving; /* the recording is over, and the threads are only to delete their timers */
  HlAccounts *accounts;

  GHashTable *threads;   /* HlTracee, by tid */
  GHashTable *processes; /* HlProcess, by pid */
  int creator_tid;       /* the thread that last made another; or 0 */
  gint64 exits_since_ns; /* when an exit was first left for later; or 0 */
  gint64 n_event_stops;  /* for signals, forks and the like, rather than for a sample */
  gint64 next_sample_ns; /* when a thread is expected to stop for one; or 0 */
  GArray *fuse_servers;  /* for hl-fuse.c: the pids of those that are to be let go */

  /* What has become of the leading process. */
  gint64 start_ns;
  const char *program; /* as in HlProcess */
  gboolean is_stopped; /* by job control */
  gboolean has_ended;
  gint64 final_cpu_ns; /* its own processor time, once it has ended */
  HlRepeat repeat;     /* the times and status, once it has ended, if `is_child` */
} HlTraceeSet;

/* `accounts` must outlive the set. */
HlTraceeSet *hl_tracee_set_new (GPid pid, gboolean is_child, HlAccounts *accounts);
/* The set must be empty. */
void hl_tracee_set_free (HlTraceeSet *self);

/* Starts tracing the first process, with all of its threads and descendants. Returns 0, or an
 * errno.
 */
int hl_tracee_set_seize (HlTraceeSet *self);
/* Adds a thread that has just been made, and that the kernel has begun to trace. Its `creator` may
 * be NULL, if that is not known. Returns NULL if it has already ended. */
HlTracee *hl_tracee_set_add_newborn (HlTraceeSet *self, int tid, HlTracee *creator);
/* Replaces the threads of a process with the one that has called exec, and returns that. */
HlTracee *hl_tracee_set_renew (HlTraceeSet *self, HlProcess *process);
/* Has a thread stop when it begins to exit. It must be stopped. */
void hl_tracee_set_watch_exit (HlTracee *thread, gboolean stops_at_exit);

/* Closes a thread's account, until it is opened again. */
void hl_tracee_set_make_dormant (HlTraceeSet *self, HlTracee *thread);
/* Close accounts, and free the threads, without detaching from them. */
void hl_tracee_set_remove (HlTraceeSet *self, HlTracee *thread);
void hl_tracee_set_remove_all (HlTraceeSet *self);

/* Whether the leading process is one rank of a job. */
gboolean hl_tracee_set_is_rank (HlTraceeSet *self);

/* Each returns NULL if there is none. */
HlTracee *hl_tracee_set_find_thread (HlTraceeSet *self, int tid);
HlProcess *hl_tracee_set_find_process (HlTraceeSet *self, int pid);
/* Returns the threads of a process or, for NULL, of all. */
GPtrArray *hl_tracee_set_list_threads (HlTraceeSet *self, const HlProcess *process);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTraceeSet, hl_tracee_set_free)

G_END_DECLS
