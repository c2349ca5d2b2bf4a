/* Estimates a proof's length from the two runs, or from the turns that they have had. */

#include "run/prove/hl-offer.h"

#include <math.h>

#include "run/prove/hl-turns.h"
#include "run/version/hl-run-version.h"

#define AUTOMATIC_TIME_NS ((gint64) 10000000000)
#define LEAST_LONGER_TIME_NS ((gint64) 60000000000)
#define LONGER_FACTOR 4
/* A proof that the user orders has time for so many pairs. */
#define ORDERED_PAIRS 8
/* A recorder is taken to have slowed a program by this factor at most. */
#define MAX_SLOWDOWN 3

static gint64
estimate_length_ns (const HlRunFacts *facts)
{
  const HlRepeat *typical = hl_run_facts_get_typical (facts);

  return MAX (typical->wall_ns - MAX (typical->overhead_ns, 0), typical->wall_ns / MAX_SLOWDOWN);
}

static gint64
sum_turns_ns (const HlRunFacts *after)
{
  gint64 sum = 0;

  for (guint i = 0; i < MIN (after->turns->len, after->baseline_turns->len); i++)
    sum += g_array_index (after->turns, HlRepeat, i).wall_ns
           + g_array_index (after->baseline_turns, HlRepeat, i).wall_ns;
  return sum;
}

gint64
hl_offer_find_longer_time (const HlRunFacts *after)
{
  return MAX (LEAST_LONGER_TIME_NS, LONGER_FACTOR * sum_turns_ns (after));
}

double
hl_offer_find_visible_change (const HlJudgement *judgement, const HlRunFacts *after)
{
  const HlChange *change = &judgement->measured;
  double margin = log ((change->before + change->high) / change->after);
  double growth =
      (double) hl_offer_find_longer_time (after) / MAX ((double) sum_turns_ns (after), 1);

  return MAX (margin / sqrt (MIN (growth, (double) HL_MAX_PAIRS / after->turns->len)),
              HL_LEAST_EFFECT);
}

static gboolean
can_be_proven (const HlRunFacts *facts, const char *path)
{
  return path && facts->repeats->len > 0 && !facts->is_made_by_proof
         && (hl_run_version_exists (path) || hl_run_version_is_elsewhere (path));
}

/* Whether the user has pressed Run again with nothing changed. */
static gboolean
is_rerun (const HlRunFacts *before, const HlRunFacts *after)
{
  return after->changed && !*after->changed && hl_run_facts_is_baseline_of (before, after)
         && hl_run_config_agrees (before->config, after->config, 0);
}

/* Whether the user would learn nothing from a proof of the same kind as the last. */
static gboolean
needs_unsealing (const HlProofFacts *proof)
{
  HlDoubt doubt = hl_doubt_from_string (proof->doubt);

  return proof->isolation != HL_ISOLATION_SEALED || doubt == HL_DOUBT_NO_SEAL
         || doubt == HL_DOUBT_FAILED || doubt == HL_DOUBT_UNLIKE_SEALED;
}

HlOffer
hl_offer_find (const HlJudgement *judgement,
               const HlRunFacts *before,
               const char *before_path,
               const HlRunFacts *after,
               const char *after_path)
{
  gboolean has_had_proof =
      hl_run_facts_is_baseline_of (before, after) && after->proof.isolation != HL_UNKNOWN;
  HlOffer self = { .kind = HL_OFFER_PROOF };
  gint64 pair_ns;

  if (!can_be_proven (before, before_path) || !can_be_proven (after, after_path)
      || !hl_run_config_has_same_machine (before->config, after->config)
      || hl_run_facts_get_typical (before)->status != hl_run_facts_get_typical (after)->status
      || (judgement->is_proven
          && (judgement->change.doubt != HL_DOUBT_NOISE || after->turns->len >= HL_MAX_PAIRS)))
    return (HlOffer){ .kind = HL_OFFER_NONE };

  pair_ns = estimate_length_ns (before) + estimate_length_ns (after);
  self.is_in_place = has_had_proof && needs_unsealing (&after->proof);
  self.time_ns = MAX (AUTOMATIC_TIME_NS, ORDERED_PAIRS * pair_ns);
  if (judgement->is_proven)
    {
      self.kind = HL_OFFER_LONGER_PROOF;
      self.time_ns = hl_offer_find_longer_time (after);
    }
  else if (!has_had_proof && HL_LEAST_PAIRS * pair_ns <= AUTOMATIC_TIME_NS)
    {
      /* Some programs end with another status than 0 by right, but most have then done no work.
       * A batch job spends the user's allocation. */
      self.is_automatic = !*after->config->slurm && !is_rerun (before, after)
                          && hl_run_facts_get_typical (after)->status == 0;
      self.time_ns = AUTOMATIC_TIME_NS;
    }
  if (self.is_in_place)
    {
      gint64 n_pairs = MAX (self.time_ns / MAX (pair_ns, 1), ORDERED_PAIRS);

      self.max_pairs =
          (guint) MIN (n_pairs, MAX (HL_MAX_UNSEALED_PAIRS, LONGER_FACTOR * after->turns->len));
      self.time_ns = MIN (self.time_ns, MAX (self.max_pairs * pair_ns * 2, AUTOMATIC_TIME_NS));
    }
  return self;
}
