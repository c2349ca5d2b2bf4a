/* The threads and processes that are traced. The set learns of them from their stops, and answers
 * each stop: it takes the sample that was asked for, and resumes the thread or lets it go. */

#pragma once

#include "sampler/hl-accounts.h"
#include "sampler/hl-affinity.h"

G_BEGIN_DECLS

/* Other files only read it. */
typedef struct
{
  GPid pid;          /* of the first process */
  gboolean is_child; /* the sampler started that process, rather than attached to it */
  HlAccounts *accounts;
  HlAffinity *affinity;

  GHashTable *threads;   /* HlTracee, by tid */
  GHashTable *processes; /* HlProcess, by pid */
  gint64 n_event_stops;  /* for signals, forks and the like, rather than for a sample */

  /* What has become of the first process. */
  gint64 start_ns;
  gboolean is_stopped; /* by job control */
  gboolean has_ended;
  HlRepeat repeat; /* its times and status, once it has ended, if it is a child */
} HlTraceeSet;

/* What the pointers lead to must outlive the set. */
HlTraceeSet *
hl_tracee_set_new (GPid pid, gboolean is_child, HlAccounts *accounts, HlAffinity *affinity);
/* The set must be empty. */
void hl_tracee_set_free (HlTraceeSet *self);

/* Starts tracing the first process, with all of its threads. Returns 0, or an errno. */
int hl_tracee_set_seize (HlTraceeSet *self);
/* Closes the accounts of all threads and removes them, without detaching from them. */
void hl_tracee_set_remove_all (HlTraceeSet *self);

/* Each returns NULL if there is none. */
HlTracee *hl_tracee_set_find_thread (HlTraceeSet *self, int tid);
HlProcess *hl_tracee_set_find_process (HlTraceeSet *self, int pid);

/* Handles the next stop or exit of a thread, or of any for -1, without waiting. That may add and
 * remove any threads. Returns FALSE if there was nothing to handle. */
gboolean hl_tracee_set_handle_event (HlTraceeSet *self, int tid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTraceeSet, hl_tracee_set_free)

G_END_DECLS
