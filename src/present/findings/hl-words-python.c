/* Words for findings in Python's own terms. */

#include "present/findings/hl-words-private.h"

typedef struct
{
  const char *kind;
  const char *activity; /* to be translated; it completes "27% goes to" */
  const char *advice;   /* to be translated */
} HabitWords;

static const HabitWords habit_words[] = {
  [HL_HABIT_LIST_MEMBERSHIP] = {
    .kind = "list-membership",
    /* Translators: this and the other habits complete "27% goes to %s." */
    .activity = N_ ("testing whether a list or tuple holds a value"),
    .advice = N_ ("“in” compares the items one by one. Keep them in a set, which finds a value at "
                  "once, and make that set outside the loop."),
  },
  [HL_HABIT_LIST_SEARCH] = {
    .kind = "list-search",
    .activity = N_ ("searching a list item by item"),
    .advice = N_ ("In place of index(), keep a dict from each item to its position; in place of "
                  "count(), a collections.Counter; in place of remove(), a set or a dict."),
  },
  [HL_HABIT_LIST_FRONT] = {
    .kind = "list-front",
    .activity = N_ ("adding or removing at the front of a list"),
    .advice = N_ ("That moves all the other items each time. Use a collections.deque, with "
                  "popleft() and appendleft()."),
  },
  [HL_HABIT_LIST_CONVERSION] = {
    .kind = "list-conversion",
    .activity = N_ ("converting a list to an array on every call"),
    .advice = N_ ("If it is the same list each time, convert it once with np.asarray(), before the "
                  "loop. If not, keep the data in an array from the start."),
  },
  [HL_HABIT_ELEMENT_LOOP] = {
    .kind = "element-loop",
    .activity = N_ ("a Python loop over the elements of an array"),
    .advice = N_ ("Work on whole arrays or slices, as in a[1:] - a[:-1], so that NumPy runs the "
                  "loop. If each step needs the last one, loop over a.tolist(), or compile the "
                  "function with Numba."),
  },
  [HL_HABIT_GROWING_ARRAY] = {
    .kind = "grown-in-loop",
    .activity = N_ ("growing an array piece by piece"),
    .advice = N_ ("Each step copies all that came before. Gather the pieces in a list, and join "
                  "them once, after the loop."),
  },
  [HL_HABIT_GROWING_FRAME] = {
    .kind = "grown-in-loop",
    .activity = N_ ("growing a DataFrame or Series piece by piece"),
    .advice = N_ ("Each step copies all that came before. Gather the rows in a list, and call "
                  "pd.DataFrame() or pd.concat() once, after the loop."),
  },
  [HL_HABIT_ROW_BY_ROW] = {
    .kind = "row-by-row",
    .activity = N_ ("walking a DataFrame or Series row by row"),
    .advice = N_ ("Work on whole columns, as in df.a * df.b. If it takes a loop, use itertuples(), "
                  "or take the columns out first with tolist() or to_numpy()."),
  },
  [HL_HABIT_GARBAGE] = {
    .kind = "garbage-collection",
    .activity = N_ ("Python’s garbage collector"),
    .advice = N_ ("It runs as lists, dicts and other objects pile up. Keep fewer of them, as by "
                  "putting numbers in arrays, or call gc.disable() while they are made."),
  },
  [HL_HABIT_IMPORTS] = {
    .kind = "imports",
    .activity = N_ ("importing modules"),
    .advice = N_ ("That outweighs the program’s own work. Import a large package only in the "
                  "function that needs it, or do more work in each start of the program."),
  },
  [HL_HABIT_OTHER_PROGRAMS] = {
    .kind = "other-programs",
    .activity = N_ ("running other programs"),
    .advice = N_ ("Faster Python code will not shorten that. Run them less often, with less to do, "
                  "or several at once."),
  },
};

G_STATIC_ASSERT (G_N_ELEMENTS (habit_words) == HL_N_HABITS);

static const char *
get_habit_kind (const HlFinding *finding)
{
  return habit_words[finding->library.habit].kind;
}

