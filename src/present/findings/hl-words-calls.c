/* Words for cheap functions that are called too often. */

#include "present/findings/hl-words-private.h"

#include "analysis/query/hl-name-parts.h"

static void
write_frequent_calls (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlCallFacts *facts = &phrases->finding->calls;
  g_autofree char *callee = hl_dup_short_name (phrases->profile, facts->callee);
  g_autofree char *caller = hl_phrase_place (phrases->profile, facts->busiest_caller);
  g_autofree char *n_calls = hl_present_cost (facts->n_calls, HL_UNIT_COUNT, FALSE);
  g_autofree char *each = hl_present_mean (facts->cost_per_call, phrases->graph->unit, FALSE);

  /* Translators: a share, a function, and a count */
  words->title = g_strdup_printf (_ ("%s goes to %s, which is cheap but is called %s times."),
                                  phrases->share, callee, n_calls);
  if (caller)
    words->evidence =
        /* Translators: a cost, and a function */
        g_strdup_printf (_ ("Each call costs %s. Your busiest caller is %s."), each, caller);
  else
    words->evidence = g_strdup_printf (_ ("Each call costs %s."), each);
  words->advice = _ ("Call it less often: keep results that do not change, let one call do the "
                     "work of many, or inline it.");
}

const HlWording hl_calls_wordings[] = {
  { .type = HL_FINDING_FREQUENT_CALLS, .kind = "calls", .write = write_frequent_calls },
  { 0 },
};
