/* Octave's FunctionTable has each function's self time, which it calls TotalTime, and its calls.
 * Hierarchical has the whole tree of calls. Neither has files or lines. */

#include "plugins/mat/hl-mat-profiles.h"

#include <glib/gi18n-lib.h>

/* As HL_MAT_NODE lies in memory. */
typedef struct
{
  gint64 parent;
  gint64 function;
  gint64 self_ns;
} Node;

gboolean
hl_octave_add_profile (HotlineReader *reader, GVariant *functions, GVariant *nodes)
{
  gsize n_functions = g_variant_n_children (functions), n_nodes;
  const Node *tree = g_variant_get_fixed_array (nodes, &n_nodes, sizeof (Node));
  g_autofree HotlineFrame *frames = g_new0 (HotlineFrame, n_functions);
  g_autofree guint32 *stacks = g_new (guint32, n_nodes);
  guint32 time = reader->add_metric (reader, "time", HOTLINE_UNIT_NANOSECONDS);

  for (gsize f = 0; f < n_functions; f++)
    {
      gint64 self_ns, n_calls;
      guint32 stack;

      g_variant_get_child (functions, f, "(&s&sxx**)", &frames[f].function, NULL, &self_ns,
                           &n_calls, NULL, NULL);
      if (!hl_mat_is_figure (self_ns) || !hl_mat_is_figure (n_calls))
        return FALSE;
      stack = reader->add_stack (reader, HOTLINE_NO_STACK, &frames[f]);
      reader->add_call_count (reader, stack, n_calls);
      if (n_nodes > 0)
        continue;
      reader->add_cost (reader, stack, time, self_ns);
      reader->add_total (reader, stack, time, HOTLINE_UNKNOWN);
    }
  if (n_nodes == 0 && n_functions > 0)
    reader->note (reader, _ ("The file has only the FunctionTable, and so no callers or totals. "
                             "Save all that profile('info') returns."));

  for (gsize i = 0; i < n_nodes; i++)
    {
      const Node *node = &tree[i];

      if (node->parent >= (gint64) i || (guint64) node->function >= n_functions
          || !hl_mat_is_figure (node->self_ns))
        return FALSE;
      stacks[i] =
          reader->add_stack (reader, node->parent < 0 ? HOTLINE_NO_STACK : stacks[node->parent],
                             &frames[node->function]);
      reader->add_cost (reader, stacks[i], time, node->self_ns);
    }
  return TRUE;
}
