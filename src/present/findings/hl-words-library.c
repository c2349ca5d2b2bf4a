/* Words for library cost: a row for each purpose, and the sentences that take it in. */

#include "present/findings/hl-words-private.h"

#include "model/hl-profile-traits.h"

/* The parts of the cost at which one caller is said to cause nearly all of it, or most of it. */
#define NEARLY_ALL 0.85
#define MOST 0.5

typedef struct
{
  const char *kind;
  const char *activity;      /* to be translated; it completes "27% goes to" */
  const char *advice;        /* to be translated */
  const char *python_advice; /* to be translated; NULL if the other holds for Python too */
} PurposeWords;

static const PurposeWords purpose_words[] = {
  [HL_PURPOSE_WAITING] = {
    .kind = "waiting",
    /* Translators: this and the other purposes complete "27% goes to %s." */
    .activity = N_ ("waiting"),
    .advice = N_ ("Faster code will not help here. Wait less often, do other work meanwhile, or "
                  "hold locks for less long."),
  },
  [HL_PURPOSE_PROFILER_OVERHEAD] = {
    .kind = "overhead",
    .activity = N_ ("the profiler’s own counting of calls"),
    .advice = N_ ("The program does not spend this time when it runs alone, and small functions "
                  "look costlier than they are. The sampler has no such overhead."),
  },
  [HL_PURPOSE_SYSTEM_CALLS] = {
    .kind = "waiting",
    .activity = N_ ("system calls for files and sockets"),
    .advice = N_ ("Read and write in larger pieces, and open or look up each file only once."),
  },
  [HL_PURPOSE_PARSING] = {
    .kind = "parsing",
    .activity = N_ ("turning text into values"),
    .advice = N_ ("Parse it only once, keep it in binary form, or use a leaner parser, such as "
                  "strtol in place of scanf."),
    .python_advice = N_ ("Parse it only once, read only the parts that are needed, or keep it in a "
                         "binary form, such as Parquet or NumPy’s .npy."),
  },
  [HL_PURPOSE_FORMATTED_OUTPUT] = {
    .kind = "logging",
    .activity = N_ ("formatted output"),
    .advice = N_ ("Write less, or in larger pieces: keep output out of inner loops, and do not "
                  "flush after each line, as std::endl does."),
    .python_advice = N_ ("Keep print() and logging out of inner loops, or join the lines and write "
                         "them at once."),
  },
  [HL_PURPOSE_STREAMS] = {
    .kind = "streams",
    .activity = N_ ("reading and writing through stdio"),
    .advice = N_ ("Move more in each call, give the stream a larger buffer with setvbuf, and open "
                  "each file only once."),
  },
  [HL_PURPOSE_COPYING] = {
    .kind = "copying",
    .activity = N_ ("copying memory"),
    .advice = N_ ("Pass references or pointers in place of copies, reserve room before an array "
                  "grows, and do not shift a whole array to insert one item."),
    .python_advice = N_ ("Copy only the parts that will change, or change them in place. A copy "
                         "that is written out by hand is far faster than deepcopy()."),
  },
  [HL_PURPOSE_ALLOCATION] = {
    .kind = "allocation",
    .activity = N_ ("allocating and freeing memory"),
    .advice = N_ ("Reuse objects and buffers, reserve their size at the start, or allocate many "
                  "at once."),
  },
  [HL_PURPOSE_SORTING] = {
    .kind = "sorting",
    .activity = N_ ("sorting"),
    .advice = N_ ("Sort once rather than after every change, use a heap or a selection if only "
                  "the first few are needed, or make the comparison cheaper."),
  },
  [HL_PURPOSE_LINEAR_SEARCH] = {
    .kind = "searching",
    .activity = N_ ("searching through a list from its start"),
    .advice = N_ ("If the list is searched again and again, keep its items in a hash table or a "
                  "set, or sort it and search by halves."),
  },
  [HL_PURPOSE_STRING_SEARCH] = {
    .kind = "searching",
    .activity = N_ ("comparing strings in a search"),
    .advice = N_ ("If it goes through a list item by item, keep the items in a hash table, or "
                  "sort them and search by halves."),
  },
  [HL_PURPOSE_CONVERSION] = {
    .kind = "conversion",
    .activity = N_ ("converting data from one form to another"),
    .advice = N_ ("Convert once, outside the loop, or keep the data in the form in which it is "
                  "used."),
  },
};

G_STATIC_ASSERT (G_N_ELEMENTS (purpose_words) == HL_N_PURPOSES);

