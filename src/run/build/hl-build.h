/* Builds the user's program. Their own command runs in their folder as they typed it; whatever
 * needs Hotline's flags is built in a private folder. These calls block. */

#pragma once

#include "run/record/hl-recorder.h"

G_BEGIN_DECLS

/* After the path of a private folder, it names the note that the build command is known to give the
 * user's own program. */
#define HL_BUILD_REPRODUCED_SUFFIX ".reproduced"

/* The compiler for a C, C++ or Fortran source file; NULL for any other name. */
const char *hl_build_find_compiler (const char *path);

/* Whether the build command is Cargo's, whose compiler takes none of Hotline's flags. */
gboolean hl_build_uses_cargo (const HlRunConfig *config);

/* The private folder, which need not exist. */
char *hl_build_dup_folder (const HlRunConfig *config);
/* The path of the file that a build is likely to leave to be run. */
char *hl_build_dup_program (const HlRunConfig *config);
/* Runs the build command if there is one, and compiles the program if it is a source file.
 * `base` gives the folder, environment and terminal. Returns the path of the file to run, or NULL
 * after failing the result. */
char *hl_build_run (const HlRunConfig *config,
                    const HlRecorder *recorder,
                    const HlHostCommand *base,
                    HlRunResult *result,
                    GCancellable *cancellable);
/* As hl_build_run(), for executions with no recorder: the user's own build gets no flags, not even
 * for debug information. */
char *
hl_build_run_unrecorded (const HlRunConfig *config, const HlHostCommand *base, HlRunResult *result);
/* Whether a recorder has programs built with more than debug information. */
gboolean hl_build_is_instrumenting (const HlRecorder *recorder);
/* Leads the arguments of a wrapper such as "taskset", and the library path, to the products of the
 * private folder. `program` is what hl_build_run() returned. */
void hl_build_redirect (const HlRunConfig *config,
                        const HlRecorder *recorder,
                        const char *program,
                        GStrv arguments,
                        GStrv *environment);
/* In the user's folder, a test command would try their own build and not the one with extra flags.
 * Returns whether that is so; it has then run it on the latter, and set `status`, perhaps to
 * HL_UNKNOWN. */
gboolean hl_build_test (const HlRunConfig *config,
                        const HlRecorder *recorder,
                        const HlHostCommand *base,
                        GCancellable *cancellable,
                        gint64 *status);

/* Fills in the user's own build command, if the program lies in a project of Make, CMake or Meson.
 */
void hl_build_propose (HlRunConfig *config);

/* Adds the errors in the output of a build that started in `folder` to the result's problems. */
void hl_build_find_errors (const char *output, const char *folder, HlRunResult *result);

G_END_DECLS
