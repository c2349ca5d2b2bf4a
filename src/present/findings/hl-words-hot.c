/* Words for cost that gathers in one line or function. */

#include "present/findings/hl-words-private.h"

#include "analysis/query/hl-name-parts.h"

const char *
hl_get_repeated_call_advice (void)
{
  return _ ("If a call is repeated, move it out of the loop, keep its result, or do more in each "
            "call. If not, see what the library spends it on.");
}

static const char *
advise_on_hot_code (const HlPhrases *phrases)
{
  if (phrases->graph->unit == HL_UNIT_BYTES)
    return _ ("Keep less data at once, in smaller types, or let go of it sooner.");
  if (phrases->finding->hot.is_mostly_library_calls)
    return hl_get_repeated_call_advice ();
  return _ ("Look first for a way to get there less often, such as a better algorithm or an "
            "earlier exit. Only then make the code itself cheaper.");
}

static char *
describe_library_calls (const HlPhrases *phrases)
{
  const HlFinding *finding = phrases->finding;
  const char *callee = finding->hot.costliest_callee;

  if (!callee)
    return g_strdup (_ ("That includes its library calls."));
  if (finding->type == HL_FINDING_HOT_LINE)
    /* Translators: a function */
    return g_strdup_printf (_ ("That includes its library calls, of which %s costs most."), callee);
  /* Translators: a function */
  return g_strdup_printf (_ ("Of those calls, %s costs most."), callee);
}

static void
write_hot_line (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlHotCodeFacts *facts = &phrases->finding->hot;
  g_autofree char *self_share = hl_phrase_share (facts->self_share);

  /* Translators: a share, and a place in the source */
  words->title = g_strdup_printf (_ ("%s goes to one line: %s."), phrases->share, phrases->place);
  if (facts->includes_library_calls)
    words->evidence = describe_library_calls (phrases);
  else
    words->evidence = g_strdup_printf (_ ("The function’s own code takes %s in all."), self_share);
  words->advice = advise_on_hot_code (phrases);
}

/* Whether the graph's rows are modules, files or classes, and so must not be called functions. */
static gboolean
is_grouped (const HlQuery *query)
{
  for (GStrv transform = query->transforms; transform && *transform; transform++)
    if (g_str_has_prefix (*transform, "group:"))
      return TRUE;
  return FALSE;
}

static char *
make_function_title (const HlPhrases *phrases, gboolean includes_library_calls)
{
  g_autofree char *name = hl_dup_short_name (phrases->profile, phrases->finding->place.function);

  if (includes_library_calls)
    /* Translators: a share, and a function */
    return g_strdup_printf (_ ("%s goes to %s and the library calls that it makes."),
                            phrases->share, name);
  if (is_grouped (phrases->graph->query))
    return g_strdup_printf (_ ("%s goes to %s."), phrases->share, name);
  /* Translators: a share, and a function */
  return g_strdup_printf (_ ("%s goes to one function: %s."), phrases->share, name);
}

/* A sentence on the lines of a function that has no single hot one, or NULL. */
static char *
describe_lines (const HlPhrases *phrases)
{
  const HlFinding *finding = phrases->finding;
  g_autofree char *file = NULL;
  g_autofree char *share = NULL;

  if (finding->hot.lacks_debug_information)
    return g_strdup (_ ("Its lines would show if it were built with -g."));
  if (finding->hot.line_share == 0)
    return NULL;
  file = g_path_get_basename (phrases->profile->files[finding->place.file]);
  share = hl_phrase_share (finding->hot.line_share);
  /* Translators: a file, a line's number, and a share */
  return g_strdup_printf (_ ("Its costliest line is %s:%u, with %s."), file, finding->place.line,
                          share);
}

static void
write_hot_function (const HlPhrases *phrases, HlFindingWords *words)
{
  gboolean includes_library_calls = phrases->finding->hot.includes_library_calls;
  g_autofree char *on_cost = includes_library_calls ? describe_library_calls (phrases)
                                                    : g_strdup (_ ("That is its self cost."));
  g_autofree char *on_lines = describe_lines (phrases);

  words->title = make_function_title (phrases, includes_library_calls);
  words->evidence = g_strjoin (" ", on_cost, on_lines, NULL);
  words->advice = advise_on_hot_code (phrases);
}

static void
write_hot_library_function (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = make_function_title (phrases, FALSE);
  if (phrases->graph->origins[phrases->finding->place.function] == HL_ORIGIN_KERNEL)
    words->evidence = g_strdup (_ ("It is part of the kernel."));
  else
    words->evidence =
        g_strdup (_ ("It seems to be part of a library, or of an installed program."));
  words->advice = _ ("Look among its callers for the work that leads there.");
}

const HlWording hl_hot_wordings[] = {
  { .type = HL_FINDING_HOT_LINE, .kind = "hot-line", .write = write_hot_line },
  { .type = HL_FINDING_HOT_FUNCTION, .kind = "hot-function", .write = write_hot_function },
  { .type = HL_FINDING_HOT_LIBRARY_FUNCTION,
    .kind = "hot-function",
    .write = write_hot_library_function },
  { 0 },
};
