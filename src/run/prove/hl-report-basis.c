/* Puts the evidence of a judgement, and the facts of a proof, into sentences. */

#include "run/prove/hl-report-basis.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-present.h"
#include "run/check/hl-check.h"
#include "run/prove/hl-turns.h"

char *
hl_report_list_names (const char *const *names)
{
  GPtrArray list = { .pdata = (gpointer *) names, .len = g_strv_length ((GStrv) names) };

  return hl_check_list_names (&list);
}

char *
hl_report_describe_changed (const HlRunFacts *before, const HlRunFacts *after)
{
  gboolean is_same_command = g_str_equal (before->config->program, after->config->program)
                             && g_str_equal (before->config->arguments, after->config->arguments);
  g_autofree char *list = NULL;

  if (!after->changed || !hl_run_facts_is_baseline_of (before, after))
    return g_strdup ("");
  if (!*after->changed)
    return g_strdup (is_same_command ? _ ("No file of the project has changed.") : "");
  list = hl_report_list_names ((const char *const *) after->changed);
  /* Translators: a list of files */
  return g_strdup_printf (_ ("Changed: %s."), list);
}

/* For runs that no proof is offered for. */
static const char *
explain_doubt (const HlJudgement *judgement)
{
  switch (judgement->change.doubt)
    {
    case HL_DOUBT_SINGLE_RUNS:
      return _ ("Repeats of both would decide it.");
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
      return NULL;
    }
}

static void
describe_runs (GString *text, const HlJudgement *judgement, const HlOffer *offer)
{
  const double *load = judgement->allowance.load;
  const HlChange *change = &judgement->change;
  const char *remedy = explain_doubt (judgement);

  if (hl_change_has_direction (change) && judgement->allowance.drift > 0
      && MIN (judgement->n_executions[HL_BEFORE], judgement->n_executions[HL_AFTER]) == 1)
    hl_add_sentence (text, _ ("One side ran only once, so a cold start may be part of this."));
  if (change->doubt == HL_DOUBT_SINGLE_RUNS
      && MAX (load[HL_BEFORE], load[HL_AFTER]) >= HL_DISTURBING_SHARE)
    hl_add_sentence (text, _ ("The machine had other work meanwhile."));
  if (remedy && offer->kind != HL_OFFER_NONE)
    hl_add_sentence (text, _ ("A proof would decide it."));
  else if (remedy)
    hl_add_sentence (text, "%s", remedy);
}

