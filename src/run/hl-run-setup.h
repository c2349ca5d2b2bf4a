/* The first step of a run: its configuration, checked, with the words split, the numbers read and
 * the paths resolved. It starts no process, and is immutable once made. */

#pragma once

#include "run/record/hl-recorder.h"

G_BEGIN_DECLS

typedef struct
{
  const HlRunConfig *config;
  const HlRecorder *recorder;
  char *folder;
  char *input; /* nullable */
  GStrv arguments;
  GStrv environment;
  GStrv launcher;
  GPid attached;        /* 0 if the program is to be started */
  guint n_repeats;      /* 0 if the user named no number */
  gint64 stop_after_us; /* 0 for never */
} HlRunSetup;

/* Returns NULL after failing the result. `config` must outlive the setup. */
HlRunSetup *hl_run_setup_new (const HlRunConfig *config, HlRunResult *result);
void hl_run_setup_free (HlRunSetup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRunSetup, hl_run_setup_free)

G_END_DECLS
