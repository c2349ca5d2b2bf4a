/* A proof goes one way through its steps:
 *
 *   HlProofLayout  hl-proof-layout.h     the two versions, found and laid out
 *   HlTestbed      seal/hl-testbed.h     the seal, or what stands in for it
 *   HlCandidate    hl-candidate.h        each version, built and executed
 *                  hl-turns.h            their turns
 *   HlProof        hl-proof-facts.h      all of that, as the facts of two runs
 */

#include "run/prove/hl-proof.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/prove/hl-proof-build.h"
#include "run/prove/hl-proof-facts.h"
#include "run/prove/hl-proof-layout.h"
#include "run/remote/hl-remote-proof.h"
#include "run/version/hl-version-roots.h"

/* So many executions of a version show which parts of its result vary by themselves. */
#define FIRST_PAIRS 4

typedef struct
{
  const HlProofRequest *request;
  HlProofLayout *layout;
  HlCandidate *candidates[2];
  HlOutcome *cold_outcomes[2]; /* of a first pair that does not count; otherwise NULL */
  const HlRunControls *controls;
} Contest;

/* Why a proof gives no verdict. All zeros is nothing. */
typedef struct
{
  HlDoubt doubt;
  char *reason;
  char *quote;        /* nullable */
  gboolean is_of_new; /* the old version works, so the new one's result counts */
} Obstacle;

static void
contest_clear (Contest *self)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    g_clear_pointer (&self->cold_outcomes[side], hl_outcome_free);
  g_clear_pointer (&self->layout, hl_proof_layout_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Contest, contest_clear)

void
hl_proof_free (HlProof *self)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_clear_pointer (&self->facts[side], hl_run_facts_free);
      g_clear_pointer (&self->profiles[side], hl_profile_unref);
      g_free (self->paths[side]);
    }
  if (!self->borrows_testbed)
    g_clear_pointer (&self->testbed, hl_testbed_free);
  if (self->folder)
    hl_host_remove (self->folder);
  g_free (self->folder);
  g_free (self->quote);
  g_free (self);
}

HlRunConfig *
hl_proof_side_dup_config (const HlProofSide *self)
{
  return self->run ? hl_run_facts_dup_rules (self->run->facts) : hl_run_config_copy (self->config);
}

void
hl_kept_build_clear (HlKeptBuild *self)
{
  g_clear_pointer (&self->candidate, hl_candidate_free);
  g_clear_pointer (&self->testbed, hl_testbed_free);
}

static const char *
name_side (HlSide side)
{
  return side == HL_BEFORE ? _ ("The old version") : _ ("The new version");
}

static gboolean
is_sealed (const Contest *self)
{
  return !self->request->is_in_place;
}

static gboolean
build_both (Contest *self, HlRunResult *result, GError **error)
{
  hl_run_controls_show_stage (self->controls, HL_RUN_STAGE_BUILDING);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    if (!hl_proof_build (self->layout, side, self->candidates[side], self->controls->cancellable,
                         error))
      {
        const char *revision = self->request->sides[side].revision;

        if ((*error)->domain != HL_ERROR)
          return FALSE;
        result->failed_builds[side] = TRUE;
        /* Translators: "The old version", or the name of a git revision */
        g_prefix_error (error, _ ("%s cannot be built. "), revision ? revision : name_side (side));
        return FALSE;
      }
  return TRUE;
}

