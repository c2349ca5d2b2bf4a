/* A traced thread, and its process. Each part of the tracer keeps here what it remembers of one,
 * and only that part changes it. All of it belongs to the tracer's thread. */

#pragma once

#include "sampler/arch/hl-arch.h"
#include "sampler/clock/hl-beat.h"
#include "sampler/hl-journal.h"
#include "sampler/hl-procfs.h"
#include "sampler/mappings/hl-process-code.h"

G_BEGIN_DECLS

typedef struct _HlStackWindow HlStackWindow;
typedef struct _HlPythonProcess HlPythonProcess;
typedef struct _HlPythonThread HlPythonThread;

#define HL_MAX_WATCHED_LOCKS 4

/* A futex on which a thread waits as for a lock. */
typedef struct
{
  guint64 address;
  guint32 value;
  gboolean inherits_priority;
  gint64 seen_ns;
} HlContendedLock;

/* What the journal was last told of the holder of a thread's lock. It has no padding. */
typedef struct
{
  gint64 wait_start_ns, holders_wait_start_ns;
  int kind, holder_tid;
} HlToldHold;

/* Where a process of Go keeps its goroutines that wait, and when that was last read. */
typedef struct
{
  guint64 table_address; /* or 0 */
  gsize bucket_bytes;
  guint n_searches, round;
  gint64 looked_ns;
} HlGoProcess;

/* One program in one process: exec makes a new one. */
typedef struct
{
  int pid, parent_pid;
  const char *program; /* the path of its file, interned; NULL if that may not be read */
  gint64 rank;         /* in a launcher's job; or -1 */
  guint n_threads;
  guint last_round_with_children;

  gboolean checks_leaks; /* it has a sanitizer, so its system calls are watched for the check */
  gboolean is_detaching; /* each thread is let go at its next stop */
  int held_tid;          /* the thread that is let go last; or 0 */

  HlProcessCode *code;  /* for hl-stack-reader.c; nullable */
  guint64 stub_address; /* for hl-injection.c; or 0 */

  HlPythonProcess *python; /* for hl-python.c; nullable */

  /* For hl-accounts.c: how long its threads have waited for the GIL since that was last charged to
   * a holder, and how often it has been. */
  gint64 gil_wait_ns;
  guint n_gil_charges;

  HlContendedLock watched_locks[HL_MAX_WATCHED_LOCKS]; /* for hl-locks.c */
  HlGoProcess go;                                      /* for hl-goroutines.c */

  /* For hl-cpu-timer.c. */
  gboolean has_timers;
  guint n_orphan_timers; /* whose threads have ended, and which are not among the next */
  GArray *stale_timers;  /* the ids, as ints, of those to delete */

  /* For hl-daemon.c. */
  gint64 born_ns;
  gint64 leader_cpu_ns;     /* the processor time that the leading process had used by then */
  gboolean was_daemon_once; /* it was one before it started this program */
} HlProcess;

/* What /proc last showed of a thread. */
typedef struct
{
  gint64 time_ns;
  HlSchedule schedule;
  HlActivity activity;
  HlBlockage blockage; /* if it was blocked */
} HlLook;

/* A system call in which a thread was seen blocked, and which a wake-up would end. */
typedef struct
{
  HlBlockage blockage;
  gint64 since_ns;         /* it began before this; 0 if there is no such call */
  gboolean is_start_known; /* it began shortly before */
  gint64 cpu_ns, n_sleeps; /* the thread's counts at that time */
} HlFragileWait;

/* A system call that tracing has cut short, and that is being finished. */
typedef struct
{
  enum
  {
    HL_RESTART_NONE,
    HL_RESTART_PREPARED, /* the thread has the registers for the next step */
    HL_RESTART_ENTERED,  /* it is in the kernel */
  } stage;
  HlRegisters original; /* the program's, at the end of its call */
  HlSyscall call;       /* the program's, with the result so far */
  HlSyscall step;
  gint64 start_ns;       /* from which its timeout runs */
  gboolean is_polling;   /* the step only waits until a socket is ready */
  gint64 timeout_result; /* for the program, if that takes too long */
} HlRestart;

/* How a thread is sampled. */
typedef struct
{
  guint n_quiet_samples; /* in a row, since the first of which it has made no system call */
  gint64 owed_ns;        /* rounds have found it running, and it is sampled at its next stop */

  HlBeat beat;
  gboolean keeps_beat;
  gboolean is_timer_silent;

  gboolean is_watched; /* it stops at every system call */
  gboolean is_in_call; /* known only then */
  guint64 call_pc;     /* the same; of its last call */
  gint64 cpu_at_entry_ns;
  gint64 in_calls_ns; /* processor time that no sample stands for yet */
  gboolean calls_too_often;
  guint n_calls;
  gint64 calls_since_ns;
  gboolean is_parent; /* of another process */
} HlPace;

