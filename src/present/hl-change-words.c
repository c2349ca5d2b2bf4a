/* Chooses the words for verdicts that analysis has reached. Nothing is judged here. */

#include "present/hl-change-words.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/query/hl-name-parts.h"
#include "model/hl-metric.h"
#include "present/hl-present.h"

#define MAX_NAMED_FUNCTIONS 3
#define INFLATED_FACTOR 1.2

static char *
present_percentage (double share, gboolean is_signed)
{
  double percent = 100 * (is_signed ? share : fabs (share));
  /* A saving of nearly all must not read as all. */
  int decimals = fabs (percent) < 9.95 || (share < -0.99 && share > -1) ? 1 : 0;
  const char *sign = percent < 0 ? "−" : "+";

  /* Translators: a percentage, after its sign if it has one */
  return g_strdup_printf (_ ("%s%.*f%%"), is_signed ? sign : "", decimals, fabs (percent));
}

static gboolean
counts_instructions (const char *metric)
{
  /* perf's "instructions:u" and the like are all just "instructions" in a headline. */
  return hl_metric_get_role (&(HlMetric){ .name = metric }) == HL_ROLE_SIMULATED_INSTRUCTIONS
         || g_str_has_prefix (metric, "instructions");
}

static char *
name_direction (const HlChange *self, const char *metric)
{
  gboolean is_less = self->after < self->before;
  double least = is_less ? self->high : self->low;
  g_autofree char *percentage = present_percentage (
      (self->is_lower_bound ? least : self->after - self->before) / self->before, FALSE);
  /* Translators: a percentage, which goes on as in "At least 40% faster" */
  g_autofree char *size =
      g_strdup_printf (self->is_lower_bound ? _ ("At least %s") : "%s", percentage);

  if (self->before == 0 || self->after == 0)
    return g_strdup (is_less ? _ ("Gone") : _ ("New"));
  if (!metric)
    return g_strdup_printf (is_less ? _ ("%s faster") : _ ("%s slower"), size);
  if (counts_instructions (metric))
    return g_strdup_printf (is_less ? _ ("%s fewer instructions") : _ ("%s more instructions"),
                            size);
  /* Translators: a percentage, and the name of a counted event, as in "5% fewer D1mr" */
  return g_strdup_printf (is_less ? _ ("%s fewer %s") : _ ("%s more %s"), size, metric);
}

char *
hl_change_summarise (const HlChange *self, const char *metric)
{
  g_autofree char *size = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  if (self->verdict == HL_VERDICT_UNCHANGED)
    return g_strdup (_ ("No change"));
  if (self->verdict != HL_VERDICT_INCONCLUSIVE)
    return name_direction (self, metric);
  if (self->doubt == HL_DOUBT_LOAD || self->doubt == HL_DOUBT_RECORDER || hl_change_is_void (self))
    return g_strdup (_ ("No verdict"));
  if (!isnan (self->low) || self->before == 0)
    return g_strdup (_ ("No clear change"));
  size = present_percentage (self->after / self->before - 1, TRUE);
  return g_strdup_printf (_ ("%s, unconfirmed"), size);
}

char *
hl_change_describe (const HlChange *self, const char *metric, HlUnit unit)
{
  g_autofree char *summary = NULL;
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  g_autofree char *low = NULL;
  g_autofree char *high = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  summary = hl_change_summarise (self, metric);
  before = hl_present_mean (self->before, unit, FALSE);
  after = hl_present_mean (self->after, unit, FALSE);
  low = present_percentage (MAX (self->low / self->before, -1), TRUE);
  high = present_percentage (self->high / self->before, TRUE);
  if (self->doubt == HL_DOUBT_OPEN_ENDED)
    return g_strdup (
        _ ("No verdict: without a load command, an attached run has no set amount of work."));
  if (self->doubt == HL_DOUBT_PARTIAL)
    return g_strdup (_ ("No verdict: one of the profiles is partial."));
  if (self->doubt == HL_DOUBT_UNLIKE_REPEATS)
    return g_strdup (
        _ ("No verdict: one of the programs did other work when it was started again."));
  if (self->doubt == HL_DOUBT_OUTSIDE)
    return g_strdup (_ ("No verdict: something outside the program has changed its speed."));
  if (self->doubt == HL_DOUBT_UNBUILT)
    return g_strdup (_ ("No verdict: the change may not have been built."));
  if (self->doubt == HL_DOUBT_NO_SEAL)
    return g_strdup (_ ("No verdict: the proof cannot be sealed here."));
  if (self->doubt == HL_DOUBT_FAILED)
    return g_strdup (_ ("No verdict: the program failed."));
  if (self->doubt == HL_DOUBT_UNLIKE_SEALED)
    return g_strdup (_ ("No verdict: the program does something else when it is sealed."));
  if (self->doubt == HL_DOUBT_LOAD)
    return g_strdup_printf (
        /* Translators: the costs before and after */
        _ ("No verdict: from %s to %s, but other work on the machine can explain that."), before,
        after);
  if (self->doubt == HL_DOUBT_RECORDER)
    return g_strdup_printf (
        /* Translators: the costs before and after */
        _ ("No verdict: from %s to %s, but the recorder’s own cost can explain that."), before,
        after);
  if (self->is_lower_bound)
    /* Translators: a verdict, and the costs before and after */
    return g_strdup_printf (_ ("%s: from %s to %s as measured."), summary, before, after);
  if (isnan (self->low))
    return g_strdup_printf (
        /* Translators: a verdict, and the costs before and after */
        _ ("%s: from %s to %s, but one run on each side cannot tell that from noise."), summary,
        before, after);
  if (self->low == self->high || self->before == 0)
    /* Translators: a verdict, and the costs before and after */
    return g_strdup_printf (_ ("%s: from %s to %s."), summary, before, after);
  /* Translators: a verdict, the costs before and after, and two percentages */
  return g_strdup_printf (_ ("%s: from %s to %s (99%% interval: %s to %s)."), summary, before,
                          after, low, high);
}

