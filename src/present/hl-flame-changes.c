/* Finds a node's counterpart in the other side's tree by the functions on its path, and compares
 * their totals. */

#include "present/hl-flame-changes.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-present.h"

/* A tree shows a single repeat, so a change in time by less than this share is likely to be noise.
 */
#define LEAST_CHANGE 0.1
#define LEAST_COUNTED_CHANGE HL_LEAST_EFFECT

struct _HlFlameChanges
{
  HlComparison *comparison;
  HlSide side;
  HlCallTree *own;
  HlCallTree *other;
  GHashTable *counterparts; /* from a node to the other tree's, or to HL_NONE */
};

HlFlameChanges *
hl_flame_changes_new (HlComparison *comparison,
                      HlSide side,
                      HlCallTree *tree,
                      GCancellable *cancellable)
{
  HlCallTree *other;
  HlFlameChanges *self;

  g_return_val_if_fail (comparison != NULL && tree != NULL, NULL);

  other = hl_call_tree_new (comparison->graphs[hl_side_get_other (side)], HL_TREE_TOP_DOWN,
                            cancellable);
  if (!other)
    return NULL;
  self = g_new (HlFlameChanges, 1);
  *self = (HlFlameChanges){
    .comparison = hl_comparison_ref (comparison),
    .side = side,
    .own = tree,
    .other = other,
    .counterparts = g_hash_table_new (NULL, NULL),
  };
  g_hash_table_insert (self->counterparts, GUINT_TO_POINTER (HL_CALL_TREE_ROOT),
                       GUINT_TO_POINTER (HL_CALL_TREE_ROOT));
  return self;
}

void
hl_flame_changes_free (HlFlameChanges *self)
{
  hl_comparison_unref (self->comparison);
  hl_call_tree_free (self->other);
  g_hash_table_unref (self->counterparts);
  g_free (self);
}

static HlId
get_row (const HlFlameChanges *self, HlSide side, HlId node)
{
  HlId function =
      hl_call_tree_get_node (side == self->side ? self->own : self->other, node)->function;

  return function == HL_NONE ? HL_NONE : self->comparison->row_of[side][function];
}

static HlId
find_child (HlFlameChanges *self, HlId parent, HlId row)
{
  HlId first = 0;
  guint n = parent == HL_NONE ? 0 : hl_call_tree_get_children (self->other, parent, &first);

  for (HlId child = first; child < first + n; child++)
    if (get_row (self, hl_side_get_other (self->side), child) == row)
      return child;
  return HL_NONE;
}

/* Sets the node's total before and after. */
static void
get_totals (HlFlameChanges *self, HlId node, double totals[2])
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (HlId));
  gpointer known;
  HlId other;

  totals[self->side] = hl_call_tree_get_node (self->own, node)->total;
  for (; !g_hash_table_lookup_extended (self->counterparts, GUINT_TO_POINTER (node), NULL, &known);
       node = hl_call_tree_get_node (self->own, node)->parent)
    g_array_append_val (path, node);
  other = GPOINTER_TO_UINT (known);
  for (guint i = path->len; i-- > 0;)
    {
      node = g_array_index (path, HlId, i);
      other = find_child (self, other, get_row (self, self->side, node));
      g_hash_table_insert (self->counterparts, GUINT_TO_POINTER (node), GUINT_TO_POINTER (other));
    }
  totals[hl_side_get_other (self->side)] =
      other == HL_NONE ? 0 : hl_call_tree_get_node (self->other, other)->total;
}

/* Returns how much a node changed, from -1 for gone to 1 for new, or 0 for alike. Sets its totals.
 */
static double
get_strength (HlFlameChanges *self, HlId node, double totals[2])
{
  double least = self->comparison->counted ? LEAST_COUNTED_CHANGE : LEAST_CHANGE;
  double strength;

  get_totals (self, node, totals);
  strength =
      (totals[HL_AFTER] - totals[HL_BEFORE]) / MAX (1, MAX (totals[HL_BEFORE], totals[HL_AFTER]));
  return fabs (strength) < least ? 0 : strength;
}

HlColor
hl_flame_changes_get_color (HlFlameChanges *self, HlId node)
{
  static const HlColor alike = { .red = 0.87F, .green = 0.87F, .blue = 0.86F },
                       cheaper = { .red = 0.42F, .green = 0.68F, .blue = 0.98F },
                       costlier = { .red = 1, .green = 0.6F, .blue = 0.22F };
  double totals[2];
  double strength;
  const HlColor *end;
  float t;

  g_return_val_if_fail (self != NULL, alike);

  strength = get_strength (self, node, totals);
  end = strength < 0 ? &cheaper : &costlier;
  t = strength == 0 ? 0 : 0.25 + 0.75 * fabs (strength);
  return hl_color_mix (&alike, end, t);
}

char *
hl_flame_changes_dup_mark (HlFlameChanges *self, HlId node)
{
  double totals[2];
  double strength;

  g_return_val_if_fail (self != NULL, NULL);

  strength = get_strength (self, node, totals);
  if (strength == 0)
    return NULL;
  if (fabs (strength) == 1)
    return g_strdup (strength < 0 ? _ ("gone") : _ ("new"));
  return hl_present_difference (totals[HL_AFTER] - totals[HL_BEFORE],
                                self->comparison->graphs[HL_AFTER]->unit);
}

char *
hl_flame_changes_describe (HlFlameChanges *self, HlId node)
{
  HlUnit unit;
  gboolean is_estimated;
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  double totals[2];

  g_return_val_if_fail (self != NULL, NULL);

  unit = self->comparison->graphs[HL_AFTER]->unit;
  is_estimated = hl_call_tree_is_estimated (self->own) || hl_call_tree_is_estimated (self->other);
  get_totals (self, node, totals);
  before = hl_present_mean (totals[HL_BEFORE], unit, is_estimated);
  after = hl_present_mean (totals[HL_AFTER], unit, is_estimated);
  /* Translators: two costs */
  return g_strdup_printf (_ ("Before: %s · After: %s"), before, after);
}
