/* pstats, from Python's cProfile, profile and hotshot. It is one marshalled dictionary:
 *
 *   (file, line, name): (outermost calls, all calls, self, total, callers)
 *
 * Callers map the same keys to (all calls, outermost calls, self, total), or to a bare count.
 */

#include <glib/gi18n.h>
#include <math.h>

#include "formats/hl-marshal.h"
#include "formats/hl-registry.h"

#define MAX_MIB 2048
#define N_FIGURES 4

typedef struct
{
  HlMarshal *marshal;
  HlBuilder *builder;
  guint n_functions;
  guint n_entries;
  gboolean has_bare_counts;
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  char tuple;

  if (length < 2 || (prefix[0] & 0x7f) != '{')
    return HL_SCORE_NO;
  if (length == 2)
    return prefix[1] == '0' ? HL_SCORE_MAYBE : HL_SCORE_NO;
  tuple = prefix[1] & 0x7f;
  return (tuple == '(' || tuple == ')') && prefix[2] == 3 ? HL_SCORE_CERTAIN : HL_SCORE_NO;
}

/* Each function has one location, with the same number: the line of its definition. */
static HlId
intern_function (Reader *self, const HlFunction *function)
{
  HlId id = hl_builder_intern_function (self->builder, function, function->line);

  if (id == self->n_functions)
    {
      hl_builder_add_location (self->builder, &(HlLocation){ id, function->file, function->line });
      self->n_functions++;
    }
  return id;
}

/* Completes a function with its name, and returns it; or HL_NONE. */
static HlId
read_name (Reader *self, HlFunction *function)
{
  HlId id = hl_marshal_read_meaning (self->marshal);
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
  /* "python -m profile" names its root by the program's code. */
  if ((kind = hl_marshal_read (self->marshal, &name)) == HL_MARSHAL_CODE)
    function->name = "<program>";
  else if (kind == HL_MARSHAL_STRING)
    function->name = hl_builder_intern_string (self->builder, name.text, name.length);
  else
    return HL_NONE;
  id = intern_function (self, function);
  hl_marshal_set_meaning (self->marshal, &name, id);
  return id;
}

/* Returns HL_MARSHAL_TUPLE if it read a key. Most keys are references to earlier ones. */
static HlMarshalKind
read_key (Reader *self, HlId *id)
{
  HlFunction function = { .module = HL_NONE, .file = HL_NONE };
  HlMarshalValue tuple, file, line;
  HlMarshalKind kind;

  if ((*id = hl_marshal_read_meaning (self->marshal)) != HL_NONE)
    return HL_MARSHAL_TUPLE;
  if ((kind = hl_marshal_read (self->marshal, &tuple)) != HL_MARSHAL_TUPLE)
    return kind;
  if (tuple.length != 3 || hl_marshal_read (self->marshal, &file) != HL_MARSHAL_STRING
      || hl_marshal_read (self->marshal, &line) != HL_MARSHAL_NUMBER)
    return HL_MARSHAL_FAILED;

  /* Built-in functions have the file "~", or none. */
  if (file.length > 1 || (file.length == 1 && file.text[0] != '~'))
    function.file = hl_builder_intern_file (self->builder, file.text, file.length);
  if (line.number > 0 && line.number < G_MAXINT32)
    function.line = line.number;
  if ((*id = read_name (self, &function)) == HL_NONE)
    return HL_MARSHAL_FAILED;
  hl_marshal_end_tuple (self->marshal, &tuple);
  hl_marshal_set_meaning (self->marshal, &tuple, *id);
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

/* Two counts, then two times. */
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
  gint64 figures[N_FIGURES];

  if (kind == HL_MARSHAL_NUMBER && convert (value.number, 1, &figures[0]))
    {
      hl_builder_add_arc (self->builder, caller, callee, figures[0]);
      self->has_bare_counts = TRUE;
      return TRUE;
    }
  if (kind != HL_MARSHAL_TUPLE || value.length != N_FIGURES || !read_figures (self, figures))
    return FALSE;
  hl_marshal_end_tuple (self->marshal, &value);
  hl_builder_add_arc_value (
      self->builder, hl_builder_add_arc (self->builder, caller, callee, figures[0]), 0, figures[3]);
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
  hl_builder_add_function_calls (self->builder, function, figures[1]);
  hl_builder_add_sample_value (
      self->builder, hl_builder_intern_self_sample (self->builder, function), 0, figures[2]);
  hl_builder_add_function_total (self->builder, function, 0, figures[3]);
  self->n_entries++;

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

static gboolean
load (HlLoadContext *context, GError **error)
{
  gsize length;
  const char *data = hl_format_read_rest (context, MAX_MIB, &length, error);
  g_auto (HlMarshal) marshal = { 0 };
  Reader self = { &marshal, context->builder };
  gboolean is_whole;

  if (!data)
    return FALSE;
  marshal = hl_marshal_new (data, length);
  hl_builder_intern_metric (self.builder, "time", NULL, HL_UNIT_NANOSECONDS);
  is_whole = read_entries (&self, context->cancellable);
  hl_builder_set_shape (self.builder, self.has_bare_counts ? HL_SHAPE_COUNTED_ARCS : HL_SHAPE_ARCS);
  if (!is_whole && self.n_entries == 0)
    return hl_format_fail_at_byte (error, marshal.n_seen,
                                   _ ("The first function is cut short or damaged"));
  if (!is_whole)
    hl_builder_add_note (self.builder, HL_NOTE_PARTIAL,
                         _ ("The file is cut short or damaged at byte %zu."), marshal.n_seen);
  else if (self.n_entries == 0)
    hl_builder_add_note (self.builder, HL_NOTE_INFO, _ ("Python’s profiler saw no call."));
  return TRUE;
}

HL_DEFINE_FORMAT (HlPstatsFormat, hl_pstats, "pstats", score, load)
