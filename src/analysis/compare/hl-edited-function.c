/* A profile does not say where a function ends, so each is taken to reach to the start of the next
 * that ran. An edit to one that never ran thus counts for its neighbour, which only loses to a
 * function whose cost has changed more. */

#include "analysis/compare/hl-edited-function.h"

#include <math.h>
#include <string.h>

#include "analysis/compare/hl-alignment.h"
#include "analysis/query/hl-name-parts.h"
#include "symbols/hl-source-finder.h"

/* Returns the lines of a function's file, or NULL. */
static GStrv
load_lines (const HlProfile *profile, HlId function, const char *folder)
{
  HlId file = profile->functions[function].file;
  g_autoptr (HlSource) source = file != HL_NONE ? hl_source_find (profile, file, folder) : NULL;

  return source && !source->is_newer ? hl_source_dup_lines (source) : NULL;
}

/* Returns the numbers of the later side's lines that are new, or precede a deleted one. */
static GArray *
list_edits (const HlComparison *self, const HlFunctionChange *row, const char *folder)
{
  g_auto (GStrv) old =
      load_lines (self->graphs[HL_BEFORE]->profile, row->function[HL_BEFORE], folder);
  g_auto (GStrv) new =
      load_lines (self->graphs[HL_AFTER]->profile, row->function[HL_AFTER], folder);
  g_autoptr (GArray) pairs =
      old && new ? hl_align_lines ((const char *const *) old, (const char *const *) new) : NULL;
  GArray *edits = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 number = 0;

  for (guint i = 0; pairs && i < pairs->len; i++)
    {
      const HlAlignedLine *pair = &g_array_index (pairs, HlAlignedLine, i);

      if (pair->line[HL_AFTER] >= 0)
        number = pair->line[HL_AFTER] + 1;
      if (!pair->is_same)
        g_array_append_val (edits, number);
    }
  return edits;
}

/* Python makes functions within others, which go on after them. */
static gboolean
is_nested (const HlFunction *inner, const HlFunction *outer)
{
  return hl_is_python_expression (inner->name)
         || (g_str_has_prefix (inner->name, outer->name)
             && g_str_has_prefix (inner->name + strlen (outer->name), ".<locals>."));
}

static gboolean
has_edit (const HlProfile *profile, const HlFunction *function, const GArray *edits)
{
  guint32 end = hl_is_python_expression (function->name) ? function->line + 1 : G_MAXUINT32;

  for (HlId id = 0; edits->len > 0 && id < profile->n_functions; id++)
    {
      const HlFunction *other = &profile->functions[id];

      if (other->file == function->file && other->line > function->line
          && !is_nested (other, function))
        end = MIN (end, other->line);
    }
  for (guint i = 0; i < edits->len; i++)
    if (g_array_index (edits, guint32, i) >= function->line
        && g_array_index (edits, guint32, i) < end)
      return TRUE;
  return FALSE;
}

HlId
hl_comparison_find_edited_function (const HlComparison *self,
                                    const char *folder,
                                    GCancellable *cancellable)
{
  const HlProfile *profile = self->graphs[HL_AFTER]->profile;
  g_autoptr (GHashTable) edits_of_file =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  HlId best = HL_NONE;
  double greatest = 0;

  for (guint i = 0; i < self->n_rows && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const HlFunctionChange *row = &self->rows[i];
      double change = fmax (fabs (row->total.after - row->total.before),
                            fabs (row->change.after - row->change.before));
      const HlFunction *function;
      gpointer file;

      if (change <= greatest || row->function[HL_BEFORE] == HL_NONE
          || row->function[HL_AFTER] == HL_NONE)
        continue;
      function = &profile->functions[row->function[HL_AFTER]];
      file = GUINT_TO_POINTER (function->file);
      if (!g_hash_table_contains (edits_of_file, file))
        g_hash_table_insert (edits_of_file, file, list_edits (self, row, folder));
      if (has_edit (profile, function, g_hash_table_lookup (edits_of_file, file)))
        {
          best = row->function[HL_AFTER];
          greatest = change;
        }
    }
  return best;
}
