/* Walks down each stack, and keeps the frames that say most about it. */

#include "analysis/findings/python/hl-python-calls.h"

#include "analysis/query/hl-name-parts.h"

/* What is asked of a function at each of its frames. */
typedef struct
{
  guint8 is_classified : 1;
  guint8 kind : 2; /* HlCalleeKind */
  guint8 is_import : 1;
  guint8 is_expression : 1;
  guint8 starts_worker : 1;
} Role;

static Role
classify (const HlProfile *profile, HlId function)
{
  const char *name = hl_python_get_bare_name (profile, function);

  return (Role){
    .is_classified = TRUE,
    .kind = hl_python_classify_callee (profile, function),
    .is_import = g_str_equal (name, HL_IMPORT),
    .is_expression = hl_is_python_expression (name),
    .starts_worker = g_str_equal (name, "_bootstrap")
                     && hl_python_path_holds (profile, function, "/multiprocessing/process.py"),
  };
}

/* Whether a deeper frame tells better than the present callee what the user has called. */
static gboolean
tells_better (const HlProfile *profile, const Role *roles, HlId callee, HlId function)
{
  if (callee == HL_NONE)
    return TRUE;
  if (roles[callee].kind == HL_CALLEE_KNOWN)
    return FALSE;
  if (hl_function_is_python (profile, function))
    return roles[function].kind > roles[callee].kind;
  /* A built-in function that a library calls is that library's affair. But NumPy's own methods and
   * the loops of its ufuncs are what its dispatchers lead to. */
  return roles[function].kind == HL_CALLEE_KNOWN && !roles[callee].is_import
         && roles[callee].kind != HL_CALLEE_INTERPRETER
         && hl_python_path_holds (profile, function, HL_NUMPY_CORE);
}

/* `outer` may be HL_NONE. */
static gboolean
is_same_line (const HlProfile *profile, HlId outer, HlId inner)
{
  return outer != HL_NONE && profile->locations[outer].file == profile->locations[inner].file
         && profile->locations[outer].line == profile->locations[inner].line;
}

/* Returns the call of a stack, given that of its parent. */
static HlPythonCall
enter_frame (const HlDetection *self, const Role *roles, HlPythonCall call, HlId stack)
{
  const HlProfile *profile = self->profile;
  HlId function = hl_profile_get_stack_function (profile, stack);
  gboolean is_interpreted = hl_function_is_python (profile, function);

  if (is_interpreted)
    {
      call.interpreted = function;
      call.is_python = TRUE;
    }
  if (hl_detection_is_users (self, function) || roles[function].starts_worker)
    {
      HlId site = profile->stack_location[stack];

      if (!is_interpreted || roles[function].starts_worker)
        site = HL_NONE;
      else if (roles[function].is_expression && is_same_line (profile, call.site, site))
        site = call.site;
      return (HlPythonCall){ .site = site,
                             .callee = HL_NONE,
                             .interpreted = call.interpreted,
                             .is_python = is_interpreted };
    }

  call.is_import = call.is_import || roles[function].is_import;
  if (call.site != HL_NONE && tells_better (profile, roles, call.callee, function))
    call.callee = function;
  return call;
}

static void
walk_stacks (HlDetection *self)
{
  const HlPythonCall root = {
    .site = HL_NONE, .callee = HL_NONE, .interpreted = HL_NONE, .is_python = TRUE
  };
  const HlProfile *profile = self->profile;
  HlPythonCall *calls = self->python->stacks;
  g_autofree Role *roles = g_new0 (Role, profile->n_functions);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId function = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];

      if (!roles[function].is_classified)
        roles[function] = classify (profile, function);
      calls[s] = enter_frame (self, roles, parent == HL_NONE ? root : calls[parent], s);
      if (calls[s].site != HL_NONE)
        self->python->has_users_code = TRUE;
    }
}

/* NULL if the profile does not say. */
static const gint64 *
get_pid (const HlProfile *profile, HlId sample)
{
  HlId thread = hl_profile_get_sample_thread (profile, sample);

  return thread == HL_NONE ? NULL : &profile->threads[thread].pid;
}

/* A program that Python starts is judged as it would be alone. */
static void
leave_out_other_programs (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  HlPythonCall *calls = self->python->stacks;
  g_autoptr (GHashTable) python_pids = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (get_pid (profile, i) && calls[profile->sample_stack[i]].interpreted != HL_NONE)
      g_hash_table_add (python_pids, (gpointer) get_pid (profile, i));
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (get_pid (profile, i) && !g_hash_table_contains (python_pids, get_pid (profile, i)))
      for (HlId s = profile->sample_stack[i]; s != HL_NONE && calls[s].is_python;
           s = profile->stack_parent[s])
        calls[s].is_python = FALSE;
}

static void
sum_totals (HlDetection *self)
{
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;

  for (HlId s = 0; s < self->profile->n_stacks; s++)
    {
      if (!hl_detection_is_in_library_thread (self, s))
        self->python->total += stack_self[s];
      if (!hl_detection_is_around_python (self, s) && !self->python->stacks[s].is_import)
        self->python->work += stack_self[s];
    }
}

void
hl_detection_find_python_calls (HlDetection *self)
{
  if (!hl_profile_has_python (self->profile))
    return;

  self->python = g_new (HlPythonCalls, 1);
  *self->python =
      (HlPythonCalls){ .stacks = g_new0 (HlPythonCall, self->profile->n_stacks),
                       .sources = hl_python_sources_new (self->graph->original->record) };
  walk_stacks (self);
  leave_out_other_programs (self);
  sum_totals (self);
}

void
hl_python_calls_free (HlPythonCalls *self)
{
  hl_python_sources_free (self->sources);
  g_free (self->stacks);
  g_free (self);
}

const HlStatement *
hl_detection_find_statement (const HlDetection *self, HlId location)
{
  const HlLocation *at = location == HL_NONE ? NULL : &self->profile->locations[location];

  return hl_python_sources_find (self->python->sources,
                                 at ? hl_profile_get_file (self->profile, at->file) : NULL,
                                 at ? at->line : 0);
}
