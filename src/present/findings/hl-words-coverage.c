/* Words for the part of a run that its recorder missed. */

#include "present/findings/hl-words-private.h"

#include "model/hl-profile-traits.h"

static const char *
advise_on_recorder (const HlProfile *profile)
{
  if (hl_profile_has_trait (profile, HL_TRAIT_RUNS_R))
    return _ ("Rprof sees neither waiting nor programs other than R. Put system.time() around the "
              "calls that sleep, read, download or start a program.");
  if (hl_profile_has_trait (profile, HL_TRAIT_SAMPLES_EXECUTABLE_ONLY))
    return _ ("Record with the sampler, which also sees waiting, shared libraries and other "
              "processes.");
  if (hl_profile_has_trait (profile, HL_TRAIT_SAMPLES_RUNNING_THREADS))
    return _ ("Record with the sampler, which also sees waiting and the time of system calls.");
  if (hl_profile_has_trait (profile, HL_TRAIT_SAMPLES_JAVA))
    return _ ("See the metrics “blocked” and “samples:native” for waiting. Flight Recorder samples "
              "less often on a busy machine, and before Java 25 it misses built-in routines, such "
              "as the copying of arrays.");
  if (hl_profile_has_trait (profile, HL_TRAIT_MEASURES_WAITING))
    return _ ("If recording was paused, leave it on to see the rest.");
  return _ ("Record with the sampler, which sees the whole run.");
}

static void
write_missed_time (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlCoverageFacts *facts = &phrases->finding->coverage;
  g_autofree char *seen = hl_present_mean (facts->seen_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *run = hl_present_mean (facts->run_ns, HL_UNIT_NANOSECONDS, FALSE);

  if (facts->is_processor_time)
    words->title = g_strdup_printf (_ ("The recorder missed %s of the server’s processor time."),
                                    phrases->share);
  else
    words->title = g_strdup_printf (_ ("The recorder missed %s of the run."), phrases->share);
  /* Translators: two lengths of time */
  words->evidence = g_strdup_printf (_ ("It saw %s of %s."), seen, run);
  words->advice = advise_on_recorder (phrases->graph->original);
}

const HlWording hl_coverage_wordings[] = {
  { .type = HL_FINDING_MISSED_TIME, .kind = "unseen-time", .write = write_missed_time },
  { 0 },
};
