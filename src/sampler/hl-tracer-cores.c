/* Chooses the core on which the tracer waits.
 *
 * From a free core, it costs the program least. But an order to stop takes some microseconds to
 * reach another core, and any system call that ends meanwhile obeys it first, so frequent calls
 * would get nearly every sample. A thread that is often caught in calls is therefore sampled from
 * its own core, where the tracer's timer has just interrupted it at an impartial moment.
 */

#include "sampler/hl-tracer-private.h"

#include <unistd.h>

#define ROUNDS_PER_MOVE 4
/* Of a thread's last 32 samples. */
#define SUSPECT_CALLS 2
#define VISITED_ROUNDS 400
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
void
hl_tracer_init_cores (HlTracer *self)
{
  SchedulerAttributes attributes = { 0 };

  sched_getaffinity (0, sizeof self->cores, &self->cores);
  if (syscall (SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
    return;
  attributes.runtime = SHORTEST_SLICE_NS;
  syscall (SYS_sched_setattr, 0, &attributes, 0);
}

static gboolean
needs_visits (const HlTracer *self, const HlTracee *thread)
{
  return self->round < thread->visited_until_round;
}

void
hl_tracer_note_sample (HlTracer *self, HlTracee *thread, gboolean is_in_call)
{
  thread->n_missed_rounds = 0;
  thread->recent_calls = thread->recent_calls << 1 | is_in_call;
  if (is_in_call && __builtin_popcount (thread->recent_calls) >= SUSPECT_CALLS)
    thread->visited_until_round = self->round + VISITED_ROUNDS;
}

gboolean
hl_tracer_is_placed_for (HlTracer *self, HlTracee *thread)
{
  return !needs_visits (self, thread) || hl_procfs_read_core (thread->tid) == self->core
         || ++thread->n_missed_rounds > MAX_MISSED_TURNS * CPU_COUNT (&self->cores);
}

/* Returns one of the threads that need visits, or 0. */
static int
choose_host (const HlTracer *self, const GPtrArray *threads)
{
  guint first = threads->len > 0 ? g_random_int_range (0, (int) threads->len) : 0;

  for (guint i = 0; i < threads->len; i++)
    {
      const HlTracee *thread = threads->pdata[(first + i) % threads->len];

      if (needs_visits (self, thread))
        return thread->tid;
    }
  return 0;
}

/* The scheduler likes to wake the tracer on the core of its tracee, which then stands still for all
 * of the tracer's work and not only for its own stop. */
static void
move_to_free_core (HlTracer *self, const GPtrArray *running)
{
  cpu_set_t cores = self->cores;

  for (guint i = 0; self->has_free_core && i < running->len; i++)
    CPU_CLR (hl_procfs_read_core (((HlTracee *) running->pdata[i])->tid), &cores);
  sched_setaffinity (0, sizeof cores, &cores);
}

void
hl_tracer_choose_core (HlTracer *self, const GPtrArray *running, const GPtrArray *blocked)
{
  self->core = sched_getcpu ();
  self->has_free_core = (int) running->len < CPU_COUNT (&self->cores);
  if (!(self->host_tid = choose_host (self, running)))
    self->host_tid = choose_host (self, blocked);
  if (!self->host_tid && self->round % ROUNDS_PER_MOVE == 1)
    move_to_free_core (self, running);
}

void
hl_tracer_move_to_host (HlTracer *self)
{
  const HlTracee *host = g_hash_table_lookup (self->threads, GINT_TO_POINTER (self->host_tid));
  cpu_set_t cores;

  /* It may change cores when it is resumed. */
  if (!host || host->interrupted_ns)
    return;
  CPU_ZERO (&cores);
  CPU_SET (hl_procfs_read_core (host->tid), &cores);
  sched_setaffinity (0, sizeof cores, &cores);
  self->host_tid = 0;
}
