/* From Python 3.15, profiling.sampling writes pstats too, with other meanings:
 *
 *   (file, line, name): (samples on top, samples on the stack, self, total, callers)
 *
 * The line is one that was running, so a function has many keys. Callers map such keys to a number
 * of samples. No call is counted. The last key is ("__sampled__",).
 *
 * A file that was cut short, or that the pstats module has saved again, lacks that marker. It is
 * still known by its times, which are all its counts times one interval.
 */

#include "formats/python/hl-pstats-sampled.h"

#include <math.h>

#include "formats/python/hl-marshal.h"

/* The value True, and the end of the dictionary. */
#define AFTER_MARKER "T0"
#define ENDING HL_PSTATS_SAMPLED_MARKER AFTER_MARKER
#define MAX_FIGURE 0x1p32
#define TOLERANCE 1e-6

typedef struct
{
  HlMarshalValue file;
  HlMarshalValue name;
  double line;
} Place;

typedef struct
{
  HlMarshal marshal;
  gboolean has_marker;
  HlBuilder *builder; /* NULL while the file is only looked at */
  double interval_s;  /* 0 until an entry has told it */
  guint n_entries;
  gboolean has_callers;
  gboolean is_other_kind;
} Reader;

enum
{
  METRIC_TIME,
  METRIC_SAMPLES,
};

/* Returns HL_MARSHAL_TUPLE if it read a key, and takes the marker for the end. */
static HlMarshalKind
read_place (Reader *self, Place *place)
{
  HlMarshalValue tuple, line;
  HlMarshalKind kind = hl_marshal_read (&self->marshal, &tuple);

  if (kind != HL_MARSHAL_TUPLE)
    return kind;
  if (hl_marshal_read (&self->marshal, &place->file) != HL_MARSHAL_STRING)
    return HL_MARSHAL_FAILED;
  if (tuple.length == 1 && self->has_marker
      && hl_cursor_get_left (&self->marshal.cursor) == strlen (AFTER_MARKER))
    return HL_MARSHAL_END;
  if (tuple.length != 3 || hl_marshal_read (&self->marshal, &line) != HL_MARSHAL_NUMBER
      || hl_marshal_read (&self->marshal, &place->name) != HL_MARSHAL_STRING)
    return HL_MARSHAL_FAILED;
  place->line = line.number;
  hl_marshal_end_tuple (&self->marshal, &tuple);
  return HL_MARSHAL_TUPLE;
}

static gboolean
read_figure (Reader *self, double *figure)
{
  HlMarshalValue value;
  HlMarshalKind kind = hl_marshal_read (&self->marshal, &value);

  /* cProfile has a tuple for each caller. */
  self->is_other_kind |= kind == HL_MARSHAL_TUPLE;
  if (kind != HL_MARSHAL_NUMBER || !(value.number >= 0 && value.number < MAX_FIGURE))
    return FALSE;
  *figure = value.number;
  return TRUE;
}

static HlId
intern_location (Reader *self, const Place *place)
{
  HlFunction function = {
    .name = hl_builder_intern_string (self->builder, place->name.text, place->name.length),
    .module = HL_NONE,
    .file = HL_NONE,
  };
  HlLocation location = { 0 };

  /* "<native>" and "<GC>" have the file "~". */
  if (place->file.length > 1 || (place->file.length == 1 && place->file.text[0] != '~'))
    function.file = hl_builder_intern_file (self->builder, place->file.text, place->file.length);
  else
    function.flags = HL_FUNCTION_ARTIFICIAL;
  location.function = hl_builder_intern_function (self->builder, &function, 0);
  location.file = function.file;
  location.line = place->line > 0 && place->line < G_MAXINT32 ? place->line : 0;
  return hl_builder_intern_location (self->builder, &location);
}

static gint64
to_ns (double seconds)
{
  return llround (MIN (seconds, MAX_FIGURE) * 1e9);
}

