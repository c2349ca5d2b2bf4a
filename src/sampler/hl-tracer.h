/* Follows a process, its threads and its descendants with ptrace, and samples them. */

#pragma once

#include "sampler/hl-journal.h"
#include "sampler/hl-relay.h"

G_BEGIN_DECLS

typedef struct
{
  GPid pid;
  /* For a child of ours: it waits to start its program until this is closed, which the tracer does.
   * To attach to another process, it is -1 and there is no relay. */
  int gate_fd;
  HlRelay *relay;
  int control_fd; /* or -1, like the next */
  int acknowledgement_fd;
  gboolean starts_paused;
  gboolean is_live;
  HlJournal *journal;

  /* Set by the tracer. */
  gint64 status;    /* as in HlRepeat */
  int attach_error; /* an errno, or 0 */
} HlTraceJob;

/* Runs until the process ends or, if attached, until a signal comes; then ends the journal. Give it
 * a thread of its own: the kernel lets go of all tracees, undisturbed, when that thread ends. */
void hl_trace (HlTraceJob *job);

G_END_DECLS
