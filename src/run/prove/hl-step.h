/* Takes a step of a run inside a checkout, by way of the helper hotline-step. Builds and recorders
 * so see the checkout's files, and need to know nothing of it. These calls block. */

#pragma once

#include "run/seal/hl-checkout.h"
#include "run/version/hl-launch.h"

G_BEGIN_DECLS

typedef struct
{
  HlTestbed *testbed;
  HlCheckout *checkout;
  const HlRunConfig *config;
  HlHostCommand base; /* gives the folder and the streams */
  GCancellable *cancellable;
} HlStep;

/* Builds the program for executions with no recorder, and keeps what the build makes. */
HlLaunch *hl_step_build (const HlStep *self, GError **error);
/* Makes a run of one execution, and returns the path of its file, which lies in the testbed. */
char *hl_step_record (const HlStep *self, GError **error);

/* The helper's side. It returns the status to exit with. */
int hl_step_serve (const char *name, const char *folder);

G_END_DECLS