static gboolean
read_callers (Reader *self, HlId callee, double interval_s)
{
  HlMarshalValue value;
  HlMarshalKind kind;
  Place caller;
  double n_samples;

  if (hl_marshal_read (&self->marshal, &value) != HL_MARSHAL_DICT)
    return FALSE;
  while ((kind = read_place (self, &caller)) == HL_MARSHAL_TUPLE && read_figure (self, &n_samples))
    {
      self->has_callers = TRUE;
      if (self->builder)
        {
          HlId site = intern_location (self, &caller);
          HlId arc = hl_builder_intern_arc (self->builder, site, callee, HL_UNKNOWN);

          hl_builder_add_arc_value (self->builder, arc, METRIC_TIME,
                                    to_ns (n_samples * interval_s));
          hl_builder_add_arc_value (self->builder, arc, METRIC_SAMPLES, llround (n_samples));
        }
    }
  return kind == HL_MARSHAL_END;
}

static gboolean
fits_interval (const Reader *self, double n_samples, double seconds)
{
  return fabs (n_samples * self->interval_s - seconds) <= TOLERANCE * seconds;
}

static gboolean
read_entry (Reader *self, const Place *place)
{
  HlMarshalValue value;
  double n_on_top, n_on_stack, self_s, total_s, interval_s;
  HlId function = HL_NONE;

  if (hl_marshal_read (&self->marshal, &value) != HL_MARSHAL_TUPLE || value.length != 5
      || !read_figure (self, &n_on_top) || !read_figure (self, &n_on_stack)
      || !read_figure (self, &self_s) || !read_figure (self, &total_s))
    return FALSE;
  interval_s = total_s / MAX (n_on_stack, 1);
  if (self->n_entries == 0)
    self->interval_s = interval_s;
  self->n_entries++;
  self->is_other_kind |= !self->has_marker
                         && (interval_s == 0 || !fits_interval (self, n_on_top, self_s)
                             || !fits_interval (self, n_on_stack, total_s));
  if (self->builder)
    {
      HlId location = intern_location (self, place);
      HlId sample = hl_builder_intern_self_sample (self->builder, location);

      function = hl_builder_peek (self->builder)->locations[location].function;
      hl_builder_add_sample_value (self->builder, sample, METRIC_TIME, to_ns (self_s));
      hl_builder_add_sample_value (self->builder, sample, METRIC_SAMPLES, llround (n_on_top));
    }
  return !self->is_other_kind && read_callers (self, function, interval_s);
}

/* Returns whether it got to the end. */
static gboolean
read_entries (Reader *self, GCancellable *cancellable)
{
  HlMarshalValue value;
  HlMarshalKind kind;
  Place place;

  if (hl_marshal_read (&self->marshal, &value) != HL_MARSHAL_DICT)
    return FALSE;
  while ((kind = read_place (self, &place)) == HL_MARSHAL_TUPLE)
    if (!read_entry (self, &place) || g_cancellable_is_cancelled (cancellable))
      return FALSE;
  return kind == HL_MARSHAL_END
         && (self->has_marker || hl_cursor_get_left (&self->marshal.cursor) == 0);
}

static gboolean
looks_sampled (const char *data, gsize length, GCancellable *cancellable)
{
  Reader self = { .marshal = hl_marshal_new (data, length) };

  read_entries (&self, cancellable);
  hl_marshal_clear (&self.marshal);
  return !self.is_other_kind && self.has_callers && self.n_entries > 1;
}

gboolean
hl_pstats_load_sampled (HlLoadContext *context, const char *data, gsize length, gsize *damage_at)
{
  Reader self = { 0 };

  g_return_val_if_fail (context != NULL, FALSE);
  g_return_val_if_fail (data != NULL, FALSE);
  g_return_val_if_fail (damage_at != NULL, FALSE);

  self.builder = context->builder;
  self.has_marker = length > strlen (ENDING)
                    && memcmp (data + length - strlen (ENDING), ENDING, strlen (ENDING)) == 0;

  if (!self.has_marker && !looks_sampled (data, length, context->cancellable))
    return FALSE;
  self.marshal = hl_marshal_new (data, length);
  hl_builder_set_shape (self.builder, HL_SHAPE_ARCS);
  hl_builder_intern_metric (self.builder, "time", NULL, HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (self.builder, "samples", NULL, HL_UNIT_COUNT);
  *damage_at = read_entries (&self, context->cancellable) ? 0 : self.marshal.n_seen;
  hl_marshal_clear (&self.marshal);
  return TRUE;
}
