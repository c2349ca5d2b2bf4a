/* A recorder knows how one tool profiles a program. It makes a plan, which the runner executes. Its
 * functions block, and may be called on any thread.
 */

#pragma once

#include "run/hl-run-result.h"
#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* One execution. */
typedef struct
{
  /* Given by the runner. */
  const HlRunConfig *config;
  const char *const *command; /* the program, as an absolute path, and its arguments */
  const char *folder;         /* where it starts */
  const char *scratch;        /* an empty folder, which is removed afterwards */
  /* Each process writes its profile to a file whose path starts so, and is its own even among the
   * ranks of a launcher; a dot and its pid do. The runner loads those files. */
  const char *output;
  /* FIFOs, by perf's protocol: "enable\n" or "disable\n" goes into the first, and five bytes come
   * back from the second. They are NULL unless the recorder can pause. */
  const char *control;
  const char *acknowledgement;
  const char *live; /* where the profile so far is wanted, twice a second; or NULL */

  /* Filled in by the recorder. */
  GStrvBuilder *argv; /* the whole command line, which goes after any launcher */
  GStrvBuilder *environment;
} HlRunPlan;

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
  HL_RECORDER_COUNTS = 1 << 4, /* its costs are counted, not timed, so one execution is enough */
  /* A forked child repeats its parent's costs, so without a launcher only one profile is taken. */
  HL_RECORDER_REPEATS_FORKS = 1 << 5,
  /* It starts and ends slowly around the program, whose time must so come from the profile. */
  HL_RECORDER_TIMES_BY_PROFILE = 1 << 6,
} HlRecorderTraits;

typedef struct
{
  const char *name;
  const char *title; /* to be translated, like the next */
  const char *summary;
  HlRecorderTraits traits;
  const char *compile_flags; /* for every call of a compiler; words without quotes */
  const HlPreset *presets;   /* the default first, and one without a name last; nullable */

  /* Fails the result, with the remedy, if the recorder cannot work on this machine. Nullable. */
  gboolean (*probe) (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable);
  /* The keys of the configuration's fields that `probe` reads, up to a NULL. Nullable. */
  const char *const *probed_fields;
  /* Starts and changes nothing, since it also serves to show the command. */
  gboolean (*plan) (HlRunPlan *plan, HlRunResult *result);
  /* Turns what the execution left into the plan's output files. Nullable. */
  gboolean (*collect) (const HlRunPlan *plan, HlRunResult *result, GCancellable *cancellable);
  /* Warns of what the profile of an execution lacks. Nullable. */
  void (*review) (const HlRunConfig *config,
                  const HlProfile *profile,
                  const HlRepeat *repeat,
                  HlRunResult *result);
} HlRecorder;

extern const HlRecorder hl_sampler_recorder;
extern const HlRecorder hl_gprof_recorder;
extern const HlRecorder hl_callgrind_recorder;
extern const HlRecorder hl_perf_recorder;
extern const HlRecorder hl_gcov_recorder;
extern const HlRecorder hl_heaptrack_recorder;
extern const HlRecorder hl_cprofile_recorder;
/* The default comes first, and NULL last. */
extern const HlRecorder *const hl_recorders[];

/* Returns NULL if no recorder has that name. */
const HlRecorder *hl_recorder_find (const char *name);
/* One that can profile this program or source file as it is. */
const HlRecorder *hl_recorder_suggest (const char *program);

typedef enum
{
  HL_PROGRAM_NATIVE = 1 << 0, /* machine code, not a script */
  HL_PROGRAM_HAS_LINES = 1 << 1,
  HL_PROGRAM_INSTRUMENTED = 1 << 2, /* built with -pg */
} HlProgramTraits;

/* Returns 0 for anything but a native executable. */
HlProgramTraits hl_program_inspect (const char *path);
/* Whether it is a Python script, or Python itself. */
gboolean hl_program_is_python (const char *path);

G_END_DECLS