/* In place of the advice above, where that does not fit Java. */
static const char *const java_advice[HL_N_PURPOSES] = {
  [HL_PURPOSE_PARSING] = N_ ("Parse it only once, keep it in binary form, or use a leaner parser, "
                             "such as a BufferedReader in place of a Scanner."),
  [HL_PURPOSE_FORMATTED_OUTPUT] = N_ ("Write less, or in larger pieces: use a BufferedWriter in "
                                      "place of System.out, and a StringBuilder in place of "
                                      "String.format."),
  [HL_PURPOSE_STREAMS] = N_ ("Read and write in larger pieces, and open or look up each file only "
                             "once."),
  [HL_PURPOSE_COPYING] = N_ ("Give lists and builders their size at the start, and do not shift a "
                             "whole array to insert one item."),
  [HL_PURPOSE_ALLOCATION] = N_ ("Make fewer objects, use arrays of primitives in place of boxed "
                                "numbers, or give Java a larger heap with -Xmx."),
  [HL_PURPOSE_LINEAR_SEARCH] = N_ ("If the list is searched again and again, keep its items in a "
                                   "HashSet, or their positions in a HashMap."),
};

static const char *
get_kind (const HlFinding *finding)
{
  return purpose_words[finding->library.purpose].kind;
}

const char *
hl_get_library_advice (HlLibraryPurpose purpose)
{
  return _ (purpose_words[purpose].advice);
}

char *
hl_title_library_cost (const HlPhrases *phrases, const char *activity)
{
  const HlLibraryFacts *facts = &phrases->finding->library;
  const char *share = phrases->share;
  const char *caller = phrases->place;

  if (!caller)
    /* Translators: a share, and a purpose such as "copying memory" */
    return g_strdup_printf (_ ("%s goes to %s."), share, activity);
  if (facts->part_from_place >= NEARLY_ALL)
    /* Translators: a share, a purpose such as "copying memory", and a caller */
    return g_strdup_printf (_ ("%s goes to %s, nearly all from %s."), share, activity, caller);
  if (facts->part_from_place > MOST)
    /* Translators: a share, a purpose, and a caller */
    return g_strdup_printf (_ ("%s goes to %s, mostly from %s."), share, activity, caller);
  /* Translators: a share, a purpose, and a caller */
  return g_strdup_printf (_ ("%s goes to %s, the largest part from %s."), share, activity, caller);
}

char *
hl_describe_entries (const HlPhrases *phrases)
{
  const HlLibraryFacts *facts = &phrases->finding->library;
  g_autoptr (GString) list = g_string_new (NULL);

  if (facts->n_entries == 0)
    return NULL;
  for (guint i = 0; i < facts->n_entries; i++)
    {
      g_autofree char *share = hl_phrase_share (facts->entries[i].share);

      g_string_append_printf (list, "%s%s (%s)", i > 0 ? ", " : "", facts->entries[i].name, share);
    }
  return g_strdup_printf (_ ("It is spent in %s."), list->str);
}

/* The line that starts asyncio's loop gets all the waits of its coroutines. */
static gboolean
is_idle_event_loop (const HlLibraryFacts *facts)
{
  return facts->purpose == HL_PURPOSE_WAITING && facts->is_in_python && facts->n_entries > 0
         && (g_str_equal (facts->entries[0].name, "asyncio.run")
             || g_str_has_suffix (facts->entries[0].name, ".run_until_complete"));
}

static void
write_library_use (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlLibraryFacts *facts = &phrases->finding->library;
  const PurposeWords *purpose = &purpose_words[facts->purpose];
  const char *for_java = java_advice[facts->purpose];

  words->title = hl_title_library_cost (phrases, _ (purpose->activity));
  words->evidence = hl_describe_entries (phrases);
  words->advice = hl_get_library_advice (facts->purpose);
  if (purpose->python_advice && facts->is_in_python)
    words->advice = _ (purpose->python_advice);
  if (is_idle_event_loop (facts))
    words->advice =
        _ ("The profile does not show at which “await” the coroutines wait. Start those that do "
           "not depend on each other together, as with asyncio.gather().");
  if (for_java && hl_profile_has_trait (phrases->profile, HL_TRAIT_SAMPLES_JAVA))
    words->advice = _ (for_java);
}

const HlWording hl_library_wordings[] = {
  { .type = HL_FINDING_LIBRARY_USE, .get_kind = get_kind, .write = write_library_use },
  { 0 },
};
