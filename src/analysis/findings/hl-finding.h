/* One thing that stands out in a profile, as facts. present/findings has the words for it.
 *
 * To add a finding:
 *
 *  1. Give it a type here, and a member of the union if its sentences need more facts.
 *  2. Write its detector in hl-findings-SUBJECT.c. Declare that in hl-detection-private.h, and give
 *     it a row in the table of hl-findings.c.
 *  3. Write its sentences in present/findings/hl-words-SUBJECT.c, and give them a row in the table
 *     that ends that file. test-findings fails while a type has no words.
 *
 * A finding on what a library is used for needs no detector: see hl-library-rules.h.
 */

#pragma once

#include "analysis/findings/hl-library-rules.h"
#include "model/hl-profile.h"

G_BEGIN_DECLS

/* The types are grouped by subject, which names the files of their detectors and their words. */
typedef enum
{
  /* cache */
  HL_FINDING_CACHE_MISSES,
  /* calls */
  HL_FINDING_FREQUENT_CALLS,
  /* caveats */
  HL_FINDING_FEW_SAMPLES,
  HL_FINDING_BROKEN_STACKS,
  HL_FINDING_MISSING_SYMBOLS,
  HL_FINDING_UNPLACED_COST,
  HL_FINDING_PROCESS_EXIT,
  HL_FINDING_OVERLAP,
  HL_FINDING_UNOPTIMISED,
  /* coverage */
  HL_FINDING_MISSED_TIME,
  /* hot */
  HL_FINDING_HOT_LINE,
  HL_FINDING_HOT_FUNCTION,
  HL_FINDING_HOT_LIBRARY_FUNCTION,
  /* imbalance */
  HL_FINDING_IMBALANCE,
  /* library */
  HL_FINDING_LIBRARY_USE,
  /* parallel: its detectors are in the folder of that name */
  HL_FINDING_LOCK,
  HL_FINDING_MPI,
  HL_FINDING_MPI_START, /* and end */
  HL_FINDING_UNEVEN_RANKS,
  HL_FINDING_SERIAL_RANK,
  HL_FINDING_UNEVEN_REGION,
  HL_FINDING_BARRIERS, /* at which threads wait, though they do equal work in all */
  HL_FINDING_SERIAL_THREAD,
  HL_FINDING_GUESSED_PATH,
  HL_FINDING_CROWDING, /* threads or ranks wait for one that has no core */
  /* python: its detectors are in the folder of that name */
  HL_FINDING_PYTHON_HABIT,
  HL_FINDING_HOT_PYTHON_CALL, /* one function of a library, which several lines call */
  HL_FINDING_LIBRARY_THREADS,
  HL_FINDING_GIL,
  HL_FINDING_PICKLING,
  /* python-waits */
  HL_FINDING_IDLE_PROGRAM,        /* all of its threads and processes wait */
  HL_FINDING_WAIT_FOR_UNKNOWN,    /* nothing says whether others worked meanwhile */
  HL_FINDING_WAIT_FOR_UNSEEN,     /* the run's processor time shows that others did */
  HL_FINDING_UNRECORDED_CHILDREN, /* they worked, though nothing seems to wait for them */
  /* r */
  HL_FINDING_GROWN_IN_LOOP,
  /* server */
  HL_FINDING_SERVER_ACTIVITY,
  HL_FINDING_HELD_UP,
  /* vectors */
  HL_FINDING_SCALAR_LOOP,
  /* workers */
  HL_FINDING_WAIT_FOR_WORKERS,        /* that the profile holds */
  HL_FINDING_WAIT_FOR_ABSENT_WORKERS, /* that it does not hold */

  HL_N_FINDING_TYPES
} HlFindingType;

/* The code to which a finding points. */
typedef struct
{
  HlId function; /* or HL_NONE */
  HlId file;     /* or HL_NONE */
  guint32 line;  /* 0 if unknown */
} HlFindingPlace;

#define HL_NOWHERE ((HlFindingPlace){ .function = HL_NONE, .file = HL_NONE })

/* In the facts below, ids are those of the graph's profile and costs are in the graph's unit. As
 * everywhere in a finding, "share" means a fraction of the graph's total, and "part" a fraction of
 * something smaller, such as one function's cost. */