/* The first pair counts, unless it has changed what the later ones start from. */
static gboolean
take_first_pair (Contest *self, GError **error)
{
  HlCandidate *old = self->candidates[HL_BEFORE], *new = self->candidates[HL_AFTER];
  GCancellable *cancellable = self->controls->cancellable;
  gboolean has_compiled;

  hl_run_controls_show_stage (self->controls, HL_RUN_STAGE_TIMING);
  if (!hl_candidate_execute (old, cancellable, error)
      || !hl_proof_layout_level (self->layout, self->candidates, error)
      || !hl_candidate_execute (new, cancellable, error))
    return FALSE;
  has_compiled = hl_candidate_keep_compiled (old);
  has_compiled |= hl_candidate_keep_compiled (new);
  if (!has_compiled || old->outcome->status != 0 || new->outcome->status != 0)
    return TRUE;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      self->cold_outcomes[side] = g_steal_pointer (&self->candidates[side]->outcome);
      hl_candidate_start_over (self->candidates[side]);
    }
  return hl_take_turns (self->candidates, &self->request->limits, 1, self->controls, error);
}

/* A status other than 0 is a version's right result only if a real run has ended so. */
static gint64
get_expected_status (const Contest *self, HlSide side)
{
  const HlProofSide *sides = self->request->sides;
  const HlStoredRun *run = sides[side].run ? sides[side].run : sides[HL_BEFORE].run;

  return run ? run->typical.status : 0;
}

static Obstacle
find_failure (const Contest *self, HlSide side)
{
  const HlCandidate *candidate = self->candidates[side];
  gboolean is_odd = candidate->odd_status != HL_UNKNOWN;
  gint64 status = is_odd ? candidate->odd_status : candidate->outcome->status;
  /* If the old version works in the seal, it is not the seal that the new one lacks. */
  gboolean may_need_outside =
      is_sealed (self) && !is_odd && (side == HL_BEFORE || self->request->sides[side].run);
  g_autofree char *ending = NULL;

  if (!is_odd && status == get_expected_status (self, side))
    return (Obstacle){ 0 };
  if (status < 0)
    /* Translators: "The old version", and a signal's name */
    ending = g_strdup_printf (_ ("%s was ended by a signal (%s)."), name_side (side),
                              g_strsignal ((int) -status));
  else
    /* Translators: "The old version", and a number */
    ending = g_strdup_printf (is_odd ? _ ("%s ended once with exit status %d.")
                                     : _ ("%s ended with exit status %d."),
                              name_side (side), (int) status);
  return (Obstacle){
    .doubt = HL_DOUBT_FAILED,
    .reason = g_strjoin (" ", ending,
                         may_need_outside ? _ ("It was sealed, and may need a network, a device, "
                                               "another process or a place to write to.")
                                          : NULL,
                         NULL),
    .quote = hl_candidate_dup_last_words (candidate),
    .is_of_new = side == HL_AFTER,
  };
}

/* The parts of a result that may differ from the real run's by right: those that vary, and files
 * outside the project, which no longer are as they were before that run. */
static GStrv
list_excused (const Contest *self, const HlCandidate *candidate, const HlOutcome *real)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  g_strv_builder_addv (names, (const char **) candidate->variation->parts->pdata);
  for (guint i = 0; real->files && i < real->files->len; i++)
    {
      const char *name = g_array_index (real->files, HlOutcomePart, i).name;
      g_autofree char *path = g_canonicalize_filename (name, candidate->setup->folder);
      g_autofree char *real_path = hl_sandbox_resolve (path);

      if (!hl_path_is_within_any (real_path, (const char *const *) self->layout->roots))
        g_strv_builder_add (names, name);
    }
  return g_strv_builder_end (names);
}

/* A version that does something else when sealed, such as skip its work for want of a server, would
 * be timed at that. */
