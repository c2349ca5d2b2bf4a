/* A traced thread, and its process. Each part of the tracer keeps here what it remembers of one,
 * and only that part changes it. All of it belongs to the tracer's thread. */

#pragma once

#include "sampler/arch/hl-arch.h"
#include "sampler/hl-journal.h"
#include "sampler/hl-procfs.h"
#include "sampler/mappings/hl-process-code.h"

G_BEGIN_DECLS

typedef struct _HlStackWindow HlStackWindow;

/* One program in one process: exec makes a new one. */
typedef struct
{
  int pid, parent_pid;
  guint n_threads;
  guint last_round_with_children;

  gboolean checks_leaks; /* it has a sanitizer, so its system calls are watched for the check */
  gboolean is_detaching; /* each thread is let go at its next stop */
  int held_tid;          /* the thread that is let go last; or 0 */

  HlProcessCode *code; /* for hl-stack-reader.c; nullable */
} HlProcess;

/* A system call that is being made again, with other arguments. */
typedef struct
{
  enum
  {
    HL_RESTART_NONE,
    HL_RESTART_PREPARED, /* the thread has the registers for it */
    HL_RESTART_ENTERED,  /* the thread is in the kernel */
  } stage;
  HlRegisters original; /* what the program is to see afterwards, but for the result */
  gint64 deadline_ns;   /* of a wait that was cut short; or 0 */
} HlRestart;

typedef enum
{
  HL_WAIT_FOR_PROGRAM, /* for another thread or a child, or for work */
  HL_WAIT_FOR_OUTSIDE, /* for input or output */
  HL_WAIT_FOR_CLOCK,
  HL_WAIT_FOR_LOCK,
} HlWaitKind;

typedef struct
{
  int tid;
  HlProcess *process;
  int syscall_fd, schedule_fd; /* its "syscall" and "schedstat" in /proc; or -1 */
  gboolean is_dormant;         /* stopped by job control, or exiting */
  gint64 interrupted_ns;       /* when the stop that is awaited was asked for; or 0 */

  /* For hl-syscall-restart.c. */
  HlRestart restart;

  /* For hl-accounts.c: the last look at the thread, and the time that no stack has been given yet.
   */
  gint64 seen_ns;
  HlSchedule schedule;
  gint64 pending_cpu_ns, pending_blocked_ns;

  /* For hl-accounts.c: its present wait, if wait.is_blocked. */
  HlThreadSpan wait;
  HlWaitKind wait_kind;
  HlBlockage blockage;
  gint64 blocked_since_ns;  /* it has not run since then */
  guint64 wait_hash;        /* of its stack */
  double wait_weight;       /* the part of the wait that counts as wall time */
  gboolean wants_registers; /* it has been interrupted, as the stack of the wait is incomplete */

  /* For hl-accounts.c: the frame pointer that it had when it last waited with an incomplete stack,
   * and a key that is made from that stack. */
  guint64 known_fp, known_fp_key;

  HlStackWindow *window; /* for hl-stack-reader.c; nullable; freed with g_free() */

  /* For hl-affinity.c. */
  guint32 recent_calls; /* a bit for each sample: whether it was in a system call */
  guint own_core_until_round;
  int n_missed_rounds;
} HlTracee;

HlProcess *hl_process_new (int pid, int parent_pid);
void hl_process_free (HlProcess *self);

/* A thread is counted in its process's `n_threads` until it is freed. */
HlTracee *hl_tracee_new (int tid, HlProcess *process);
void hl_tracee_free (HlTracee *self);

/* Asks the thread to stop, unless that has been asked already. It does not wait. */
void hl_tracee_interrupt (HlTracee *self);

G_END_DECLS
