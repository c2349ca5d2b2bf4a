/* Timers belong to the process, and outlive their threads; fork and exec drop them. Their ids are
 * read from /proc when they are to be deleted. The program is made to ignore the signal, and the C
 * library's handler ignores what it has not sent. So a timer that is left behind does nothing. */

#include "sampler/clock/hl-cpu-timer.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/hl-time.h"
#include "sampler/calls/hl-injection.h"
#include "sampler/hl-ptrace.h"

/* The upper half of the value that a timer of ours sends. The lower half is the sampler's pid. */
#define MARK 0x686f746c
#define SHORTEST_INTERVAL_NS (4 * HL_NS_PER_MS)
/* Threads stand still while they queue for the tracer. So each core that may run one adds this much
 * to the interval. */
#define INTERVAL_PER_CORE_NS 250000
/* A timer this short has expired by every tick. */
#define INSTANT_NS 1000
#define ORPHANS_PER_COLLECTION 32
/* Timers count against a limit of the user's. If they cannot be deleted, no more are made. */
#define MAX_ORPHANS 1024
#define DELETIONS_PER_INJECTION 2

/* What the system call rt_sigaction() takes. */
typedef struct
{
  gpointer handler;
  guint64 flags, restorer, mask;
} KernelAction;

static guint64
get_own_value (void)
{
  static guint64 value;

  if (value == 0)
    value = (guint64) MARK << 32 | (guint32) getpid ();
  return value;
}

HlTimerSignal
hl_cpu_timer_identify (const HlTracee *thread)
{
  siginfo_t info = { 0 };
  guint64 value;

  hl_ptrace (PTRACE_GETSIGINFO, thread->tid, GPOINTER_TO_SIZE (&info));
  value = GPOINTER_TO_SIZE (info.si_value.sival_ptr);
  if (info.si_code != SI_TIMER || value >> 32 != MARK)
    return HL_TIMER_SIGNAL_FOREIGN;
  return value == get_own_value () ? HL_TIMER_SIGNAL_SAMPLE : HL_TIMER_SIGNAL_STALE;
}

/* CONFIG_POSIX_CPU_TIMERS_TASK_WORK has been on for both processors since Linux 5.16. */
gboolean
hl_cpu_timer_may_wake (void)
{
  struct utsname system;

  return uname (&system) != 0 || strverscmp (system.release, "5.16") < 0;
}

gint64
hl_cpu_timer_get_tick_ns (void)
{
  struct timespec tick;

  clock_getres (CLOCK_MONOTONIC_COARSE, &tick);
  return hl_timespec_to_ns (tick);
}

/* Making */

/* Returns a whole number of ticks. The first sample is equally likely at each tick of the first
 * interval, so that even a thread that lives for less is sampled in proportion to its time. */
static gint64
choose_times (guint n_threads, struct itimerspec *times)
{
  gint64 tick_ns = hl_cpu_timer_get_tick_ns ();
  gint64 wanted_ns, n_ticks;

  wanted_ns = MAX (SHORTEST_INTERVAL_NS,
                   MIN (n_threads, hl_count_cores ()) * (gint64) INTERVAL_PER_CORE_NS);
  n_ticks = MAX ((wanted_ns + tick_ns / 2) / tick_ns, 1);

  times->it_value =
      hl_ns_to_timespec (g_random_int_range (0, (int) n_ticks) * tick_ns + INSTANT_NS);
  times->it_interval = hl_ns_to_timespec (n_ticks > 1 ? n_ticks * tick_ns : INSTANT_NS);
  return n_ticks * tick_ns;
}

