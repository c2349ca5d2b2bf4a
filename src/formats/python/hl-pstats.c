/* Reads pstats, from Python's cProfile, profile and hotshot. It is one marshalled dictionary:
 *
 *   (file, line, name): (outermost calls, all calls, self, total, callers)
 *
 * Callers map the same keys to (all calls, outermost calls, self, total), or to a bare count.
 */

#include <glib/gi18n.h>
#include <math.h>

#include "formats/hl-format.h"
#include "formats/python/hl-marshal.h"
#include "formats/python/hl-pstats-sampled.h"

#define MAX_MIB 2048
#define N_FIGURES 4
/* A total is impossible if it is off by this share of the whole. Timers explain less. */
#define TOLERANCE 0.02

typedef struct
{
  HlId caller;
  HlId callee;
  gint64 count;
  gint64 total_ns; /* or HL_UNKNOWN */
} Call;

typedef struct
{
  HlId function;
  gint64 self_ns;
  gint64 total_ns;
} Entry;

typedef struct
{
  HlMarshal *marshal;
  HlBuilder *builder;
  guint n_functions;
  /* Totals and calls are held back until it is known that they can be believed. */
  GArray *entries;
  GArray *calls;
  gboolean has_bare_counts;
} Reader;

/* The file starts with marshal's dictionary, whose first key is a tuple of three. The top bit of
 * each type only says whether the value is shared. */
static HlScore
score (const char *prefix, gsize length)
{
  char tuple;

  if (length < 2 || (prefix[0] & 0x7f) != '{')
    return HL_SCORE_NO;
  if (length == 2)
    return prefix[1] == '0' ? HL_SCORE_MAYBE : HL_SCORE_NO;
  tuple = prefix[1] & 0x7f;
  /* Without samples, the sampling profiler writes only its marker. */
  if (tuple == ')' && prefix[2] == 1
      && memmem (prefix, length, HL_PSTATS_SAMPLED_MARKER, strlen (HL_PSTATS_SAMPLED_MARKER)))
    return HL_SCORE_CERTAIN;
  return (tuple == '(' || tuple == ')') && prefix[2] == 3 ? HL_SCORE_CERTAIN : HL_SCORE_NO;
}

/* Each function has one location, with the same number. It has no line: the key tells only where
 * the function starts. */
static HlId
intern_function (Reader *self, const HlFunction *function)
{
  HlId id = hl_builder_intern_function (self->builder, function, function->line);

  if (id == self->n_functions)
    {
      hl_builder_add_location (self->builder,
                               &(HlLocation){ .function = id, .file = function->file });
      self->n_functions++;
    }
  return id;
}

/* Completes a function with its name, and returns it; or HL_NONE. */
static HlId
read_name (Reader *self, HlFunction *function)
{
  HlId id = hl_marshal_read_cached_id (self->marshal);
  HlMarshalValue name;
  HlMarshalKind kind;

  if (id != HL_NONE)
    {
      const HlFunction *namesake = &hl_builder_peek (self->builder)->functions[id];

      function->name = namesake->name;
      return namesake->file == function->file && namesake->line == function->line
                 ? id
                 : intern_function (self, function);
    }
  kind = hl_marshal_read (self->marshal, &name);
  /* "python -m profile" names its root by the program's code. */
  if (kind == HL_MARSHAL_CODE)
    function->name = "<program>";
  else if (kind == HL_MARSHAL_STRING)
    function->name = hl_builder_intern_string (self->builder, name.text, name.length);
  else
    return HL_NONE;
  id = intern_function (self, function);
  hl_marshal_set_cached_id (self->marshal, &name, id);
  return id;
}

/* Returns HL_MARSHAL_TUPLE if it read a key. Most keys are references to earlier ones. */
static HlMarshalKind
read_key (Reader *self, HlId *id)
{
  HlFunction function = { .module = HL_NONE, .file = HL_NONE };
  HlMarshalValue tuple, file, line;
  HlMarshalKind kind;

  *id = hl_marshal_read_cached_id (self->marshal);
  if (*id != HL_NONE)
    return HL_MARSHAL_TUPLE;
  kind = hl_marshal_read (self->marshal, &tuple);
  if (kind != HL_MARSHAL_TUPLE)
    return kind;
  if (tuple.length != 3 || hl_marshal_read (self->marshal, &file) != HL_MARSHAL_STRING
      || hl_marshal_read (self->marshal, &line) != HL_MARSHAL_NUMBER)
    return HL_MARSHAL_FAILED;

  /* Built-in functions have the file "~", or none. */
  if (file.length > 1 || (file.length == 1 && file.text[0] != '~'))
    function.file = hl_builder_intern_file (self->builder, file.text, file.length);
  if (line.number > 0 && line.number < G_MAXINT32)
    function.line = line.number;
  *id = read_name (self, &function);
  if (*id == HL_NONE)
    return HL_MARSHAL_FAILED;
  hl_marshal_end_tuple (self->marshal, &tuple);
  hl_marshal_set_cached_id (self->marshal, &tuple, *id);
  return HL_MARSHAL_TUPLE;
}

