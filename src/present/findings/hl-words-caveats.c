/* Words for the reasons to doubt a profile. */

#include "present/findings/hl-words-private.h"

#include "model/hl-profile-traits.h"

static void
write_few_samples (const HlPhrases *phrases, HlFindingWords *words)
{
  guint n = phrases->finding->n_samples;

  words->title = g_strdup_printf (
      ngettext ("The profile has only %u sample.", "The profile has only %u samples.", n), n);
  words->evidence =
      g_strdup_printf (_ ("Any share may be off by %s of the whole."), phrases->share);
  words->advice = _ ("Give the program more to do, or record for longer.");
}

static void
write_broken_stacks (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlLackFacts *lack = &phrases->finding->lack;
  const char *module = hl_profile_get_module_name (phrases->profile, lack->function);
  /* Translators: a program or a library, in which stacks end */
  g_autofree char *end =
      module ? g_strdup_printf (_ ("The largest part ends in %s."), module) : NULL;

  words->title = g_strdup_printf (_ ("%s is in stacks that end early."), phrases->share);
  words->evidence = g_strjoin (
      " ", _ ("Self costs are right, but the totals of outer callers are too low."), end, NULL);
  if (hl_profile_has_trait (phrases->profile, HL_TRAIT_SAMPLES_JAVA))
    words->advice = _ ("Record with -XX:FlightRecorderOptions=stackdepth=2048, which is the most "
                       "that Java allows.");
  else if (g_strcmp0 (phrases->profile->format, "sampler") != 0)
    words->advice = _ ("Record with the sampler or with “perf record --call-graph dwarf,32768”, or "
                       "build everything with -fno-omit-frame-pointer.");
  else if (lack->needs_debug_build)
    words->advice = _ ("Build the code in which they end with -g or -fno-omit-frame-pointer.");
  else
    words->advice = _ ("The code in which they end may lack unwind tables. If it comes from a "
                       "package, that package’s debug symbols may have them.");
}

/* How to get a name for a function that has none. */
static const char *
advise_on_symbols (const HlProfile *profile, const HlLackFacts *lack)
{
  HlId id = profile->functions[lack->function].module;
  const HlModule *module = id == HL_NONE ? NULL : &profile->modules[id];

  if (module && module->is_kernel)
    return _ ("The kernel’s names must be read on the machine that was recorded, by a user who may "
              "see the addresses in /proc/kallsyms.");
  if (lack->is_generated)
    return _ ("Such code has names only if its compiler writes a map for perf. Without one, go by "
              "its callers.");
  if (!module || module->state == HL_MODULE_UNCHECKED)
    return _ ("Record it again where the symbols of that code are at hand.");
  if (module->state == HL_MODULE_MISSING || module->state == HL_MODULE_MISMATCHED)
    return _ ("The file that ran is not here. Give a copy under Symbols in the main menu, or with "
              "--binaries.");
  if (!lack->needs_debug_build)
    return _ ("Install the debug symbols of its package.");
  return _ ("Build it with -g and do not strip it, or install its debug symbols.");
}

static void
write_missing_symbols (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlLackFacts *lack = &phrases->finding->lack;
  const char *module = hl_profile_get_module_name (phrases->profile, lack->function);

  words->title = g_strdup_printf (_ ("%s is in code without names."), phrases->share);
  if (lack->is_generated)
    words->evidence = g_strdup (_ ("The largest part was compiled while the program ran."));
  else if (module)
    words->evidence = g_strdup_printf (_ ("The largest part is in %s."), module);
  words->advice = advise_on_symbols (phrases->profile, lack);
}

static void
write_unplaced_cost (const HlPhrases *phrases, HlFindingWords *words)
{
  const char *name = phrases->profile->functions[phrases->finding->artificial_function].name;

  if (g_str_equal (name, HL_UNSAMPLED_KERNEL))
    {
      words->title = g_strdup_printf (_ ("%s is spent in the kernel, which perf did not sample."),
                                      phrases->share);
      words->advice =
          _ ("Record with the sampler, which gives that time to the calls that cause it.");
      return;
    }
  words->title = g_strdup_printf (_ ("%s could not be placed in any function."), phrases->share);
  /* Translators: the name of a row, such as "(no stack)" */
  words->evidence = g_strdup_printf (_ ("It is listed as %s."), name);
  words->advice = _ ("Any function may cost more than it seems to.");
}

static void
write_process_exit (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup_printf (_ ("%s goes to ending processes."), phrases->share);
  words->evidence = g_strdup (
      _ ("After a process’s last instruction, the kernel frees its memory and closes its files."));
  words->advice = _ ("Touch less memory, use huge pages, or start fewer processes.");
}

static void
write_overlap (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlCallGraph *graph = phrases->graph;
  g_autofree char *least = hl_present_brief (phrases->finding->least_total, graph->unit, FALSE);
  g_autofree char *most = hl_present_brief (graph->total, graph->unit, FALSE);

  words->title = g_strdup_printf (_ ("Up to %s of the sum may be counted twice."), phrases->share);
  /* Translators: two lengths of time */
  words->evidence = g_strdup_printf (_ ("The file does not say which timed function calls which. "
                                        "Together they took between %s and %s."),
                                     least, most);
  words->advice =
      _ ("Keep the source beside the file, and mark the function that calls the others too.");
}

static void
write_unoptimised (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup (_ ("The program was built without optimisation."));
  words->evidence = g_strdup_printf (
      _ ("%s is spent in its own code, where the compiler would remove much of the cost."),
      phrases->share);
  words->advice = _ ("Build it with -O2 before you change any code.");
}

const HlWording hl_caveats_wordings[] = {
  { .type = HL_FINDING_FEW_SAMPLES, .kind = "few-samples", .write = write_few_samples },
  { .type = HL_FINDING_BROKEN_STACKS, .kind = "broken-stacks", .write = write_broken_stacks },
  { .type = HL_FINDING_MISSING_SYMBOLS, .kind = "missing-symbols", .write = write_missing_symbols },
  { .type = HL_FINDING_UNPLACED_COST, .kind = "unplaced", .write = write_unplaced_cost },
  { .type = HL_FINDING_PROCESS_EXIT, .kind = "process-exit", .write = write_process_exit },
  { .type = HL_FINDING_OVERLAP, .kind = "overlap", .write = write_overlap },
  { .type = HL_FINDING_UNOPTIMISED, .kind = "unoptimised", .write = write_unoptimised },
  { 0 },
};
