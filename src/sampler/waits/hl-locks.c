/* glibc's mutexes and read-write locks keep their owner's tid near the word on which waiters sleep.
 * Other locks have something else there, so only the tid of a traced thread is believed.
 *
 * A holder that is blocked has its stack in the journal already. One that runs is not stopped for
 * this: its lock is watched, and its own samples say whether they fell while it held that. */

#include "sampler/waits/hl-locks.h"

#include <linux/futex.h>

#include "base/hl-id-table.h"

/* Indices of 32-bit words, counted from the one that is waited on. A read-write lock has two such
 * words, one after the other. */
#define MUTEX_OWNER 2
#define RWLOCK_WRITER_FROM_SECOND 3
#define RWLOCK_WRITER_FROM_FIRST 4
#define N_WORDS 5

/* What those words hold while a thread waits. */
#define MUTEX_CONTENDED 2
#define RWLOCK_WRITE_CONTENDED 3

/* How long a lock is watched after a running thread was last seen to keep another waiting. */
#define WATCH_NS (200 * HL_NS_PER_MS)

/* Returns FALSE unless the call may be a wait for a lock. */
static gboolean
find_lock (const HlBlockage *blockage, HlContendedLock *lock)
{
  guint operation = blockage->arguments[1] & FUTEX_CMD_MASK;

  *lock = (HlContendedLock){ .address = blockage->arguments[0],
                             .value = (guint32) blockage->arguments[2],
                             .inherits_priority = operation == FUTEX_LOCK_PI };
  if (blockage->number != SYS_futex)
    return FALSE;
  if (operation == FUTEX_WAIT_BITSET && lock->value == RWLOCK_WRITE_CONTENDED)
    return TRUE;
  return lock->inherits_priority
         || ((operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET)
             && lock->value == MUTEX_CONTENDED);
}

typedef struct
{
  int owner_tid;         /* if it is one at all */
  gboolean is_contended; /* its word still keeps the waiters asleep */
  guint64 bit;
} Reading;

static Reading
read_lock (int tid, const HlContendedLock *lock)
{
  guint32 words[N_WORDS] = { 0 };
  guint owner = MUTEX_OWNER;

  hl_read_memory (tid, lock->address, words, sizeof words);
  /* The word before the writer is padding, and the one after it is 0 or 1. */
  if (!lock->inherits_priority && lock->value == RWLOCK_WRITE_CONTENDED)
    owner = words[RWLOCK_WRITER_FROM_SECOND] ? RWLOCK_WRITER_FROM_SECOND : RWLOCK_WRITER_FROM_FIRST;
  return (Reading){
    .owner_tid = (int) (words[owner] & FUTEX_TID_MASK),
    .is_contended =
        lock->inherits_priority ? (words[0] & FUTEX_WAITERS) != 0 : words[0] == lock->value,
    .bit = G_GUINT64_CONSTANT (1) << hl_hash_pair (lock->address + owner * sizeof *words, 0) % 64,
  };
}

static void
watch (HlProcess *process, const HlContendedLock *lock)
{
  HlContendedLock *slot = process->watched_locks;

  for (guint i = 0; i < HL_MAX_WATCHED_LOCKS && slot->address != lock->address; i++)
    if (process->watched_locks[i].address == lock->address
        || process->watched_locks[i].seen_ns < slot->seen_ns)
      slot = &process->watched_locks[i];
  *slot = *lock;
  slot->seen_ns = hl_get_time_ns ();
}

static HlHold
find_hold (HlTraceeSet *set, const HlTracee *waiter, const HlContendedLock *lock)
{
  Reading reading = read_lock (waiter->tid, lock);
  HlTracee *holder = hl_tracee_set_find_thread (set, reading.owner_tid);
  HlHold hold = { .holder_tid = reading.owner_tid, .bit = reading.bit };

  if (!holder || holder == waiter)
    return (HlHold){ .kind = reading.is_contended ? HL_HOLD_UNKNOWN : HL_HOLD_HANDED_OVER };
  /* If it has run since it was looked at, it may have taken the lock only then. */
  if (hl_accounts_is_still_waiting (holder))
    {
      hold.kind = HL_HOLD_BLOCKED;
      hold.holder_seen_ns = holder->look.time_ns;
    }
  else
    {
      hold.kind = HL_HOLD_RUNNING;
      watch (waiter->process, lock);
    }
  return hold;
}

void
hl_locks_note_holders (HlTraceeSet *set, const GPtrArray *blocked)
{
  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *waiter = blocked->pdata[i];
      HlToldHold told = { .wait_start_ns = waiter->wait.start_ns };
      HlContendedLock lock;
      HlHold hold;

      if (waiter->wait_target == HL_WAIT_FOR_GIL || !find_lock (&waiter->blockage, &lock))
        continue;
      hold = find_hold (set, waiter, &lock);
      told.kind = hold.kind;
      told.holder_tid = hold.holder_tid;
      if (hold.kind == HL_HOLD_BLOCKED)
        told.holders_wait_start_ns =
            hl_tracee_set_find_thread (set, hold.holder_tid)->wait.start_ns;
      if (memcmp (&told, &waiter->told_hold, sizeof told) == 0)
        continue;

      waiter->told_hold = told;
      hold.seen_ns = waiter->look.time_ns;
      hold.since_ns = hold.seen_ns - waiter->pending_blocked_ns;
      hl_journal_add_hold (set->accounts->journal, waiter->tid, &hold);
    }
}

guint64
hl_locks_find_held (const HlTracee *thread)
{
  guint64 held = 0;

  for (guint i = 0; i < HL_MAX_WATCHED_LOCKS; i++)
    {
      const HlContendedLock *lock = &thread->process->watched_locks[i];
      Reading reading;

      if (lock->address == 0 || thread->counted_ns - lock->seen_ns > WATCH_NS)
        continue;
      reading = read_lock (thread->tid, lock);
      if (reading.owner_tid == thread->tid && reading.is_contended)
        held |= reading.bit;
    }
  return held;
}
