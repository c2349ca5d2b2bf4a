/* Runs one program with several sets of compiler options, sizes of input, or numbers of threads or
 * ranks, and sets the costs side by side. It leaves no trace in the project, and its results are
 * plain values. */

#pragma once

#include <gio/gio.h>

#include "analysis/compare/hl-growth.h"
#include "analysis/compare/hl-speedup.h"
#include "analysis/compare/hl-verdict.h"
#include "present/hl-palette.h"
#include "run/check/hl-check.h"
#include "run/experiment/hl-cores.h"

G_BEGIN_DECLS

#define HL_MAX_TRIALS 32
#define HL_MAX_EXPERIMENT_ROWS 40
#define HL_MAX_COUNT 1000000 /* of threads or ranks */
/* With fewer rounds of turns, no timed set can be told from the machine's drift. */
#define HL_LEAST_ROUNDS 2
#define HL_DEFAULT_OPTION_SETS "-O2, -O3, -Os"
/* Stands for a trial's number in the arguments, environment, launcher and input file's name. */
#define HL_SIZE_MARK "{n}"

typedef enum
{
  HL_EXPERIMENT_OPTIONS,
  HL_EXPERIMENT_SCALING, /* over sizes */
  HL_EXPERIMENT_THREADS,
  HL_EXPERIMENT_RANKS,
} HlExperimentKind;

/* What came of one set of options, size or count. */
typedef struct
{
  char *label;          /* the options or the number, as typed */
  double size;          /* that number; 0 for options */
  gboolean has_figures; /* it was reached, and did not fail */
  char *failure;        /* a sentence on why it has none; nullable */

  HlResultVerdict result; /* of options, against the first set */
  char *difference;       /* a few words, as in "the output differs"; nullable */
  /* More on the failure or the difference. It may hold output, so is never stored. Nullable. */
  char *quote;

  double elapsed_ns; /* typical of its executions with no recorder; or NAN */
  gint64 code_bytes; /* of the executable's machine code; or HL_UNKNOWN */
  char *checksum;    /* of the executable; nullable */
  HlUsage usage;     /* of those executions */
  guint n_threads;   /* as in HlCountPoint; only over threads or ranks */
} HlTrial;

/* A function's self cost under the recorder in every trial, or the cost of the whole run. That is
 * its elapsed time with no recorder if the unit is one of time, and else the recorder's total. Over
 * threads or ranks, a function's cost is as in hl-elapsed-costs.h. */
typedef struct
{
  char *name; /* NULL for the whole run, as is the short one */
  char *short_name;
  HlColor color;
  double *costs; /* means, one for each trial; NAN where the function was not seen */
  gint64 *calls; /* one for each trial; HL_UNKNOWN where they were not counted */

  guint best;        /* the cheapest trial with a right result; HL_NONE if none can be named */
  gboolean is_clear; /* every other such trial costs more, beyond noise */

  HlGrowthFit cost_growth;
  HlGrowthFit call_growth;

  /* Only over threads or ranks. */
  char *caller;   /* the short name of the one that these costs are for; nullable */
  double *errors; /* the standard errors of the costs */
  HlFunctionScaling scaling;
} HlExperimentRow;

typedef enum
{
  HL_MIXTURE_UNTRIED,
  HL_MIXTURE_INSEPARABLE, /* the build compiles no two files by commands of their own */
  HL_MIXTURE_NEEDLESS,    /* no file is cheaper with another set than the best */
  HL_MIXTURE_FAILED,      /* or it gave another result */
  HL_MIXTURE_UNPROVEN,
  HL_MIXTURE_BETTER,
} HlMixtureState;

/* The best single set, with other sets in its place for the source files that they suit better. */
typedef struct
{
  HlMixtureState state;

  /* The rest is set from HL_MIXTURE_FAILED on. */
  GStrv files;     /* from the project's folder, the one that gains most first */
  GStrv options;   /* for each of them */
  HlTrial trial;   /* for its failure and its result */
  HlChange change; /* from the best single set, in executions that followed the choice */

  /* These are set only if it is better. */
  char *system;  /* "make", "cmake", "meson", "automake" or "other" */
  char *snippet; /* for that build system */
} HlMixture;

