/* Holds the proof or the search, stores its two sides, and says what they are. */

#include "run/bisect/hl-revision-order.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "present/hl-present.h"
#include "run/project/hl-project.h"

#define FOLDER_NAME "revisions"

HlRevisionOrder *
hl_revision_order_new (const HlRunConfig *config, const char *const *revisions, gboolean is_search)
{
  HlRevisionOrder *self = g_new (HlRevisionOrder, 1);

  *self = (HlRevisionOrder){
    .config = hl_run_config_copy (config),
    .revisions = { g_strdup (revisions[HL_BEFORE]), g_strdup (revisions[HL_AFTER]) },
    .is_search = is_search,
  };
  return self;
}

void
hl_revision_order_free (HlRevisionOrder *self)
{
  hl_run_config_free (self->config);
  g_free (self->revisions[HL_BEFORE]);
  g_free (self->revisions[HL_AFTER]);
  g_free (self);
}

void
hl_revision_answer_free (HlRevisionAnswer *self)
{
  g_free (self->headline);
  g_free (self->detail);
  g_free (self->paths[HL_BEFORE]);
  g_free (self->paths[HL_AFTER]);
  g_free (self->id);
  g_free (self);
}

guint
hl_revision_order_count_proofs (const HlRevisionOrder *self)
{
  return self->is_search ? HL_BISECT_MAX_STEPS + 1 : 1;
}

guint
hl_revision_order_count_executions (const HlRevisionOrder *self)
{
  guint n_recorded = (guint) g_ascii_strtoull (self->config->repeats, NULL, 10);

  /* One more may be needed to start both alike. */
  return HL_MAX_UNSEALED_PAIRS + 1 + MAX (n_recorded, 1);
}

static HlProofRequest
make_request (const HlRevisionOrder *self)
{
  return (HlProofRequest){
    .sides = { { .revision = self->revisions[HL_BEFORE], .config = self->config },
               { .revision = self->revisions[HL_AFTER], .config = self->config } },
    .is_in_place = self->is_in_place,
    .limits = { .least_effect = HL_LEAST_EFFECT,
                .max_pairs = self->is_in_place ? HL_MAX_UNSEALED_PAIRS : 0 },
    .profiling = HL_PROFILING_LINES,
  };
}

static gboolean
save_sides (HlRevisionAnswer *answer,
            const HlRunConfig *config,
            const HlProof *proof,
            GError **error)
{
  static const char *const names[] = { "old.hotline", "new.hotline" };
  g_autofree char *project = hl_project_dup_folder (config);
  g_autofree char *folder = g_build_filename (project, FOLDER_NAME, NULL);

  hl_host_remove (folder);
  if (g_mkdir_with_parents (folder, 0700) != 0)
    {
      hl_error_set_from_errno (error, folder);
      return FALSE;
    }
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      answer->paths[side] = g_build_filename (folder, names[side], NULL);
      if (!hl_proof_save_side (proof, side, answer->paths[side], error))
        return FALSE;
    }
  answer->id = g_strdup (proof->facts[HL_AFTER]->id);
  return TRUE;
}

static void
add_sentences (GString *text, const char *sentences)
{
  if (*sentences)
    hl_add_sentence (text, "%s", sentences);
}

/* Without profiles there is no banner, so the answer has to say what that would. */
static void
add_report (HlRevisionAnswer *answer,
            const HlRevisionOrder *order,
            GString *detail,
            const HlProof *proof)
{
  g_autoptr (HlReport) report = hl_report_new_for_proof (proof, NULL, HL_LEAST_EFFECT);
  HlDoubt doubt = report->judgement.change.doubt;

  /* A proof keeps no executions if it had no seal, or the old version failed in it. */
  answer->blames_seal = !order->is_in_place && proof->facts[HL_BEFORE]->repeats->len == 0;
  if (answer->blames_seal)
    g_string_truncate (detail, 0);
  if (doubt < HL_DOUBT_NO_SEAL)
    {
      add_sentences (detail, report->verdict);
      add_sentences (detail, report->result);
    }
  add_sentences (detail, report->basis);
}

