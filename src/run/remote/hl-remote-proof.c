/* The host's answer becomes a proof like any other, whose runs have their configurations from here.
 */

#include "run/remote/hl-remote-proof.h"

#include <glib/gi18n.h>

#include "formats/hl-run-file.h"
#include "run/remote/hl-remote-answer.h"
#include "run/remote/hl-remote-job.h"

gboolean
hl_proof_request_is_remote (const HlProofRequest *request)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_autoptr (HlRunConfig) config = hl_proof_side_dup_config (&request->sides[side]);

      if (hl_run_config_is_remote (config))
        return TRUE;
    }
  return FALSE;
}

static HlProfile *
open_side (const char *path, const HlRunFacts *facts, GError **error)
{
  g_autoptr (HlRecord) received = hl_run_file_read_alone (path, error);

  return received ? hl_run_file_open_with_facts (received, facts, error) : NULL;
}

/* Takes `folder`. */
static HlProof *
make_proof (char *folder,
            const HlProofRequest *request,
            const HlRemoteOrder *order,
            HlRunResult *result)
{
  g_autoptr (HlProof) proof = g_new0 (HlProof, 1);
  g_auto (HlRemoteAnswer) answer = { 0 };
  g_autoptr (GError) error = NULL;

  proof->folder = folder;
  if (!hl_remote_answer_read (&answer, result, folder) || !answer.facts[HL_AFTER])
    {
      hl_run_result_fail (result, NULL, _ ("The work on the host ended before it was stored"));
      return NULL;
    }
  proof->is_sealed = answer.is_sealed;
  proof->n_executions = answer.n_executions;
  proof->quote = g_steal_pointer (&answer.quote);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      const HlStoredRun *run = request->sides[side].run;
      HlRunFacts *facts = g_steal_pointer (&answer.facts[side]);

      proof->facts[side] = facts;
      proof->paths[side] = g_build_filename (folder, HL_REMOTE_SIDE_NAME (side), NULL);
      hl_remote_restore_config (facts->config, order->sides[side].config);
      if (run)
        {
          g_free (facts->name);
          facts->name = g_strdup (run->facts->name);
        }
      if (answer.has_profiles)
        proof->profiles[side] = open_side (proof->paths[side], facts, &error);
      if (error)
        {
          hl_run_result_fail (result, NULL, "%s", error->message);
          return NULL;
        }
    }
  return g_steal_pointer (&proof);
}

HlProof *
hl_remote_prove (const HlProofRequest *request, const HlRunControls *controls, HlRunResult *result)
{
  g_autoptr (HlRemoteOrder) order = hl_remote_order_new_for_proof (request, controls);
  const HlRunConfig *config = order->sides[HL_AFTER].config;
  g_autoptr (HlRemoteJob) job = NULL;

  if (!hl_run_config_has_same_machine (order->sides[HL_BEFORE].config, config))
    {
      hl_run_result_fail (result, _ ("Compare two versions on the same one."),
                          _ ("The two versions are not on the same machine"));
      return NULL;
    }
  job = hl_remote_job_new (config, order->id, controls, result);
  if (!job || hl_remote_job_follow (job, order, HL_JOB_WAIT, result) != HL_REMOTE_ANSWERED)
    return NULL;
  hl_remote_job_release (job);
  return make_proof (hl_remote_job_steal_folder (job), request, order, result);
}
