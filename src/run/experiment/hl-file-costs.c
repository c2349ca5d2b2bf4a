/* Goes by the file in which each function is defined. */

#include "run/experiment/hl-file-costs.h"

#include "base/hl-sandbox.h"

/* Returns each function's position among the sources, or HL_NONE. */
static HlId *
place_functions (const HlProfile *profile, const GPtrArray *sources)
{
  g_autofree HlId *of_files = g_new (HlId, profile->n_files);
  HlId *places = g_new (HlId, profile->n_functions);

  for (HlId file = 0; file < profile->n_files; file++)
    {
      g_autofree char *real = hl_sandbox_resolve (profile->files[file]);

      if (!g_ptr_array_find_with_equal_func ((GPtrArray *) sources, real, g_str_equal,
                                             &of_files[file]))
        of_files[file] = HL_NONE;
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    places[f] =
        profile->functions[f].file == HL_NONE ? HL_NONE : of_files[profile->functions[f].file];
  return places;
}

static void
add_stacks (const HlCallGraph *graph, const HlId *places, double *costs)
{
  const HlProfile *profile = graph->profile;
  g_autofree HlId *owners = g_new (HlId, profile->n_stacks);

  for (HlId stack = 0; stack < profile->n_stacks; stack++)
    {
      const HlLocation *location = &profile->locations[profile->stack_location[stack]];
      HlId parent = profile->stack_parent[stack];

      owners[stack] = location->is_inlined ? HL_NONE : places[location->function];
      if (owners[stack] == HL_NONE && parent != HL_NONE)
        owners[stack] = owners[parent];
    }
  for (HlId sample = 0; sample < profile->n_samples; sample++)
    if (owners[profile->sample_stack[sample]] != HL_NONE)
      costs[owners[profile->sample_stack[sample]]] += profile->sample_values[graph->metric][sample];
}

static void
add_arcs (const HlCallGraph *graph, const HlId *places, double *costs)
{
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      g_autoptr (GArray) callees = NULL;

      if (places[f] == HL_NONE)
        continue;
      costs[places[f]] += graph->costs[f].self;
      callees = hl_call_graph_list_callees (graph, f);
      for (guint i = 0; i < callees->len; i++)
        {
          const HlCall *call = &g_array_index (callees, HlCall, i);

          if (places[call->function] == HL_NONE && call->total != HL_UNKNOWN)
            costs[places[f]] += call->total;
        }
    }
}

double *
hl_file_costs_new (const HlCallGraph *graph, const GPtrArray *sources)
{
  g_autofree HlId *places = NULL;
  double *costs;

  g_return_val_if_fail (graph != NULL && sources != NULL, NULL);

  places = place_functions (graph->profile, sources);
  costs = g_new0 (double, sources->len);
  if (graph->profile->shape == HL_SHAPE_STACKS)
    add_stacks (graph, places, costs);
  else
    add_arcs (graph, places, costs);
  return costs;
}
