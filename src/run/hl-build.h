/* Builds the user's program with a recorder's flags. These calls block. */

#pragma once

#include "run/hl-recorder.h"

G_BEGIN_DECLS

/* The compiler for a C, C++ or Fortran source file; NULL for any other name. */
const char *hl_build_find_compiler (const char *path);

/* The path of the file that a build leaves to be run. */
char *hl_build_dup_program (const HlRunConfig *config);
/* Runs the build command if there is one, and compiles the program if it is a source file.
 * `base` gives the folder, environment and terminal. Returns the path of the file to run, or NULL
 * after failing the result. */
char *hl_build_run (const HlRunConfig *config,
                    const HlRecorder *recorder,
                    const HlHostCommand *base,
                    HlRunResult *result,
                    GCancellable *cancellable);

/* Fills in a build command, if the program lies in a project of Make, CMake or Meson.
 * It builds in a folder of Hotline's own, and the program becomes the one in there. */
void hl_build_propose (HlRunConfig *config);

/* Adds the errors in the output of a build that started in `folder` to the result's problems. */
void hl_build_find_errors (const char *output, const char *folder, HlRunResult *result);

G_END_DECLS
