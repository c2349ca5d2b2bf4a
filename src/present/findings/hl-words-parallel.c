/* Words for locks, MPI and OpenMP. Each piece of advice is in the terms of the model in use. */

#include "present/findings/hl-words-private.h"

#include "present/hl-query-words.h"

/* Locks */

static char *
describe_waiters (const HlPhrases *phrases)
{
  const HlLockFacts *facts = &phrases->finding->lock;
  g_autofree char *waiter = hl_phrase_place (phrases->profile, facts->waiter);
  g_autofree char *part = hl_phrase_share (facts->holders_part);
  GString *text = g_string_new (NULL);

  if (waiter)
    hl_add_sentence (text,
                     ngettext ("%u thread waits for it in %s.", "%u threads wait for it in %s.",
                               facts->n_waiters),
                     facts->n_waiters, waiter);
  if (facts->holders_part > 0)
    hl_add_sentence (text, _ ("That function holds it for %s of the waiting."), part);
  else
    hl_add_sentence (text, _ ("No one function was seen to hold it for long."));
  if (facts->is_holder_guessed && facts->holders_part > 0)
    hl_add_sentence (text, _ ("The lock names no holder, so that is a guess from what ran "
                              "meanwhile."));
  return g_string_free (text, FALSE);
}

static void
write_lock (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlLockFacts *facts = &phrases->finding->lock;

  if (facts->holders_part == 0)
    words->title = g_strdup_printf (_ ("%s of the run waits for a lock."), phrases->share);
  else if (facts->is_holder_guessed)
    /* Translators: a share, and a place in the source */
    words->title =
        g_strdup_printf (_ ("%s of the run waits for a lock that seems to be held in %s."),
                         phrases->share, phrases->place);
  else
    /* Translators: a share, and a place in the source */
    words->title = g_strdup_printf (_ ("%s of the run waits for a lock that is held in %s."),
                                    phrases->share, phrases->place);
  words->evidence = describe_waiters (phrases);
  if (facts->holders_part == 0)
    words->advice =
        _ ("Take the lock less often, as by adding each thread’s results once, and let go of it "
           "before anything that waits.");
  else if (facts->is_holder_blocked)
    words->advice = _ ("The holder itself waits. Let go of the lock before it sleeps, reads or "
                       "writes.");
  else
    words->advice = _ ("Do that work before taking the lock, or give each part of the data a lock "
                       "of its own.");
}

/* MPI */

static char *
describe_computing (const HlPhrases *phrases)
{
  const HlRankFacts *facts = &phrases->finding->ranks;
  g_autofree char *busiest = hl_dup_process_name (&facts->busiest);
  g_autofree char *least = hl_present_mean (facts->least_computing, facts->unit, FALSE);
  g_autofree char *mean = hl_present_mean (facts->mean_computing, facts->unit, FALSE);
  g_autofree char *most = hl_present_mean (facts->most_computing, facts->unit, FALSE);

  /* Translators: a name such as "Rank 3", a time, a number, and two more times */
  return g_strdup_printf (
      _ ("%s has %s outside MPI; among %u ranks, the mean is %s and the least %s."), busiest, most,
      facts->n_ranks, mean, least);
}

static const char *
advise_on_call (const char *call)
{
  static const char *const collectives[] = { "MPI_All*",    "MPI_Bcast*",   "MPI_Reduce*",
                                             "MPI_Gather*", "MPI_Scatter*", "MPI_*scan" };

  if (g_strcmp0 (call, "MPI_Barrier") == 0)
    return _ ("Check that the barrier is needed: other calls wait for their data by themselves.");
  if (call && g_str_has_prefix (call, "MPI_File"))
    return _ ("Read and write less often, in larger pieces, with the collective calls.");
  for (guint i = 0; call && i < G_N_ELEMENTS (collectives); i++)
    if (g_pattern_match_simple (collectives[i], call))
      return _ ("Make fewer collective calls, with several values in each, or compute while a "
                "non-blocking one runs.");
  return _ ("Send fewer, larger messages, and compute while they travel, with MPI_Isend and "
            "MPI_Irecv. Or give each rank more work.");
}

