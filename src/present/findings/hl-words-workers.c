/* Words for waiting for workers and child processes. */

#include "present/findings/hl-words-private.h"

char *
hl_describe_longest_waits (const HlPhrases *phrases)
{
  if (!phrases->place)
    return NULL;
  return g_strdup_printf (_ ("The longest waits are in %s."), phrases->place);
}

static void
write_wait_for_workers (const HlPhrases *phrases, HlFindingWords *words)
{
  double part_of_work = phrases->finding->part_of_work;
  g_autofree char *part = hl_phrase_share (part_of_work);

  words->title = g_strdup_printf (
      _ ("%s is threads that wait while others may work, which lowers every other share."),
      phrases->share);
  if (part_of_work > 0)
    /* Translators: a share, and a function */
    words->evidence = g_strdup_printf (_ ("Of the work, %s goes to %s."), part, phrases->place);
  else
    words->evidence = hl_describe_longest_waits (phrases);
  words->advice = _ ("Make the work faster, and the waiting for it shrinks too.");
}

static void
write_wait_for_absent_workers (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup_printf (
      _ ("%s is waiting for workers or child processes that the profile does not hold."),
      phrases->share);
  words->evidence = hl_describe_longest_waits (phrases);
  words->advice = _ ("They may be busy all that time. Record them too: with Hotline, “py-spy "
                     "--subprocesses” or “austin --children”.");
}

const HlWording hl_workers_wordings[] = {
  { .type = HL_FINDING_WAIT_FOR_WORKERS, .kind = "workers", .write = write_wait_for_workers },
  { .type = HL_FINDING_WAIT_FOR_ABSENT_WORKERS,
    .kind = "unseen-time",
    .write = write_wait_for_absent_workers },
  { 0 },
};
