/* Turns what is seen of threads into time on stacks, and passes that to the journal.
 *
 * The scheduler says how long a thread has run, and how long it was queued for a core; the rest of
 * the time it was blocked, or stopped for the tracer. Its counts are exact only while the thread is
 * off its core, so they are read at its stops, and when it is seen blocked.
 */

#pragma once

#include "sampler/hl-stack-reader.h"

G_BEGIN_DECLS

/* What the accounts of all threads share. */
typedef struct
{
  /* The owner sets these, and keeps them up to date. */
  HlJournal *journal;
  HlStackReader *stacks;
  gboolean has_started; /* what runs is the program, and no longer the sampler's fork */
  gboolean is_paused;
  gint64 interval_ns; /* between rounds */

  /* The totals of all threads so far. */
  gint64 cpu_ns, queued_ns;
  gint64 stopped_ns; /* an estimate of the time that their stops have cost */

  gint64 last_resumed_ns;
  gint64 usual_delay_ns; /* of a stop, beyond the time for which the tracer works on it */
} HlAccounts;

/* Starts counting a thread's time from now. That of a newborn counts without this. */
void hl_accounts_open (HlAccounts *self, HlTracee *thread);
/* Passes all of a thread's time up to now to the journal. */
void hl_accounts_close (HlAccounts *self, HlTracee *thread);
/* Passes on the time for which a thread has run since its account was closed at its exit. */
void hl_accounts_add_exit (HlAccounts *self, HlTracee *thread);
/* Passes a thread's name, and its present wait so far, to the journal. */
void hl_accounts_report_progress (HlAccounts *self, HlTracee *thread);

/* One is called at each stop, with the time at which the tracer learnt of it, and the other when
 * the thread has been resumed. */
void hl_accounts_note_stop (HlAccounts *self,
                            HlTracee *thread,
                            gint64 noticed_ns,
                            gboolean is_interrupted);
void hl_accounts_note_resumption (HlAccounts *self, HlTracee *thread, gint64 noticed_ns);

/* Each is for a thread whose stack was copied while it was stopped, and which runs again. A sample
 * stands for `weight_ns` of processor time. */
void
hl_accounts_add_sample (HlAccounts *self, HlTracee *thread, gint64 weight_ns, guint64 held_locks);
void hl_accounts_complete_wait (HlAccounts *self, HlTracee *thread);
/* Adds a sample that has fallen on the work of tracing. Its time is left out of the profile. */
void hl_accounts_add_own_sample (HlAccounts *self, HlTracee *thread, gint64 weight_ns);

/* Each is for a thread that has just been looked at. The second returns FALSE if it is not blocked
 * after all. Once the waits of a round have been weighed, the third adds to each. */
void hl_accounts_note_running (HlTracee *thread);
gboolean hl_accounts_sample_blocked (HlAccounts *self, HlTracee *thread);
void hl_accounts_charge_wait (HlTracee *thread);
/* Whether a thread is in the wait in which it was last seen, and has not run since. */
gboolean hl_accounts_is_still_waiting (HlTracee *thread);

G_END_DECLS