static void
write_mpi (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlFinding *finding = phrases->finding;
  const HlRankFacts *facts = &finding->ranks;
  gboolean is_uneven = facts->uneven_part >= 0.5;
  gboolean is_late = facts->late_part >= 0.5;
  g_autofree char *part = hl_phrase_share (facts->places_part);
  g_autofree char *computing = describe_computing (phrases);
  GString *text = g_string_new (NULL);

  if (finding->quotation && phrases->place)
    /* Translators: a share, a function of MPI, and a place in the source */
    words->title =
        g_strdup_printf (_ ("The ranks spend %s of their time in MPI, most in %s from %s."),
                         phrases->share, finding->quotation, phrases->place);
  else
    words->title = g_strdup_printf (_ ("The ranks spend %s of their time in MPI."), phrases->share);
  if (finding->quotation && phrases->place)
    hl_add_sentence (text, _ ("That call has %s of it."), part);
  if (is_uneven)
    hl_add_sentence (text, _ ("Most of it is waiting for ranks that have more to do."));
  else if (is_late)
    hl_add_sentence (text, _ ("Most of it is waiting for a rank that is still computing."));
  if (facts->n_ranks > 1)
    hl_add_sentence (text, "%s", computing);
  words->evidence = g_string_free (text, text->len == 0);
  if (is_uneven)
    words->advice =
        _ ("Even out the work between the ranks first. A faster call would only wait longer.");
  else if (is_late)
    words->advice =
        _ ("The ranks take turns at being last, or work one after another. Even out each "
           "step, or let them work at the same time. A faster call would only wait longer.");
  else
    words->advice = advise_on_call (finding->quotation);
}

static void
write_mpi_start (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup_printf (_ ("%s goes to starting and ending MPI."), phrases->share);
  words->advice = _ ("That time is the same for any size of problem. Profile a longer run.");
}

static void
write_uneven_ranks (const HlPhrases *phrases, HlFindingWords *words)
{
  if (phrases->place)
    words->title = g_strdup_printf (_ ("The ranks share the work unevenly in %s."), phrases->place);
  else
    words->title = g_strdup (_ ("The ranks share the work unevenly."));
  words->evidence = describe_computing (phrases);
  words->advice = _ ("Divide the data so that each rank gets the same work, which need not be the "
                     "same number of items. If the work is equal, see whether that rank’s core or "
                     "node is shared.");
}

static void
write_serial_rank (const HlPhrases *phrases, HlFindingWords *words)
{
  if (phrases->place)
    words->title =
        g_strdup_printf (_ ("One rank works alone in %s, while the others wait."), phrases->place);
  else
    words->title = g_strdup (_ ("One rank works alone, while the others wait."));
  words->evidence = describe_computing (phrases);
  words->advice = _ ("More ranks will not shorten that part. Let each rank do its share of it, or "
                     "read and write its own part of a file with MPI-IO.");
}

/* OpenMP */

static char *
describe_region (const HlPhrases *phrases)
{
  const HlTeamFacts *facts = &phrases->finding->team;
  g_autofree char *least = hl_present_mean (facts->least_work, facts->unit, FALSE);
  g_autofree char *mean = hl_present_mean (facts->mean_work, facts->unit, FALSE);
  g_autofree char *most = hl_present_mean (facts->most_work, facts->unit, FALSE);
  g_autofree char *part = hl_phrase_share (facts->places_part);
  GString *text = g_string_new (NULL);

  hl_add_sentence (text, _ ("Among %u, the least does %s there and the most %s; the mean is %s."),
                   facts->n_threads, least, most, mean);
  if (facts->places_part < 0.9)
    /* Translators: a share, and the number of parallel regions, which is at least 2 */
    hl_add_sentence (text, _ ("That region has %s of the loss in all %u regions."), part,
                     facts->n_regions);
  return g_string_free (text, FALSE);
}

static const char *
get_task_advice (void)
{
  return _ (
      "If the tasks are tiny, make fewer and larger ones, as with a cut-off. If one thread makes "
      "them too slowly, move its work into the tasks.");
}

