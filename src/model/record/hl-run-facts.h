/* What a stored run says of itself: what ran, how long it took, and what it gave.
 *
 * Facts are small, and a history reads them without the rest of the run. They are filled in once,
 * and then only read. docs/run-files.md has their keys on disk. */

#pragma once

#include "model/hl-profile.h"
#include "model/record/hl-run-config.h"

G_BEGIN_DECLS

/* One execution of the program. Figures may be HL_UNKNOWN. */
typedef struct
{
  gint64 wall_ns;
  gint64 user_ns;
  gint64 system_ns;
  gint64 peak_bytes;
  gint64 status;   /* its exit status, or minus the signal that ended it */
  gint64 cost;     /* the sum of its profile's default metric */
  char digest[65]; /* of its output, or of the files to check, in hex; empty if unknown */

  /* What may have lengthened it. */
  gint64 overhead_ns; /* the most that the recorder added, beyond its steady sampling */
  gint64 queued_ns;   /* for which its threads were ready to run, but had no core */
  gint64 others_ns; /* processor time of all other work on its cores; inexact, so may be below 0 */
  gint64 n_cores;   /* that it was allowed to use */
} HlRepeat;

#define HL_UNKNOWN_REPEAT                                                                          \
  ((HlRepeat){ .wall_ns = HL_UNKNOWN,                                                              \
               .user_ns = HL_UNKNOWN,                                                              \
               .system_ns = HL_UNKNOWN,                                                            \
               .peak_bytes = HL_UNKNOWN,                                                           \
               .status = HL_UNKNOWN,                                                               \
               .cost = HL_UNKNOWN,                                                                 \
               .overhead_ns = HL_UNKNOWN,                                                          \
               .queued_ns = HL_UNKNOWN,                                                            \
               .others_ns = HL_UNKNOWN,                                                            \
               .n_cores = HL_UNKNOWN })

/* A file that the first execution wrote or deleted. */
typedef struct
{
  char *name;
  char *digest; /* as in HlOutcomePart */
} HlWrittenFile;

/* A warning that was given when the run ended. */
typedef struct
{
  char *text;
  char *remedy; /* nullable */
} HlRunWarning;

/* How the executions of a proof were kept from the user's files. Stored runs keep these numbers. */
typedef enum
{
  HL_ISOLATION_SEALED,
  HL_ISOLATION_MOUNTED, /* writes to the project were thrown away, and all else was real */
  HL_ISOLATION_COPIED,  /* likewise, but the project was a copy at another path */
} HlIsolation;

/* What a proof found, beside the timings of its turns. Any text or list may be NULL. */
typedef struct
{
  gint64 isolation; /* HlIsolation; HL_UNKNOWN if the run has had no proof */
  char *doubt;      /* why it gives no verdict, as hl_doubt_to_string() has it */
  char *reason;     /* sentences on that */

  char *varying_lines; /* a regular expression for those that varied in the old version */

  /* The names of parts of the result, with an empty one for the output. */
  GStrv varying;   /* those in which the old version's executions differed otherwise */
  GStrv differing; /* those that differed between the versions, though not between their runs */
  gboolean has_same_result; /* though the runs' own results differ, or cannot be compared */

  gboolean was_warmed; /* the turns leave out compiling, which was most of a first execution */
  GStrv left_behind;   /* files that runs had changed, which both versions got as the old one had */
} HlProofFacts;

void hl_proof_facts_clear (HlProofFacts *self);

/* A text that the run lacks is NULL, and a number HL_UNKNOWN. */
typedef struct
{
  char *id; /* only a run that Hotline made has one: an export or a sampler's file does not */
  char *baseline_id;
  char *name;
  char *written_by;
  char *revision;
  char *compiler_flags;
  char *metric;       /* the name of the default one */
  char *interruption; /* a sentence on why it ended early */
  gint64 started_us;
  gboolean is_redacted; /* private data was left out, or there was none */

  HlRunConfig *config; /* the defaults, unless it has one */
  gboolean has_config;
  /* These two fields of the configuration, if the user added to them after the run. */
  char *later_ignore;
  char *later_ignore_files;

  /* Each holds HlRepeat. */
  GArray *repeats;          /* the recorded executions */
  GArray *turns;            /* executions with no recorder, in pairs with those of the next */
  GArray *baseline_turns;   /* of the baseline's program */
  GArray *baseline_repeats; /* from 0.1.0 only: recorded, in pairs with `repeats` */

  HlProofFacts proof;        /* against the baseline */
  gboolean is_made_by_proof; /* it was recorded in a testbed, and not for real */
  GStrv changed;             /* the files in which it differs from the baseline; nullable */

  GArray *written;            /* HlWrittenFile; NULL if they were not looked for */
  gboolean lacks_written;     /* there were too many to look at all */
  gboolean output_has_errors; /* standard error went into the output */
  gint64 test_status;
  GArray *warnings; /* HlRunWarning */

  /* Of the repeat that was unlike the first, and so ended the repeating. */
  GStrv varying; /* the files that differed, with an empty name for the output; nullable */
  gint64 unlike_wall_ns;
  gint64 unlike_status;

  GVariant *unknown_keys; /* of a later release, kept for writing again; nullable */
} HlRunFacts;

HlRunFacts *hl_run_facts_new (void);
HlRunFacts *hl_run_facts_copy (const HlRunFacts *self);
void hl_run_facts_free (HlRunFacts *self);

/* Copies `config`. */
void hl_run_facts_set_config (HlRunFacts *self, const HlRunConfig *config);

/* Facts that say nothing, for whatever is no stored run. */
const HlRunFacts *hl_run_facts_get_none (void);

/* Returns an empty array for `written`, which frees the strings that it is given. */
GArray *hl_written_files_new (void);

/* The position in `repeats` of the one of median length, which stands for the run; 0 if empty. */
guint hl_run_facts_find_typical (const HlRunFacts *self);
/* That repeat, or NULL if there is none. */
const HlRepeat *hl_run_facts_get_typical (const HlRunFacts *self);

/* Whether it was attached with no load command, and ended by the user or the time limit. Its
 * profile is then whole, but its length says nothing of the program. */
gboolean hl_run_facts_is_open_ended (const HlRunFacts *self);

/* Whether its recorder may have added any amount of time, of which no bound was stored. */
gboolean hl_run_facts_has_unbounded_overhead (const HlRunFacts *self);

/* Whether the later run was made to be compared with the earlier one. */
gboolean hl_run_facts_is_baseline_of (const HlRunFacts *before, const HlRunFacts *after);
/* The configuration, with what the user has said to ignore since the run. */
HlRunConfig *hl_run_facts_dup_rules (const HlRunFacts *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunFacts, hl_run_facts_free)

G_END_DECLS
