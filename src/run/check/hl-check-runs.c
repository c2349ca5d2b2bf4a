/* Checks two stored runs: what their facts settle beforehand, and the rules that then apply to
 * their outcomes. */

#include "run/check/hl-check.h"

#include <glib/gi18n.h>

#include "formats/hl-run-file.h"
#include "run/check/hl-variation.h"

static gboolean
is_tolerant (const HlRunConfig *config)
{
  g_auto (HlCheckRules) rules = { 0 };

  hl_check_rules_init (&rules, config, NULL);
  return rules.tolerance > 0;
}

/* Returns the names of the parts that differed between a run's own repeats; the output's is "". */
static GStrv
list_varying (const HlRunFacts *facts, const HlRunConfig *config)
{
  const GArray *repeats = facts->repeats;

  if (facts->varying)
    return g_strdupv (facts->varying);
  /* Runs stored by 0.1.0 do not list those parts, but have the digest of every repeat's output.
   * With a tolerance, digests are expected to vary. */
  for (guint i = 1; i < repeats->len && !is_tolerant (config); i++)
    if (!g_str_equal (g_array_index (repeats, HlRepeat, i).digest,
                      g_array_index (repeats, HlRepeat, 0).digest))
      return g_strdupv ((char *[]){ (char *) "", NULL });
  return g_new0 (char *, 1);
}

/* Returns the status of a repeat that did not end as the first did, or else the first's. */
static gint64
find_odd_status (const HlRunFacts *facts)
{
  const GArray *repeats = facts->repeats;
  gint64 first = g_array_index (repeats, HlRepeat, 0).status;
  gint64 unlike = facts->unlike_status;

  for (guint i = 1; i < repeats->len; i++)
    if (g_array_index (repeats, HlRepeat, i).status != first)
      return g_array_index (repeats, HlRepeat, i).status;
  return unlike != HL_UNKNOWN ? unlike : first;
}

static HlCheck
leave_unchecked (const char *reason)
{
  return (HlCheck){ .summary = _ ("not checked"), .detail = g_strdup (reason) };
}

/* A stored run, as far as its result goes. */
typedef struct
{
  const HlRunFacts *facts;
  const char *path; /* nullable */
  HlRunConfig *config;
  HlOutcome *outcome; /* nullable */
} Run;

