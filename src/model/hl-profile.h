/* The profile: what every format is read into, and all that analysis sees.
 *
 * Tables are plain arrays joined by 32-bit indices. A profile is immutable once its builder has
 * finished, so any thread may read it. Every string is valid UTF-8 and owned by the profile.
 */

#pragma once

#include "base/hl-id.h"

G_BEGIN_DECLS

/* A cost, count or time that the format does not hold. It is shown blank, never as 0. */
#define HL_UNKNOWN G_MININT64

typedef enum
{
  HL_UNIT_COUNT,
  HL_UNIT_NANOSECONDS,
  HL_UNIT_BYTES,
} HlUnit;

typedef struct
{
  const char *name;        /* the file's own event name, or "time" */
  const char *description; /* nullable */
  HlUnit unit;
} HlMetric;

typedef enum
{
  HL_MODULE_UNCHECKED, /* the profile came with its names */
  HL_MODULE_FOUND,
  HL_MODULE_MISSING,
  HL_MODULE_MISMATCHED, /* the file at its path has another build id */
} HlModuleState;

typedef struct
{
  const char *path;
  const char *build_id; /* lower-case hex; nullable */
  gboolean is_kernel;
  HlModuleState state;
  const char *found_path; /* where its binary was read, if not at its path; nullable */
  /* Above 0 if the file that ran was not at its path when the profile was written, as it was
   * deleted, replaced or in a container: the latest time at which it can have been built. */
  gint64 displaced_us;
} HlModule;

/* The name of the function that gathers a module's code without symbols. */
#define HL_UNKNOWN_FUNCTION "[unknown]"
/* The name of the artificial root under which stacks that end early are gathered. */
#define HL_BROKEN_STACK "(incomplete stack)"
/* The name of the artificial function for the kernel's time in freeing a process that has ended. */
#define HL_PROCESS_EXIT "(process exit)"
/* That of the one for the time in the kernel which perf was not allowed to sample. */
#define HL_UNSAMPLED_KERNEL "(kernel, not sampled)"
/* What the sampler calls the parts of Python's interpreter that it does not fold away. */
#define HL_PYTHON_INTERPRETER "(Python interpreter)" /* outside any Python code */
#define HL_GARBAGE_COLLECTOR "(garbage collector)"
#define HL_IMPORT "(import)"
#define HL_GIL_WAIT "(waiting for the GIL)"
/* The holder of a lock that was free, while the thread that waited for it was being woken. */
#define HL_HANDED_OVER "(being handed over)"
/* A function that hotline-cprofile adds, and that is never listed. Its stated total is the
 * processor time of the children that could not be recorded. */
#define HL_UNRECORDED_PROGRAMS "<hotline-cprofile: unrecorded programs>"

typedef enum
{
  HL_FUNCTION_PLAIN = 0,
  /* Stands for cost that belongs to no known function, such as "(not listed)". */
  HL_FUNCTION_ARTIFICIAL = 1 << 0,
  /* An interpreter ran it, and the profile shows the native code that it called as its callees. */
  HL_FUNCTION_INTERPRETED = 1 << 1,
  /* That interpreter was Python's. */
  HL_FUNCTION_PYTHON = 1 << 2,
} HlFunctionFlags;

typedef struct
{
  const char *name;   /* whole and demangled */
  const char *symbol; /* as the file had it */
  HlId module;        /* or HL_NONE */
  HlId file;          /* where it is defined, or HL_NONE */
  guint32 line;       /* 0 if unknown */
  HlFunctionFlags flags;
} HlFunction;

/* A place in a function. The file differs from the function's own in code inlined from elsewhere.
 */
typedef struct
{
  HlId function;
  HlId file;          /* or HL_NONE */
  guint32 line;       /* 0 if unknown */
  guint32 is_inlined; /* this frame was inlined into its parent in the stack */
  guint64 address;    /* in the module's ELF address space; 0 if unknown */
} HlLocation;

