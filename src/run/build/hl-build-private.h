/* Between the steps of a build. */

#pragma once

#include "run/build/hl-build.h"

G_BEGIN_DECLS

typedef struct
{
  const HlRunConfig *config;
  const HlHostCommand *base;
  GCancellable *cancellable;
  char *flags;       /* the recorder's, and then the user's */
  char *folder;      /* Hotline's own, for this program alone */
  char *chosen;      /* the path of the user's program */
  GStrv environment; /* the base's, and what every step needs */
} HlBuild;

typedef enum
{
  HL_BUILD_KEEP_SOURCES = 1 << 0, /* the user's are current, so none is to be generated anew */
  HL_BUILD_COMPARE = 1 << 1,      /* what it makes must equal the user's own products */
  HL_BUILD_NEED_PROGRAM = 1 << 2, /* it must make the chosen one */
} HlBuildOptions;

/* Shows a command as `shown`, and runs it. Returns FALSE after failing the result. */
gboolean hl_build_run_step (const HlBuild *build,
                            HlHostCommand command,
                            const char *shown,
                            HlRunResult *result);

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

/* Whether the build command is a guess of Hotline's that has yet to give the chosen program. */
gboolean hl_build_is_guessed (const HlRunConfig *config);
void hl_build_confirm_guess (const HlRunConfig *config);

G_END_DECLS
