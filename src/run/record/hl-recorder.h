/* A recorder knows how one tool profiles a program. It plans a command line, which the runner
 * executes, and leaves files in a format that Hotline reads. Its functions block, and may be called
 * on any thread.
 *
 * To add one, write a file that defines a `const HlRecorder` (hl-gcov-recorder.c is a small
 * example, and hl-recorder-support.h has the common chores), list the file in meson.build, and add
 * a row to the table in hl-recorder.c. The run panel, the command line and the build take all that
 * they need to know from that struct, in which the name, title, summary and plan are required. */

#pragma once

#include "run/hl-run-result.h"
#include "run/project/hl-local-config.h"
#include "run/record/hl-program.h"

G_BEGIN_DECLS

typedef struct _HlRunPlan HlRunPlan; /* in hl-run-plan.h */

/* One of several things that a recorder can measure. */
typedef struct
{
  const char *name;
  const char *title; /* to be translated */
} HlPreset;

typedef enum
{
  /* It sees only the executable, which must be built with -pg and is needed to read the profile. */
  HL_RECORDER_NEEDS_GPROF = 1 << 0,
  HL_RECORDER_CAN_PAUSE = 1 << 1, /* through the plan's FIFOs */
  HL_RECORDER_CAN_START_PAUSED = 1 << 2,
  HL_RECORDER_CAN_ATTACH = 1 << 3,
  /* Its costs are counted, not timed, so one execution is enough. The history, which loads no
   * profile, goes by this, so it must agree with hl_get_measure() on the default metric. */
  HL_RECORDER_COUNTS = 1 << 4,
  /* A forked child repeats its parent's costs, so without a launcher only one profile is taken. */
  HL_RECORDER_REPEATS_FORKS = 1 << 5,
  /* It is slow to start and to end, so the program's elapsed time is taken from the profile. */
  HL_RECORDER_TIMES_BY_PROFILE = 1 << 6,
  /* Given a script in none of its `languages`, it samples the functions of the runtime, and the
   * user is told so. */
  HL_RECORDER_SEES_INTERPRETER = 1 << 7,
  /* It attaches to each of a list of processes, and so to a server that Hotline starts too: once
   * that is ready, and wherever it has gone as a daemon. */
  HL_RECORDER_TAKES_PID_LIST = 1 << 8,
} HlRecorderTraits;

typedef struct
{
  const char *name;    /* in configurations, and on the command line */
  const char *title;   /* to be translated */
  const char *summary; /* to be translated */
  HlRecorderTraits traits;
  HlLanguage languages; /* whose own functions it sees */
  HlUnit counted_unit;  /* of its default metric, where that is no time */
  /* For every call of a compiler, as words without quotes. NULL asks for debug information alone.
   */
  const char *compile_flags;
  const HlPreset *presets; /* the default first, and one without a name last; nullable */
  /* The keys of the configuration's fields that `probe` reads, up to a NULL; not "attach".
   * Nullable. */
  const char *const *probed_fields;

  /* A run calls these in this order. Only `plan` is required. Each that returns FALSE has failed
   * the result, with a remedy if there is one. */

  /* Refuses a configuration for a reason that the traits cannot express. It starts nothing. */
  gboolean (*check_config) (const HlRunConfig *config, HlRunResult *result);
  /* Tries whether the tool can work on this machine. */
  gboolean (*probe) (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable);
  /* Refuses a built program that the tool cannot record. */
  gboolean (*check_program) (const char *name, HlProgramTraits traits, HlRunResult *result);
  /* Fills in the plan. It starts and changes nothing, since it also serves to show the command. */
  gboolean (*plan) (HlRunPlan *plan, HlRunResult *result);
  /* Turns what the execution left into the plan's output files. */
  gboolean (*collect) (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable);
  /* Warns of what the profile of an execution lacks. */
  void (*review) (const HlRunConfig *config,
                  const HlProfile *profile,
                  const HlRepeat *repeat,
                  HlRunResult *result);
} HlRecorder;

/* The default comes first, and NULL last. */
extern const HlRecorder *const hl_recorders[];

/* Returns NULL if no recorder has that name. */
const HlRecorder *hl_recorder_find (const char *name);
/* Returns the first that sees the functions of a language, or NULL. */
const HlRecorder *hl_recorder_find_for_language (HlLanguage language);
/* Returns one that can profile this program or source file as it is. */
const HlRecorder *hl_recorder_suggest (const char *program);

/* Calls the recorder's probe, if it has one. When cancelled, it may return FALSE with no failure.
 */
gboolean hl_recorder_probe (const HlRecorder *self,
                            const HlRunConfig *config,
                            HlRunResult *result,
                            GCancellable *cancellable);

G_END_DECLS
