/* Reads a formula from left to right, with a cursor that each take_…() moves past what it reads. */

#include "analysis/query/hl-formula.h"

#include <glib/gi18n.h>
#include <string.h>

#include "base/hl-error.h"
#include "model/hl-known-ratios.h"

/* Names of metrics hold signs and spaces, so the longest that fits is taken. A name counts up to
 * the first of `name_ends`. */
static HlId
take_longest_name (const HlProfile *profile, const char **cursor, const char *name_ends)
{
  HlId best = HL_NONE;
  gsize best_length = 0;

  for (guint m = 0; m < profile->n_metrics; m++)
    {
      const char *name = profile->metrics[m].name;
      gsize length = strcspn (name, name_ends);

      if (length > best_length && strncmp (*cursor, name, length) == 0
          && strchr (" +/)%", (*cursor)[length]))
        {
          best = m;
          best_length = length;
        }
    }
  *cursor += best_length;
  return best;
}

/* Failing a whole name, one without its modifiers will do: "cycles" also fits "cycles:u". */
static HlId
take_metric (const HlProfile *profile, const char **cursor)
{
  HlId metric = take_longest_name (profile, cursor, "");

  return metric != HL_NONE ? metric : take_longest_name (profile, cursor, ":");
}

static gboolean
take_sign (const char **cursor, char sign)
{
  *cursor += strspn (*cursor, " ");
  if (**cursor != sign)
    return FALSE;
  *cursor += 1 + strspn (*cursor + 1, " ");
  return TRUE;
}

/* A sum of several terms beside a slash needs its brackets, or it would read as something else. */
static gboolean
take_sum (const HlProfile *profile, const char **cursor, GArray *terms, gboolean *lacks_brackets)
{
  gboolean has_bracket = take_sign (cursor, '(');

  do
    {
      guint metric = take_metric (profile, cursor);

      if (metric == HL_NONE)
        return FALSE;
      g_array_append_val (terms, metric);
    }
  while (take_sign (cursor, '+'));
  *lacks_brackets |= !has_bracket && terms->len > 1;
  return !has_bracket || take_sign (cursor, ')');
}

static HlFormula *
parse (const HlProfile *profile, const char *title, const char *text, GError **error)
{
  g_autoptr (HlFormula) self = g_new0 (HlFormula, 1);
  const char *cursor = text;
  gboolean lacks_brackets = FALSE, is_valid;

  self->title = g_strstrip (g_strdup (title));
  self->text = g_strstrip (g_strdup (text));
  self->numerator = g_array_new (FALSE, FALSE, sizeof (guint));
  self->denominator = g_array_new (FALSE, FALSE, sizeof (guint));
  is_valid = take_sum (profile, &cursor, self->numerator, &lacks_brackets);
  if (is_valid && take_sign (&cursor, '/'))
    {
      is_valid = take_sum (profile, &cursor, self->denominator, &lacks_brackets) && !lacks_brackets;
      self->is_percentage = take_sign (&cursor, '%');
    }
  if (is_valid && *cursor == '\0' && *self->title)
    return g_steal_pointer (&self);
  g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND,
               /* Translators: a formula, and the part of it that is wrong */
               _ ("Cannot read “%s” from “%s” on. Write a metric of this profile, or a ratio of "
                  "them, as in “Name = (a + b) / c”"),
               self->text, *cursor ? cursor : self->text);
  return NULL;
}

static gboolean
has_title (gconstpointer formula, gconstpointer title)
{
  return g_ascii_strcasecmp (((const HlFormula *) formula)->title, title) == 0;
}

/* Adds a ratio, unless the profile lacks its metrics or an earlier one has its title. */
static void
offer_ratio (GPtrArray *ratios, const HlProfile *profile, const char *title, const char *text)
{
  HlFormula *formula;

  if (g_ptr_array_find_with_equal_func (ratios, title, has_title, NULL))
    return;
  formula = parse (profile, title, text, NULL);
  if (formula)
    g_ptr_array_add (ratios, formula);
}

GPtrArray *
hl_formula_list_ratios (const HlProfile *profile, const HlContext *context)
{
  GPtrArray *ratios;

  g_return_val_if_fail (profile != NULL, NULL);

  ratios = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_formula_free);
  for (guint i = 0; context && i < context->ratios->len; i++)
    {
      const HlRatio *own = &g_array_index (context->ratios, HlRatio, i);

      offer_ratio (ratios, profile, own->title, own->formula);
    }
  for (const HlKnownRatio *known = hl_known_ratios; known->title; known++)
    offer_ratio (ratios, profile, g_dpgettext2 (NULL, "ratio", known->title), known->formula);
  return ratios;
}

HlFormula *
hl_formula_parse (const HlProfile *profile,
                  const char *text,
                  const HlContext *context,
                  GError **error)
{
  g_autoptr (GPtrArray) ratios = NULL;
  g_autofree char *title = NULL;
  const char *equals;
  HlFormula *formula;
  guint index;

  g_return_val_if_fail (profile != NULL && text != NULL, NULL);

  formula = parse (profile, text, text, NULL);
  if (formula)
    return formula;
  ratios = hl_formula_list_ratios (profile, context);
  if (g_ptr_array_find_with_equal_func (ratios, text, has_title, &index)
      || g_ptr_array_find_with_equal_func (ratios, g_dpgettext2 (NULL, "ratio", text), has_title,
                                           &index))
    return g_ptr_array_steal_index (ratios, index);
  equals = strchr (text, '=');
  if (!equals)
    return parse (profile, text, text, error);
  title = g_strndup (text, equals - text);
  return parse (profile, title, equals + 1, error);
}

void
hl_formula_free (HlFormula *self)
{
  g_free (self->title);
  g_free (self->text);
  g_array_unref (self->numerator);
  g_array_unref (self->denominator);
  g_free (self);
}
