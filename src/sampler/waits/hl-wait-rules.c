/* Tells the kinds of wait apart by their system calls, and then compares the waits of one round. */

#include "sampler/waits/hl-wait-rules.h"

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

HlWaitTarget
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

/* Reading a file or a terminal is a wait for the outside. Anything else may be either. */
static gboolean
may_have_peer (const HlTracee *thread)
{
  const HlBlockage *blockage = &thread->blockage;
  guint mode;

  switch (hl_arch_modernize_syscall (blockage->number))
    {
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
      mode = hl_procfs_stat_fd (thread->tid, blockage->arguments[0]).stx_mode;
      return !S_ISREG (mode) && !S_ISCHR (mode) && !S_ISBLK (mode);
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_splice:
      return TRUE;
    default:
      return FALSE;
    }
}

HlWaitCall
hl_wait_describe (const HlTracee *thread)
{
  const guint64 *arguments = thread->blockage.arguments;
  gint64 number = hl_arch_modernize_syscall (thread->blockage.number);

  if (thread->wait_target == HL_WAIT_FOR_GIL)
    return (HlWaitCall){ .state = HL_STATE_GIL };
  /* A thread that is joined keeps its tid in a futex until it ends. */
  if (number == SYS_futex)
    return (HlWaitCall){
      .state = thread->wait_target == HL_WAIT_FOR_LOCK ? HL_STATE_BARE_LOCK : HL_STATE_CONDITION,
      .awaited_tid = (int) arguments[2],
      .address = arguments[0],
    };
  if (thread->wait_target == HL_WAIT_FOR_CLOCK || (number == SYS_pselect6 && arguments[0] == 0)
      || (number == SYS_ppoll && arguments[1] == 0))
    return (HlWaitCall){ .state = HL_STATE_SLEEP };
  if (thread->wait_target == HL_WAIT_FOR_OUTSIDE && number != SYS_semop && number != SYS_semtimedop)
    return (HlWaitCall){ .state = HL_STATE_IO, .may_have_peer = may_have_peer (thread) };
  if (thread->wait_target == HL_WAIT_FOR_PROGRAM && thread->pace.is_parent)
    return (HlWaitCall){ .state = HL_STATE_CHILD };
  return (HlWaitCall){ .state = HL_STATE_CONDITION };
}

/* The input and output of a process with children is taken to be with them. */
static gboolean
waits_for_program (const HlTracee *thread, guint round)
{
  gboolean may_be_for_child =
      thread->wait_target == HL_WAIT_FOR_OUTSIDE || thread->wait_target == HL_WAIT_FOR_EVENT;

  return thread->wait_target == HL_WAIT_FOR_PROGRAM || thread->wait_target == HL_WAIT_FOR_GIL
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

  if (thread->wait_target == HL_WAIT_FOR_LOCK)
    return;
  company->most_cpu_ns = MAX (company->most_cpu_ns, cpu_ns);
  if (thread->wait_target != HL_WAIT_FOR_EVENT)
    company->most_cpu_ns_without_events = MAX (company->most_cpu_ns_without_events, rank);
  if (thread->wait_target == HL_WAIT_FOR_OUTSIDE)
    company->most_cpu_ns_with_input = MAX (company->most_cpu_ns_with_input, rank);
}

/* Allocators, loggers and runtimes keep threads that wake now and then, and do next to nothing. */
static gboolean
is_in_background (const Company *company, const HlTracee *thread, int main_tid)
{
  gint64 cpu_ns = thread->counted.cpu_ns;

  if (thread->tid == main_tid)
    return FALSE;
  if (thread->wait_target == HL_WAIT_FOR_EVENT && cpu_ns < company->most_cpu_ns_without_events)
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

/* The threads that wait with one stack. */
typedef struct
{
  guint n_all, n_weighed;
} Crowd;

static void
share_among_alike (const GPtrArray *blocked)
{
  g_autoptr (GHashTable) by_stack = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autofree Crowd *crowds = g_new0 (Crowd, blocked->len);

  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];
      Crowd *crowd = g_hash_table_lookup (by_stack, &thread->wait_hash) ?: &crowds[i];

      g_hash_table_insert (by_stack, &thread->wait_hash, crowd);
      crowd->n_all++;
      crowd->n_weighed += thread->wait_weight > 0;
    }
  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];
      const Crowd *crowd = g_hash_table_lookup (by_stack, &thread->wait_hash);

      thread->n_alike = crowd->n_all;
      thread->wait_weight /= MAX (crowd->n_weighed, 1);
    }
}

void
hl_waits_weigh (const GPtrArray *blocked, guint round, int main_tid, gboolean is_any_running)
{
  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];

      thread->wait_weight = thread->wait_target == HL_WAIT_FOR_LOCK ? 1 : 0;
      /* A page fault is a wait outside any call. */
      if (thread->wait_target != HL_WAIT_FOR_LOCK && thread->wait_target != HL_WAIT_FOR_CLOCK
          && thread->blockage.number >= 0)
        thread->has_waited_for_work = TRUE;
    }
  if (!is_any_running)
    mark_causes (blocked, round, main_tid);
  share_among_alike (blocked);
}