/* A profiler that subtracts its own overhead can end up a little below zero. */
static inline gboolean
convert (double number, double factor, gint64 *whole)
{
  if (!(fabs (number * factor) < 0x1p62))
    return FALSE;
  *whole = number > 0 ? (gint64) (number * factor + 0.5) : 0;
  return TRUE;
}

/* Reads two counts, and then two times, which it turns from seconds into nanoseconds. */
static gboolean
read_figures (Reader *self, gint64 figures[N_FIGURES])
{
  HlMarshalValue value;

  for (guint i = 0; i < N_FIGURES; i++)
    if (hl_marshal_read (self->marshal, &value) != HL_MARSHAL_NUMBER
        || !convert (value.number, i < 2 ? 1 : 1e9, &figures[i]))
      return FALSE;
  return TRUE;
}

static gboolean
read_caller (Reader *self, HlId caller, HlId callee)
{
  HlMarshalValue value;
  HlMarshalKind kind = hl_marshal_read (self->marshal, &value);
  Call call = { .caller = caller, .callee = callee, .total_ns = HL_UNKNOWN };
  gint64 figures[N_FIGURES];

  if (kind == HL_MARSHAL_NUMBER && convert (value.number, 1, &call.count))
    {
      g_array_append_val (self->calls, call);
      self->has_bare_counts = TRUE;
      return TRUE;
    }
  if (kind != HL_MARSHAL_TUPLE || value.length != N_FIGURES || !read_figures (self, figures))
    return FALSE;
  hl_marshal_end_tuple (self->marshal, &value);
  call.count = figures[0];
  call.total_ns = figures[3];
  g_array_append_val (self->calls, call);
  return TRUE;
}

static gboolean
read_entry (Reader *self, HlId function)
{
  HlMarshalValue value;
  HlMarshalKind kind;
  gint64 figures[N_FIGURES];
  HlId caller;

  if (hl_marshal_read (self->marshal, &value) != HL_MARSHAL_TUPLE || value.length != N_FIGURES + 1
      || !read_figures (self, figures)
      || hl_marshal_read (self->marshal, &value) != HL_MARSHAL_DICT)
    return FALSE;
  /* Hotline's recorder adds this entry, without calls, for the time of child processes. */
  if (figures[1] == 0
      && g_str_equal (hl_builder_peek (self->builder)->functions[function].name,
                      HL_UNRECORDED_PROGRAMS))
    {
      hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                           _ ("Child processes that cProfile could not follow took %.3g s of "
                              "processor time. The sampler records them."),
                           figures[3] / 1e9);
      hl_builder_add_function_total (self->builder, function, 0, figures[3]);
      return read_key (self, &caller) == HL_MARSHAL_END;
    }
  hl_builder_add_function_calls (self->builder, function, figures[1]);
  hl_builder_add_sample_value (
      self->builder, hl_builder_intern_self_sample (self->builder, function), 0, figures[2]);
  g_array_append_vals (
      self->entries,
      &(Entry){ .function = function, .self_ns = figures[2], .total_ns = figures[3] }, 1);

  while ((kind = read_key (self, &caller)) == HL_MARSHAL_TUPLE)
    if (!read_caller (self, caller, function))
      return FALSE;
  return kind == HL_MARSHAL_END;
}

static gboolean
read_entries (Reader *self, GCancellable *cancellable)
{
  HlMarshalValue value;
  HlMarshalKind kind;
  HlId function;

  if (hl_marshal_read (self->marshal, &value) != HL_MARSHAL_DICT)
    return FALSE;
  while ((kind = read_key (self, &function)) == HL_MARSHAL_TUPLE)
    if (!read_entry (self, function) || g_cancellable_is_cancelled (cancellable))
      return FALSE;
  return kind == HL_MARSHAL_END && hl_cursor_get_left (&self->marshal->cursor) == 0;
}

typedef struct
{
  double self_ns;      /* of all functions */
  double most_ns;      /* the greatest total */
  double shortfall_ns; /* the most by which a function's total is below its self time */
} Balance;