typedef enum
{
  HL_WAIT_FOR_PROGRAM, /* for another thread or a child, or for work */
  HL_WAIT_FOR_EVENT,   /* the same with a timeout, which may be the real end */
  HL_WAIT_FOR_OUTSIDE, /* for input or output */
  HL_WAIT_FOR_CLOCK,
  HL_WAIT_FOR_LOCK,
  HL_WAIT_FOR_GIL,
} HlWaitTarget;

typedef struct
{
  int tid;
  HlProcess *process;
  HlStatus first_status; /* when it was first traced */
  /* Its "syscall", "schedstat" and "status" in /proc, once read; or -1. */
  int syscall_fd, schedule_fd, status_fd;
  HlLook look;
  gboolean was_attached; /* it ran before it was traced */

  /* For hl-stops.c. */
  gboolean is_newborn; /* its first stop is yet to come */
  gboolean is_dormant; /* stopped by job control, or exiting */
  gboolean stops_at_exit;
  gint64 interrupted_ns; /* when the stop that is awaited was asked for; or 0 */
  int delivered_signal;  /* with which it was last resumed; or 0 */

  /* For hl-syscall-restart.c. */
  HlFragileWait fragile_wait;
  HlRestart restart;
  HlSyscall entered_call; /* at whose entry it stopped, if it is to stop at the exit; or none */
  gint64 entered_ns;
  gboolean was_interrupted_at_entry;

  /* For hl-cpu-timer.c. */
  gboolean wants_timer;
  gint64 timer_interval_ns; /* 0 if it has none */

  HlPace pace; /* for hl-pace.c */

  /* For hl-accounts.c: when its time was last counted, and what of it no stack has been given. */
  gint64 counted_ns;
  HlSchedule counted;
  gint64 pending_cpu_ns, pending_blocked_ns;
  gboolean is_exiting;

  /* For hl-accounts.c: its present wait, if the span's kind is HL_SPAN_BLOCKED. */
  HlThreadSpan wait;
  HlWaitTarget wait_target;
  gboolean waits_holding_gil;
  HlBlockage blockage;
  guint64 wait_hash;   /* of its stack */
  guint64 wait_fp_key; /* under which its frame pointer would be remembered */
  double wait_weight;  /* the part of the wait that counts as wall time */
  guint n_alike;       /* how many threads wait with the same stack */
  gint64 slices_before_wait;
  gint64 doubt_ns;     /* when its stack broke under mappings that were older than that; or 0 */
  gint64 left_wait_ns; /* when it was first seen running again; or 0 */
  enum
  {
    HL_REGISTERS_NOT_WANTED,
    HL_REGISTERS_WANTED, /* it has been interrupted, as the stack of the wait is incomplete */
    HL_REGISTERS_TAKEN,  /* and is on its way back into that wait */
  } wait_registers;

  /* For hl-accounts.c: its part of the process's `gil_wait_ns`, while the two counts are equal. */
  gint64 gil_wait_ns;
  guint n_gil_charges;

  HlToldHold told_hold; /* for hl-locks.c */

  gboolean has_waited_for_work; /* for hl-wait-rules.c: ever, and not only slept */

  /* For hl-accounts.c: the frame pointer that it had when it last waited with an incomplete stack,
   * and a key that is made from that stack. */
  guint64 known_fp, known_fp_key;

  HlStackWindow *window;  /* for hl-stack-reader.c; nullable; freed with g_free() */
  HlPythonThread *python; /* for hl-python.c; nullable */
} HlTracee;

HlProcess *hl_process_new (int pid, int parent_pid);
void hl_process_free (HlProcess *self);

/* A thread is counted in its process's `n_threads` until it is freed. */
HlTracee *hl_tracee_new (int tid, HlProcess *process, const HlStatus *status);
void hl_tracee_free (HlTracee *self);

/* None disturbs the thread. The last fills in its `look`. */
gboolean hl_tracee_read_status (HlTracee *self, HlStatus *status);
gboolean hl_tracee_read_schedule (HlTracee *self, HlSchedule *schedule);
HlActivity hl_tracee_read_activity (HlTracee *self, HlBlockage *blockage);
void hl_tracee_look (HlTracee *self);

/* Asks the thread to stop, unless that has been asked already. It does not wait. */
void hl_tracee_interrupt (HlTracee *self);

/* Whether a thread with this status filters its system calls more than the sampler does. Such a
 * filter may end the program at a call that it does not expect. */
gboolean hl_status_has_own_filter (const HlStatus *status);

G_END_DECLS