typedef struct
{
  HlExperimentKind kind;
  HlRunConfig *config; /* NULL if it was read from a file */
  guint n_trials;
  HlTrial *trials;      /* numbers are in rising order */
  gboolean is_in_place; /* set it, with the user's consent, for executions that are not sealed */

  /* hl_experiment_run() sets the rest. */
  gint64 ended_us; /* Unix time */
  gboolean was_stopped;
  gboolean is_counted; /* the recorder's counts decide, and not elapsed time */
  guint n_rounds;      /* of turns with no recorder */
  HlUnit unit;
  char *metric;
  gboolean has_calls;
  guint n_rows;
  HlExperimentRow *rows; /* the whole run, then the hot functions, costliest first */
  HlMixture mixture;

  /* Only over threads or ranks. */
  HlCores cores;
  guint n_cores;        /* the one of those two numbers that the counts are held against */
  HlCountPoint *points; /* one for each trial */
  HlSpeedupFit fit;
} HlExperiment;

/* Called on the running thread before each step, with words such as "Trying -O3, 2 of 3…". */
typedef void (*HlExperimentStepFunc) (gpointer data, const char *step);

void hl_trial_clear (HlTrial *self);
/* Whether it has figures, and no result that is known to be wrong. */
gboolean hl_trial_is_right (const HlTrial *self);

void hl_experiment_row_clear (HlExperimentRow *self);

/* `list` has sets of options, or numbers, separated by commas. Fails if it makes no sense, or if
 * the program does not lend itself to the experiment. */
HlExperiment *hl_experiment_new (HlExperimentKind kind,
                                 const HlRunConfig *config,
                                 const char *list,
                                 GError **error);
void hl_experiment_free (HlExperiment *self);

/* Whether it is over threads or ranks. */
gboolean hl_experiment_is_parallel (const HlExperiment *self);
/* These three are only for such a one. The last two are against its base. Figures are NAN where
 * a cost is lacking, or the trial is HL_NONE. */
HlCountCost
hl_experiment_get_cost (const HlExperiment *self, const HlExperimentRow *row, guint trial);
double
hl_experiment_get_speedup (const HlExperiment *self, const HlExperimentRow *row, guint trial);
double
hl_experiment_get_efficiency (const HlExperiment *self, const HlExperimentRow *row, guint trial);

/* Blocks, and may be called once. Cancelling keeps the trials that were whole. It fails if there
 * are none, or if the first set of options does, as the others are checked against it. The
 * error is G_IO_ERROR_NOT_SUPPORTED if it might work in place. */
gboolean hl_experiment_run (HlExperiment *self,
                            HlExperimentStepFunc on_step,
                            gpointer data,
                            GCancellable *cancellable,
                            GError **error);

/* How often it starts the program in place, at most. */
guint hl_experiment_count_executions (const HlExperiment *self);

/* Sentences on what was wrong with trials, a line each; empty if nothing was. */
char *hl_experiment_describe_problems (const HlExperiment *self);
/* A few sentences on what was found. */
char *hl_experiment_describe (const HlExperiment *self);
/* Sentences on what the figures are. */
char *hl_experiment_describe_figures (const HlExperiment *self);
/* Sentences on the options for each file; empty if those were not tried. */
char *hl_experiment_describe_mixture (const HlExperiment *self);
/* As in JSON; never translated, and NULL if it was not tried. */
const char *hl_mixture_state_to_string (HlMixtureState state);
/* Whether elapsed time decided although the whole run's row is in another unit. */
gboolean hl_experiment_shows_time_apart (const HlExperiment *self);
const char *hl_experiment_present_kind (const HlExperiment *self);
/* When it ended; NULL if that is no date. */
char *hl_experiment_present_date (const HlExperiment *self);
char *hl_experiment_present_name (const HlExperimentRow *row);
/* As in "-O3", "-O3 (within noise)" or "-O3 (by under 1%)"; empty without a best. */
char *hl_experiment_present_best (const HlExperiment *self, const HlExperimentRow *row);
/* A word or two on how a trial's result compares with that of the first. */
const char *hl_experiment_present_result (const HlExperiment *self, guint trial);
/* As in "n²" or "cannot tell: too noisy (≈ n^1.1)"; empty if there was nothing to fit. */
char *hl_experiment_present_growth (const HlGrowthFit *fit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlExperiment, hl_experiment_free)

G_END_DECLS
