#include "analysis/query/hl-formula.h"

#include <glib/gi18n.h>
#include <string.h>

#include "base/hl-error.h"
#include "base/hl-settings-file.h"

#define FILE_NAME "ratios.ini"
#define GROUP "Ratios"

/* The first of each title that fits is used. */
static const char *const known_ratios[][2] = {
  { NC_ ("ratio", "IPC"), "instructions / cycles" },
  { NC_ ("ratio", "IPC"), "instructions / cpu-cycles" },
  { NC_ ("ratio", "Cache Misses"), "cache-misses / cache-references %" },
  { NC_ ("ratio", "L1 Misses"), "L1-dcache-load-misses / L1-dcache-loads %" },
  { NC_ ("ratio", "L1 Misses"), "(D1mr + D1mw) / (Dr + Dw) %" },
  { NC_ ("ratio", "LL Misses"), "LLC-load-misses / LLC-loads %" },
  { NC_ ("ratio", "LL Misses"), "(DLmr + DLmw) / (Dr + Dw) %" },
  { NC_ ("ratio", "TLB Misses"), "dTLB-load-misses / dTLB-loads %" },
  { NC_ ("ratio", "Branch Misses"), "branch-misses / branches %" },
  { NC_ ("ratio", "Branch Misses"), "branch-misses / branch-instructions %" },
  { NC_ ("ratio", "Branch Misses"), "(Bcm + Bim) / (Bc + Bi) %" },
};

/* Names hold signs and spaces, so the longest that fits is taken. "cycles" also fits "cycles:u". */
static HlId
take_metric (const HlProfile *profile, const char **cursor)
{
  HlId best = HL_NONE;
  gsize best_length = 0;

  for (int is_bare = 0; is_bare < 2 && best == HL_NONE; is_bare++)
    for (guint m = 0; m < profile->n_metrics; m++)
      {
        const char *name = profile->metrics[m].name;
        gsize length = is_bare ? strcspn (name, ":") : strlen (name);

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

static gboolean
take_sign (const char **cursor, char sign)
{
  gboolean is_next;

  *cursor += strspn (*cursor, " ");
  is_next = **cursor == sign;
  *cursor += is_next;
  *cursor += strspn (*cursor, " ");
  return is_next;
}

/* A sum of several terms beside a slash needs its brackets, or it would read as something else. */
static gboolean
take_sum (const HlProfile *profile, const char **cursor, GArray *terms, gboolean *is_open)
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
  *is_open |= !has_bracket && terms->len > 1;
  return !has_bracket || take_sign (cursor, ')');
}

static HlFormula *
parse (const HlProfile *profile, const char *title, const char *text, GError **error)
{
  g_autoptr (HlFormula) self = g_new0 (HlFormula, 1);
  const char *cursor = text;
  gboolean is_open = FALSE, is_valid;

  self->title = g_strstrip (g_strdup (title));
  self->text = g_strstrip (g_strdup (text));
  self->numerator = g_array_new (FALSE, FALSE, sizeof (guint));
  self->denominator = g_array_new (FALSE, FALSE, sizeof (guint));
  is_valid = take_sum (profile, &cursor, self->numerator, &is_open);
  if (is_valid && take_sign (&cursor, '/'))
    {
      is_valid = take_sum (profile, &cursor, self->denominator, &is_open) && !is_open;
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

static void
offer_ratio (GPtrArray *ratios, const HlProfile *profile, const char *title, const char *text)
{
  HlFormula *formula = NULL;

  if (text && !g_ptr_array_find_with_equal_func (ratios, title, has_title, NULL)
      && (formula = parse (profile, title, text, NULL)))
    g_ptr_array_add (ratios, formula);
}

GPtrArray *
hl_formula_list_ratios (const HlProfile *profile)
{
  GPtrArray *ratios = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_formula_free);
  g_autoptr (GKeyFile) file = hl_settings_file_load (FILE_NAME);
  g_auto (GStrv) titles = g_key_file_get_keys (file, GROUP, NULL, NULL);

  for (guint i = 0; titles && titles[i]; i++)
    {
      g_autofree char *text = g_key_file_get_string (file, GROUP, titles[i], NULL);

      offer_ratio (ratios, profile, titles[i], text);
    }
  for (guint i = 0; i < G_N_ELEMENTS (known_ratios); i++)
    offer_ratio (ratios, profile, g_dpgettext2 (NULL, "ratio", known_ratios[i][0]),
                 known_ratios[i][1]);
  return ratios;
}

HlFormula *
hl_formula_parse (const HlProfile *profile, const char *text, GError **error)
{
  g_autoptr (GPtrArray) ratios = hl_formula_list_ratios (profile);
  const char *equals = strchr (text, '=');
  g_autofree char *title = equals ? g_strndup (text, equals - text) : NULL;
  HlFormula *formula = parse (profile, text, text, NULL);
  guint index;

  if (formula)
    return formula;
  if (g_ptr_array_find_with_equal_func (ratios, text, has_title, &index)
      || g_ptr_array_find_with_equal_func (ratios, g_dpgettext2 (NULL, "ratio", text), has_title,
                                           &index))
    return g_ptr_array_steal_index (ratios, index);
  return parse (profile, title ? title : text, title ? equals + 1 : text, error);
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

gboolean
hl_formula_save (const HlFormula *self, GError **error)
{
  g_autoptr (GKeyFile) file = hl_settings_file_load (FILE_NAME);

  if (strpbrk (self->title, "[]=#\n"))
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                   _ ("A ratio’s name cannot hold [, ], = or #"));
      return FALSE;
    }
  g_key_file_set_string (file, GROUP, self->title, self->text);
  return hl_settings_file_save (file, FILE_NAME, error);
}
