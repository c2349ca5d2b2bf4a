#pragma once

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "sampler/hl-procfs.h"
#include "sampler/hl-tracer.h"
#include "symbols/unwind/hl-unwinder.h"

G_BEGIN_DECLS

typedef struct user_regs_struct HlRegisters;

/* One program in one process: exec makes a new one. */
typedef struct
{
  int pid, parent_pid;
  guint n_threads;
  guint parent_round; /* the last round of sampling in which it had children */

  HlAddressSpace *space;
  char *maps; /* a GRefString; nullable */
  gint64 maps_read_ns, maps_cost_ns;

  gboolean checks_leaks; /* so its system calls are watched */
  gboolean is_leaving;   /* each thread is let go at its next stop */
  int held_tid;          /* the thread that is let go last; or 0 */
} HlProcess;

/* A system call that is being made again, with other arguments. */
typedef struct
{
  enum
  {
    HL_REDO_NONE,
    HL_REDO_PREPARED,
    HL_REDO_ENTERED,
  } stage;
  HlRegisters original;
  gint64 deadline_ns; /* of a wait that was cut short; or 0 */
} HlRedo;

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
  int syscall_fd, schedule_fd;
  gboolean is_dormant;   /* stopped by job control, or exiting */
  gint64 interrupted_ns; /* when the stop that is awaited was asked for; or 0 */
  HlRedo redo;

  /* The last look at it, and the time since its last samples. */
  gint64 seen_ns;
  HlSchedule schedule;
  gint64 owed_cpu_ns, owed_blocked_ns;

  /* Its present wait, if wait.is_blocked. */
  HlStretch wait;
  HlWaitKind wait_kind;
  HlBlockage blockage;
  gint64 blocked_since_ns; /* it has not run since then */
  guint64 wait_hash;       /* of its stack */
  double wait_weight;
  gboolean wants_registers;

  /* The frame pointer that it had when it last waited with this incomplete stack. */
  guint64 known_fp, known_fp_key;
  gsize window_bytes; /* how much of its stack is copied */
  guint n_until_probe;

  guint32 recent_calls; /* a bit for each sample: whether it was in a system call */
  guint visited_until_round;
  int n_missed_rounds;
} HlTracee;

typedef struct
{
  HlTraceJob *job;
  GHashTable *threads;   /* HlTracee, by tid */
  GHashTable *processes; /* HlProcess, by pid */
  gboolean has_started, has_ended, is_paused;
  gboolean is_stopped; /* the program is, by job control */
  int stop_signal;     /* the sampler got it, and stops when the program has */
  gint64 start_ns;
  HlRepeat repeat;

  cpu_set_t cores; /* those that the sampler may use */
  int core;        /* on which it woke for this round */
  gboolean has_free_core;
  int host_tid; /* the thread on whose core it is to wait for the next round; or 0 */
  guint round;
  gint64 interval_ns;
  gint64 cpu_ns, queued_ns; /* of all threads */
  gint64 n_event_stops;     /* for signals, forks and the like, rather than for a sample */

  HlImageSet *images;
  HlUnwinder *unwinder;
  guint8 *stack_copy;
  HlThreadState state;
  gboolean is_in_call; /* whether `state` is that at the end of a system call */
  HlRawStack stack;
} HlTracer;

static inline gboolean
hl_ptrace (int request, int tid, guint64 data)
{
  return ptrace (request, tid, NULL, GSIZE_TO_POINTER (data)) == 0;
}

static inline gboolean
hl_call_is_clone (gint64 number)
{
  return number == SYS_clone || number == SYS_clone3;
}

/* hl-tracer-events.c */

/* Returns 0, or an errno. */
int hl_tracer_seize (HlTracer *self);
/* Handles the next stop or exit of a thread, or of any for -1. Returns FALSE if there is none. */
gboolean hl_tracer_handle_event (HlTracer *self, int tid);
void hl_tracer_forget_all (HlTracer *self);
void hl_tracee_interrupt (HlTracee *thread);

/* hl-tracer-samples.c */

/* Looks at every thread once. Those that run are sampled when they have stopped. */
void hl_tracer_sample_all (HlTracer *self);
/* After hl_tracer_capture(), once the thread runs again. */
void hl_tracer_sample_captured (HlTracer *self, HlTracee *thread, gint64 interrupted_ns);
/* After any other stop, whose time must not pass for blocked time. */
void hl_tracer_discount_stop (HlTracer *self, HlTracee *thread);
/* Starts counting a thread's time from now; posts all that was counted; posts its wait so far. */
void hl_tracer_open_account (HlTracer *self, HlTracee *thread);
void hl_tracer_close_account (HlTracer *self, HlTracee *thread);
void hl_tracer_post_progress (HlTracer *self, HlTracee *thread);

/* hl-tracer-cores.c */

void hl_tracer_init_cores (HlTracer *self);
/* In each round, before any thread is stopped. */
void hl_tracer_choose_core (HlTracer *self, const GPtrArray *running, const GPtrArray *blocked);
/* Whether a running thread is to be sampled in this round. */
gboolean hl_tracer_is_placed_for (HlTracer *self, HlTracee *thread);
void hl_tracer_note_sample (HlTracer *self, HlTracee *thread, gboolean is_in_call);
/* Before each wait. */
void hl_tracer_move_to_host (HlTracer *self);

/* hl-tracer-stacks.c */

#define HL_MAX_STACK_BYTES (8 << 20)

/* These fill `state`. The first does as little as it can, since the thread is stopped for it. */
void hl_tracer_capture (HlTracer *self, HlTracee *thread, const HlRegisters *registers);
void hl_tracer_capture_blocked (HlTracer *self, HlTracee *thread);
/* From `state` to `stack`. Returns a hash of the stack. */
guint64 hl_tracer_unwind (HlTracer *self, HlTracee *thread);

/* hl-tracer-calls.c: hides from the program that tracing woke it in a system call. */

/* At an interrupt, or at the delivery of a signal if that is not 0. */
void hl_tracee_mend_call (HlTracee *thread, const HlRegisters *registers, int signal_number);
/* At the entry to or exit from a system call. */
void hl_tracee_follow_call (HlTracee *thread, HlRegisters *registers);
/* Puts back the program's own registers, if the call has not been entered again yet. */
void hl_tracee_cancel_redo (HlTracee *thread);
gboolean hl_blockage_can_be_interrupted (const HlBlockage *blockage);

/* hl-tracer-aside.c: programs that tracing would change. */

/* Sets `checks_leaks` or `is_leaving`, for a thread that is stopped in exec or newly attached. */
void hl_tracer_inspect_program (HlTracer *self, HlTracee *thread, gboolean is_in_exec);
gboolean hl_call_starts_leak_check (const HlRegisters *registers);

G_END_DECLS