static Balance
find_balance (const Reader *self)
{
  Balance balance = { 0 };

  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);

      balance.self_ns += entry->self_ns;
      balance.most_ns = MAX (balance.most_ns, entry->total_ns);
      balance.shortfall_ns = MAX (balance.shortfall_ns, entry->self_ns - entry->total_ns);
    }
  return balance;
}

/* Whether something calls the function with which every thread begins. Nothing really does, so it
 * is a sign that the profiler mixed the stacks of threads. */
static gboolean
has_called_thread (const Reader *self)
{
  const HlProfile *profile = hl_builder_peek (self->builder);

  for (HlId f = 0; f < profile->n_functions; f++)
    {
      const HlFunction *function = &profile->functions[f];
      const char *file = hl_profile_get_file (profile, function->file);

      if (!g_str_equal (function->name, "_bootstrap") || !file
          || !g_str_has_suffix (file, "threading.py"))
        continue;
      for (guint i = 0; i < self->calls->len; i++)
        if (g_array_index (self->calls, Call, i).callee == f)
          return TRUE;
      break;
    }
  return FALSE;
}

static void
add_totals_and_calls (Reader *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);

      hl_builder_add_function_total (self->builder, entry->function, 0, entry->total_ns);
    }
  for (guint i = 0; i < self->calls->len; i++)
    {
      const Call *call = &g_array_index (self->calls, Call, i);
      HlId arc = hl_builder_add_arc (self->builder, call->caller, call->callee, call->count);

      if (call->total_ns != HL_UNKNOWN)
        hl_builder_add_arc_value (self->builder, arc, 0, call->total_ns);
    }
}

static void
finish_traced (Reader *self, gboolean is_whole)
{
  Balance balance = find_balance (self);
  /* The other profilers subtract their own overhead, so their figures need not add up. */
  gboolean is_cprofile = !self->has_bare_counts;

  if (is_cprofile
      && (balance.shortfall_ns > TOLERANCE * balance.self_ns || has_called_thread (self)))
    {
      hl_builder_set_estimated (self->builder);
      hl_builder_add_note (
          self->builder, HL_NOTE_MISSING,
          _ ("The profiler mixed several stacks, as cProfile does with threads from Python 3.12, "
             "and with greenlets. Totals and callers are left out, and self times may belong to "
             "other functions. Hotline’s own recording keeps threads apart."));
      return;
    }
  add_totals_and_calls (self);
  if (is_cprofile && is_whole && balance.most_ns > (1 + TOLERANCE) * balance.self_ns)
    hl_builder_add_note (
        self->builder, HL_NOTE_MISSING,
        _ ("The functions in the file account for only %.3g s of at least %.3g s, so their shares "
           "are too high. Of several with the same name and line, cProfile keeps one."),
        balance.self_ns / 1e9, balance.most_ns / 1e9);
}

/* Returns the byte at which reading had to stop, or 0. */
static gsize
load_traced (HlLoadContext *context, const char *data, gsize length)
{
  g_auto (HlMarshal) marshal = hl_marshal_new (data, length);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  Reader self = {
    .marshal = &marshal,
    .builder = context->builder,
    .entries = entries,
    .calls = calls,
  };
  gboolean is_whole;

  hl_builder_intern_metric (self.builder, "time", NULL, HL_UNIT_NANOSECONDS);
  is_whole = read_entries (&self, context->cancellable);
  hl_builder_set_shape (self.builder, self.has_bare_counts ? HL_SHAPE_COUNTED_ARCS : HL_SHAPE_ARCS);
  finish_traced (&self, is_whole);
  return is_whole ? 0 : MAX (marshal.n_seen, 1);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  gsize length, damage_at;
  const char *data = hl_format_read_rest (context, MAX_MIB, &length, error);
  gboolean is_empty;

  if (!data)
    return FALSE;
  if (!hl_pstats_load_sampled (context, data, length, &damage_at))
    damage_at = load_traced (context, data, length);
  is_empty = hl_builder_peek (context->builder)->n_samples == 0;
  if (damage_at && is_empty)
    return hl_format_fail_at_byte (error, damage_at,
                                   _ ("The first function is cut short or damaged"));
  if (damage_at)
    hl_builder_add_note (context->builder, HL_NOTE_PARTIAL,
                         _ ("The file is cut short or damaged at byte %zu."), damage_at);
  else if (is_empty)
    hl_builder_add_note (context->builder, HL_NOTE_INFO, _ ("Python’s profiler saw no call."));
  return TRUE;
}

const HlFormat hl_pstats_format = {
  .name = "pstats",
  .score = score,
  .load = load,
};
