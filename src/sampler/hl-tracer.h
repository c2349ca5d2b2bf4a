/* Follows a process, its threads and its descendants with ptrace, and samples them. */

#pragma once

#include "sampler/hl-journal.h"
#include "sampler/hl-relay.h"

G_BEGIN_DECLS

typedef struct
{
  GPid pid;
  /* The process, if it is the sampler's child, waits to start its program until the tracer closes
   * this pipe. When attaching, it is -1 and there is no relay. */
  int gate_fd;
  HlRelay *relay;
  /* The FIFOs for orders to pause and resume, and for the answers, as perf has them; or -1. */
  int control_fd;
  int acknowledgement_fd;
  gboolean starts_paused;
  gboolean keeps_interpreter; /* Python's own C functions are not folded */
  gboolean is_live;           /* the journal is to write the profile so far from time to time */
  HlJournal *journal;

  /* Set by the tracer. */
  gint64 status;    /* as in HlRepeat */
  int attach_error; /* an errno, or 0 */
} HlTraceJob;

/* Runs until the process ends or, if attached, until a signal comes; then ends the journal. */
void hl_trace (HlTraceJob *job);

G_END_DECLS
