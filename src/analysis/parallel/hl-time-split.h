/* Splits the time of a run's threads, and of each rank's, by what they did. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

/* Among more ranks than this, people look for the slow ones rather than for a number. */
#define HL_MAX_ORDERED_RANKS 16

typedef enum
{
  /* A line of Python has these two in place of HL_TIME_COMPUTING. */
  HL_TIME_PYTHON, /* on a processor, with Python, its collector or its importer innermost */
  HL_TIME_NATIVE, /* on a processor, with anything else innermost */

  HL_TIME_COMPUTING,
  HL_TIME_MPI,
  HL_TIME_BARRIER,
  HL_TIME_LOCK,
  HL_TIME_IO,
  HL_TIME_WAITING, /* in any other way */
  HL_N_TIME_KINDS,
} HlTimeKind;

HlTimeKind hl_state_get_time_kind (HlState state);

typedef struct
{
  HlId thread; /* one of a rank's; HL_NONE for the whole run */
  gint64 total;
  gint64 times[HL_N_TIME_KINDS]; /* from HL_TIME_COMPUTING on; in the unit of HlThreadTime */
} HlTimeSplit;

/* Returns an array of HlTimeSplit: the whole run and then, if there are several, each rank: in
 * order or, above HL_MAX_ORDERED_RANKS, the busiest first. Threads that hardly ever take part are
 * left out, as is a job's launcher. It is empty if the profile does not tell waits apart, and
 * unfinished if cancelled. */
GArray *hl_split_time (const HlCallGraph *graph, GCancellable *cancellable);

G_END_DECLS
