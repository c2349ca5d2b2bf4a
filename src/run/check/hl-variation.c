/* Learns by taking the rule to ignore that the check offers for each difference, until none is
 * left. A program that prints its timings is so still checked in all its other lines. */

#include "run/check/hl-variation.h"

#include <glib/gi18n.h>

/* With more kinds of line than this, a text counts as varying as a whole. */
#define MAX_KINDS_OF_LINE 12

HlVariation *
hl_variation_new (void)
{
  HlVariation *self = g_new (HlVariation, 1);

  *self = (HlVariation){ .lines = g_ptr_array_new_null_terminated (1, g_free, TRUE),
                         .parts = g_ptr_array_new_null_terminated (1, g_free, TRUE) };
  return self;
}

void
hl_variation_free (HlVariation *self)
{
  g_ptr_array_unref (self->lines);
  g_ptr_array_unref (self->parts);
  g_free (self);
}

char *
hl_variation_dup_lines (const HlVariation *self)
{
  return self->lines->len > 0 ? g_strjoinv ("|", (GStrv) self->lines->pdata) : NULL;
}

static HlCheck
check_without (const HlOutcome *before,
               const HlOutcome *after,
               const HlRunConfig *config,
               const char *const *parts,
               const char *lines)
{
  g_autoptr (HlRunConfig) rules = hl_run_config_copy (config);

  if (lines)
    hl_ignore_rule_apply (&(HlIgnoreRule){ .key = "ignore", .value = (char *) lines }, rules);
  return hl_check_outcomes (before, after, rules, parts);
}

static gboolean
contains (const GPtrArray *texts, const char *text)
{
  return g_strv_contains ((const char *const *) texts->pdata, text);
}

/* Returns whether it has learnt a kind of line, so that there may be more to learn. */
static gboolean
learn_one (HlVariation *self,
           const HlOutcome *first,
           const HlOutcome *later,
           const HlRunConfig *config)
{
  g_autofree char *lines = hl_variation_dup_lines (self);
  g_auto (HlCheck) check =
      check_without (first, later, config, (const char *const *) self->parts->pdata, lines);
  const HlIgnoreRule *rule = &check.ignore_rule;

  if (check.verdict != HL_RESULT_DIFFERENT)
    return FALSE;
  if (g_strcmp0 (rule->key, "ignore") == 0 && self->lines->len < MAX_KINDS_OF_LINE
      && !contains (self->lines, rule->value))
    {
      g_ptr_array_add (self->lines, g_strdup (rule->value));
      return TRUE;
    }
  for (GStrv name = check.differing; name && *name; name++)
    if (!contains (self->parts, *name))
      g_ptr_array_add (self->parts, g_strdup (*name));
  return FALSE;
}

void
hl_variation_learn (HlVariation *self,
                    const HlOutcome *first,
                    const HlOutcome *later,
                    const HlRunConfig *config)
{
  g_return_if_fail (self != NULL && first != NULL && later != NULL);

  while (learn_one (self, first, later, config))
    continue;
}

HlCheck
hl_check_varying_outcomes (const HlOutcome *before,
                           const HlOutcome *after,
                           const HlRunConfig *config,
                           const char *const *parts,
                           const char *lines)
{
  HlCheck whole = hl_check_outcomes (before, after, config, parts);
  g_autofree char *detail = NULL;
  HlCheck rest;

  if (!lines || whole.verdict != HL_RESULT_DIFFERENT || !whole.differing)
    return whole;
  rest = check_without (before, after, config, parts, lines);
  if (rest.verdict == HL_RESULT_DIFFERENT)
    {
      hl_check_clear (&whole);
      return rest;
    }
  /* Such a line may hold the very answer too, so only the user can say that it does not count. */
  detail = whole.detail;
  whole.verdict = HL_RESULT_UNCHECKED;
  whole.summary =
      rest.verdict == HL_RESULT_SAME ? _ ("the same but for lines that vary") : _ ("not checked");
  whole.detail = g_strjoin (" ", _ ("The baseline’s result varies by itself."), detail, NULL);
  hl_check_clear (&rest);
  return whole;
}

/* Returns the name of a part that varies in the later version alone, or NULL. */
static const char *
find_newly_varying (const HlVariation *of_before, const HlVariation *of_after)
{
  /* The names of files may vary too, and a text that varies as a whole may do so in any line. */
  if (of_before->parts->len > 0)
    return NULL;
  for (guint i = 0; i < of_after->lines->len; i++)
    if (!contains (of_before->lines, of_after->lines->pdata[i])
        && !g_regex_match_simple (HL_TIMING_PATTERN, of_after->lines->pdata[i], G_REGEX_RAW, 0))
      return "";
  return of_after->parts->pdata[0];
}

HlCheck
hl_variation_check (const HlVariation *of_before,
                    const HlOutcome *before,
                    const HlVariation *of_after,
                    const HlOutcome *after,
                    const HlRunConfig *config)
{
  g_autofree char *lines = hl_variation_dup_lines (of_before);
  const char *name = find_newly_varying (of_before, of_after);
  HlCheck check = hl_check_varying_outcomes (before, after, config,
                                             (const char *const *) of_before->parts->pdata, lines);

  if (check.verdict == HL_RESULT_DIFFERENT || !name)
    return check;
  hl_check_clear (&check);
  return (HlCheck){ .verdict = HL_RESULT_DIFFERENT,
                    .summary = _ ("the result differs"),
                    .detail = g_strdup (_ ("It now varies between repeats.")),
                    .differing = g_strdupv ((char *[]){ (char *) name, NULL }) };
}
