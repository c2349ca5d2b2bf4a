/* Walks the tree only as far as its nodes are in view and at least a pixel wide. */

#include "present/hl-flame-layout.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"

#define LEAST_CELL_PX 1.0

static void
add_cell (GArray *cells,
          const HlFlameViewport *viewport,
          HlFlameCell cell,
          double start,
          double end)
{
  double scale = viewport->width / viewport->span;
  double left = MAX ((start - viewport->start) * scale, 0);
  double right = MIN ((end - viewport->start) * scale, viewport->width);

  cell.x = left;
  cell.width = right - left;
  if (right > left && cell.depth >= viewport->first_depth)
    g_array_append_val (cells, cell);
}

/* The first of the siblings from `first` up to `end` that reaches past `position`. */
static HlId
find_sibling (const HlCallTree *tree, HlId first, HlId end, double position)
{
  while (first < end)
    {
      HlId middle = first + (end - first) / 2;
      const HlCallNode *node = hl_call_tree_get_node (tree, middle);

      if (node->start + node->total > position)
        end = middle;
      else
        first = middle + 1;
    }
  return first;
}

GArray *
hl_flame_lay_out (HlCallTree *tree, const HlFlameViewport *viewport)
{
  GArray *cells;
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (HlId));
  double least_total;
  gboolean is_in_time;
  HlId id = HL_CALL_TREE_ROOT;

  g_return_val_if_fail (tree != NULL && viewport != NULL, NULL);

  least_total = LEAST_CELL_PX * viewport->span / viewport->width;
  is_in_time = hl_call_tree_get_direction (tree) == HL_TREE_TIME_ORDER;
  cells = g_array_new (FALSE, FALSE, sizeof (HlFlameCell));
  if (viewport->span > 0 && viewport->width > 0)
    g_array_append_val (pending, id);
  while (pending->len > 0)
    {
      HlCallNode node;
      HlId first, end;
      guint n_children;

      id = g_array_index (pending, HlId, pending->len - 1);
      g_array_set_size (pending, pending->len - 1);
      node = *hl_call_tree_get_node (tree, id);
      add_cell (cells, viewport, (HlFlameCell){ .node = id, .depth = node.depth }, node.start,
                node.start + MAX (node.total, least_total));
      if (node.depth >= viewport->last_depth)
        continue;

      n_children = hl_call_tree_get_children (tree, id, &first);
      end = first + n_children;
      for (id = find_sibling (tree, first, end, viewport->start); id < end; id++)
        {
          const HlCallNode *child = hl_call_tree_get_node (tree, id);
          const HlCallNode *last = hl_call_tree_get_node (tree, end - 1);

          if (child->start >= viewport->start + viewport->span)
            break;
          if (child->total < least_total && !is_in_time)
            {
              add_cell (cells, viewport,
                        (HlFlameCell){ .node = id, .depth = child->depth, .is_crowd = TRUE },
                        child->start, last->start + last->total);
              break;
            }
          g_array_append_val (pending, id);
          /* In order of time, narrow calls are everywhere: the first in each pixel stands for all.
           */
          if (child->total < least_total)
            id = find_sibling (tree, id + 1, end, child->start + least_total) - 1;
        }
    }
  return cells;
}

char *
hl_flame_dup_name (const HlCallTree *tree, HlId node)
{
  const HlProfile *profile;
  HlId function;

  g_return_val_if_fail (tree != NULL, NULL);

  profile = hl_call_tree_get_graph (tree)->profile;
  function = hl_call_tree_get_node (tree, node)->function;
  if (function != HL_NONE)
    return g_strdup (profile->functions[function].name);
  if (node != HL_CALL_TREE_ROOT)
    return hl_dup_thread_name (profile, hl_call_tree_get_thread (tree, node));
  /* Translators: the cell at the root of a flame graph */
  return g_strdup (_ ("all"));
}

