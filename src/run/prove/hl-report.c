/* Joins the verdict on the costs with the check of the results, and chooses the sentences and the
 * offer that go with them. */

#include "run/prove/hl-report.h"

#include <glib/gi18n.h>

#include "present/hl-change-words.h"
#include "present/hl-present.h"
#include "run/project/hl-history.h"
#include "run/prove/hl-run-figure.h"

/* Returns the worst check: the first that differs, or else the last that is unchecked. */
static HlCheck
check_all (const HlReportedRun *before, const HlReportedRun *after, guint n_after)
{
  HlCheck check = hl_check_runs (before->facts, before->path, after->facts, after->path);

  for (guint i = 1; i < n_after && check.verdict != HL_RESULT_DIFFERENT; i++)
    {
      HlCheck next = hl_check_runs (before->facts, before->path, after[i].facts, after[i].path);

      if (next.verdict == HL_RESULT_SAME)
        hl_check_clear (&next);
      else
        {
          hl_check_clear (&check);
          check = next;
        }
    }
  return check;
}

static const char *
explain_doubt (const HlJudgement *judgement)
{
  const double *load = judgement->allowance.load;

  switch (judgement->change.doubt)
    {
    case HL_DOUBT_SINGLE_RUNS:
      return MAX (load[HL_BEFORE], load[HL_AFTER]) >= HL_DISTURBING_SHARE
                 ? _ ("The machine had other work meanwhile.")
                 : "";
    case HL_DOUBT_NOISE:
      return _ ("The runs vary too much to tell; more repeats would narrow that.");
    case HL_DOUBT_LOAD:
      return _ ("Record both again while the machine is idle.");
    case HL_DOUBT_RECORDER:
      return _ ("Record both with the sampler, or perf, to decide it.");
    case HL_DOUBT_UNLIKE_REPEATS:
      return _ ("It may keep a cache, or use up its input. Record both from the same state.");
    case HL_DOUBT_DRIFT:
      return _ ("A machine’s pace can change by that much between two runs; Callgrind’s counts "
                "do not.");
    default:
      return "";
    }
}

