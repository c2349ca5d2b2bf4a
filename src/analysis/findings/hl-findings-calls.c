/* Functions of the user's that are cheap, but are called so often that they cost much. */

#include "analysis/findings/hl-detection-private.h"

#define LEAST_CALLS 10000
#define LEAST_SHARE 0.15
/* The most that a cheap call costs, as a time and in any other unit. */
#define CHEAP_CALL_NS 5000
#define CHEAP_CALL_EVENTS 100

static gboolean
is_called_too_often (const HlDetection *self, HlId function)
{
  const HlCallGraph *graph = self->graph;
  const HlFunctionCost *cost = &graph->costs[function];
  gint64 cheap_cost = graph->unit == HL_UNIT_NANOSECONDS ? CHEAP_CALL_NS : CHEAP_CALL_EVENTS;

  return hl_detection_is_users (self, function) && cost->calls >= LEAST_CALLS
         && cost->self >= LEAST_SHARE * graph->total && cost->self / cost->calls <= cheap_cost;
}

/* The location in the user's code that calls a function most often, or HL_NONE. */
static HlId
find_busiest_site (const HlDetection *self, HlId function)
{
  const HlProfile *profile = self->profile;
  const HlArc *busiest = NULL;

  for (const HlArc *arc = profile->arcs; arc < profile->arcs + profile->n_arcs; arc++)
    if (arc->callee == function
        && hl_detection_is_users (self, profile->locations[arc->site].function)
        && (!busiest || arc->count > busiest->count))
      busiest = arc;
  return busiest ? busiest->site : HL_NONE;
}

static void
report (HlDetection *self, HlId function)
{
  const HlFunctionCost *cost = &self->graph->costs[function];
  HlFindingPlace caller = hl_place_of_location (self->profile, find_busiest_site (self, function));
  HlFinding finding = {
    .type = HL_FINDING_FREQUENT_CALLS,
    .share = (double) cost->self / self->graph->total,
    .place = caller.line != 0 ? caller : hl_place_of_function (self->profile, function),
    .calls = { .callee = function,
               .n_calls = cost->calls,
               .cost_per_call = (double) cost->self / cost->calls,
               .busiest_caller = caller },
  };

  hl_detection_add_explaining (self, function, finding);
}

void
hl_detect_frequent_calls (HlDetection *self)
{
  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (is_called_too_often (self, f) && !hl_detection_has_explained (self, f))
      report (self, f);
}
