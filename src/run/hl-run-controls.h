/* How the user watches and steers a run while it goes on. Every step that starts a process is given
 * the same controls, and none changes them. */

#pragma once

#include <gio/gio.h>

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_RUN_STAGE_BUILDING,
  HL_RUN_STAGE_RECORDING,
  HL_RUN_STAGE_TIMING,
  HL_RUN_STAGE_LOADING,
} HlRunStage;

/* Shared with another thread, which reads and writes it atomically. It starts as zeros. */
typedef struct
{
  /* From the runner. */
  int stage;
  int repeat;          /* from 0 */
  int n_repeats;       /* 0 until it is known */
  HlProfile *live;     /* the profile so far, for whoever takes it out; or NULL */
  const char *waiting; /* an interned text that takes the place of the stage; or NULL */

  /* To the runner. */
  int pause_toggles; /* each step up pauses or resumes the recording */
  int was_typed_to;  /* such a run cannot be proven, as it would need typing again */
  int is_left;       /* nobody watches any more, but a batch job is to go on */
} HlRunProgress;

typedef struct
{
  int terminal_fd;           /* as in HlHostCommand */
  HlRunProgress *progress;   /* nullable */
  const int *was_signalled;  /* nullable; as in HlRunRequest */
  GCancellable *cancellable; /* nullable */
} HlRunControls;

/* Whether the user has asked for the run to end. */
gboolean hl_run_controls_is_stopped (const HlRunControls *self);
gboolean hl_run_controls_is_left (const HlRunControls *self);
gboolean hl_run_controls_was_typed_to (const HlRunControls *self);
int hl_run_controls_get_pause_toggles (const HlRunControls *self);

/* These do nothing if nobody watches the progress. */
void hl_run_controls_show_stage (const HlRunControls *self, HlRunStage stage);
void hl_run_controls_show_repeat (const HlRunControls *self, guint repeat);
void hl_run_controls_show_n_repeats (const HlRunControls *self, guint n_repeats);
/* `text` says what is waited for on the way to a host, and may be NULL. */
void hl_run_controls_show_waiting (const HlRunControls *self, const char *text);
/* Takes `profile`, which may be NULL. */
void hl_run_controls_show_live_profile (const HlRunControls *self, HlProfile *profile);

G_END_DECLS
