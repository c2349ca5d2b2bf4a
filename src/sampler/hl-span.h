/* What the tracer tells the journal about a thread's time. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_SPAN_SAMPLED, /* on a core; it is scaled as clock/hl-scales.h says */
  HL_SPAN_TRACING, /* the same, but on work that only tracing causes, and so left out */
  HL_SPAN_EXITING, /* on a core, after the last instruction */
  HL_SPAN_BLOCKED,
  HL_N_SPAN_KINDS,
} HlSpanKind;

/* What a blocked thread's system call says of its wait. */
typedef struct
{
  HlState state;          /* unless the names in its stack know better */
  gboolean may_have_peer; /* it is input or output that another of the program's threads may end */
  int awaited_tid;        /* the thread whose end it may be waiting for; or 0 */
  guint64 address;        /* of its futex; or 0 */
} HlWaitCall;

/* A time that a thread spent in one way, with one stack. */
typedef struct
{
  HlSpanKind kind;
  gint64 start_ns;
  gint64 length_ns;
  gint64 spent_ns;
  gint64 wall_ns; /* the part of that which counts as wall time */
  gint64 ran_ns;  /* the processor time that was counted since the thread's last sample */
  gint64 gil_ns;  /* for which other threads have waited for Python's GIL, which this one held */
  gint64 n_samples;

  /* On a core: the locks that it held while others waited for them, as a set of HlHold's bits. */
  guint64 held_locks;

  /* Blocked. */
  HlWaitCall call;
  gint64 shared_ns; /* its part of the time, if threads that wait with one stack count as one */
  gint64 n_sleeps;  /* it may have woken, and come back to the same wait */
} HlThreadSpan;

/* Who has the lock that a thread waits for, until the next HlHold or the end of the wait. */
typedef struct
{
  enum
  {
    HL_HOLD_UNKNOWN, /* the lock does not say */
    HL_HOLD_HANDED_OVER,
    HL_HOLD_RUNNING,
    HL_HOLD_BLOCKED,
  } kind;
  int holder_tid; /* of the last two */
  guint64 bit;    /* one, which stands for the lock and for some others */
  gint64 since_ns, seen_ns;
  gint64 holder_seen_ns; /* when a blocked holder was looked at */
} HlHold;

G_END_DECLS
