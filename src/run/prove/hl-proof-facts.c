/* A side that is a real run keeps its own facts. Any other has those of its recorded execution, or
 * failing that, of its first turn. The proof itself is added to the later side's. */

#include "run/prove/hl-proof-facts.h"

#include "formats/hl-loader.h"
#include "formats/hl-run-file.h"
#include "run/store/hl-run-saving.h"

#define SHORT_HASH_DIGITS 10

static HlProfile *
load_run (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return hl_load_file (file, NULL, NULL, NULL, error);
}

/* Facts for a side that has left no run. `candidate` is NULL if it was never executed. */
static HlRunFacts *
make_facts (const HlRunConfig *config, const HlCandidate *candidate)
{
  HlRunFacts *facts = hl_run_facts_new ();

  hl_run_facts_set_config (facts, config);
  facts->id = g_uuid_string_random ();
  /* It is judged by its time, and the test command has not run. */
  hl_run_config_set (facts->config, "recorder", hl_recorders[0]->name);
  hl_run_config_set (facts->config, "test", "");
  if (candidate)
    {
      g_array_append_vals (facts->repeats, candidate->repeats->data, 1);
      hl_outcome_add_to_facts (candidate->outcome, facts);
      facts->unlike_status = candidate->odd_status;
    }
  return facts;
}

static void
mark_as_made_by_proof (HlRunFacts *facts, const HlProofLayout *layout, HlSide side)
{
  facts->is_made_by_proof = TRUE;
  if (!layout->commits[side])
    return;
  g_free (facts->revision);
  facts->revision = g_strndup (layout->commits[side], SHORT_HASH_DIGITS);
  facts->name = g_utf8_make_valid (layout->sides[side].revision, -1);
}

/* `recorded` and `candidate` may be NULL. */
static gboolean
set_side (HlProof *self,
          HlSide side,
          const HlProofLayout *layout,
          const HlCandidate *candidate,
          const char *recorded,
          GError **error)
{
  const HlStoredRun *run = layout->sides[side].run;

  if (run)
    {
      self->facts[side] = hl_run_facts_copy (run->facts);
      self->paths[side] = g_strdup (run->path);
      return TRUE;
    }
  self->facts[side] = recorded ? hl_run_file_read_facts (recorded, error)
                               : make_facts (layout->configs[side], candidate);
  if (!self->facts[side])
    return FALSE;
  mark_as_made_by_proof (self->facts[side], layout, side);
  if (recorded || !candidate)
    {
      self->paths[side] = g_strdup (recorded);
      return TRUE;
    }
  self->paths[side] = hl_testbed_dup_new_path (self->testbed, self->testbed->folder);
  return hl_outcome_save_texts (candidate->outcome, self->paths[side], error);
}

/* An earlier proof, perhaps against another baseline, makes way for this one. */
static void
start_proof (HlRunFacts *facts, const char *baseline_id)
{
  g_free (facts->baseline_id);
  facts->baseline_id = g_strdup (baseline_id);
  g_array_set_size (facts->turns, 0);
  g_array_set_size (facts->baseline_turns, 0);
  hl_proof_facts_clear (&facts->proof);
}

static void
note_doubt (HlProofFacts *proof, HlDoubt doubt, const char *reason)
{
  proof->doubt = g_strdup (hl_doubt_to_string (doubt));
  proof->reason = g_strdup (reason);
}

void
hl_proof_note_nothing (HlProof *self,
                       const HlProofLayout *layout,
                       HlDoubt doubt,
                       const char *reason)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    set_side (self, side, layout, NULL, NULL, NULL);
  start_proof (self->facts[HL_AFTER], self->facts[HL_BEFORE]->id);
  self->facts[HL_AFTER]->proof.isolation =
      self->testbed ? self->testbed->isolation : HL_ISOLATION_SEALED;
  note_doubt (&self->facts[HL_AFTER]->proof, doubt, reason);
  if (self->testbed)
    {
      g_strfreev (self->facts[HL_AFTER]->changed);
      self->facts[HL_AFTER]->changed = hl_proof_layout_name_changes (layout);
    }
}

/* Notes where the results of the turns say otherwise than those of the two runs. */
static void
check_results (HlProof *self, HlCandidate *const candidates[2])
{
  HlProofFacts *proof = &self->facts[HL_AFTER]->proof;
  g_auto (HlCheck) of_runs = hl_check_runs (self->facts[HL_BEFORE], self->paths[HL_BEFORE],
                                            self->facts[HL_AFTER], self->paths[HL_AFTER]);
  g_auto (HlCheck) of_turns = hl_variation_check (
      candidates[HL_BEFORE]->variation, candidates[HL_BEFORE]->outcome,
      candidates[HL_AFTER]->variation, candidates[HL_AFTER]->outcome, candidates[HL_AFTER]->config);

  if (of_turns.verdict == HL_RESULT_DIFFERENT && of_runs.verdict != HL_RESULT_DIFFERENT)
    proof->differing = g_steal_pointer (&of_turns.differing);
  else if (of_turns.verdict == HL_RESULT_SAME && of_runs.verdict != HL_RESULT_SAME)
    proof->has_same_result = of_runs.verdict == HL_RESULT_UNCHECKED || proof->left_behind;
}

