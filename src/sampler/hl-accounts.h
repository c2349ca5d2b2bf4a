/* Turns looks at threads into time on stacks, and passes that to the journal.
 *
 * The scheduler says how long a thread has run, and how long it was queued for a core; the rest of
 * the time it was blocked. Each kind of time is pending in the thread's account until the thread is
 * next seen spending that kind, and then goes to the stack that is seen. docs/sampler.md has the
 * rules for wall time.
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
} HlAccounts;

/* Starts counting a thread's time from now. */
void hl_accounts_open (HlAccounts *self, HlTracee *thread);
/* Passes all of a thread's time up to now to the journal. */
void hl_accounts_close (HlAccounts *self, HlTracee *thread);
/* Passes a thread's name, and its present wait so far, to the journal. */
void hl_accounts_report_progress (HlAccounts *self, HlTracee *thread);

/* Samples a thread whose stack was copied while it was stopped, and which runs again.
 * `interrupted_ns` is when the stop was asked for. Returns FALSE if it had only been woken from a
 * wait. */
gboolean hl_accounts_sample_stopped (HlAccounts *self, HlTracee *thread, gint64 interrupted_ns);
/* Keeps a stop at which no sample was taken from passing for blocked time. */
void hl_accounts_discount_stop (HlAccounts *self, HlTracee *thread);

/* Samples a thread that /proc shows as blocked. Returns FALSE if it is not blocked after all. */
gboolean
hl_accounts_sample_blocked (HlAccounts *self, HlTracee *thread, const HlBlockage *blockage);
/* Decides how much of each wait counts as wall time, once all blocked threads of a round have been
 * sampled. The array holds HlTracee. */
void hl_accounts_weigh_waits (const GPtrArray *blocked, guint round, gboolean is_any_running);

G_END_DECLS
