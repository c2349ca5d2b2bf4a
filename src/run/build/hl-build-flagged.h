/* The user's build command, run with Hotline's flags in a private copy of their project. These
 * calls block. */

#pragma once

#include "run/build/hl-build-step.h"

G_BEGIN_DECLS

typedef enum
{
  HL_BUILD_KEEP_SOURCES = 1 << 0, /* the user's are current, so none is to be generated anew */
  HL_BUILD_COMPARE = 1 << 1,      /* what it makes must equal the user's own products */
  HL_BUILD_NEED_PROGRAM = 1 << 2, /* it must make the chosen one */
} HlBuildOptions;

/* Runs the build command with `flags` in a copy of the project, or fails the result. */
gboolean hl_build_run_flagged (const HlBuild *build,
                               const char *flags,
                               HlBuildOptions options,
                               HlRunResult *result);
/* Runs the test command in that copy. Returns its status, or HL_UNKNOWN. */
gint64 hl_build_test_flagged (const HlBuild *build);
/* Returns the counterpart of a file if the copy in `folder` has compiled one with flags; or NULL.
 */
char *hl_build_find_flagged (const char *folder, const char *original);
/* Returns the paths in that copy of what it linked although it could not remake it. */
GStrv hl_build_list_unflagged (const char *folder);
/* Returns the path of an object that CMake or Meson has made in that copy with a compiler for which
 * there is no stand-in; or NULL. */
char *hl_build_find_bypassed (const char *folder);

G_END_DECLS
