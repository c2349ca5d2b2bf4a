/* What the commands that give a verdict share: how a report is written, and the gate for CI. */

#pragma once

#include "cli/hl-cli-messages.h"
#include "cli/hl-table-writer.h"
#include "run/prove/hl-report.h"

G_BEGIN_DECLS

/* The caller may add facts, lines and tables of its own afterwards. `comparison` is NULL where
 * there are no profiles: the report is then of elapsed time, and lists no functions. */
void hl_cli_write_verdict (HlTableWriter *writer,
                           const HlReport *report,
                           const HlComparison *comparison);

/* The options --fail-above and --least-effect. It starts as all zeros. */
typedef struct
{
  char *limit_text; /* as typed; NULL if not given */
  char *least_text;
  double limit; /* shares, once parsed */
  double least_effect;
} HlCliGate;

/* Returns `others`, which may be NULL, followed by the gate's entries. Free it with g_free(). */
GOptionEntry *hl_cli_gate_list_options (HlCliGate *self, const GOptionEntry *others);
/* Reads the percentages, once the options are parsed. */
gboolean hl_cli_gate_parse (HlCliGate *self, GError **error);
/* Returns the status to exit with, after saying why unless it is success. Without --fail-above,
 * anything passes. Free the writer first, so that the message follows the result. */
HlExitStatus hl_cli_gate_apply (const HlCliGate *self, const HlReport *report);
void hl_cli_gate_clear (HlCliGate *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCliGate, hl_cli_gate_clear)

G_END_DECLS