static void
describe_outside (GString *text, const HlJudgement *judgement, const HlProofFacts *proof)
{
  g_autofree char *then = hl_present_mean (judgement->former_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *now = hl_present_mean (judgement->change.before, HL_UNIT_NANOSECONDS, FALSE);

  if (judgement->former_ns > 0)
    hl_add_sentence (
        text,
        /* Translators: two lengths of time */
        _ ("The old version took %s in its own run, and takes %s now: something outside "
           "it has changed, such as data, libraries or the machine’s load."),
        then, now);
  else if (judgement->change.doubt == HL_DOUBT_OUTSIDE && !proof->reason)
    hl_add_sentence (text,
                     _ ("The versions are alike now, but their runs were not. Data, libraries "
                        "or the machine’s load may have changed."));
  if (judgement->change.doubt == HL_DOUBT_OUTSIDE && !proof->reason)
    hl_add_sentence (text, _ ("The next run is compared with this one."));
}

static void
describe_turns (GString *text, const HlJudgement *judgement, const HlProofFacts *proof)
{
  guint n = judgement->n_executions[HL_AFTER];

  if (!judgement->is_proven)
    hl_add_sentence (text,
                     ngettext ("Old and new ran in turns, %u time each.",
                               "Old and new ran in turns, %u times each.", n),
                     n);
  else if (proof->isolation == HL_ISOLATION_SEALED)
    hl_add_sentence (text,
                     ngettext ("Elapsed time of %u sealed turn each, with no recorder.",
                               "Elapsed time of %u sealed turns each, with no recorder.", n),
                     n);
  else
    hl_add_sentence (text,
                     ngettext ("Elapsed time of %u unsealed turn each, with no recorder.",
                               "Elapsed time of %u unsealed turns each, with no recorder.", n),
                     n);
}

static void
describe_resources (GString *text, const HlRunFacts *after)
{
  HlChange processor = hl_judge_turns_by_processor (after);
  HlChange memory = hl_judge_turns_by_memory (after);
  g_autofree char *old_time = hl_present_mean (processor.before, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *new_time = hl_present_mean (processor.after, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *old_peak = hl_present_mean (memory.before, HL_UNIT_BYTES, FALSE);
  g_autofree char *new_peak = hl_present_mean (memory.after, HL_UNIT_BYTES, FALSE);

  if (*old_time && *old_peak)
    /* Translators: two times, and two sizes; each before and after */
    hl_add_sentence (text, _ ("Processor time from %s to %s; peak memory from %s to %s."), old_time,
                     new_time, old_peak, new_peak);
}

static void
describe_noise (GString *text, const HlJudgement *judgement, const HlRunFacts *after)
{
  g_autofree char *time = hl_present_rough_time (hl_offer_find_longer_time (after));

  if (after->turns->len >= HL_MAX_PAIRS)
    {
      hl_add_sentence (text,
                       _ ("They differ by less than they vary; a larger input would show more."));
      return;
    }
  /* Translators: a length of time, and a number */
  hl_add_sentence (
      text,
      _ ("They differ by less than they vary; a proof of %s would show a change of about %.0f%%."),
      time, ceil (100 * hl_offer_find_visible_change (judgement, after)));
}

static void
describe_proof (GString *text, const HlJudgement *judgement, const HlRunFacts *after)
{
  const HlProofFacts *proof = &after->proof;
  g_autofree char *left_behind =
      proof->left_behind ? hl_report_list_names ((const char *const *) proof->left_behind) : NULL;

  if (judgement->change.doubt == HL_DOUBT_NOISE)
    describe_noise (text, judgement, after);
  if (proof->isolation == HL_ISOLATION_COPIED && !hl_change_has_direction (&judgement->change))
    hl_add_sentence (text,
                     _ ("They ran in copies, so a path that is built into the program leads both "
                        "to today’s files."));
  if (proof->was_warmed)
    hl_add_sentence (text, _ ("That leaves out what the command compiles at its first start."));
  describe_resources (text, after);
  if (left_behind)
    /* Translators: a list of files */
    hl_add_sentence (text, _ ("Both started with %s as before the old run."), left_behind);
}

static gboolean
has_failed (const HlRunFacts *facts)
{
  const HlRepeat *typical = hl_run_facts_get_typical (facts);

  return typical && typical->status != 0 && typical->status != HL_UNKNOWN && !facts->interruption
         && !facts->is_made_by_proof;
}

gboolean
hl_report_is_of_load (const HlRunFacts *before, const HlRunFacts *after)
{
  return *before->config->load || *after->config->load;
}

char *
hl_report_describe_basis (const HlJudgement *judgement,
                          const HlOffer *offer,
                          const HlRunFacts *before,
                          const HlRunFacts *after)
{
  const HlRunFacts *proven =
      hl_run_facts_is_baseline_of (before, after) ? after : hl_run_facts_get_none ();
  GString *text = g_string_new (NULL);

  if (has_failed (before) && has_failed (after))
    hl_add_sentence (text, "%s",
                     hl_report_is_of_load (before, after) ? _ ("Both runs failed.")
                                                          : _ ("The program failed in both runs."));
  if (!g_str_equal (before->config->host, after->config->host)
      || !g_str_equal (before->config->slurm, after->config->slurm))
    hl_add_sentence (text, _ ("The runs may have been on different machines."));
  if (!g_str_equal (before->config->load, after->config->load))
    hl_add_sentence (text, _ ("The runs did not have the same load command."));
  else if (hl_report_is_of_load (before, after))
    hl_add_sentence (text, _ ("Elapsed time is the load command’s. If that runs for a fixed time, "
                              "only its own output tells whether the server is faster."));
  if (proven->proof.reason)
    hl_add_sentence (text, "%s", proven->proof.reason);
  if (judgement->took_turns)
    {
      describe_outside (text, judgement, &proven->proof);
      describe_turns (text, judgement, &proven->proof);
    }
  else if (!proven->proof.reason)
    describe_runs (text, judgement, offer);
  if (judgement->is_proven)
    describe_proof (text, judgement, after);
  return g_string_free (text, FALSE);
}
