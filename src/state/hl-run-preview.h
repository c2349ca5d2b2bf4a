/* What pressing Run would do: the command line, or the obstacle in its way.
 *
 * The command line is cheap, and follows every key that the user types. The recorder's probe may
 * start a real recording, so it is made only when what it depends on has changed, after a pause in
 * the typing, and never while another is under way.
 *
 * Signal: changed, when there is a new answer.
 */

#pragma once

#include "run/hl-runner.h"

G_BEGIN_DECLS

/* As hl_runner_probe(). */
typedef gboolean (*HlProbeFunc) (const HlRunConfig *config,
                                 HlRunResult *result,
                                 GCancellable *cancellable);

#define HL_TYPE_RUN_PREVIEW (hl_run_preview_get_type ())
G_DECLARE_FINAL_TYPE (HlRunPreview, hl_run_preview, HL, RUN_PREVIEW, GObject)

HlRunPreview *hl_run_preview_new (HlProbeFunc probe);

/* Copies the configuration. The earlier answer stands until there is a new one. */
void hl_run_preview_set_config (HlRunPreview *self, const HlRunConfig *config);
/* Probes again if the last probe failed, as the user may have followed its remedy since. */
void hl_run_preview_retry (HlRunPreview *self);
/* Whether an answer is on its way. */
gboolean hl_run_preview_is_busy (HlRunPreview *self);

/* At most one of the command line and the obstacle is not NULL. */
const char *hl_run_preview_get_command_line (HlRunPreview *self);
const HlRunProblem *hl_run_preview_get_obstacle (HlRunPreview *self);

G_END_DECLS