static void
run_clear (Run *self)
{
  g_clear_pointer (&self->config, hl_run_config_free);
  g_clear_pointer (&self->outcome, hl_outcome_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static Run
read_run (const HlRunFacts *facts, const char *path)
{
  return (Run){ .facts = facts,
                .path = path,
                .config = hl_run_facts_dup_rules (facts),
                .outcome = hl_outcome_new_from_facts (facts) };
}

static gboolean
has_result (const Run *run)
{
  return run->outcome && (*run->outcome->output.digest || run->outcome->files);
}

/* If a run's texts are missing, only digests were compared. Those prove no difference where the
 * rules have changed since they were made, and cannot honour a tolerance. */
static void
allow_for_missing_texts (HlCheck *check, const Run *before, const Run *after)
{
  const Run *textless = !before->outcome->output.text ? before : after;

  if (check->verdict != HL_RESULT_DIFFERENT || !check->differing || textless->outcome->output.text)
    return;
  if (!g_str_equal (before->config->ignore, after->config->ignore))
    {
      hl_check_clear (check);
      *check = leave_unchecked (_ ("The baseline was recorded with other lines to ignore."));
    }
  else if (is_tolerant (after->config) && textless->path)
    {
      g_free (check->detail);
      check->detail = g_strdup_printf (
          _ ("The tolerance cannot be applied, as %s.result is missing."), textless->path);
    }
}

/* A proof starts both versions from the same files, which their real runs may not have had. */
static void
apply_proof (HlCheck *check, const HlProofFacts *proof)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *list = NULL;

  if (proof->has_same_result && check->verdict != HL_RESULT_SAME && check->differing)
    {
      gboolean did_runs_differ = check->verdict == HL_RESULT_DIFFERENT;

      hl_check_clear (check);
      *check = (HlCheck){ .verdict = HL_RESULT_SAME, .summary = _ ("the same in the proof") };
      if (did_runs_differ)
        check->compared = g_strdup (_ ("The runs differ only by what the first had left behind."));
    }
  if (!proof->differing || check->verdict == HL_RESULT_DIFFERENT)
    return;
  for (GStrv name = proof->differing; *name; name++)
    g_ptr_array_add (names, **name ? *name : _ ("the output"));
  list = hl_check_list_names (names);
  hl_check_clear (check);
  *check = (HlCheck){
    .verdict = HL_RESULT_DIFFERENT,
    .summary = _ ("the result differs"),
    /* Translators: a list of files, or "the output" */
    .detail = g_strdup_printf (_ ("In the proof, this differed in some or all turns: %s."), list),
  };
}

/* Takes `varying`. */
static GStrv
add_varying_in_proof (GStrv varying, const HlProofFacts *proof)
{
  g_autoptr (GStrvBuilder) all = g_strv_builder_new ();

  g_strv_builder_addv (all, (const char **) varying);
  if (proof->varying)
    g_strv_builder_addv (all, (const char **) proof->varying);
  g_strfreev (varying);
  return g_strv_builder_end (all);
}

static HlCheck
check_results (const Run *before, const Run *after)
{
  const HlRunFacts *proven = hl_run_facts_is_baseline_of (before->facts, after->facts)
                                 ? after->facts
                                 : hl_run_facts_get_none ();
  /* Until there is a proof, what varied in the baseline's own proof is taken to vary still. */
  const HlProofFacts *learnt = proven->turns->len > 0 ? &proven->proof : &before->facts->proof;
  g_auto (GStrv) old_varying =
      add_varying_in_proof (list_varying (before->facts, before->config), learnt);
  g_auto (GStrv) new_varying = list_varying (after->facts, after->config);
  const GArray *old_repeats = before->facts->repeats;
  HlCheck check;

  if (before->path)
    hl_outcome_load_texts (before->outcome, before->path);
  if (after->path)
    hl_outcome_load_texts (after->outcome, after->path);
  check = hl_check_varying_outcomes (before->outcome, after->outcome, after->config,
                                     (const char *const *) old_varying, learnt->varying_lines);
  allow_for_missing_texts (&check, before, after);
  if (check.verdict != HL_RESULT_DIFFERENT && *new_varying && !*old_varying && old_repeats->len > 1)
    {
      gboolean is_file = *new_varying[0] != '\0';

      hl_check_clear (&check);
      check = (HlCheck){ .verdict = HL_RESULT_DIFFERENT,
                         .summary = is_file ? _ ("the files differ") : _ ("the output differs"),
                         .detail = g_strdup (_ ("It now varies between repeats.")) };
    }
  apply_proof (&check, &proven->proof);
  return check;
}

HlCheck
hl_check_runs (const HlRunFacts *before,
               const char *before_path,
               const HlRunFacts *after,
               const char *after_path)
{
  g_auto (Run) old = { 0 };
  g_auto (Run) new = { 0 };
  gboolean have_results;

  g_return_val_if_fail (before != NULL && after != NULL, (HlCheck){ 0 });

  old = read_run (before, before_path);
  new = read_run (after, after_path);
  have_results = has_result (&old) && has_result (&new);
  /* A run under load has a status and may have a test, even where it has no result to compare. */
  if (!have_results && !(old.outcome && new.outcome &&*new.config->load))
    return (HlCheck){ .verdict = HL_RESULT_UNCHECKED };
  if (before->interruption || after->interruption)
    return leave_unchecked (_ ("One of the runs was stopped early."));
  if (old.outcome->status != new.outcome->status)
    return hl_check_statuses (old.outcome->status, new.outcome->status);
  if (old.outcome->status != find_odd_status (after))
    return hl_check_statuses (old.outcome->status, find_odd_status (after));
  if (after->test_status == 0)
    return (HlCheck){ .verdict = HL_RESULT_SAME, .summary = _ ("the test passes") };
  if (after->test_status != HL_UNKNOWN)
    return (HlCheck){ .verdict = HL_RESULT_DIFFERENT,
                      .summary = _ ("the test fails"),
                      .detail = g_strdup (new.config->test) };
  if (!g_str_equal (old.config->check_files, new.config->check_files))
    return leave_unchecked (_ ("The baseline was recorded with other files to check."));
  return have_results ? check_results (&old, &new) : (HlCheck){ .verdict = HL_RESULT_UNCHECKED };
}

gboolean
hl_check_add_rule (const char *path, const HlIgnoreRule *rule, GError **error)
{
  g_autoptr (HlRunFacts) facts = NULL;
  g_autoptr (HlRunConfig) config = NULL;

  g_return_val_if_fail (path != NULL && rule != NULL, FALSE);

  facts = hl_run_file_read_facts (path, error);
  if (!facts)
    return FALSE;
  config = hl_run_facts_dup_rules (facts);
  hl_ignore_rule_apply (rule, config);
  return hl_run_file_set_rule (path, rule->key, hl_run_config_get (config, rule->key), error);
}