static HlRevisionAnswer *
make_answer (const HlRevisionOrder *self,
             const HlProof *proof,
             const char *headline,
             GString *detail,
             HlRunResult *result)
{
  g_autoptr (HlRevisionAnswer) answer = g_new0 (HlRevisionAnswer, 1);
  g_autoptr (GError) error = NULL;

  if (!proof->profiles[HL_AFTER])
    add_report (answer, self, detail, proof);
  else if (!save_sides (answer, self->config, proof, &error))
    {
      hl_run_result_fail (result, NULL, "%s", error->message);
      return NULL;
    }
  for (guint i = 0; i < result->problems->len; i++)
    add_sentences (detail, ((const HlRunProblem *) result->problems->pdata[i])->text);
  answer->headline = g_strdup (headline);
  answer->detail = g_strdup (detail->str);
  return g_steal_pointer (&answer);
}

/* As in "v1.2 (3f2a9c01de)". */
static char *
name_side (const HlRevisionOrder *self, const HlProof *proof, HlSide side)
{
  const char *name = self->revisions[side], *hash = proof->facts[side]->revision;

  if (!name)
    return g_strdup (_ ("The work tree"));
  if (g_str_has_prefix (name, hash) || g_str_has_prefix (hash, name))
    return g_strdup (hash);
  return g_strdup_printf ("%s (%s)", name, hash);
}

static HlRevisionAnswer *
compare (const HlRevisionOrder *self, const HlRunControls *controls, HlRunResult *result)
{
  HlProofRequest request = make_request (self);
  g_autoptr (HlProof) proof = hl_prove (&request, controls, result);
  g_autoptr (GString) detail = g_string_new (NULL);
  g_autofree char *old = proof ? name_side (self, proof, HL_BEFORE) : NULL;
  g_autofree char *new = proof ? name_side (self, proof, HL_AFTER) : NULL;
  /* Translators: a git revision or "The work tree", and an older revision */
  g_autofree char *headline = proof ? g_strdup_printf (_ ("%s against %s"), new, old) : NULL;

  return proof ? make_answer (self, proof, headline, detail, result) : NULL;
}

static void
count_proof (guint n_suspects, gpointer data)
{
  HlRevisionOrder *self = data;

  g_atomic_int_set (&self->n_suspects, n_suspects);
  g_atomic_int_inc (&self->n_proofs);
}

static HlRevisionAnswer *
search (HlRevisionOrder *self, const HlRunControls *controls, HlRunResult *result)
{
  HlBisectRequest request = { .proof = make_request (self), .on_proof = count_proof, .data = self };
  g_autoptr (HlBisection) bisection = NULL;
  g_autoptr (GString) detail = g_string_new (NULL);
  g_autofree char *headline = NULL;
  g_autofree char *explanation = NULL;
  g_autofree char *pair = NULL;

  if (!self->revisions[HL_AFTER])
    request.proof.sides[HL_AFTER].revision = "HEAD";
  bisection = hl_bisect (&request, controls, result);
  if (!bisection)
    return NULL;
  headline = hl_bisection_summarise (bisection);
  explanation = hl_bisection_explain (bisection);
  /* Translators: two commits, the newer one first */
  pair = g_strdup_printf (_ ("This compares %s with %s."), bisection->commits[HL_AFTER]->name,
                          bisection->commits[HL_BEFORE]->name);
  add_sentences (detail, explanation);
  if (bisection->proof->profiles[HL_AFTER])
    add_sentences (detail, pair);
  if (!self->revisions[HL_AFTER] && bisection->outcome == HL_BISECT_NOT_SLOWER)
    add_sentences (detail, _ ("Changes that are not committed were left out."));
  return make_answer (self, bisection->proof, headline, detail, result);
}

HlRevisionAnswer *
hl_revision_order_carry_out (HlRevisionOrder *self,
                             const HlRunControls *controls,
                             HlRunResult *result)
{
  g_return_val_if_fail (self != NULL && controls != NULL && result != NULL, NULL);

  return self->is_search ? search (self, controls, result) : compare (self, controls, result);
}