typedef struct
{
  int first_level_cycles; /* what one miss was taken to cost */
  int last_level_cycles;
} HlCacheFacts;

typedef struct
{
  HlId callee;
  gint64 n_calls;
  double cost_per_call;
  HlFindingPlace busiest_caller; /* in the user's code; may be nowhere */
} HlCallFacts;

typedef struct
{
  double seen_ns;
  double run_ns;
  gboolean is_processor_time; /* rather than elapsed time */
} HlCoverageFacts;

typedef struct
{
  gboolean includes_library_calls;
  gboolean is_mostly_library_calls; /* true of the whole function, even for a hot line */
  char *costliest_callee; /* among the library calls that it includes; owned and nullable */
  double self_share;      /* the function's self cost */
  double line_share;      /* the line of the finding's place; 0 if lines have no costs */
  gboolean lacks_debug_information;
} HlHotCodeFacts;

typedef struct
{
  gboolean is_among_processes; /* rather than threads */
  guint n_workers;
  double least_cost;
  double mean_cost;
  double most_cost;
} HlImbalanceFacts;

typedef struct
{
  HlFindingPlace waiter;
  guint n_waiters;
  gboolean is_holder_guessed;
  gboolean is_holder_blocked; /* for most of the time */
  /* Of the waiting, for the function of the finding's place; 0 if that is the waiter's. */
  double holders_part;
} HlLockFacts;

typedef struct
{
  double queued_part; /* of their time */
  gboolean is_mpi;
} HlCrowdingFacts;

/* The amounts of these two are in their own unit. */

typedef struct
{
  guint n_ranks;
  HlUnit unit;
  HlThread busiest;
  double least_computing, mean_computing, most_computing;
  double places_part; /* of the finding's time in MPI, at its place */
  /* Of that time: for which one rank's greater work is the cause; and which is off the critical
   * path, and so waiting for some rank or other. The latter is 0 if unknown. */
  double uneven_part, late_part;
} HlRankFacts;

typedef struct
{
  guint n_threads, n_regions;
  HlUnit unit;
  double least_work, mean_work, most_work; /* of the threads, in the region of the place */
  double serial_share;
  gboolean has_tasks;
  double places_part; /* of the finding, in the function of its place */
} HlTeamFacts;

/* The code that is most to blame for a lack of names or of callers. */
typedef struct
{
  HlId function;
  gboolean needs_debug_build; /* the user builds it, and did so without -g */
  gboolean is_generated;      /* it was made while the program ran */
} HlLackFacts;

/* What a Python program spends its time on, where that has a well-known remedy. */
typedef enum
{
  HL_HABIT_LIST_MEMBERSHIP,
  HL_HABIT_LIST_SEARCH,
  HL_HABIT_LIST_FRONT,
  HL_HABIT_LIST_CONVERSION,
  HL_HABIT_ELEMENT_LOOP,
  HL_HABIT_GROWING_ARRAY,
  HL_HABIT_GROWING_FRAME,
  HL_HABIT_ROW_BY_ROW,
  HL_HABIT_GARBAGE,
  HL_HABIT_IMPORTS,
  HL_HABIT_OTHER_PROGRAMS,
  HL_N_HABITS
} HlPythonHabit;

#define HL_MAX_LIBRARY_ENTRIES 5

typedef struct
{
  HlLibraryPurpose purpose; /* LIBRARY_USE */
  gboolean is_in_python;    /* LIBRARY_USE */
  HlPythonHabit habit;      /* PYTHON_HABIT */
  struct
  {
    HlId module;
    double share;         /* what its own threads add to the finding's */
  } threads;              /* LIBRARY_THREADS */
  double part_from_place; /* of the finding's cost, from 0 to 1 */
  /* The functions through which the cost entered the library, costliest first. */
  guint n_entries;
  struct
  {
    char *name; /* owned */
    double share;
  } entries[HL_MAX_LIBRARY_ENTRIES];
} HlLibraryFacts;

typedef struct
{
  double waiting_ns;  /* summed over the threads */
  double parallel_ns; /* the work that could be done side by side without the GIL */
} HlGilFacts;