static Obstacle
find_unlike_result (const Contest *self, HlSide side)
{
  const HlStoredRun *run = self->request->sides[side].run;
  const HlCandidate *candidate = self->candidates[side];
  g_autoptr (HlOutcome) real = run ? hl_outcome_new_from_facts (run->facts) : NULL;
  HlOutcome sealed = *(self->cold_outcomes[side] ? self->cold_outcomes[side] : candidate->outcome);
  g_autoptr (HlRunConfig) rules = hl_run_config_copy (candidate->config);
  g_auto (HlCheck) check = { 0 };
  g_auto (GStrv) excused = NULL;
  g_autofree char *lines = NULL;

  if (!real || !is_sealed (self)
      || !g_str_equal (run->facts->config->check_files, candidate->config->check_files)
      || (side == HL_AFTER && g_hash_table_size (self->layout->left_behind) > 0))
    return (Obstacle){ 0 };
  hl_outcome_load_texts (real, run->path);
  /* The two ways of finding written files see different ones, so only those of both are compared.
   */
  real->lacks_files = TRUE;
  sealed.lacks_files = TRUE;
  hl_ignore_rule_apply (&(HlIgnoreRule){ .key = "ignore", .value = (char *) HL_TIMING_PATTERN },
                        rules);
  excused = list_excused (self, candidate, real);
  lines = hl_variation_dup_lines (candidate->variation);
  check = hl_check_varying_outcomes (real, &sealed, rules, (const char *const *) excused, lines);
  if (check.verdict != HL_RESULT_DIFFERENT)
    return (Obstacle){ 0 };
  return (Obstacle){
    .doubt = HL_DOUBT_UNLIKE_SEALED,
    /* Translators: "The old version", and a summary such as "the output differs" */
    .reason = g_strdup_printf (_ ("%s was sealed, and %s from its real run. It may need a network, "
                                  "a device, or something outside the project that has changed."),
                               name_side (side), check.summary),
    .quote = g_steal_pointer (&check.detail),
  };
}

static Obstacle
find_in_both (const Contest *self, Obstacle (*find) (const Contest *self, HlSide side))
{
  Obstacle obstacle = find (self, HL_BEFORE);

  return obstacle.doubt != HL_DOUBT_NONE ? obstacle : find (self, HL_AFTER);
}

static gboolean
fills_cache (const HlCandidate *candidate)
{
  g_autoptr (GList) paths = g_hash_table_get_keys (candidate->written);

  for (const GList *path = paths; path; path = path->next)
    if (hl_path_is_within (path->data, g_get_user_cache_dir ()))
      return TRUE;
  return FALSE;
}

/* That the versions take the same time means nothing if they may have been the same. */
static Obstacle
find_blind_spot (const Contest *self)
{
  HlChange change = hl_judge_candidates (self->candidates[HL_BEFORE], self->candidates[HL_AFTER],
                                         self->request->limits.least_effect);
  g_autofree char *unkept = hl_proof_layout_find_unkept (self->layout);
  g_autofree char *name = unkept ? g_filename_display_name (unkept) : NULL;
  g_autofree char *unbuilt = hl_proof_find_unbuilt (self->layout, self->candidates);
  const char *folder = self->candidates[HL_AFTER]->setup->folder;

  if (fills_cache (self->candidates[HL_BEFORE]) != fills_cache (self->candidates[HL_AFTER]))
    return (Obstacle){ .doubt = HL_DOUBT_UNLIKE_REPEATS,
                       .reason =
                           g_strdup_printf (_ ("Only one version writes to %s, so the other may "
                                               "find its work done there. Empty its cache."),
                                            g_get_user_cache_dir ()) };
  if (hl_change_has_direction (&change))
    return (Obstacle){ 0 };
  if (unbuilt)
    return (Obstacle){ .doubt = HL_DOUBT_UNBUILT,
                       .reason =
                           g_strdup_printf (_ ("%s differs, but nothing was compiled. Give the "
                                               "command that builds it."),
                                            strrchr (unbuilt, '/') + 1) };
  if (self->request->sides[HL_BEFORE].run && hl_folder_is_shared (folder))
    return (Obstacle){ .doubt = HL_DOUBT_OUTSIDE,
                       .reason = g_strdup_printf (
                           _ ("%s is a home folder or a shared one, of which only the program is "
                              "kept, so both versions read today’s other files. Move the project "
                              "into a folder of its own."),
                           folder) };
  if (!name)
    return (Obstacle){ 0 };
  return (Obstacle){ .doubt = HL_DOUBT_OUTSIDE,
                     .reason =
                         g_strdup_printf (_ ("%s has changed, but is too large or too private "
                                             "to keep, so both versions read today’s."),
                                          name) };
}