char *
hl_comparison_present_total_change (const HlComparison *self, const HlFunctionChange *row)
{
  g_autofree char *size = NULL;

  g_return_val_if_fail (self != NULL && row != NULL, NULL);

  size =
      hl_present_difference (hl_change_get_difference (&row->total), self->graphs[HL_AFTER]->unit);
  return g_strconcat (*size && row->is_total_estimated ? "≈" : "", size, NULL);
}

/* As in "parse (−1.4 s)". `change` is one of the row's. */
static char *
name_change (const HlComparison *self, const HlFunctionChange *row, const HlChange *change)
{
  HlSide side = hl_function_change_get_side (row);
  g_autofree char *name = hl_dup_short_name (self->graphs[side]->profile, row->function[side]);
  g_autofree char *size =
      hl_present_difference (hl_change_get_difference (change), self->graphs[HL_AFTER]->unit);

  /* Translators: a function, and the change in its total cost */
  return g_strdup_printf (change == &row->total ? _ ("%s (%s with its calls)") : "%s (%s)", name,
                          size);
}

/* Appends a sentence that starts with `lead`, unless no function changed notably in that way. */
static void
name_functions (GString *text, const HlComparison *self, HlVerdict verdict, const char *lead)
{
  g_autoptr (GString) own = g_string_new (NULL);
  g_autofree char *credited = NULL;
  guint n_named = 0;

  for (guint i = 0; i < self->n_rows && n_named < MAX_NAMED_FUNCTIONS; i++)
    {
      const HlFunctionChange *row = &self->rows[i];

      if (row->is_credited && !credited && hl_comparison_is_notable (self, &row->total, verdict))
        credited = name_change (self, row, &row->total);
      else if (hl_comparison_is_notable (self, &row->change, verdict))
        {
          g_autofree char *name = name_change (self, row, &row->change);

          g_string_append_printf (own, "%s%s", own->len > 0 ? ", " : "", name);
        }
      else
        continue;
      n_named++;
    }
  if (n_named == 0)
    return;
  hl_add_sentence (text, "%s ", lead);
  /* The self costs may be part of the total, so they must not read as items of one list. */
  if (credited && own->len > 0)
    /* Translators: a function with the change in its total, and a list of others */
    g_string_append_printf (text, _ ("%s; in self cost, %s."), credited, own->str);
  else
    g_string_append_printf (text, "%s.", credited ? credited : own->str);
}

static gboolean
is_inflated (const HlComparison *self)
{
  return (double) self->graphs[HL_BEFORE]->total > INFLATED_FACTOR * self->run.change.before
         || (double) self->graphs[HL_AFTER]->total > INFLATED_FACTOR * self->run.change.after;
}

char *
hl_comparison_describe_functions (const HlComparison *self)
{
  GString *text;
  HlDoubt doubt;

  g_return_val_if_fail (self != NULL, NULL);

  doubt = self->run.change.doubt;
  /* What can explain the whole difference can explain any part of it. */
  if (doubt == HL_DOUBT_LOAD || doubt == HL_DOUBT_RECORDER)
    return g_strdup ("");
  text = g_string_new (NULL);
  if (self->run.change.verdict == HL_VERDICT_SLOWER)
    name_functions (text, self, HL_VERDICT_SLOWER, _ ("Costlier:"));
  name_functions (text, self, HL_VERDICT_FASTER, _ ("Cheaper:"));
  if (self->run.change.verdict != HL_VERDICT_SLOWER)
    name_functions (text, self, HL_VERDICT_SLOWER,
                    text->len ? _ ("As a side effect, costlier:") : _ ("Costlier:"));
  /* A recorder's figures may be several times those of the verdict beside them. */
  if (text->len > 0 && self->run.took_turns && is_inflated (self))
    hl_add_sentence (text, _ ("Those are costs in the recorded runs."));
  return g_string_free (text, FALSE);
}

const char *
hl_growth_present (HlGrowth growth)
{
  static const char *const titles[] = {
    [HL_GROWTH_UNKNOWN] = N_ ("cannot tell"),
    [HL_GROWTH_CONSTANT] = N_ ("constant"),
    [HL_GROWTH_LOGARITHMIC] = N_ ("log n"),
    [HL_GROWTH_ROOT] = N_ ("√n"),
    [HL_GROWTH_LINEAR] = N_ ("n"),
    [HL_GROWTH_N_LOG_N] = N_ ("n log n"),
    [HL_GROWTH_N_ROOT_N] = N_ ("n√n"),
    [HL_GROWTH_QUADRATIC] = N_ ("n²"),
    [HL_GROWTH_CUBIC] = N_ ("n³"),
    [HL_GROWTH_QUARTIC] = N_ ("n⁴"),
  };

  g_return_val_if_fail (growth < G_N_ELEMENTS (titles), NULL);

  return _ (titles[growth]);
}