static void
write_uneven_region (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup_printf (_ ("The threads share the work unevenly in %s."), phrases->place);
  words->evidence = describe_region (phrases);
  words->advice = phrases->finding->team.has_tasks
                      ? get_task_advice ()
                      : _ ("In a loop, hand the iterations out on demand, with schedule(dynamic) "
                           "or schedule(guided). "
                           "With sections or single, split the longest piece.");
}

static void
write_barriers (const HlPhrases *phrases, HlFindingWords *words)
{
  /* Translators: a share, and a place in the source */
  words->title =
      g_strdup_printf (_ ("The threads wait at barriers for %s of the time, most in %s."),
                       phrases->share, phrases->place);
  words->evidence = describe_region (phrases);
  if (phrases->finding->team.has_tasks)
    words->advice = get_task_advice ();
  else
    words->advice = _ ("If the regions are short, join them, or add nowait where a loop does not "
                       "need the one before. If they are long, see under Waits what keeps one "
                       "thread busy alone, such as a single or an uneven loop.");
}

static void
write_serial_thread (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlTeamFacts *facts = &phrases->finding->team;
  g_autofree char *share = hl_phrase_share (facts->serial_share);
  g_autofree char *part = hl_phrase_share (facts->places_part);

  if (phrases->place)
    {
      /* Translators: a share, and a place in the source */
      words->title =
          g_strdup_printf (_ ("%s of the run is serial, most in %s."), share, phrases->place);
      words->evidence = g_strdup_printf (
          /* Translators: a number of threads, which is at least 2, and a share */
          _ ("Only one of %u threads works then. That function has %s of it."), facts->n_threads,
          part);
    }
  else
    words->title = g_strdup_printf (_ ("%s of the run is serial."), share);
  words->advice = _ ("More threads will not shorten that part. Put its loops into parallel "
                     "regions, or make it cheaper.");
}

static void
write_crowding (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlCrowdingFacts *facts = &phrases->finding->crowding;
  g_autofree char *queued = hl_phrase_share (facts->queued_part);

  if (facts->is_mpi)
    words->title =
        g_strdup_printf (_ ("The ranks lacked cores, and so waited for each other for %s "
                            "of the time."),
                         phrases->share);
  else
    words->title =
        g_strdup_printf (_ ("The threads lacked cores, and so waited for each other for %s "
                            "of the time."),
                         phrases->share);
  words->evidence =
      g_strdup_printf (_ ("They were ready, but without a core, for %s of the run."), queued);
  words->advice =
      _ ("Start no more of them than there are free cores, and record again. Until then, "
         "their waiting says little about the program.");
}

static void
write_guessed_path (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup_printf (_ ("%s of the critical path is guessed."), phrases->share);
  words->advice = _ ("Another thread was busy with other code then, and may be what the run waited "
                     "for. The metric “cpu” has the work of all threads.");
}

const HlWording hl_parallel_wordings[] = {
  { .type = HL_FINDING_LOCK, .kind = "lock", .write = write_lock },
  { .type = HL_FINDING_MPI, .kind = "mpi", .write = write_mpi },
  { .type = HL_FINDING_MPI_START, .kind = "mpi", .write = write_mpi_start },
  { .type = HL_FINDING_UNEVEN_RANKS, .kind = "imbalance", .write = write_uneven_ranks },
  { .type = HL_FINDING_SERIAL_RANK, .kind = "serial", .write = write_serial_rank },
  { .type = HL_FINDING_UNEVEN_REGION, .kind = "imbalance", .write = write_uneven_region },
  { .type = HL_FINDING_BARRIERS, .kind = "imbalance", .write = write_barriers },
  { .type = HL_FINDING_SERIAL_THREAD, .kind = "serial", .write = write_serial_thread },
  { .type = HL_FINDING_CROWDING, .kind = "crowded", .write = write_crowding },
  { .type = HL_FINDING_GUESSED_PATH, .kind = "guessed-path", .write = write_guessed_path },
  { 0 },
};
