/* Writes the costliest part of the call graph for Graphviz. */

#include "export/hl-export-private.h"

#include <math.h>

#include "analysis/graph/hl-neighbourhood.h"
#include "present/hl-graph-labels.h"
#include "present/hl-present.h"

#define MAX_FUNCTIONS 80
/* Graphviz refuses a string of over 16 KiB. */
#define MAX_TOOLTIP_CHARACTERS 2000

/* Graphviz reads entities even in a plain label, and "\n" as the end of a line. */
static void
append_label (GString *out, const char *key, const char *text)
{
  g_string_append_printf (out, "%s=\"", key);
  for (; *text; text++)
    if (*text == '\n' || *text == '"' || *text == '\\')
      g_string_append_printf (out, "\\%c", *text == '\n' ? 'n' : *text);
    else if (*text == '&')
      g_string_append (out, "&amp;");
    else
      g_string_append_c (out, g_ascii_iscntrl (*text) ? ' ' : *text);
  g_string_append_c (out, '"');
}

static void
write_caption (GString *out, const HlNeighbourhood *part)
{
  const HlCallGraph *graph = part->graph;
  g_autofree char *total =
      hl_present_cost (graph->total, graph->unit, graph->profile->is_estimated);
  g_autofree char *caption =
      /* Translators: a metric, its sum, and two counts */
      g_strdup_printf (_ ("%s: %s. Functions shown: %u of %u. “≈” marks an estimate."),
                       graph->profile->metrics[graph->metric].name, total, part->functions->len,
                       part->functions->len + part->n_left_out);

  g_string_append (out, "  ");
  append_label (out, "label", caption);
  g_string_append (out, ";\n");
}

static gboolean
write_dot (GString *out, HlCallGraph *graph, const char *const *comments, GError **error)
{
  g_autoptr (HlNeighbourhood) part = hl_neighbourhood_new_costliest (graph, MAX_FUNCTIONS, NULL);

  for (; *comments; comments++)
    hl_export_append_line (out, "// ", *comments);
  g_string_append (out, "digraph calls {\n"
                        "  graph [fontname=\"sans-serif\", labelloc=t];\n"
                        "  node [fontname=\"sans-serif\", shape=box, style=\"filled,rounded\"];\n"
                        "  edge [fontname=\"sans-serif\", fontsize=11];\n");
  write_caption (out, part);
  for (guint i = 0; i < part->functions->len; i++)
    {
      HlId function = g_array_index (part->functions, HlId, i);
      g_autofree char *label = hl_neighbourhood_dup_function_label (part, i);
      const char *name = graph->profile->functions[function].name;
      g_autofree char *tip =
          g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), MAX_TOOLTIP_CHARACTERS));

      g_string_append_printf (out, "  n%u [", i);
      append_label (out, "label", label);
      g_string_append (out, ", ");
      append_label (out, "tooltip", tip);
      g_string_append (out, ", fillcolor=\"");
      hl_export_append_color (out, graph, function);
      g_string_append (out, "\"];\n");
    }
  for (guint i = 0; i < part->links->len; i++)
    {
      const HlLink *link = &g_array_index (part->links, HlLink, i);
      g_autofree char *label = hl_neighbourhood_dup_link_label (part, link);

      g_string_append_printf (out, "  n%u -> n%u [", link->caller, link->callee);
      append_label (out, "label", label);
      g_string_append_printf (out, ", penwidth=%ld%s];\n",
                              lround (hl_neighbourhood_get_link_width (part, link)),
                              link->is_in_cycle ? ", style=dashed" : "");
    }
  g_string_append (out, "}\n");
  return TRUE;
}

const HlExporter hl_dot_exporter = {
  .name = "dot",
  .title = N_ ("Call graph for Graphviz"),
  .extension = ".dot",
  .loss = N_ ("The graph shows only the costliest functions, with rounded figures for one metric."),
  .write = write_dot,
};
