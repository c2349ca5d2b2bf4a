/* What `record` and `export` say of a file that may be handed on. */

#pragma once

#include <glib/gi18n.h>

#include "run/store/hl-redaction.h"

G_BEGIN_DECLS

#define HL_WITH_PRIVATE_HELP                                                                       \
  N_ ("Keep hidden and ignored source files, expanded arguments and the values of variables")

/* Says what is private in a run, and whether its file holds that. */
void hl_cli_tell_private (const HlRedaction *run, gboolean with_private);

/* Lists the sources in the file of a new run, after adding what is private if that is wanted.
 * `output` is NULL for a run in the history. Returns FALSE after complaining. */
gboolean
hl_cli_finish_recording (const HlProfile *profile, const char *output, gboolean with_private);

G_END_DECLS