static void
write_habit (const HlPhrases *phrases, HlFindingWords *words)
{
  HlPythonHabit habit = phrases->finding->library.habit;

  words->title = hl_title_library_cost (phrases, _ (habit_words[habit].activity));
  /* Of these the title says all: their entries are the operator, "numpy" and the collector. */
  if (habit != HL_HABIT_LIST_MEMBERSHIP && habit != HL_HABIT_LIST_FRONT
      && habit != HL_HABIT_ELEMENT_LOOP && habit != HL_HABIT_GARBAGE)
    words->evidence = hl_describe_entries (phrases);
  words->advice = _ (habit_words[habit].advice);
}

static void
write_hot_call (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlLibraryFacts *facts = &phrases->finding->library;

  words->title =
      hl_title_library_cost (phrases, facts->n_entries > 0 ? facts->entries[0].name : "");
  words->advice = hl_get_repeated_call_advice ();
}

static void
write_library_threads (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlProfile *profile = phrases->profile;
  const HlLibraryFacts *facts = &phrases->finding->library;
  HlId module = facts->threads.module;
  g_autofree char *library =
      g_path_get_basename (module < profile->n_modules ? profile->modules[module].path : "");
  g_autofree char *share = hl_phrase_share (facts->threads.share);
  const char *callee = facts->n_entries > 0 ? facts->entries[0].name : library;

  if (phrases->place)
    /* Translators: a share, a library, and a place in the source */
    words->title = g_strdup_printf (_ ("%s goes to %s, which is used most by %s."), phrases->share,
                                    library, phrases->place);
  else
    words->title = hl_title_library_cost (phrases, library);
  /* Translators: a function, and a share */
  words->evidence =
      g_strdup_printf (_ ("Of the calls that lead there, %s costs most. The library’s "
                          "own threads take %s, working or spinning between calls."),
                       callee, share);
  words->advice = _ ("Make fewer or smaller calls. If they are small already, try a single thread, "
                     "as with OMP_NUM_THREADS=1.");
}

static void
write_gil (const HlPhrases *phrases, HlFindingWords *words)
{
  g_autofree char *waiting =
      hl_present_mean (phrases->finding->gil.waiting_ns, HL_UNIT_NANOSECONDS, FALSE);

  if (phrases->place)
    /* Translators: a share, and a place in the source */
    words->title = g_strdup_printf (
        _ ("%s runs while other threads wait for the GIL, which is held most by %s."),
        phrases->share, phrases->place);
  else
    words->title =
        g_strdup_printf (_ ("%s runs while other threads wait for the GIL."), phrases->share);
  /* Translators: a length of time */
  words->evidence = g_strdup_printf (
      _ ("Only one thread runs Python code at a time, and the others waited %s in all."), waiting);
  words->advice = _ ("Use processes, as with ProcessPoolExecutor; leave the work to NumPy or other "
                     "code that releases the GIL; or use a free-threaded Python.");
}

static void
write_pickling (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup_printf (_ ("%s goes to pickling data and passing it between processes."),
                                  phrases->share);
  if (phrases->place)
    /* Translators: a place in the source */
    words->evidence = g_strdup_printf (
        _ ("The line that spends most time on the workers and their queues is %s."),
        phrases->place);
  words->advice = _ ("Send less: hand shared data to each worker once, through the pool’s "
                     "initializer or shared memory, and return only what is needed. Send many "
                     "small tasks together, with a larger chunksize.");
}

const HlWording hl_python_wordings[] = {
  { .type = HL_FINDING_PYTHON_HABIT, .get_kind = get_habit_kind, .write = write_habit },
  { .type = HL_FINDING_HOT_PYTHON_CALL, .kind = "hot-function", .write = write_hot_call },
  { .type = HL_FINDING_LIBRARY_THREADS, .kind = "library-threads", .write = write_library_threads },
  { .type = HL_FINDING_GIL, .kind = "gil", .write = write_gil },
  { .type = HL_FINDING_PICKLING, .kind = "pickling", .write = write_pickling },
  { 0 },
};