/* Returns FALSE only for an error. */
static gboolean
take_turns (Contest *self, Obstacle *obstacle, GError **error)
{
  const HlTurnLimits *limits = &self->request->limits;

  *obstacle = find_in_both (self, find_failure);
  if (obstacle->doubt != HL_DOUBT_NONE)
    return TRUE;
  if (!hl_take_turns (self->candidates, limits, FIRST_PAIRS, self->controls, error))
    return FALSE;
  *obstacle = find_in_both (self, find_unlike_result);
  if (obstacle->doubt != HL_DOUBT_NONE)
    return TRUE;
  if (!hl_take_turns (self->candidates, limits, 0, self->controls, error))
    return FALSE;
  *obstacle = find_in_both (self, find_failure);
  if (obstacle->doubt == HL_DOUBT_NONE)
    *obstacle = find_blind_spot (self);
  return TRUE;
}

/* Counts are exact, and so need no turns. */
static gboolean
is_counted (const HlProofRequest *request)
{
  const HlRunConfig *config = request->sides[HL_AFTER].config;
  const HlRecorder *recorder = config ? hl_recorder_find (config->recorder) : NULL;

  return request->profiling != HL_PROFILING_NONE && recorder
         && recorder->traits & HL_RECORDER_COUNTS;
}

/* A profile only says where the difference lies, so a proof stands without one. */
static gboolean
record_both (Contest *self, char *paths[2], HlRunResult *result, GError **error)
{
  const HlProofRequest *request = self->request;
  g_autoptr (GError) failure = NULL;

  hl_run_controls_show_stage (self->controls, HL_RUN_STAGE_RECORDING);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER && !failure; side++)
    if (!request->sides[side].run)
      paths[side] =
          hl_candidate_record (self->candidates[side], request->profiling == HL_PROFILING_LINES,
                               self->controls->cancellable, &failure);
  if (failure && (failure->domain != HL_ERROR || is_counted (request)))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (failure)
    hl_run_result_warn (result, NULL, _ ("No profile could be made. %s"), failure->message);
  return TRUE;
}

static gboolean
gather_facts (const Contest *self,
              HlProof *proof,
              char *const recorded[2],
              const Obstacle *obstacle,
              GError **error)
{
  /* Results that the seal may have spoilt say nothing of the change. */
  if (obstacle->doubt >= HL_DOUBT_NO_SEAL && !obstacle->is_of_new)
    {
      hl_proof_note_nothing (proof, self->layout, obstacle->doubt, obstacle->reason);
      return TRUE;
    }
  return hl_proof_gather_facts (proof, self->layout, self->candidates, recorded, obstacle->doubt,
                                obstacle->reason, error);
}

static gboolean
hold (Contest *self, HlProof *proof, HlRunResult *result, GError **error)
{
  const HlProofRequest *request = self->request;
  g_autofree char *old_path = NULL;
  g_autofree char *new_path = NULL;
  char *recorded[2] = { NULL, NULL };
  Obstacle obstacle = { 0 };
  gboolean is_done;

  is_done = build_both (self, result, error) && take_first_pair (self, error);
  if (is_done && is_counted (request))
    obstacle = find_in_both (self, find_failure);
  else if (is_done)
    is_done = take_turns (self, &obstacle, error);
  if (is_done && request->profiling != HL_PROFILING_NONE && obstacle.doubt < HL_DOUBT_NO_SEAL)
    is_done = record_both (self, recorded, result, error);
  old_path = recorded[HL_BEFORE];
  new_path = recorded[HL_AFTER];

  proof->is_sealed = is_sealed (self);
  proof->n_executions =
      self->candidates[HL_BEFORE]->n_executions + self->candidates[HL_AFTER]->n_executions;
  proof->quote = obstacle.quote;
  if (is_done)
    is_done = gather_facts (self, proof, recorded, &obstacle, error);
  g_free (obstacle.reason);
  return is_done;
}