static void
add_turns (HlRunFacts *facts, HlCandidate *const candidates[2])
{
  guint n_pairs = candidates[HL_AFTER]->repeats->len;

  if (n_pairs < HL_LEAST_PAIRS)
    return;
  g_array_append_vals (facts->baseline_turns, candidates[HL_BEFORE]->repeats->data, n_pairs);
  g_array_append_vals (facts->turns, candidates[HL_AFTER]->repeats->data, n_pairs);
}

static gboolean
was_warmed (const HlCandidate *candidate)
{
  return candidate->cold_ns > 2 * g_array_index (candidate->repeats, HlRepeat, 0).wall_ns;
}

static gboolean
load_profiles (HlProof *self, GError **error)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_autoptr (HlProfile) stored = load_run (self->paths[side], error);

      self->profiles[side] =
          stored ? hl_run_file_open_with_facts (stored->record, self->facts[side], error) : NULL;
      if (!self->profiles[side])
        return FALSE;
    }
  return TRUE;
}

gboolean
hl_proof_gather_facts (HlProof *self,
                       const HlProofLayout *layout,
                       HlCandidate *const candidates[2],
                       char *const recorded[2],
                       HlDoubt doubt,
                       const char *reason,
                       GError **error)
{
  const GPtrArray *varying = candidates[HL_BEFORE]->variation->parts;
  HlRunFacts *facts;

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    if (!set_side (self, side, layout, candidates[side], recorded[side], error))
      return FALSE;
  facts = self->facts[HL_AFTER];
  start_proof (facts, self->facts[HL_BEFORE]->id);
  g_strfreev (facts->changed);
  facts->changed = hl_proof_layout_name_changes (layout);
  facts->proof.isolation = self->testbed->isolation;
  facts->proof.varying = varying->len > 0 ? g_strdupv ((GStrv) varying->pdata) : NULL;
  facts->proof.varying_lines = hl_variation_dup_lines (candidates[HL_BEFORE]->variation);
  facts->proof.was_warmed = was_warmed (candidates[HL_BEFORE]) || was_warmed (candidates[HL_AFTER]);
  facts->proof.left_behind = hl_proof_layout_name_left_behind (layout);
  note_doubt (&facts->proof, doubt, reason);
  if (doubt == HL_DOUBT_FAILED)
    return TRUE;
  add_turns (facts, candidates);
  check_results (self, candidates);
  return !recorded[HL_AFTER] || load_profiles (self, error);
}

HlProfile *
hl_proof_add_to_run (const HlProof *self, const char *run_path, GError **error)
{
  g_autoptr (HlProfile) stored = NULL;
  g_autoptr (HlRecord) record = NULL;
  g_autoptr (HlRunFacts) proven = NULL;
  HlRunFacts *facts;

  g_return_val_if_fail (self != NULL && run_path != NULL, NULL);

  /* The file is read anew, as the user may have named the run or added a rule meanwhile. */
  stored = load_run (run_path, error);
  if (!stored)
    return NULL;
  record = hl_record_copy (stored->record);
  proven = hl_run_facts_copy (self->facts[HL_AFTER]);
  facts = record->facts;
  start_proof (facts, proven->baseline_id);
  g_array_append_vals (facts->baseline_turns, proven->baseline_turns->data,
                       proven->baseline_turns->len);
  g_array_append_vals (facts->turns, proven->turns->data, proven->turns->len);
  facts->proof = proven->proof;
  proven->proof = (HlProofFacts){ 0 };
  g_strfreev (facts->changed);
  facts->changed = g_steal_pointer (&proven->changed);
  return hl_run_save_new (run_path, record, TRUE, error);
}

gboolean
hl_proof_save_side (const HlProof *self, HlSide side, const char *path, GError **error)
{
  g_autoptr (HlOutcome) outcome = NULL;
  g_autoptr (HlProfile) saved = NULL;

  g_return_val_if_fail (self != NULL && self->profiles[side] != NULL && path != NULL, FALSE);

  outcome = hl_outcome_new_from_facts (self->facts[side]);
  hl_outcome_load_texts (outcome, self->paths[side]);
  saved = hl_run_save_new (path, self->profiles[side]->record, TRUE, error);
  return saved && (!outcome->output.text || hl_outcome_save_texts (outcome, path, error));
}
