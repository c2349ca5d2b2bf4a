/* Words for what is slow in R. */

#include "present/findings/hl-words-private.h"

static const char *
advise_on_growth (HlGrowthKind kind)
{
  if (kind == HL_GROWTH_ROWS)
    return _ ("Keep the rows in a list, and join them once after the loop with do.call(rbind, …). "
              "Faster still, fill a vector for each column, and call data.frame() once.");
  if (kind == HL_GROWTH_COLUMNS)
    return _ ("Keep the columns in a list, and join them once after the loop with "
              "do.call(cbind, …). Or fill a matrix that has its full size.");
  return _ ("Make it at its full length with numeric(n) or vector(\"list\", n), and assign to its "
            "elements. Or let vapply() or lapply() make it.");
}

static void
write_grown_in_loop (const HlPhrases *phrases, HlFindingWords *words)
{
  /* Translators: a share, a variable, and a place in the source */
  words->title = g_strdup_printf (_ ("%s goes to growing “%s” in a loop: %s."), phrases->share,
                                  phrases->finding->quotation, phrases->place);
  if (phrases->finding->growth == HL_GROWTH_ROWS)
    words->evidence =
        g_strdup (_ ("Each row is made by itself, and adding it copies all the others."));
  else
    words->evidence = g_strdup (_ ("Each addition copies all that it holds so far."));
  words->advice = advise_on_growth (phrases->finding->growth);
}

const HlWording hl_r_wordings[] = {
  { .type = HL_FINDING_GROWN_IN_LOOP, .kind = "grown-in-loop", .write = write_grown_in_loop },
  { 0 },
};
