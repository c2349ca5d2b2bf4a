/* A recorder knows how one tool profiles a program. It starts nothing: it makes a plan, which the
 * runner executes. Its functions block, and may be called on any thread.
 */

#pragma once

#include "run/hl-run-config.h"
#include "run/hl-run-result.h"

G_BEGIN_DECLS

typedef struct
{
  /* Given by the runner. */
  const HlRunConfig *config;
  const char *output; /* each process writes its profile to this path, a dot and its pid */

  /* Filled in by the recorder. */
  const char *compile_flags; /* for every call of a compiler; words without quotes */
  const char *link_flags;    /* added to those when a program is linked; nullable */
  GStrvBuilder *argv;        /* what goes before the program */
  GStrvBuilder *environment;
} HlRunPlan;

typedef struct
{
  const char *name;
  const char *title;
  const char *summary; /* to be translated */
  /* It sees only the executable, which must be built with -pg and is needed to read the profile. */
  gboolean needs_instrumentation;

  /* Fails the result, with the remedy, if the recorder cannot work on this machine. */
  gboolean (*plan) (HlRunPlan *plan, HlRunResult *result);
  /* Says what the result's profile lacks. Nullable. */
  void (*review) (const HlRunConfig *config, HlRunResult *result);
} HlRecorder;

extern const HlRecorder hl_gprof_recorder;
extern const HlRecorder hl_callgrind_recorder;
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

G_END_DECLS
