/* What the commands of one build have in common, and the running of one of them. This blocks. */

#pragma once

#include "run/hl-run-result.h"

G_BEGIN_DECLS

typedef struct
{
  const HlRunConfig *config;
  const HlHostCommand *base; /* gives the folder, the environment and the terminal */
  GCancellable *cancellable;
  char *flags;       /* the recorder's, and then the user's */
  char *folder;      /* Hotline's own, for this program alone */
  char *chosen;      /* the path of the user's program */
  GStrv environment; /* the base's, and what every step needs */
} HlBuild;

/* Runs a command, and announces it as `shown` unless that is NULL. If it fails, this adds the
 * compiler's errors to the result, fails the result, and returns FALSE. */
gboolean hl_build_run_step (const HlBuild *build,
                            HlHostCommand command,
                            const char *shown,
                            HlRunResult *result);

G_END_DECLS
