/* What a Python program spends in libraries, where no single line of it is hot: on importing them,
 * on one call that many lines make, and in their own threads. */

#include "analysis/findings/hl-tally.h"
#include "analysis/findings/python/hl-python-calls.h"

#define LEAST_SHARE 0.25
/* With less than this in the calls, a library's threads may just have spun at their start. */
#define LEAST_CALLING_SHARE 0.08

static gboolean
is_users_import (const HlDetection *self, HlId stack)
{
  const HlPythonCall *call = hl_detection_get_python_call (self, stack);

  return call && call->is_import && call->site != HL_NONE;
}

void
hl_claim_python_imports (HlDetection *self)
{
  for (HlId s = 0; s < self->profile->n_stacks; s++)
    if (is_users_import (self, s))
      hl_detection_claim (self, s);
}

/* What the top level of the user's own module does is their work, and no cost of importing. */
void
hl_detect_python_imports (HlDetection *self)
{
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;
  g_auto (HlTally) tally = hl_tally_new ();
  HlFinding finding;

  for (HlId s = 0; s < self->profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    if (stack_self[s] > 0 && is_users_import (self, s))
      hl_tally_add (&tally, self->python->stacks[s].site,
                    hl_entries_find_python (self->entries, s).name, stack_self[s]);
  if (tally.total <= self->python->total / 2)
    return;

  finding = hl_tally_to_finding (&tally, self, HL_FINDING_PYTHON_HABIT);
  finding.library.habit = HL_HABIT_IMPORTS;
  hl_detection_add (self, finding);
}

/* The name of what the user has called in a stack that has cost and no finding; or HL_NONE. */
static HlId
find_open_call (const HlDetection *self, HlId stack)
{
  HlEntry entry;

  if (hl_call_graph_get_private (self->graph)->stack_self[stack] == 0 || self->is_claimed[stack]
      || !hl_detection_get_python_call (self, stack))
    return HL_NONE;
  entry = hl_entries_find_python (self->entries, stack);
  return entry.purpose == HL_PURPOSE_NONE ? entry.name : HL_NONE;
}

void
hl_detect_hot_python_call (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;
  g_autoptr (GHashTable) by_name = hl_sums_new ();
  g_auto (HlTally) tally = hl_tally_new ();
  HlId hottest;
  double share;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId call = find_open_call (self, s);

      if (call != HL_NONE)
        hl_sums_add (by_name, call, stack_self[s]);
    }
  share = hl_sums_take_greatest (by_name, &hottest) / self->graph->total;
  if (!hl_detection_would_lead (self, share))
    return;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    if (find_open_call (self, s) == hottest)
      hl_tally_add (&tally, self->python->stacks[s].site, hottest, stack_self[s]);
  hl_detection_add (self, hl_tally_to_finding (&tally, self, HL_FINDING_HOT_PYTHON_CALL));
}

/* Returns, for each stack, the innermost module in it that is neither the C library nor the
 * interpreter; or HL_NONE. */
static HlId *
find_working_modules (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  HlId *modules = g_new0 (HlId, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId function = hl_profile_get_stack_function (profile, s);
      const char *name = hl_profile_get_module_name (profile, function);

      if (name && !hl_is_c_library (name) && !hl_is_python_interpreter (name))
        modules[s] = profile->functions[function].module;
      else
        modules[s] =
            profile->stack_parent[s] == HL_NONE ? HL_NONE : modules[profile->stack_parent[s]];
    }
  return modules;
}

/* BLAS and its like work in threads of their own, whose stacks hold no line of Python. The thread
 * that calls does a part of that work itself, which shows the lines that it is for. */
void
hl_detect_library_threads (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  /* Those threads are seldom on the critical path. */
  const gint64 *stack_self = hl_call_graph_get_private (self->shown)->stack_self;
  double total = (double) self->shown->total;
  g_autofree HlId *modules = find_working_modules (self);
  g_autoptr (GHashTable) by_module = hl_sums_new ();
  g_auto (HlTally) tally = hl_tally_new ();
  HlFinding finding, *added;
  double in_threads;
  HlId module;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    if (modules[s] != HL_NONE && hl_detection_is_in_library_thread (self, s))
      hl_sums_add (by_module, modules[s], stack_self[s]);
  in_threads = hl_sums_take_greatest (by_module, &module);
  if (in_threads < LEAST_SHARE * total)
    return;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId call = modules[s] == module ? find_open_call (self, s) : HL_NONE;

      if (call != HL_NONE)
        hl_tally_add (&tally, self->python->stacks[s].site, call, stack_self[s]);
    }
  if (tally.total <= LEAST_CALLING_SHARE * self->python->total)
    return;

  finding = hl_tally_to_finding (&tally, self, HL_FINDING_LIBRARY_THREADS);
  finding.library.threads.module = module;
  finding.library.threads.share = in_threads / total;
  finding.share = (tally.total + in_threads) / total;
  if (!hl_detection_add (self, finding))
    return;
  added = hl_detection_get_finding (self, self->findings->len - 1);
  added->whole = total;
  added->is_of_path = FALSE;
  /* The threads run beside the calls, so only those make the program take longer. */
  added->weight = tally.total / (tally.total + in_threads);
}