static HlProof *
prove (Contest *self, HlRunResult *result, GError **error)
{
  g_autoptr (HlProof) proof = g_new0 (HlProof, 1);
  const HlRunConfig *configs[] = { self->layout->configs[HL_BEFORE],
                                   self->layout->configs[HL_AFTER], NULL };
  GCancellable *cancellable = self->controls->cancellable;
  g_autoptr (GError) failure = NULL;
  HlKeptBuild *kept = self->request->kept;
  gboolean is_done = TRUE;

  proof->testbed = kept && kept->testbed
                       ? kept->testbed
                       : hl_testbed_new_for_configs ((const char *const *) self->layout->roots,
                                                     configs, self->request->is_in_place, &failure);
  if (failure && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED)
      && is_sealed (self))
    {
      /* Translators: a reason, such as "bubblewrap is not installed" */
      g_autofree char *reason =
          g_strdup_printf (_ ("Nothing was executed for a proof: %s."), failure->message);

      hl_proof_note_nothing (proof, self->layout, HL_DOUBT_NO_SEAL, reason);
      return g_steal_pointer (&proof);
    }
  if (failure)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }

  if (kept)
    {
      kept->testbed = proof->testbed;
      proof->borrows_testbed = TRUE;
      self->candidates[HL_BEFORE] = g_steal_pointer (&kept->candidate);
    }
  for (HlSide side = HL_BEFORE; side <= HL_AFTER && is_done; side++)
    {
      if (!self->candidates[side])
        self->candidates[side] =
            hl_candidate_new (proof->testbed, configs[side], cancellable, result);
      is_done = self->candidates[side] != NULL;
    }
  is_done = is_done && hl_proof_layout_fill (self->layout, self->candidates, cancellable, error);
  if (is_done && hl_proof_lacks_build (self->layout, self->candidates))
    is_done = hl_run_result_fail (
        result, _ ("Give the command that builds it."),
        _ ("The sources differ, but nothing builds them, so both sides would be the same program"));
  is_done = is_done && hold (self, proof, result, error);
  if (kept && self->candidates[HL_BEFORE] && self->candidates[HL_BEFORE]->launch)
    {
      kept->candidate = g_steal_pointer (&self->candidates[HL_BEFORE]);
      hl_candidate_start_over (kept->candidate);
      kept->candidate->n_executions = 0;
    }
  /* The candidates need the testbed. */
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    g_clear_pointer (&self->candidates[side], hl_candidate_free);
  return is_done ? g_steal_pointer (&proof) : NULL;
}

HlProof *
hl_prove (const HlProofRequest *request, const HlRunControls *controls, HlRunResult *result)
{
  g_auto (Contest) contest = { .request = request, .controls = controls };
  g_autoptr (GError) error = NULL;
  HlProof *proof;

  g_return_val_if_fail (request != NULL && controls != NULL && result != NULL, NULL);
  g_return_val_if_fail (!request->sides[HL_AFTER].run || request->sides[HL_BEFORE].run, NULL);
  g_return_val_if_fail (!request->sides[HL_AFTER].revision || !request->sides[HL_BEFORE].run, NULL);

  if (hl_proof_request_is_remote (request))
    return hl_remote_prove (request, controls, result);
  contest.layout = hl_proof_layout_new (request, result);
  proof = contest.layout ? prove (&contest, result, &error) : NULL;
  if (!proof && g_cancellable_is_cancelled (controls->cancellable))
    {
      g_clear_pointer (&result->failure, hl_run_problem_free);
      result->was_interrupted = TRUE;
      hl_run_result_fail (result, NULL, _ ("The proof was stopped"));
    }
  else if (error)
    hl_run_result_fail (result, NULL, "%s", error->message);
  return proof;
}
