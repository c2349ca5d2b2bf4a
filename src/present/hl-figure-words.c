/* A metric goes by its own name, unless that would let it pass for a run's elapsed time. */

#include "present/hl-figure-words.h"

#include <glib/gi18n.h>

#include "model/hl-metric.h"
#include "present/hl-present.h"

const char *
hl_call_graph_name_cost (const HlCallGraph *self)
{
  const HlMetric *metric;

  g_return_val_if_fail (self != NULL, NULL);

  metric = &self->profile->metrics[self->metric];
  if (metric->unit != HL_UNIT_NANOSECONDS)
    return metric->name;
  if (hl_metric_excludes_waiting (metric))
    return _ ("processor time");
  if (hl_metric_get_role (metric) != HL_ROLE_WALL_TIME && !g_str_equal (metric->name, "time"))
    return metric->name;
  if (hl_profile_find_sample_counts (self->profile, self->metric) != HL_NONE)
    return _ ("sampled time");
  return _ ("profiled time");
}

char *
hl_present_named_cost (double cost, HlUnit unit, const char *name)
{
  g_autofree char *figure = hl_present_mean (cost, unit, FALSE);

  return g_strjoin (" ", figure, name, NULL);
}

char *
hl_present_elapsed (double time_ns)
{
  g_autofree char *figure = hl_present_mean (time_ns, HL_UNIT_NANOSECONDS, FALSE);

  /* Translators: how long a run took by the clock */
  return g_strdup_printf (_ ("%s elapsed"), figure);
}

char *
hl_present_function_costs (const HlCallGraph *graph)
{
  /* Translators: a metric, such as "processor time" */
  return g_strdup_printf (_ ("Cost of each function: %s"), hl_call_graph_name_cost (graph));
}
