/* The waits of a profile by the user's line, each with what it was for. Immutable. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

/* A line of the user's code. Where a stack has none, the function is HL_NONE. */
typedef struct
{
  HlId function, file;
  guint32 line;
} HlWaitPlace;

/* How much is known of the holders of a wait. */
typedef enum
{
  HL_HOLDERS_NONE,
  HL_HOLDERS_NAMED,     /* by the lock itself */
  HL_HOLDERS_GUESSED,   /* the lock names none, so they are what seemed to run inside it */
  HL_HOLDERS_MEANWHILE, /* it is no lock, and they are what the critical path ran */
} HlHolderSource;

typedef struct
{
  HlWaitPlace place;
  HlId stack; /* its costliest; HL_NONE for the time in which no holder was seen */
  gint64 total;
} HlHolder;

typedef struct
{
  HlState state; /* never HL_STATE_BARE_LOCK, for which there is `holder_source` */
  HlWaitPlace place;
  char *call;                  /* the function in which it waits, as the user knows it; nullable */
  gboolean is_between_regions; /* OpenMP's threads, while their program is in serial code */
  gint64 total;                /* summed over the threads */
  guint n_threads;
  HlHolderSource holder_source;
  GArray *holders; /* of HlHolder, the largest first */
} HlWaitLine;

typedef struct
{
  char *name; /* as in "MPI_Allreduce"; NULL where no call is known */
  gint64 total;
} HlMpiCall;

typedef struct
{
  HlUnit unit;
  gint64 thread_time; /* of all threads, without the runtimes' idle ones */
  GPtrArray *lines;   /* of HlWaitLine, the largest first */
  GArray *mpi_calls;  /* of HlMpiCall, likewise */
  /* The critical path, and the part of it that is a guess; HL_UNKNOWN without one. */
  gint64 critical_ns, guessed_ns;
} HlWaitList;

/* Its ids are those of the graph's profile. Returns NULL if cancelled. */
HlWaitList *hl_wait_list_new (const HlCallGraph *graph, GCancellable *cancellable);
void hl_wait_list_free (HlWaitList *self);

/* Whether a sample in this state is waiting that a user may want to shorten. */
static inline gboolean
hl_state_is_wait (HlState state)
{
  return !hl_state_is_work (state) && state != HL_STATE_IDLE;
}

/* Whether it waits for other threads or processes to get somewhere. */
static inline gboolean
hl_state_is_for_others (HlState state)
{
  return state == HL_STATE_BARRIER || state == HL_STATE_CONDITION || state == HL_STATE_MPI
         || state == HL_STATE_CHILD;
}

/* `user_frame` is as from hl_find_user_frames(). */
HlWaitPlace hl_wait_place_of (const HlProfile *profile, HlId user_frame);
/* The function in which a stack waits, as the user knows it; or NULL. */
char *hl_dup_wait_call (const HlProfile *profile, HlId stack, HlId user_frame, HlState state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlWaitList, hl_wait_list_free)

G_END_DECLS
