/* Remembers which threads are often caught in system calls, and pins the tracer to the core of one
 * of them, or keeps it off the cores on which the program runs. */

#include "sampler/hl-affinity.h"

#include <unistd.h>

/* The tracer looks for a free core once in this many rounds. */
#define ROUNDS_PER_MOVE 4
/* A thread that was in a system call in this many of its last 32 samples is sampled from its own
 * core, for the next OWN_CORE_ROUNDS rounds. */
#define SUSPECT_CALLS 2
#define OWN_CORE_ROUNDS 400
/* A thread that the tracer keeps missing is sampled from afar, after so many turns of each core. */
#define MAX_MISSED_TURNS 8
#define SHORTEST_SLICE_NS 100000

/* struct sched_attr, whose header clashes with <sched.h>. */
typedef struct
{
  guint32 size, policy;
  guint64 flags;
  gint32 nice;
  guint32 priority;
  guint64 runtime, deadline, period;
} SchedulerAttributes;

/* From Linux 6.12, a short slice lets the tracer in when its timer fires, and not at the program's
 * next tick or call. */
static void
ask_for_short_slices (void)
{
  SchedulerAttributes attributes = { 0 };

  if (syscall (SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
    return;
  attributes.runtime = SHORTEST_SLICE_NS;
  syscall (SYS_sched_setattr, 0, &attributes, 0);
}

void
hl_affinity_init (HlAffinity *self)
{
  g_return_if_fail (self != NULL);

  *self = (HlAffinity){ 0 };
  sched_getaffinity (0, sizeof self->cores, &self->cores);
  ask_for_short_slices ();
}

static gboolean
needs_own_core (const HlAffinity *self, const HlTracee *thread)
{
  return self->round < thread->own_core_until_round;
}

void
hl_affinity_note_sample (HlAffinity *self, HlTracee *thread, gboolean is_in_call)
{
  thread->n_missed_rounds = 0;
  thread->recent_calls <<= 1;
  if (!is_in_call)
    return;
  thread->recent_calls |= 1;
  if (__builtin_popcount (thread->recent_calls) >= SUSPECT_CALLS)
    thread->own_core_until_round = self->round + OWN_CORE_ROUNDS;
}

gboolean
hl_affinity_admit (HlAffinity *self, HlTracee *thread)
{
  if (!needs_own_core (self, thread) || hl_procfs_read_core (thread->tid) == self->core)
    return TRUE;
  thread->n_missed_rounds++;
  return thread->n_missed_rounds > MAX_MISSED_TURNS * CPU_COUNT (&self->cores);
}

/* Returns, at random, the tid of a thread that needs sampling from its own core; or 0. */
static int
choose_followed (const HlAffinity *self, const GPtrArray *threads)
{
  guint first = threads->len > 0 ? g_random_int_range (0, (int) threads->len) : 0;

  for (guint i = 0; i < threads->len; i++)
    {
      const HlTracee *thread = threads->pdata[(first + i) % threads->len];

      if (needs_own_core (self, thread))
        return thread->tid;
    }
  return 0;
}

/* The scheduler likes to wake the tracer on the core of its tracee, which then stands still for all
 * of the tracer's work and not only for its own stop. */
static void
move_to_free_core (HlAffinity *self, const GPtrArray *running)
{
  cpu_set_t cores = self->cores;

  for (guint i = 0; self->has_free_core && i < running->len; i++)
    CPU_CLR (hl_procfs_read_core (((HlTracee *) running->pdata[i])->tid), &cores);
  sched_setaffinity (0, sizeof cores, &cores);
}

void
hl_affinity_begin_round (HlAffinity *self, const GPtrArray *running, const GPtrArray *blocked)
{
  self->round++;
  self->core = sched_getcpu ();
  self->has_free_core = (int) running->len < CPU_COUNT (&self->cores);
  self->followed_tid = choose_followed (self, running);
  if (!self->followed_tid)
    self->followed_tid = choose_followed (self, blocked);
  if (!self->followed_tid && self->round % ROUNDS_PER_MOVE == 1)
    move_to_free_core (self, running);
}

void
hl_affinity_follow (HlAffinity *self, const HlTracee *thread)
{
  cpu_set_t cores;

  /* A thread that is being stopped may change cores when it is resumed, so the move is put off. */
  if (thread->interrupted_ns)
    return;
  CPU_ZERO (&cores);
  CPU_SET (hl_procfs_read_core (thread->tid), &cores);
  sched_setaffinity (0, sizeof cores, &cores);
  self->followed_tid = 0;
}