static char *
describe_basis (const HlJudgement *judgement)
{
  guint n_turns = judgement->n_executions[HL_AFTER];
  g_autofree char *then = hl_present_mean (judgement->former_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *now = hl_present_mean (judgement->change.before, HL_UNIT_NANOSECONDS, FALSE);

  if (judgement->former_ns > 0)
    return g_strdup_printf (
        /* Translators: two lengths of time */
        _ ("The old version took %s in its own run, and takes %s now. Its settings, data or "
           "libraries may have changed."),
        then, now);
  if (judgement->change.doubt == HL_DOUBT_OUTSIDE)
    return g_strdup (_ ("The versions are alike now, but their runs were not. Settings, data or "
                        "libraries may have changed."));
  if (judgement->took_turns)
    return g_strdup_printf (ngettext ("Old and new ran in turns, %u time each.",
                                      "Old and new ran in turns, %u times each.", n_turns),
                            n_turns);
  if (hl_change_has_direction (&judgement->change) && judgement->allowance.drift > 0
      && MIN (judgement->n_executions[HL_BEFORE], judgement->n_executions[HL_AFTER]) == 1)
    return g_strdup (_ ("One side ran only once, so a cold start may be part of this."));
  return g_strdup (explain_doubt (judgement));
}

/* Joins those of the sentences that are neither NULL nor empty. */
static char *
join_sentences (const char *first, const char *second)
{
  return g_strstrip (g_strjoin (" ", first ? first : "", second, NULL));
}

static void
describe_result (HlReport *self, const char *summary)
{
  const HlCheck *check = &self->check;

  if (check->verdict == HL_RESULT_DIFFERENT)
    {
      /* Translators: a summary such as "the output differs" */
      g_autofree char *warning = g_strdup_printf (_ ("Warning: %s"), check->summary);
      g_autofree char *sentence = g_strconcat (warning, ".", NULL);

      self->result = join_sentences (sentence, check->detail);
      self->remarks = g_strdup ("");
      self->brief = g_steal_pointer (&warning);
      return;
    }
  /* Translators: a summary such as "same output" */
  self->result =
      check->summary ? g_strdup_printf (_ ("Result: %s."), check->summary) : g_strdup ("");
  self->remarks = join_sentences (check->detail, check->compared);
  self->brief = g_strjoin (", ", summary, check->summary, NULL);
}

static HlReportTone
choose_tone (const HlReport *self)
{
  if (self->check.verdict == HL_RESULT_DIFFERENT)
    return HL_REPORT_WRONG;
  if (self->judgement.change.verdict == HL_VERDICT_FASTER)
    return HL_REPORT_BETTER;
  return self->judgement.change.verdict == HL_VERDICT_SLOWER ? HL_REPORT_WORSE : HL_REPORT_NEUTRAL;
}

static gboolean
would_repeats_help (const HlJudgement *judgement)
{
  guint n_executions = judgement->n_executions[HL_AFTER];

  switch (judgement->change.doubt)
    {
    case HL_DOUBT_SINGLE_RUNS:
      return TRUE;
    case HL_DOUBT_LOAD:
      return n_executions == 1;
    case HL_DOUBT_NOISE:
      return n_executions < HL_CONFIRMING_REPEATS;
    default:
      return FALSE;
    }
}

static HlOffer
choose_offer (const HlReport *self,
              const HlReportedRun *before,
              const HlReportedRun *after,
              gboolean can_use_turns)
{
  const HlChange *change = &self->judgement.change;

  if (!before->facts->id || !after->facts->baseline_id || hl_change_is_void (change)
      || (change->verdict != HL_VERDICT_INCONCLUSIVE && !change->is_lower_bound))
    return HL_OFFER_NONE;
  if (can_use_turns && before->path && after->path
      && hl_history_can_take_turns (before->path, after->path))
    return HL_OFFER_TURNS;
  return would_repeats_help (&self->judgement) ? HL_OFFER_REPEATS : HL_OFFER_NONE;
}

/* `outcome` may be NULL. */
static void
add_file_names (GPtrArray *names, GHashTable *seen, const HlOutcome *outcome)
{
  if (!outcome || !outcome->files)
    return;
  for (guint i = 0; i < outcome->files->len; i++)
    {
      char *name = g_array_index (outcome->files, HlOutcomePart, i).name;

      if (g_hash_table_add (seen, name))
        g_ptr_array_add (names, name);
    }
}

static char *
list_written (const HlReportedRun *before, const HlReportedRun *after)
{
  g_autoptr (HlOutcome) old = hl_outcome_new_from_facts (before->facts);
  g_autoptr (HlOutcome) new = hl_outcome_new_from_facts (after->facts);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  add_file_names (names, seen, new);
  add_file_names (names, seen, old);
  if (names->len > 0)
    return hl_check_list_names (names);
  return old && old->files && !old->lacks_files ? NULL : g_strdup (_ ("Not known"));
}

/* Sets the judgement and the verdict, and returns the verdict in a few words. */
static char *
judge (HlReport *self,
       const HlReportedRun *before,
       const HlReportedRun *after,
       const HlComparison *comparison)
{
  HlJudgedMetric metric = hl_find_judged_metric (after->facts);

  if (comparison)
    {
      metric.name = comparison->judged;
      metric.unit = comparison->graphs[HL_AFTER]->unit;
      self->judgement = comparison->run;
    }
  else if (g_strcmp0 (hl_find_judged_metric (before->facts).name, metric.name) == 0)
    {
      self->judgement =
          hl_judge_stored_runs (before->facts, after->facts, metric.unit, metric.is_exact);
    }
  else
    {
      self->verdict = g_strdup (_ ("Measured differently"));
      return g_strdup (self->verdict);
    }
  self->verdict = hl_change_describe (&self->judgement.change, metric.name, metric.unit);
  return hl_change_summarise (&self->judgement.change, metric.name);
}

HlReport *
hl_report_new (const HlReportedRun *before,
               const HlReportedRun *after,
               guint n_after,
               const HlComparison *comparison)
{
  g_autofree char *summary = NULL;
  HlReport *self;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  self = g_new0 (HlReport, 1);
  summary = judge (self, before, after, comparison);
  self->check = check_all (before, after, n_after);
  self->tone = choose_tone (self);
  if (comparison)
    self->offer = choose_offer (self, before, after, comparison->can_use_turns);

  /* Where turns are offered, they are a better remedy than any that the basis would name. */
  if (self->offer == HL_OFFER_TURNS && !self->judgement.took_turns
      && self->judgement.change.doubt != HL_DOUBT_SINGLE_RUNS)
    self->basis = g_strdup ("");
  else
    self->basis = describe_basis (&self->judgement);
  self->functions = comparison ? hl_comparison_describe_functions (comparison) : g_strdup ("");
  if (self->offer != HL_OFFER_NONE)
    self->written = list_written (before, after);
  describe_result (self, summary);
  return self;
}

void
hl_report_free (HlReport *self)
{
  hl_check_clear (&self->check);
  g_free (self->brief);
  g_free (self->verdict);
  g_free (self->basis);
  g_free (self->functions);
  g_free (self->result);
  g_free (self->remarks);
  g_free (self->written);
  g_free (self);
}