char *
hl_flame_dup_label (const HlCallTree *tree, HlId node)
{
  const HlCallNode *found;
  g_autofree char *name = NULL;
  g_autofree char *total = NULL;

  g_return_val_if_fail (tree != NULL && node < hl_call_tree_get_n_nodes (tree), NULL);

  found = hl_call_tree_get_node (tree, node);
  name = found->function == HL_NONE
             ? hl_flame_dup_name (tree, node)
             : hl_dup_short_name (hl_call_tree_get_graph (tree)->profile, found->function);
  if (node != HL_CALL_TREE_ROOT)
    return found->is_inlined ? g_strdup_printf (_ ("%s (inlined)"), name) : g_steal_pointer (&name);
  total = hl_present_brief (found->total, hl_call_tree_get_graph (tree)->unit, FALSE);
  return g_strdup_printf ("%s · %s", name, total);
}

static void
append_cost (GString *text, const char *title, gint64 cost, const HlCallTree *tree, HlId node)
{
  const HlCallGraph *graph = hl_call_tree_get_graph (tree);
  gboolean is_estimated = hl_call_tree_is_estimated (tree) && node != HL_CALL_TREE_ROOT;
  g_autofree char *amount = hl_present_cost (cost, graph->unit, is_estimated);
  g_autofree char *share = hl_present_share (cost, graph->magnitude, is_estimated);

  g_string_append_printf (text, "\n%s: %s · %s", title, amount, share);
}

char *
hl_flame_describe (HlCallTree *tree, HlId node)
{
  const HlProfile *profile;
  g_autofree char *name = NULL;
  GString *text;
  HlCallNode found;
  g_autofree char *time = NULL;
  const HlFunction *function;

  g_return_val_if_fail (tree != NULL && node < hl_call_tree_get_n_nodes (tree), NULL);

  profile = hl_call_tree_get_graph (tree)->profile;
  name = hl_flame_dup_name (tree, node);
  text = g_string_new (name);
  found = *hl_call_tree_get_node (tree, node);
  time = hl_present_cost (hl_call_tree_get_time (tree, node), HL_UNIT_NANOSECONDS, FALSE);
  append_cost (text, _ ("Total"), found.total, tree, node);
  if (*time)
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Begins at %s"), time);
  if (found.function == HL_NONE)
    return g_string_free (text, FALSE);

  function = &profile->functions[found.function];
  if (hl_call_tree_get_direction (tree) != HL_TREE_INVERTED)
    append_cost (text, _ ("Self"), hl_call_tree_get_self (tree, node), tree, node);
  if (function->file != HL_NONE)
    g_string_append_printf (text, "\n%s", profile->files[function->file]);
  if (function->file != HL_NONE && function->line > 0)
    g_string_append_printf (text, ":%u", function->line);
  if (function->module != HL_NONE)
    g_string_append_printf (text, "\n%s", hl_profile_get_module_name (profile, found.function));
  return g_string_free (text, FALSE);
}

static gboolean
has_name (const HlCallTree *tree, HlId node, const char *name)
{
  HlId function = hl_call_tree_get_node (tree, node)->function;
  g_autofree char *thread_name = NULL;

  /* A node can have a million siblings, whose names are not worth copying. */
  if (function != HL_NONE)
    return g_str_equal (hl_call_tree_get_graph (tree)->profile->functions[function].name, name);
  thread_name = hl_flame_dup_name (tree, node);
  return g_str_equal (thread_name, name);
}

static HlId
find_named_child (HlCallTree *tree, HlId parent, const char *name)
{
  HlId first;
  guint n = hl_call_tree_get_children (tree, parent, &first);

  for (HlId child = first; child < first + n; child++)
    if (has_name (tree, child, name))
      return child;
  return HL_NONE;
}

HlId
hl_flame_find_counterpart (HlCallTree *to, const HlCallTree *from, HlId node)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  HlId found = HL_CALL_TREE_ROOT;

  g_return_val_if_fail (to != NULL && from != NULL, HL_CALL_TREE_ROOT);

  for (; node != HL_CALL_TREE_ROOT; node = hl_call_tree_get_node (from, node)->parent)
    g_ptr_array_add (names, hl_flame_dup_name (from, node));
  for (guint i = names->len; i-- > 0;)
    {
      HlId child = find_named_child (to, found, names->pdata[i]);

      if (child == HL_NONE)
        break;
      found = child;
    }
  return found;
}
