/* The table of signs, and the sorting of stacks by the user's lines. */

#include "analysis/findings/python/hl-python-lines.h"

#include <string.h>

/* This bounds the number of lines whose source is read. */
#define LEAST_LINE_SHARE 0.002
/* One call passes through a few steps, each once. So many changes of step take many calls. */
#define LEAST_CHANGES 16

#define SEARCHES (HL_SIGN_IN_LIST | HL_SIGN_IN_TUPLE | HL_SIGN_LIST_SEARCH)

typedef struct
{
  HlSigns sign;
  gboolean is_callee; /* it counts only if the user's line calls it, and not a library */
  const char *path;   /* a part of the path of its file or, if it is native, of its module */
  const char *names;  /* a regular expression for its whole name, without a Python class */
} SignRule;

/* clang-format off */
static const SignRule sign_rules[] = {
  { .sign = HL_SIGN_IN_LIST, .is_callee = TRUE, .path = "", .names = "list\\.__contains__" },
  { .sign = HL_SIGN_IN_TUPLE, .is_callee = TRUE, .path = "", .names = "tuple\\.__contains__" },
  { .sign = HL_SIGN_LIST_SEARCH, .is_callee = TRUE, .path = "",
    .names = "(list|tuple)\\.(index|count|remove)" },
  { .sign = HL_SIGN_LIST_SHIFT, .is_callee = TRUE, .path = "", .names = "list\\.(pop|insert)" },
  { .sign = HL_SIGN_ORDERS_COLLECTION, .is_callee = TRUE, .path = "", .names = "gc\\.collect" },

  /* A function that ends in a call of PyArray_Scalar() may leave no frame of its own. */
  { .sign = HL_SIGN_READS_ARRAY, .is_callee = TRUE, .path = HL_NUMPY_CORE,
    .names = "ndarray\\.__getitem__|PyArray_Scalar|array_(item|subscript).*|(array)?iter_next" },
  { .sign = HL_SIGN_WRITES_ARRAY, .is_callee = TRUE, .path = HL_NUMPY_CORE,
    .names = "ndarray\\.__setitem__|array_assign_subscript.*" },
  { .sign = HL_SIGN_SCALAR, .path = HL_NUMPY_CORE, .names = "PyArray_Scalar.*" },
  { .sign = HL_SIGN_FLOAT_STATUS, .path = HL_NUMPY_CORE, .names = "npy_(clear|get)_floatstatus.*" },
  { .sign = HL_SIGN_MAKES_ARRAY, .path = HL_NUMPY_CORE, .names = "PyArray_(FromAny|ObjectType|DTypeFromObject).*" },
  { .sign = HL_SIGN_FROM_ARRAY, .path = HL_NUMPY_CORE,
    .names = "PyArray_From(Array|Interface|StructInterface|Scalar).*|_array_from_array_like.*" },
  { .sign = HL_SIGN_JOINS_ARRAYS, .is_callee = TRUE, .path = "/numpy/",
    .names = "append|[vh]stack|column_stack|(_multiarray_umath\\.)?concatenate" },

  { .sign = HL_SIGN_PANDAS, .is_callee = TRUE, .path = "/pandas/", .names = ".*" },
  { .sign = HL_SIGN_ITERROWS, .is_callee = TRUE, .path = "/pandas/core/frame.py",
    .names = "iterrows" },
  { .sign = HL_SIGN_APPLY, .is_callee = TRUE, .path = "/pandas/core/frame.py", .names = "apply" },
  { .sign = HL_SIGN_INDEXING, .is_callee = TRUE, .path = "/pandas/core/indexing.py",
    .names = ".*" },
  { .sign = HL_SIGN_INDEXING, .is_callee = TRUE, .path = "/pandas/core/",
    .names = "__(getitem|setitem|getattr)__|get" },
  { .sign = HL_SIGN_ONE_ROW, .path = "/pandas/core/", .names = "_[gs]et_value|fast_xs" },
  { .sign = HL_SIGN_ONE_ROW, .path = "/pandas/core/series.py", .names = "_ixs|_set_with_engine" },
  { .sign = HL_SIGN_MANY_ROWS, .path = "/pandas/core/",
    .names = "check_bool_indexer|_getbool_axis|_getitem_(bool_array|iterable|slice)|_get_slice_axis"
             "|_get_list(like_indexer|_axis)|_get_with|_get_rows_with_mask|_slice|take"
             "|_?get_loc_level|_convert_slice_indexer|_where" },
  { .sign = HL_SIGN_NEW_ROW, .path = "/pandas/core/indexing.py",
    .names = "_setitem_with_indexer_missing" },
  { .sign = HL_SIGN_JOINS_FRAMES, .is_callee = TRUE, .path = "/pandas/core/",
    .names = "concat|_?append" },
};
/* clang-format on */

