/* A change shows in the totals of a whole chain of callers, which "hold" it. The innermost holder
 * says most, unless it is merely called less or more often, or is a library's. */

#include "analysis/compare/hl-credit.h"

#include "analysis/graph/hl-call-graph-private.h"

/* A holder's total changed by this share of the greatest change in any total. */
#define HOLDING_SHARE 0.75
/* A self cost, or a number of calls, explains a change if it accounts for this share of it. */
#define EXPLAINING_SHARE 0.5
/* A caller tells whether a function has changed if it pays this share of that function's cost. */
#define WITNESS_SHARE 0.02

/* The change of a row's total in the direction of `sign`; 0 unless both sides measured it. A
 * function that one side lacks may just have been renamed or inlined. */
static double
get_total_change (const HlFunctionChange *row, int sign)
{
  if (!hl_function_change_has_total_verdict (row) || row->total.before == 0
      || row->total.after == 0)
    return 0;
  return sign * hl_change_get_difference (&row->total);
}

/* Sets the depth of each holder to the most holders that one stack has, down to it. Other rows have
 * a depth of 0, and keep it. */
static void
nest_by_stacks (const HlComparison *self, HlSide side, guint *depths)
{
  const HlProfile *profile = self->graphs[side]->profile;
  const gint64 *stack_total = hl_call_graph_get_private (self->graphs[side])->stack_total;
  g_autofree guint *n_holders = g_new0 (guint, profile->n_stacks);
  g_autofree HlId *covered_end = g_new0 (HlId, self->n_rows);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId row = self->row_of[side][hl_profile_get_stack_function (profile, s)];

      if (profile->stack_parent[s] != HL_NONE)
        n_holders[s] = n_holders[profile->stack_parent[s]];
      if (depths[row] == 0 || stack_total[s] == 0
          || !hl_claim_subtree (profile, s, &covered_end[row]))
        continue;
      n_holders[s]++;
      depths[row] = MAX (depths[row], n_holders[s]);
    }
}

static int
compare_depths (gconstpointer left, gconstpointer right, gpointer data)
{
  const guint *depths = data;

  return hl_compare_descending (depths[*(const HlId *) left], depths[*(const HlId *) right]);
}

/* Returns their rows, the innermost first. */
static GArray *
list_holders (const HlComparison *self, int sign, double least)
{
  HlSide costlier = sign < 0 ? HL_BEFORE : HL_AFTER;
  const HlArcGraph *arcs = hl_call_graph_get_private (self->graphs[costlier])->arcs;
  GArray *holders = g_array_new (FALSE, FALSE, sizeof (HlId));
  g_autofree guint *depths = g_new0 (guint, self->n_rows + 1);

  for (HlId i = 0; i < self->n_rows; i++)
    least = MAX (least, HOLDING_SHARE * get_total_change (&self->rows[i], sign));
  for (HlId i = 0; i < self->n_rows; i++)
    {
      const HlFunctionChange *row = &self->rows[i];

      if (get_total_change (row, sign) < least || row->function[HL_BEFORE] == HL_NONE
          || row->function[HL_AFTER] == HL_NONE)
        continue;
      g_array_append_val (holders, i);
      /* Among arcs, callees have their components before their callers. */
      depths[i] = arcs ? arcs->n_components - arcs->component_of[row->function[costlier]] : 1;
    }
  if (!arcs && holders->len > 1)
    nest_by_stacks (self, costlier, depths);
  g_array_sort_with_data (holders, compare_depths, depths);
  return holders;
}

/* Where a program starts holds every change, and so says nothing. */
static gboolean
is_entry (const char *name)
{
  static const char *const entries[] = { "main", "main.main", "MAIN__", "<module>", NULL };

  return g_strv_contains (entries, name) || g_str_has_suffix (name, "::main")
         || g_str_has_prefix (name, "<module ");
}

/* Whether the function costs some caller much what it did, though its total changed by `share`. */
static gboolean
has_unchanged_caller (const HlComparison *self, const HlFunctionChange *row, double share)
{
  g_autofree double *paid_before = g_new0 (double, self->n_rows);

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_autoptr (GArray) calls =
          hl_call_graph_list_callers (self->graphs[side], row->function[side]);

      for (guint i = 0; i < calls->len; i++)
        {
          const HlCall *call = &g_array_index (calls, HlCall, i);
          HlId caller = self->row_of[side][call->function];

          if (call->total == HL_UNKNOWN || call->is_estimated)
            continue;
          if (side == HL_BEFORE)
            paid_before[caller] += call->total;
          else if (paid_before[caller] >= WITNESS_SHARE * row->total.before
                   && fabs (call->total / paid_before[caller] - 1)
                          < EXPLAINING_SHARE * fabs (share))
            return TRUE;
        }
    }
  return FALSE;
}

/* Whether the change is in how the function is called. Samples do not count calls, so there only
 * another caller can tell, and listing those takes a pass over both profiles. */
static gboolean
is_called_differently (const HlComparison *self, const HlFunctionChange *row, gboolean asks_callers)
{
  gint64 before = self->graphs[HL_BEFORE]->costs[row->function[HL_BEFORE]].calls;
  gint64 after = self->graphs[HL_AFTER]->costs[row->function[HL_AFTER]].calls;
  double share = row->total.after / row->total.before - 1;

  if (before > 0 && after > 0)
    return ((double) after / before - 1) / share >= EXPLAINING_SHARE;
  return asks_callers && has_unchanged_caller (self, row, share);
}

HlId
hl_comparison_find_credited (const HlComparison *self, HlVerdict direction, double least)
{
  g_autoptr (GArray) holders = list_holders (self, direction == HL_VERDICT_FASTER ? -1 : 1, least);
  const HlFunctionChange *found = NULL;
  gboolean is_innermost = TRUE;

  for (guint i = 0; i < holders->len; i++)
    {
      const HlFunctionChange *row = &self->rows[g_array_index (holders, HlId, i)];
      gboolean is_users =
          self->graphs[HL_AFTER]->origins[row->function[HL_AFTER]] == HL_ORIGIN_USER;

      if (is_entry (hl_comparison_get_function (self, row)->name))
        break;
      if (!is_called_differently (self, row, is_users && is_innermost) && (is_users || !found))
        found = row;
      if (is_users && found == row)
        break;
      is_innermost &= !is_users;
    }
  if (!found
      || hl_change_get_difference (&found->change) / hl_change_get_difference (&found->total)
             >= EXPLAINING_SHARE)
    return HL_NONE;
  return found - self->rows;
}
