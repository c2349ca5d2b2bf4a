/* Tells the kinds of wait apart by their system calls, and then compares the waits of one round. */

#include "sampler/hl-wait-rules.h"

#include <linux/futex.h>

/* What the futex of a contended mutex holds, in glibc, libgomp and Rust. */
#define CONTENDED 2
/* A thread is in the background if another has used this many times its processor time. */
#define BACKGROUND_RATIO 10

/* What the waits that might count have in common, in one program. */
typedef struct
{
  gint64 most_cpu_ns; /* of any of their threads */
  gint64 most_cpu_ns_without_events;
  gint64 most_cpu_ns_with_input;
} Company;

HlWaitKind
hl_wait_classify (const HlBlockage *blockage)
{
  const guint64 *arguments = blockage->arguments;
  guint futex_operation = arguments[1] & FUTEX_CMD_MASK;

  switch (hl_arch_modernize_syscall (blockage->number))
    {
    case SYS_futex: /* address, operation, value, timeout */
      if (futex_operation == FUTEX_LOCK_PI
          || (futex_operation == FUTEX_WAIT && (guint32) arguments[2] == CONTENDED))
        return HL_WAIT_FOR_LOCK;
      return arguments[3] ? HL_WAIT_FOR_EVENT : HL_WAIT_FOR_PROGRAM;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return HL_WAIT_FOR_CLOCK;
    case SYS_rt_sigtimedwait: /* signals, information, timeout */
      return arguments[2] ? HL_WAIT_FOR_EVENT : HL_WAIT_FOR_PROGRAM;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_rt_sigsuspend:
    case SYS_clone:
    case SYS_clone3:
      return HL_WAIT_FOR_PROGRAM;
    default:
      return HL_WAIT_FOR_OUTSIDE;
    }
}

/* The input and output of a process with children is taken to be with them. */
static gboolean
waits_for_program (const HlTracee *thread, guint round)
{
  gboolean may_be_for_child =
      thread->wait_kind == HL_WAIT_FOR_OUTSIDE || thread->wait_kind == HL_WAIT_FOR_EVENT;

  return thread->wait_kind == HL_WAIT_FOR_PROGRAM || thread->wait_kind == HL_WAIT_FOR_GIL
         || (may_be_for_child && thread->process->last_round_with_children == round);
}

/* Returns the threads whose waits might be what the program waits for, while none of it runs. */
static GPtrArray *
list_causes (const GPtrArray *blocked, guint round)
{
  GPtrArray *causes = g_ptr_array_new ();

  for (guint i = 0; i < blocked->len; i++)
    if (!waits_for_program (blocked->pdata[i], round))
      g_ptr_array_add (causes, blocked->pdata[i]);
  if (causes->len == 0)
    g_ptr_array_extend (causes, (GPtrArray *) blocked, NULL, NULL);
  return causes;
}

/* The main thread counts as the busiest against a pool that waits for work. */
static void
join_company (Company *company, const HlTracee *thread, int main_tid)
{
  gint64 cpu_ns = thread->counted.cpu_ns;
  gint64 rank = thread->tid == main_tid ? G_MAXINT64 : cpu_ns;

  if (thread->wait_kind == HL_WAIT_FOR_LOCK)
    return;
  company->most_cpu_ns = MAX (company->most_cpu_ns, cpu_ns);
  if (thread->wait_kind != HL_WAIT_FOR_EVENT)
    company->most_cpu_ns_without_events = MAX (company->most_cpu_ns_without_events, rank);
  if (thread->wait_kind == HL_WAIT_FOR_OUTSIDE)
    company->most_cpu_ns_with_input = MAX (company->most_cpu_ns_with_input, rank);
}

/* Allocators, loggers and runtimes keep threads that wake now and then, and do next to nothing. */
static gboolean
is_in_background (const Company *company, const HlTracee *thread, int main_tid)
{
  gint64 cpu_ns = thread->counted.cpu_ns;

  if (thread->tid == main_tid)
    return FALSE;
  if (thread->wait_kind == HL_WAIT_FOR_EVENT && cpu_ns < company->most_cpu_ns_without_events)
    return TRUE;
  if (!thread->has_waited_for_work && cpu_ns < company->most_cpu_ns_with_input)
    return TRUE;
  return cpu_ns < company->most_cpu_ns / BACKGROUND_RATIO;
}

/* Gives a weight of 1 to the waits that hold up a program of which nothing runs. */
static void
mark_causes (const GPtrArray *blocked, guint round, int main_tid)
{
  g_autoptr (GHashTable) companies = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GPtrArray) causes = list_causes (blocked, round);

  for (guint i = 0; i < causes->len; i++)
    {
      const HlTracee *thread = causes->pdata[i];
      const char *program = thread->process->program;

      if (!g_hash_table_contains (companies, program))
        g_hash_table_insert (companies, (gpointer) program, g_new0 (Company, 1));
      join_company (g_hash_table_lookup (companies, program), thread, main_tid);
    }
  for (guint i = 0; i < causes->len; i++)
    {
      HlTracee *thread = causes->pdata[i];

      if (!is_in_background (g_hash_table_lookup (companies, thread->process->program), thread,
                             main_tid))
        thread->wait_weight = 1;
    }
}

static void
share_among_alike (const GPtrArray *blocked)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_int64_hash, g_int64_equal); /* by stack */

  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];
      guint n = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &thread->wait_hash));

      if (thread->wait_weight > 0)
        g_hash_table_insert (counts, &thread->wait_hash, GUINT_TO_POINTER (n + 1));
    }
  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];

      if (thread->wait_weight > 0)
        thread->wait_weight /= GPOINTER_TO_UINT (g_hash_table_lookup (counts, &thread->wait_hash));
    }
}

void
hl_waits_weigh (const GPtrArray *blocked, guint round, int main_tid, gboolean is_any_running)
{
  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];

      thread->wait_weight = thread->wait_kind == HL_WAIT_FOR_LOCK ? 1 : 0;
      /* A page fault is a wait outside any call. */
      if (thread->wait_kind != HL_WAIT_FOR_LOCK && thread->wait_kind != HL_WAIT_FOR_CLOCK
          && thread->blockage.number >= 0)
        thread->has_waited_for_work = TRUE;
    }
  if (!is_any_running)
    mark_causes (blocked, round, main_tid);
  share_among_alike (blocked);
}