/* The signs of a function. */
typedef struct
{
  gboolean is_classified;
  HlSigns anywhere;
  HlSigns as_callee;
  HlSigns as_innermost;
} Signs;

/* What holds at the innermost frame of a stack. */
typedef struct
{
  HlId site;
  HlSigns signs;
  HlId step;
} State;

static gpointer
compile_names (gpointer unused)
{
  static GRegex *names[G_N_ELEMENTS (sign_rules)];

  for (guint i = 0; i < G_N_ELEMENTS (sign_rules); i++)
    {
      g_autofree char *whole = g_strdup_printf ("^(?:%s)$", sign_rules[i].names);

      names[i] = g_regex_new (whole, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    }
  return names;
}

static Signs
classify (const HlProfile *profile, HlId function)
{
  static GOnce once = G_ONCE_INIT;
  GRegex *const *names = g_once (&once, compile_names, NULL);
  const char *name = hl_python_get_bare_name (profile, function);
  const char *module = hl_profile_get_module_name (profile, function);
  gboolean is_interpreted = hl_function_is_python (profile, function);
  Signs signs = { .is_classified = TRUE };

  for (guint i = 0; i < G_N_ELEMENTS (sign_rules); i++)
    {
      const SignRule *rule = &sign_rules[i];

      if (!hl_python_path_holds (profile, function, rule->path)
          || !g_regex_match (names[i], name, 0, NULL))
        continue;
      if (rule->is_callee)
        signs.as_callee |= rule->sign;
      else
        signs.anywhere |= rule->sign;
    }
  /* pandas names the class by what it gives back for each row. */
  if (g_str_has_prefix (profile->functions[function].name, "FrameColumnApply."))
    signs.anywhere |= HL_SIGN_APPLY_TO_ROWS;
  if (is_interpreted && !hl_python_path_holds (profile, function, "/numpy/")
      && !hl_python_path_holds (profile, function, HL_NUMPY_STUBS))
    signs.anywhere |= HL_SIGN_OTHER_PYTHON;
  if (hl_python_path_holds (profile, function, HL_NUMPY_CORE))
    signs.as_callee |= HL_SIGN_NUMPY_CORE;
  if (is_interpreted || (module && hl_is_python_interpreter (module)))
    signs.as_innermost |= HL_SIGN_INTERPRETING;
  if (g_str_equal (name, HL_GARBAGE_COLLECTOR))
    signs.anywhere |= HL_SIGN_GARBAGE;
  return signs;
}

/* Returns the state of a stack, given that of its parent. */
static State
enter_frame (const HlDetection *self, const Signs *by_function, State state, HlId stack)
{
  const HlProfile *profile = self->profile;
  const HlPythonCall *call = &self->python->stacks[stack];
  HlId function = hl_profile_get_stack_function (profile, stack);
  HlId parent = profile->stack_parent[stack];

  /* What a search calls is the comparison of its items. */
  if (state.signs & SEARCHES)
    return state;
  if (call->callee == HL_NONE)
    return (State){ .site = call->site, .step = HL_NONE };

  /* Of nested functions that make an array, the first to call anything else has the steps. */
  if ((by_function[function].anywhere & HL_SIGN_MAKES_ARRAY)
      && (state.step == HL_NONE || state.step == profile->stack_location[parent]))
    state.step = profile->stack_location[stack];
  state.signs |= by_function[function].anywhere;
  if (call->callee == function)
    {
      /* NumPy's C code may only be the way to one of its Python functions. */
      state.signs &= ~HL_SIGN_NUMPY_CORE;
      state.signs |= by_function[function].as_callee;
    }
  return state;
}

static void
line_free (gpointer data)
{
  HlPythonLine *line = data;

  g_array_unref (line->stacks);
  g_free (line);
}

static HlPythonLine *
add_line (GPtrArray *lines, const HlDetection *detection, HlId site)
{
  HlPythonLine *line = g_new (HlPythonLine, 1);

  *line = (HlPythonLine){ .detection = detection,
                          .site = site,
                          .stacks = g_array_new (FALSE, FALSE, sizeof (HlSignedStack)) };
  g_ptr_array_add (lines, line);
  return line;
}

static void
drop_cheap_lines (const HlDetection *detection, GPtrArray *lines)
{
  for (guint i = lines->len; i > 0; i--)
    {
      HlPythonLine *line = g_ptr_array_index (lines, i - 1);

      if (line->cost < LEAST_LINE_SHARE * detection->python->total)
        g_ptr_array_remove_index_fast (lines, i - 1);
      else
        line->statement = hl_detection_find_statement (detection, line->site);
    }
}

GPtrArray *
hl_python_lines_new (const HlDetection *detection)
{
  const State root = { .site = HL_NONE, .step = HL_NONE };
  const HlProfile *profile = detection->profile;
  const gint64 *stack_self = hl_call_graph_get_private (detection->graph)->stack_self;
  g_autofree Signs *by_function = g_new0 (Signs, profile->n_functions);
  g_autofree State *states = g_new0 (State, profile->n_stacks);
  g_autofree HlPythonLine **by_site = g_new0 (HlPythonLine *, profile->n_locations);
  GPtrArray *lines = g_ptr_array_new_with_free_func (line_free);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (detection->cancellable, s); s++)
    {
      HlId function = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];
      HlSignedStack signed_stack;
      HlId site;

      if (!by_function[function].is_classified)
        by_function[function] = classify (profile, function);
      states[s] =
          enter_frame (detection, by_function, parent == HL_NONE ? root : states[parent], s);
      site = states[s].site;
      if (site == HL_NONE || stack_self[s] == 0 || detection->is_claimed[s])
        continue;

      signed_stack = (HlSignedStack){ .stack = s,
                                      .signs = states[s].signs | by_function[function].as_innermost,
                                      .step = states[s].step };
      if (detection->python->stacks[s].site == site
          && detection->python->stacks[s].callee == HL_NONE)
        signed_stack.signs |= HL_SIGN_OWN;
      if (!by_site[site])
        by_site[site] = add_line (lines, detection, site);
      by_site[site]->cost += stack_self[s];
      g_array_append_val (by_site[site]->stacks, signed_stack);
    }
  drop_cheap_lines (detection, lines);
  return lines;
}

