/* Joins the verdict on the costs with the check of the results, and chooses the sentences and the
 * offer that go with them. */

#include "run/prove/hl-report.h"

#include <glib/gi18n.h>

#include "present/hl-change-words.h"
#include "present/hl-present.h"
#include "run/prove/hl-report-basis.h"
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
       const HlComparison *comparison,
       double least_effect)
{
  HlJudgedMetric metric = hl_find_judged_metric (after->facts);

  if (comparison)
    {
      metric.name = comparison->judged;
      metric.unit = comparison->graphs[HL_AFTER]->unit;
      self->judgement = comparison->run;
    }
  else if (g_strcmp0 (hl_find_judged_metric (before->facts).name, metric.name) == 0
           || (after->facts->is_made_by_proof && !metric.name))
    {
      self->judgement = hl_judge_stored_runs (before->facts, after->facts, metric.unit,
                                              metric.is_exact, least_effect);
    }
  else
    {
      self->verdict = g_strdup (_ ("Measured differently"));
      return g_strdup (self->verdict);
    }
  self->may_hide_change = hl_report_is_of_load (before->facts, after->facts)
                          && !hl_change_has_direction (&self->judgement.change);
  if (self->may_hide_change && self->judgement.change.verdict == HL_VERDICT_UNCHANGED)
    {
      hl_change_withhold (&self->judgement.change, HL_DOUBT_NONE);
      self->verdict = g_strdup (_ ("No verdict: the figures under load are the same."));
      return g_strdup (_ ("No verdict"));
    }
  self->verdict = hl_change_describe (&self->judgement.change, metric.name, metric.unit);
  return hl_change_summarise (&self->judgement.change, metric.name);
}

static gboolean
is_timed (const HlRunFacts *facts)
{
  return hl_find_judged_metric (facts).unit == HL_UNIT_NANOSECONDS;
}

static HlReport *
make_report (const HlReportedRun *before,
             const HlReportedRun *after,
             guint n_after,
             const HlComparison *comparison,
             double least_effect)
{
  g_autofree char *summary = NULL;
  HlReport *self;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  self = g_new0 (HlReport, 1);
  summary = judge (self, before, after, comparison, least_effect);
  self->check = check_all (before, after, n_after);
  self->tone = choose_tone (self);
  if (n_after == 1 && (comparison ? comparison->can_use_turns : is_timed (after->facts)))
    self->offer =
        hl_offer_find (&self->judgement, before->facts, before->path, after->facts, after->path);

  self->basis =
      hl_report_describe_basis (&self->judgement, &self->offer, before->facts, after->facts);
  self->changed = hl_report_describe_changed (before->facts, after->facts);
  self->functions = comparison ? hl_comparison_describe_functions (comparison) : g_strdup ("");
  if (self->offer.is_in_place)
    self->written = list_written (before, after);
  describe_result (self, summary);
  return self;
}

HlReport *
hl_report_new (const HlReportedRun *before,
               const HlReportedRun *after,
               guint n_after,
               const HlComparison *comparison)
{
  return make_report (before, after, n_after, comparison, HL_LEAST_EFFECT);
}

HlReport *
hl_report_new_for_proof (const HlProof *proof, const HlComparison *comparison, double least_effect)
{
  HlReportedRun before = { .facts = proof->facts[HL_BEFORE], .path = proof->paths[HL_BEFORE] };
  HlReportedRun after = { .facts = proof->facts[HL_AFTER], .path = proof->paths[HL_AFTER] };
  HlReport *self = make_report (&before, &after, 1, comparison, least_effect);

  hl_report_add_quote (self, proof->quote);
  return self;
}

void
hl_report_add_quote (HlReport *self, const char *quote)
{
  g_autofree char *basis = NULL;

  g_return_if_fail (self != NULL);

  if (!quote)
    return;
  basis = self->basis;
  /* Translators: sentences on why a proof gave no verdict, and what the program printed */
  self->basis = g_strdup_printf (_ ("%s (%s)"), basis, quote);
}

void
hl_report_free (HlReport *self)
{
  hl_check_clear (&self->check);
  g_free (self->brief);
  g_free (self->verdict);
  g_free (self->basis);
  g_free (self->changed);
  g_free (self->functions);
  g_free (self->result);
  g_free (self->remarks);
  g_free (self->written);
  g_free (self);
}
