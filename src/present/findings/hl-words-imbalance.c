/* Words for work that threads or processes share unevenly. */

#include "present/findings/hl-words-private.h"

static void
write_imbalance (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlImbalanceFacts *facts = &phrases->finding->imbalance;
  HlUnit unit = phrases->graph->unit;
  g_autofree char *least = hl_present_mean (facts->least_cost, unit, FALSE);
  g_autofree char *mean = hl_present_mean (facts->mean_cost, unit, FALSE);
  g_autofree char *most = hl_present_mean (facts->most_cost, unit, FALSE);

  if (facts->is_among_processes)
    words->title =
        g_strdup_printf (_ ("The processes share the work unevenly in %s."), phrases->place);
  else
    words->title =
        g_strdup_printf (_ ("The threads share the work unevenly in %s."), phrases->place);
  words->evidence =
      /* Translators: a number of threads or processes, and three costs */
      g_strdup_printf (_ ("Among %u, the least does %s there and the most %s; the mean is %s."),
                       facts->n_workers, least, most, mean);
  words->advice = _ ("Split the work into smaller pieces and hand them out on demand, as from a "
                     "queue.");
}

const HlWording hl_imbalance_wordings[] = {
  { .type = HL_FINDING_IMBALANCE, .kind = "imbalance", .write = write_imbalance },
  { 0 },
};