typedef struct
{
  double running_ns; /* of all threads */
  double elapsed_ns;
  gboolean is_idle; /* nearly all the time */
} HlActivityFacts;

typedef enum
{
  HL_HOLD_UP_LOCK,
  HL_HOLD_UP_TRANSFER, /* to or from a disk or the network */
  HL_HOLD_UP_SLEEP,
  HL_N_HOLD_UPS
} HlHoldUp;

typedef struct
{
  HlHoldUp kind;
  HlId call; /* the function with the longest waits */
  double blocked_ns;
  double working_ns; /* for which threads ran or were held up; the finding's share is of this */
} HlHoldUpFacts;

/* How an R program adds to an object. */
typedef enum
{
  HL_GROWTH_ELEMENTS,
  HL_GROWTH_ROWS,
  HL_GROWTH_COLUMNS,
} HlGrowthKind;

/* What would let the compiler vectorise a loop. */
typedef enum
{
  HL_VECTOR_REMEDY_OPTIMISE_MORE,
  HL_VECTOR_REMEDY_RULE_OUT_ALIASES,
  HL_VECTOR_REMEDY_ALLOW_REORDERING,
} HlVectorRemedy;

typedef struct
{
  HlFindingType type;
  double share; /* from 0 to 1 */
  /* The total of which that is a share. It is the graph's, unless `is_of_path` says that it is the
   * length of the critical path. */
  double whole;
  gboolean is_of_path;
  HlFindingPlace place; /* that is responsible, the user's own where possible; or HL_NOWHERE */

  /* The finding is about the profile itself: its share is cost that is in doubt, not cost
   * that a fix would remove. */
  gboolean is_caveat;
  /* The finding is a caveat on time that the profile lacks. */
  gboolean is_unseen_time;
  /* The share is an estimate of the run's time, whatever the graph's metric is. */
  gboolean is_share_of_time;
  /* The part of the run that the profile holds, if it lacks much; otherwise 1. Detectors leave this
   * to hl_detect_missed_time(). */
  double covered_part;
  /* Scales the share for ranking, where findings are shares of different wholes. It starts as 1. */
  double weight;

  char *quotation; /* another tool's words, such as a compiler's remark; owned and nullable */
  /* Only the member for the finding's type is set. */
  union
  {
    HlCacheFacts cache;         /* CACHE_MISSES */
    HlCallFacts calls;          /* FREQUENT_CALLS */
    guint n_samples;            /* FEW_SAMPLES */
    HlLackFacts lack;           /* BROKEN_STACKS, MISSING_SYMBOLS */
    HlId artificial_function;   /* UNPLACED_COST */
    gint64 least_total;         /* OVERLAP: the cost that is surely not counted twice */
    HlCoverageFacts coverage;   /* MISSED_TIME */
    HlHotCodeFacts hot;         /* HOT_LINE, HOT_FUNCTION */
    HlImbalanceFacts imbalance; /* IMBALANCE */
    HlCrowdingFacts crowding;   /* CROWDING */
    HlLockFacts lock;           /* LOCK */
    HlRankFacts ranks; /* MPI, which quotes the call; MPI_START, UNEVEN_RANKS, SERIAL_RANK */
    HlTeamFacts team;  /* UNEVEN_REGION, BARRIERS, SERIAL_THREAD */
    /* LIBRARY_USE, PYTHON_HABIT, HOT_PYTHON_CALL, LIBRARY_THREADS */
    HlLibraryFacts library;
    HlGilFacts gil;               /* GIL */
    double unseen_processor_ns;   /* WAIT_FOR_UNSEEN, UNRECORDED_CHILDREN */
    HlGrowthKind growth;          /* GROWN_IN_LOOP, which quotes the object's name */
    HlActivityFacts activity;     /* SERVER_ACTIVITY */
    HlHoldUpFacts hold_up;        /* HELD_UP */
    HlVectorRemedy vector_remedy; /* SCALAR_LOOP */
    /* WAIT_FOR_WORKERS: the part of all work that is done at the place, or 0 if the place is that
     * of the longest waits. */
    double part_of_work;
  };
} HlFinding;

G_END_DECLS