typedef struct
{
  const char *name;  /* nullable */
  gint64 pid;        /* or HL_UNKNOWN */
  gint64 tid;        /* or HL_UNKNOWN */
  guint32 part;      /* which of several profiles it came from; usually 0 */
  gboolean has_rank; /* a launcher such as mpirun has started its process, as one of a job */
  guint32 rank;
} HlThread;

/* What a thread was doing in a sample. It may wait on a core, by spinning, as well as blocked. Run
 * files store these numbers. */
typedef enum
{
  HL_STATE_WORKING,
  HL_STATE_TRANSFERRING, /* on a core, in a system call for input or output */
  HL_STATE_IDLE,         /* a runtime's own thread, which has nothing to do */
  HL_STATE_LOCK,         /* a lock that says which thread holds it */
  HL_STATE_BARE_LOCK,    /* one that does not */
  HL_STATE_GIL,
  HL_STATE_BARRIER,
  HL_STATE_CONDITION, /* or a semaphore, or a queue */
  HL_STATE_MPI,
  HL_STATE_IO,
  HL_STATE_SLEEP,
  HL_STATE_CHILD, /* a process or a thread, until it ends */
  HL_N_STATES,
} HlState;

static inline gboolean
hl_state_is_work (HlState state)
{
  return state == HL_STATE_WORKING || state == HL_STATE_TRANSFERRING;
}

/* Whether some thread holds what this one waits for. */
static inline gboolean
hl_state_has_holder (HlState state)
{
  return state == HL_STATE_LOCK || state == HL_STATE_BARE_LOCK || state == HL_STATE_GIL;
}

/* A time for which a thread was blocked. */
typedef struct
{
  HlId thread;
  gint64 start_ns; /* on the clock of the samples */
  gint64 end_ns;
} HlWait;

typedef struct _HlProfile HlProfile;
typedef struct _HlRecord HlRecord; /* see record/hl-record.h */

/* One of the profiles that another was merged from. */
typedef struct
{
  const char *name;
  HlProfile *profile;
} HlPart;

/* Calls from one place to one function. Its costs are in HlProfile.arc_values. */
typedef struct
{
  HlId site;    /* a location in the caller */
  HlId callee;  /* a function */
  gint64 count; /* or HL_UNKNOWN */
} HlArc;

typedef enum
{
  HL_NOTE_INFO,    /* worth knowing, such as why the profile is empty */
  HL_NOTE_MISSING, /* cost that the recorder did not see or could not place */
  HL_NOTE_PARTIAL, /* the file is cut short or damaged, and only part of it was read */
} HlNoteKind;

typedef struct
{
  HlNoteKind kind;
  const char *text; /* translated, whole sentences */
} HlNote;

typedef enum
{
  /* Samples hold whole stacks. There are no arcs. */
  HL_SHAPE_STACKS,
  /* Samples are one-frame self costs, beside arcs that record their inclusive cost. */
  HL_SHAPE_ARCS,
  /* As HL_SHAPE_ARCS, but by gprof's rules: inclusive costs are shared out by call counts, so are
   * estimates; arcs inside a cycle carry no cost; a function's calls to itself are not counted.
   * Where arc_values is NULL, analysis does the sharing. */
  HL_SHAPE_COUNTED_ARCS,
} HlShape;

