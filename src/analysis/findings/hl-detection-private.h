/* One search of a graph for findings: what its detectors share, and the detectors themselves. */

#pragma once

#include "analysis/findings/hl-finding.h"
#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/parallel/hl-wait-list.h"
#include "base/hl-cancel.h"
#include "base/hl-sums.h"

G_BEGIN_DECLS

typedef struct _HlEntries HlEntries;         /* see hl-entries.h */
typedef struct _HlPythonCalls HlPythonCalls; /* see python/hl-python-calls.h */

typedef struct
{
  const HlCallGraph *graph; /* that is judged: the one on show, or that of its critical path */
  const HlCallGraph *shown;
  const HlProfile *profile; /* the graph's, as its query reshapes it */
  double n_samples;         /* under the query; NAN unless costs are sampled */
  gboolean is_effort;       /* the graph's metric is, by hl_metric_is_effort() */
  gboolean is_server;       /* so most of its waiting is for clients, and no cost */
  guint8 *is_users;         /* for each function */
  /* An HlLibraryPurpose for each function. All are HL_PURPOSE_NONE unless the metric is effort. */
  guint8 *purposes;
  HlEntries *entries;
  HlPythonCalls *python; /* NULL unless the profile is of sampled Python */
  /* Nullable. Once it is cancelled, a detector may stop anywhere: all findings are thrown away. */
  GCancellable *cancellable;

  /* What earlier detectors leave for later ones. */
  GArray *findings;
  gboolean has_dropped_finding; /* for want of samples */
  double *explained_self;       /* for each function, the self cost that findings account for */
  double *identified_self;      /* for each without a name, the self cost whose purpose is clear */
  double *explained_calls; /* for each location, the cost of library calls that they account for */
  guint8 *is_claimed;      /* for each stack; no later finding counts the cost of such a stack */
  guint8 *is_worker_wait;  /* for each stack; such a stack is claimed too */
  /* A more particular detector has looked at how they share the work. */
  gboolean has_judged_threads, has_judged_processes;
  HlWaitList *waits; /* for hl_detection_get_waits(); nullable */
} HlDetection;

HlDetection *
hl_detection_new (const HlCallGraph *graph, const HlCallGraph *shown, GCancellable *cancellable);
void hl_detection_free (HlDetection *self);

/* Adds a finding, unless it rests on too few samples, and returns whether it did. The finding must
 * have a type, a share and a place, if only HL_NOWHERE. Takes its strings. */
gboolean hl_detection_add (HlDetection *self, HlFinding finding);
/* The same, for a finding whose share is part of the self cost of `function`. */
void hl_detection_add_explaining (HlDetection *self, HlId function, HlFinding finding);
/* Keeps later detectors from counting the self cost of a stack. */
void hl_detection_claim (HlDetection *self, HlId stack);
/* Whether the findings so far account for most of a function's self cost. */
gboolean hl_detection_has_explained (const HlDetection *self, HlId function);

static inline HlFinding *
hl_detection_get_finding (const HlDetection *self, guint index)
{
  return &g_array_index (self->findings, HlFinding, index);
}

static inline gboolean
hl_detection_is_users (const HlDetection *self, HlId function)
{
  return self->is_users[function];
}

/* Whether the graph's metric is the critical path. */
static inline gboolean
hl_detection_is_on_path (const HlDetection *self)
{
  return hl_metric_get_role (&self->profile->metrics[self->graph->metric]) == HL_ROLE_CRITICAL_TIME;
}

/* Whether a function is in a program or library that the user builds. */
gboolean hl_detection_is_in_users_module (const HlDetection *self, HlId function);
/* Whether the user builds a function, and did so without -g. May open its binary. */
gboolean hl_detection_needs_debug_build (const HlDetection *self, HlId function);

/* Returns the time for which each stack was blocked, or NULL if the profile does not say. */
gint64 *hl_detection_sum_blocked_ns (const HlDetection *self);

/* The place to show for a location, which may be HL_NONE. */
HlFindingPlace hl_place_of_location (const HlProfile *profile, HlId location);
/* The place where a function starts. */
HlFindingPlace hl_place_of_function (const HlProfile *profile, HlId function);
/* Whether a function's name is only an address, or a stand-in for code without symbols. */
gboolean hl_is_nameless (const char *name);
/* Whether a function was made at run time, so that only a map for perf could name it. */
gboolean hl_is_generated_code (const HlProfile *profile, HlId function);

/* The detectors, by the file that has them. The table in hl-findings.c gives their order. */

/* hl-findings-cache.c */
void hl_detect_cache_misses (HlDetection *self);

/* hl-findings-calls.c */
void hl_detect_frequent_calls (HlDetection *self);

/* hl-findings-caveats.c */
void hl_detect_few_samples (HlDetection *self);
void hl_detect_broken_stacks (HlDetection *self);
void hl_detect_missing_symbols (HlDetection *self);
void hl_detect_unplaced_cost (HlDetection *self);
void hl_detect_overlap (HlDetection *self);
void hl_detect_unoptimised (HlDetection *self);

/* hl-findings-coverage.c */
void hl_detect_missed_time (HlDetection *self);

/* hl-findings-hot.c */
void hl_detect_hot_code (HlDetection *self);
void hl_detect_hot_library_function (HlDetection *self);
/* Whether a library's function with this share is hot, and outweighs every finding so far. */
gboolean hl_detection_would_lead (const HlDetection *self, double share);

/* hl-findings-imbalance.c */
void hl_detect_imbalance (HlDetection *self);

/* hl-findings-library.c */
void hl_detect_library_use (HlDetection *self);

/* hl-findings-node.c */
void hl_claim_node_chores (HlDetection *self);

/* parallel/hl-parallel-basis.c */
void hl_claim_runtime_waits (HlDetection *self);
void hl_detect_guessed_path (HlDetection *self);

/* parallel/hl-findings-locks.c */
void hl_detect_locks (HlDetection *self);

/* parallel/hl-findings-mpi.c */
void hl_detect_mpi (HlDetection *self);

/* parallel/hl-findings-openmp.c */
void hl_detect_openmp (HlDetection *self);

/* python/hl-findings-python-habits.c */
void hl_detect_python_habits (HlDetection *self);

/* python/hl-findings-python-libraries.c */
void hl_claim_python_imports (HlDetection *self);
void hl_detect_python_imports (HlDetection *self);
void hl_detect_hot_python_call (HlDetection *self);
void hl_detect_library_threads (HlDetection *self);

/* python/hl-findings-python-parallel.c */
void hl_detect_gil (HlDetection *self);
void hl_detect_pickling (HlDetection *self);

/* python/hl-findings-python-programs.c */
void hl_detect_other_programs (HlDetection *self);

/* hl-findings-python-waits.c */
void hl_detect_python_waits (HlDetection *self);

/* hl-findings-r.c */
void hl_detect_growth_in_loops (HlDetection *self);

/* hl-findings-server.c */
void hl_detect_server_activity (HlDetection *self);

/* hl-findings-vectors.c */
void hl_detect_scalar_loops (HlDetection *self);

/* hl-findings-workers.c */
void hl_detect_worker_waits (HlDetection *self);
/* Adds HL_FINDING_WAIT_FOR_WORKERS, which more than one detector can find. */
void hl_report_wait_for_workers (HlDetection *self,
                                 double share,
                                 HlFindingPlace place,
                                 double part_of_work);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlDetection, hl_detection_free)

G_END_DECLS
