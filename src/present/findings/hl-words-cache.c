/* Words for time that is lost to cache misses. */

#include "present/findings/hl-words-private.h"

static void
write_cache_misses (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlCacheFacts *facts = &phrases->finding->cache;

  /* Translators: a share, and a function */
  words->title = g_strdup_printf (_ ("An estimated %s of the time goes to cache misses in %s."),
                                  phrases->share, phrases->place);
  words->evidence = g_strdup_printf (
      /* Translators: two numbers of processor cycles */
      _ ("The estimate takes %d cycles for a miss of the first cache, and %d for one of the last."),
      facts->first_level_cycles, facts->last_level_cycles);
  words->advice = _ ("Go through memory in the order in which it is laid out, work on blocks that "
                     "fit in the cache, or make the data smaller.");
}

const HlWording hl_cache_wordings[] = {
  { .type = HL_FINDING_CACHE_MISSES, .kind = "cache", .write = write_cache_misses },
  { 0 },
};
