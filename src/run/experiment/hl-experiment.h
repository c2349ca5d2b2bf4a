/* Runs one program with several sets of compiler options, or on inputs of several sizes, and sets
 * the costs side by side. It leaves the project's history alone. */

#pragma once

#include <gio/gio.h>

#include "analysis/compare/hl-growth.h"
#include "analysis/graph/hl-call-graph.h"
#include "run/prove/hl-check.h"

G_BEGIN_DECLS

#define HL_DEFAULT_OPTION_SETS "-O2, -O3, -Os"
/* Stands for the size, in the arguments and in the name of the input file. */
#define HL_SIZE_MARK "{n}"

typedef enum
{
  HL_EXPERIMENT_OPTIONS,
  HL_EXPERIMENT_SCALING,
} HlExperimentKind;

/* The run with one set of options, or one size. */
typedef struct
{
  char *label;        /* the options or the size, as typed */
  double size;        /* for scaling */
  char *failure;      /* why it has no figures; nullable */
  HlCallGraph *graph; /* NULL if it failed, or was never reached */
  HlCheck check;      /* of options, against the first set */
  gint64 code_bytes;  /* of the executable's machine code; or HL_UNKNOWN */
  char *checksum;     /* of the executable; nullable */
} HlTrial;

/* A function's self cost in every trial, or the cost of the whole run. */
typedef struct
{
  const HlCallGraph *graph; /* that of a trial */
  HlId function;            /* in that graph; HL_NONE for the whole run */
  double *costs;            /* means, one for each trial; NAN where the function was not seen */
  gint64 *calls;            /* one for each trial; HL_UNKNOWN where they were not counted */

  guint best;        /* the cheapest trial with a right result; HL_NONE if none can be named */
  gboolean is_clear; /* every other such trial costs more, beyond noise */

  HlGrowthFit cost_growth;
  HlGrowthFit call_growth;
} HlExperimentRow;

typedef struct
{
  HlExperimentKind kind;
  HlRunConfig *config;
  guint n_trials;
  HlTrial *trials; /* sizes are in rising order */

  /* hl_experiment_run() sets the rest. */
  gboolean was_stopped;
  char *unlike;         /* why the repeats were ended; nullable */
  gboolean lacks_turns; /* timed sets ran too seldom to tell them from the machine's drift */
  HlUnit unit;
  const char *metric;
  gboolean has_calls;
  guint n_rows;
  HlExperimentRow *rows; /* the whole run, then the hot functions, costliest first */
} HlExperiment;

/* Called on the running thread, before each trial and before each later turn of one. */
typedef void (*HlTrialFunc) (gpointer data, guint trial);

/* `list` has sets of options, or sizes, separated by commas. Fails if it makes no sense, or if the
 * program does not lend itself to the experiment. */
HlExperiment *hl_experiment_new (HlExperimentKind kind,
                                 const HlRunConfig *config,
                                 const char *list,
                                 GError **error);
void hl_experiment_free (HlExperiment *self);

/* Blocks, and may be called once. Cancelling keeps the trials that were whole. It fails if there
 * are none, or if the first set of options does, as the others are checked against it. */
gboolean hl_experiment_run (HlExperiment *self,
                            HlTrialFunc on_trial,
                            gpointer data,
                            GCancellable *cancellable,
                            GError **error);

/* Sentences on what was wrong with trials, a line each; empty if nothing was. */
char *hl_experiment_describe_problems (const HlExperiment *self);
/* A sentence or two on what was found. */
char *hl_experiment_describe (const HlExperiment *self);
char *hl_experiment_present_name (const HlExperimentRow *row);
/* As in "-O3" or "-O3 (within noise)"; empty without a best. */
char *hl_experiment_present_best (const HlExperiment *self, const HlExperimentRow *row);
/* A word or two on how a trial's result compares with that of the first. */
const char *hl_experiment_present_result (const HlExperiment *self, guint trial);
/* As in "n²" or "cannot tell (≈ n^1.1)"; empty if there was nothing to fit. */
char *hl_experiment_present_growth (const HlGrowthFit *fit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlExperiment, hl_experiment_free)

G_END_DECLS
