/* What the commands that hold proofs share: their options, their input, and how they are stopped.
 */

#pragma once

#include "cli/hl-cli-verdict.h"
#include "run/hl-scratch.h"
#include "run/prove/hl-proof.h"

G_BEGIN_DECLS

/* It starts as all zeros. */
typedef struct
{
  HlCliGate gate;
  char *format_text; /* as typed; NULL if not given */
  char *time_text;
  gboolean is_in_place;

  /* hl_cli_proving_start() sets the rest. */
  HlOutputFormat format;
  HlProofRequest request; /* without its sides */
  HlRunControls controls; /* Ctrl+C and SIGTERM cancel them */
  HlScratch *scratch;
} HlCliProving;

/* Returns `others` followed by the shared entries. Free it with g_free(). */
GOptionEntry *hl_cli_proving_list_options (HlCliProving *self, const GOptionEntry *others);
/* Checks the options and the configuration, and saves any piped input. On failure it has said why,
 * and returns the status to exit with. */
HlExitStatus hl_cli_proving_start (HlCliProving *self, const HlRunConfig *config);
void hl_cli_proving_clear (HlCliProving *self);

/* Tells the warnings of a result, and its failure if it has one. */
void hl_cli_tell_result (const HlRunResult *result);

/* Judges a proof, and writes the report with the proof's own members. */
HlReport *
hl_cli_write_proof (const HlCliProving *self, const HlProof *proof, HlTableWriter **writer);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlCliProving, hl_cli_proving_clear)

G_END_DECLS
