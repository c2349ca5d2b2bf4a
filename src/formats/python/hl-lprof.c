/* Reads what Python's line_profiler writes: a pickled LineStats, whose state is
 * {"timings": {(file, line, name): [(line, hits, ticks), ...]}, "unit": seconds in a tick}.
 */

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#include "formats/hl-format.h"
#include "formats/python/hl-lprof-calls.h"
#include "formats/python/hl-pickle.h"

#define PICKLE_START 0x80
/* The name of the class stands within this many bytes. */
#define HEAD_BYTES 128
/* Enough for a million lines. In memory, a pickle takes up to a hundred times its size. */
#define MAX_MIB 16

enum
{
  TIME,
  HITS,
};

typedef struct
{
  HlBuilder *builder;
  GArray *lines; /* HlLprofLine */
  double tick_ns;
  gsize n_rows_left; /* a list can be shared, so a small file could stand for endless rows */
} Reader;

static HlScore
score (const char *prefix, gsize length)
{
  if ((guchar) prefix[0] == PICKLE_START
      && memmem (prefix, MIN (length, HEAD_BYTES), "LineStats", strlen ("LineStats")))
    return HL_SCORE_CERTAIN;
  return HL_SCORE_NO;
}

static const HlPickleValue *
find_member (const HlPickleValue *dict, const char *name, HlPickleKind kind)
{
  for (guint i = 0; dict->kind == HL_PICKLE_DICT && i < dict->items->len; i += 2)
    {
      const HlPickleValue *key = dict->items->pdata[i], *value = dict->items->pdata[i + 1];

      if (key->kind == HL_PICKLE_STRING && g_str_equal (key->string, name) && value->kind == kind)
        return value;
    }
  return NULL;
}

/* Returns the items of a triple that has an integer between two values of this kind, or NULL. */
static HlPickleValue **
get_triple (const HlPickleValue *value, HlPickleKind kind)
{
  HlPickleValue **items;

  if (value->kind != HL_PICKLE_SEQUENCE || value->items->len != 3)
    return NULL;
  items = (HlPickleValue **) value->items->pdata;
  if (items[0]->kind != kind || items[1]->kind != HL_PICKLE_INTEGER || items[2]->kind != kind)
    return NULL;
  return items;
}

static guint32
to_line (const HlPickleValue *value)
{
  return value->integer > 0 && value->integer <= G_MAXINT32 ? value->integer : 0;
}

static gboolean
add_line (Reader *self, HlLocation at, const HlPickleValue *value)
{
  HlPickleValue **row = get_triple (value, HL_PICKLE_INTEGER);
  double time_ns = row ? (double) row[2]->integer * self->tick_ns : NAN;
  HlLprofLine line;

  if (!row || !(fabs (time_ns) < (double) G_MAXINT64) || self->n_rows_left == 0)
    return FALSE;
  self->n_rows_left--;
  at.line = to_line (row[0]);
  line = (HlLprofLine){
    .location = hl_builder_intern_location (self->builder, &at),
    .time_ns = llround (time_ns),
  };
  g_array_append_val (self->lines, line);
  hl_builder_add_sample_value (self->builder,
                               hl_builder_intern_self_sample (self->builder, line.location), HITS,
                               row[1]->integer);
  return TRUE;
}

static gboolean
add_function (Reader *self, const HlPickleValue *key, const HlPickleValue *rows)
{
  HlPickleValue **place = get_triple (key, HL_PICKLE_STRING);
  HlLocation at = { 0 };
  HlFunction function;

  if (!place || rows->kind != HL_PICKLE_SEQUENCE)
    return FALSE;
  at.file = hl_builder_intern_file (self->builder, place[0]->string, -1);
  function = (HlFunction){
    .name = place[2]->string,
    .module = HL_NONE,
    .file = at.file,
    .line = to_line (place[1]),
  };
  /* Methods of different classes share a name and a file, so the line tells them apart. */
  at.function = hl_builder_intern_function (self->builder, &function, function.line);
  for (guint i = 0; i < rows->items->len; i++)
    if (!add_line (self, at, rows->items->pdata[i]))
      return FALSE;
  return TRUE;
}

static gboolean
add_stats (Reader *self, const HlPickleValue *stats)
{
  const HlPickleValue *timings = find_member (stats, "timings", HL_PICKLE_DICT);
  const HlPickleValue *unit = find_member (stats, "unit", HL_PICKLE_FLOAT);

  if (!timings || !unit || !(unit->real > 0))
    return FALSE;
  self->tick_ns = unit->real * 1e9;
  for (guint i = 0; i < timings->items->len; i += 2)
    if (!add_function (self, timings->items->pdata[i], timings->items->pdata[i + 1]))
      return FALSE;
  return TRUE;
}

/* Whether more than one function ran. The lines of each are together. */
static gboolean
has_several_functions (const Reader *self)
{
  const HlLocation *locations = hl_builder_peek (self->builder)->locations;
  const HlLprofLine *lines = (const HlLprofLine *) self->lines->data;

  return locations[lines[0].location].function
         != locations[lines[self->lines->len - 1].location].function;
}

static void
add_times (Reader *self, HlLoadContext *context)
{
  hl_lprof_add_calls (context, self->lines, TIME);
  for (guint i = 0; i < self->lines->len; i++)
    {
      const HlLprofLine *line = &g_array_index (self->lines, HlLprofLine, i);

      hl_builder_add_sample_value (self->builder,
                                   hl_builder_intern_self_sample (self->builder, line->location),
                                   TIME, line->time_ns);
    }
  hl_builder_add_note (self->builder, HL_NOTE_INFO,
                       _ ("Only the functions marked with @profile are timed, so their sum is not "
                          "the length of the run."));
  if (!has_several_functions (self))
    return;
  hl_builder_set_estimated (self->builder);
  hl_builder_add_note (
      self->builder, HL_NOTE_INFO,
      hl_builder_peek (self->builder)->n_arcs > 0
          ? _ ("The file has no callers. They are taken from the source, so self times are "
               "estimates, and the sum counts twice any call that the source does not name.")
          : _ ("The file has no callers, and no source was found that names any. If one of these "
               "functions calls another, the sum counts that time twice."));
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  gsize length = 0;
  const char *data = hl_format_read_rest (context, MAX_MIB, &length, error);
  HlPickleValue *stats;
  g_autoptr (GPtrArray) values = NULL;
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (HlLprofLine));
  Reader self = { .builder = context->builder, .lines = lines, .n_rows_left = length };

  if (!data)
    return FALSE;
  values = hl_pickle_read (data, length, &stats, error);
  if (!values)
    return FALSE;
  hl_builder_set_shape (self.builder, HL_SHAPE_ARCS);
  hl_builder_intern_metric (self.builder, "time", _ ("Time in the functions marked with @profile"),
                            HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (self.builder, "hits", _ ("How often each line ran"), HL_UNIT_COUNT);
  if (!add_stats (&self, stats))
    return hl_format_fail_at_byte (error, 0,
                                   _ ("The pickle does not hold line_profiler’s timings"));

  if (lines->len == 0)
    hl_builder_add_note (self.builder, HL_NOTE_INFO, _ ("No function marked with @profile ran."));
  else
    add_times (&self, context);
  return TRUE;
}

const HlFormat hl_lprof_format = {
  .name = "lprof",
  .score = score,
  .load = load,
};