/* Pushes the ending too, as the data must come before it. Returns the timer's interval. */
static gint64
push_making (HlInjection *injection, const HlStatus *status, guint n_threads)
{
  gboolean is_fatal = !((status->ignored | status->caught) & hl_signal_bit (HL_TIMER_SIGNAL));
  struct sigevent event = {
    .sigev_notify = SIGEV_THREAD_ID,
    .sigev_signo = HL_TIMER_SIGNAL,
    .sigev_value.sival_ptr = GSIZE_TO_POINTER (get_own_value ()),
  };
  gsize tid_offset = G_STRUCT_OFFSET (struct sigevent, _sigev_un._tid);
  KernelAction action = { .handler = SIG_IGN };
  struct itimerspec times;
  gint64 interval_ns = choose_times (n_threads, &times);
  /* If no timer can be made, the id stays one that no timer has. */
  HlSyscall set = { .number = SYS_timer_settime, .arguments = { -1 } };
  HlSyscall create = { .number = SYS_timer_create, .arguments = { CLOCK_THREAD_CPUTIME_ID } };
  HlSyscall ignore = { .number = SYS_rt_sigaction,
                       .arguments = { [0] = HL_TIMER_SIGNAL, [3] = sizeof action.mask } };

  set.arguments[2] = hl_injection_push_data (injection, &times, sizeof times);
  /* The rest of the event is padding. */
  create.arguments[1] = hl_injection_push_data (injection, &event, tid_offset + sizeof (pid_t));
  if (is_fatal)
    ignore.arguments[1] = hl_injection_push_data (injection, &action, sizeof action);
  hl_injection_push_ending (injection, NULL);
  create.arguments[2] = hl_injection_push_call (injection, &set);
  hl_injection_push_call (injection, &create);
  /* In a namespace, the thread has another id than the one by which the tracer knows it. */
  hl_injection_push_query (injection, &(HlSyscall){ .number = SYS_gettid },
                           create.arguments[1] + tid_offset);
  if (is_fatal)
    hl_injection_push_call (injection, &ignore);
  return interval_ns;
}

gboolean
hl_cpu_timer_has_work (const HlTracee *thread)
{
  return thread->wants_timer || thread->process->stale_timers->len > 0;
}

gboolean
hl_cpu_timer_owns_call (const HlTracee *thread, const HlSyscall *call, guint64 pc)
{
  return hl_injection_holds (thread->process, pc)
         && (call->number == SYS_timer_create || call->number == SYS_timer_settime
             || call->number == SYS_timer_delete || call->number == SYS_rt_sigaction
             || call->number == SYS_gettid);
}

void
hl_cpu_timer_do_work (HlTracee *thread,
                      const HlRegisters *registers,
                      const HlStatus *status,
                      guint n_threads)
{
  HlProcess *process = thread->process;
  GArray *stale = process->stale_timers;
  /* Only a stack that is new is sure to have room for both making and deleting. */
  gboolean has_room = !thread->wants_timer || !thread->was_attached;
  gint64 interval_ns = 0;
  HlInjection injection;

  hl_injection_init (&injection, registers);
  if (thread->wants_timer && process->n_orphan_timers < MAX_ORPHANS)
    interval_ns = push_making (&injection, status, n_threads);
  else
    hl_injection_push_ending (&injection, NULL);
  thread->wants_timer = FALSE;
  for (guint i = 0; i < DELETIONS_PER_INJECTION && stale->len > 0 && has_room; i++)
    {
      int id = g_array_index (stale, int, stale->len - 1);

      hl_injection_push_call (&injection,
                              &(HlSyscall){ .number = SYS_timer_delete, .arguments = { id } });
      g_array_set_size (stale, stale->len - 1);
    }

  if (injection.n_calls == 0 || hl_status_has_own_filter (status)
      || !hl_injection_start (&injection, thread))
    g_array_set_size (stale, 0);
  else if (interval_ns > 0)
    {
      thread->timer_interval_ns = interval_ns;
      process->has_timers = TRUE;
    }
}

/* Deleting */

/* A timer's lines read "ID: 3", "signal: 33/VALUE", "notify: signal/tid.1234", "ClockID: -2". */
void
hl_cpu_timer_collect (HlProcess *process, GHashTable *living)
{
  static const char id_label[] = "ID: ", tid_label[] = "/tid.";
  g_autofree char *path = g_strdup_printf ("/proc/%d/timers", process->pid);
  g_autofree char *ours = g_strdup_printf ("signal: %d/%08x", HL_TIMER_SIGNAL, MARK);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return;
  lines = g_strsplit (text, "\n", -1);
  process->n_orphan_timers = 0;
  g_array_set_size (process->stale_timers, 0);
  for (char **line = lines; line[0] && line[1] && line[2]; line++)
    {
      const char *tid = strstr (line[2], tid_label);
      int id;

      if (!tid || !g_str_has_prefix (line[0], id_label) || !g_str_has_prefix (line[1], ours))
        continue;
      id = (int) strtol (line[0] + strlen (id_label), NULL, 10);
      if (!living
          || !g_hash_table_contains (living,
                                     GINT_TO_POINTER (strtol (tid + strlen (tid_label), NULL, 10))))
        g_array_append_val (process->stale_timers, id);
    }
}

void
hl_cpu_timer_collect_orphans (HlProcess *process, GHashTable *living)
{
  if (process->n_orphan_timers >= ORPHANS_PER_COLLECTION)
    hl_cpu_timer_collect (process, living);
}