double
hl_python_line_sum (const HlPythonLine *self, HlSigns any, HlSigns none)
{
  const gint64 *stack_self = hl_call_graph_get_private (self->detection->graph)->stack_self;
  double sum = 0;

  for (guint i = 0; i < self->stacks->len; i++)
    {
      const HlSignedStack *stack = &g_array_index (self->stacks, HlSignedStack, i);

      if (hl_signs_match (stack->signs, any, none))
        sum += stack_self[stack->stack];
    }
  return sum;
}

/* Returns the samples that the query takes in, by thread and then by time. */
static GArray *
order_samples (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (HlId));

  if (!profile->sample_time_ns || !profile->sample_thread)
    return samples;
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (hl_call_graph_weigh_sample (self->graph, self->graph->metric, i) > 0
        && self->graph->origins[hl_profile_get_stack_function (profile, profile->sample_stack[i])]
               != HL_ORIGIN_ARTIFICIAL)
      g_array_append_val (samples, i);
  g_array_sort_with_data (samples, hl_profile_compare_samples, (gpointer) profile);
  return samples;
}

gboolean
hl_python_line_repeats (const HlPythonLine *self, HlSigns any, HlSigns none)
{
  const HlProfile *profile = self->detection->profile;
  /* For each stack, 0 outside the calls, and otherwise a number for its step. */
  g_autofree guint64 *steps = g_new0 (guint64, profile->n_stacks);
  g_autoptr (GArray) samples = order_samples (self->detection);
  guint n_changes = 0;

  for (guint i = 0; i < self->stacks->len; i++)
    {
      const HlSignedStack *stack = &g_array_index (self->stacks, HlSignedStack, i);

      if (hl_signs_match (stack->signs, any, none))
        steps[stack->stack] = (guint64) stack->step + 1;
    }
  for (guint i = 1; i < samples->len && n_changes < LEAST_CHANGES; i++)
    {
      HlId before = g_array_index (samples, HlId, i - 1);
      HlId sample = g_array_index (samples, HlId, i);

      if (profile->sample_thread[sample] != profile->sample_thread[before])
        n_changes = 0;
      else if (steps[profile->sample_stack[sample]] != steps[profile->sample_stack[before]])
        n_changes++;
    }
  return n_changes == LEAST_CHANGES;
}