/* Each count stands beside its table, which matters more than the padding of one struct. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct _HlProfile
{
  const char *format;  /* the name of the format that read it */
  const char *command; /* the profiled command line; nullable, and never run */
  HlShape shape;
  gint64 recorded_us; /* when it was recorded, in Unix time; or HL_UNKNOWN */
  gint64 start_ns;    /* every sample's time is from here up to end_ns; both are 0 without times */
  gint64 end_ns;
  /* It may be that of a forked child, which repeats what its parent had recorded by then. */
  gboolean may_be_forked;
  gboolean is_estimated; /* it was reshaped by proportion, so even its self costs are estimates */

  guint n_metrics;
  guint default_metric;
  const HlMetric *metrics;

  guint n_modules;
  const HlModule *modules;

  guint n_files;
  const char *const *files;

  guint n_functions;
  const HlFunction *functions;
  /* Figures that the file states for a function. They take precedence over sums of arcs. Each
   * column is nullable, and may hold HL_UNKNOWN. */
  const gint64 *function_calls;
  const gint64 *const *function_totals; /* [metric][function] */

  guint n_locations;
  const HlLocation *locations;

  /* A prefix tree in depth-first order: the descendants of s are s + 1 up to stack_end[s] - 1. */
  guint n_stacks;
  const HlId *stack_parent; /* HL_NONE for a root */
  const HlId *stack_location;
  const HlId *stack_end;

  guint n_threads;
  const HlThread *threads;

  /* For each metric, the magnitudes of all values sum to less than 2^63: no sum overflows. */
  guint n_samples;
  const HlId *sample_stack;
  const HlId *sample_thread;          /* nullable; may hold HL_NONE */
  const gint64 *sample_time_ns;       /* nullable; may hold HL_UNKNOWN; in no order */
  const gint64 *sample_length_ns;     /* nullable; a sample's costs are spread over this long */
  const gint64 *const *sample_values; /* [metric][sample] */
  const guint8 *sample_state;         /* HlState; NULL unless the profile tells waits apart */
  /* For a wait with a holder, that thread's stack at the time. For a bare lock it is a guess.
   * Nullable; may hold HL_NONE. */
  const HlId *sample_holder;

  guint n_arcs;
  const HlArc *arcs;
  const gint64 *const *arc_values; /* [metric][arc]; a column is NULL if not recorded */

  guint n_waits; /* 0 unless switches were recorded */
  const HlWait *waits;

  guint n_parts; /* 0 unless it was merged */
  const HlPart *parts;

  HlRecord *record; /* NULL unless it came from a stored run */

  guint n_notes;
  const HlNote *notes;
};

HlProfile *hl_profile_ref (HlProfile *self);
void hl_profile_unref (HlProfile *self);

/* Returns HL_NONE if no metric has that name. */
HlId hl_profile_find_metric (const HlProfile *self, const char *name);
/* The metric that counts the samples of another, or HL_NONE if its costs are not sampled. */
HlId hl_profile_find_sample_counts (const HlProfile *self, guint metric);
gboolean hl_profile_is_partial (const HlProfile *self);

/* These return NULL for what is unknown. The module's name is the last part of its path. */
const char *hl_profile_get_file (const HlProfile *self, HlId file);
const char *hl_profile_get_module_path (const HlProfile *self, HlId function);
const char *hl_profile_get_module_name (const HlProfile *self, HlId function);

/* A GCompareDataFunc that orders the ids of samples by thread, and then by time. */
int hl_profile_compare_samples (gconstpointer left, gconstpointer right, gpointer profile);

/* "count", "nanoseconds" or "bytes"; never translated. */
const char *hl_unit_to_string (HlUnit unit);

static inline HlId
hl_profile_get_stack_function (const HlProfile *self, HlId stack)
{
  return self->locations[self->stack_location[stack]].function;
}

static inline gboolean
hl_function_is_python (const HlProfile *self, HlId function)
{
  return (self->functions[function].flags & HL_FUNCTION_PYTHON) != 0;
}

/* HL_NONE if the profile does not say. */
static inline HlId
hl_profile_get_sample_thread (const HlProfile *self, HlId sample)
{
  return self->sample_thread ? self->sample_thread[sample] : HL_NONE;
}

static inline HlState
hl_profile_get_sample_state (const HlProfile *self, HlId sample)
{
  return self->sample_state ? self->sample_state[sample] : HL_STATE_WORKING;
}

static inline HlId
hl_profile_get_sample_holder (const HlProfile *self, HlId sample)
{
  return self->sample_holder ? self->sample_holder[sample] : HL_NONE;
}

/* The profile must have times. */
static inline gint64
hl_profile_get_sample_end_ns (const HlProfile *self, HlId sample)
{
  return self->sample_time_ns[sample]
         + (self->sample_length_ns ? self->sample_length_ns[sample] : 0);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlProfile, hl_profile_unref)

G_END_DECLS
