/* Reads pprof's profile.proto, which Go and many others write. A first pass indexes its tables, and
 * a second reads its samples. */

#include <glib/gi18n.h>

#include "formats/hl-format.h"
#include "formats/pprof/hl-pprof-fields.h"
#include "formats/pprof/hl-pprof-frames.h"

#define MAX_COMMENTS 20
#define SAMPLES_PER_CHECK 64
/* The names may come last, so the whole file is held in memory. */
#define MAX_MIB 1024

typedef struct
{
  HlBuilder *builder;
  HlPprofTables tables;
  GStringChunk *text;
  GArray *types;    /* HlCursor */
  GArray *comments; /* guint64 */
  gint64 factors[HL_MAX_METRICS];

  /* Of the sample being read. */
  GArray *ids;    /* guint64, leaf first */
  GArray *values; /* guint64 */
  GPtrArray *labels;
  /* Of the sample before, whose outer frames are often the same. */
  GArray *previous_ids;
  GArray *stacks; /* HlPprofStack, root first: the stack up to each of its locations */
} Reader;

static gboolean
is_plausible_message (HlCursor message)
{
  HlWireField field;

  while (hl_wire_read_field (&message, &field))
    if (field.number > HL_WIRE_MAX_FIELD)
      return FALSE;
  return !message.has_failed;
}

/* There is no magic number, and any field may come first. */
static HlScore
score (const char *prefix, gsize length)
{
  HlCursor file = hl_cursor_new (prefix, length, FALSE);
  gboolean has_strings = FALSE;
  guint n_known_fields = 0;
  HlWireField field;

  while (n_known_fields < 4 && hl_wire_read_field (&file, &field))
    {
      gboolean is_empty = field.bytes.at == field.bytes.end;

      if (field.number > PROFILE_STRING)
        continue;
      if (!field.has_bytes)
        return HL_SCORE_NO;
      if (field.number == PROFILE_STRING)
        {
          /* The first string is always the empty one. */
          if (!has_strings && !is_empty)
            return HL_SCORE_NO;
          has_strings = TRUE;
          n_known_fields++;
        }
      else if (!is_plausible_message (field.bytes))
        return HL_SCORE_NO;
      else if (!is_empty)
        n_known_fields++;
    }
  return n_known_fields >= 3 ? HL_SCORE_LIKELY : HL_SCORE_NO;
}

/* Returns the end of the last whole field. */
static const guint8 *
index_file (Reader *self, HlCursor file)
{
  const guint8 *end = file.at;
  HlWireField field;

  for (; hl_wire_read_field (&file, &field); end = file.at)
    if (field.number == PROFILE_COMMENT)
      hl_wire_append_numbers (self->comments, field);
    else if (field.number == PROFILE_SAMPLE_TYPE)
      g_array_append_val (self->types, field.bytes);
    else if (field.number == PROFILE_MAPPING)
      hl_pprof_table_add (&self->tables.mappings, field.bytes);
    else if (field.number == PROFILE_LOCATION)
      hl_pprof_table_add (&self->tables.locations, field.bytes);
    else if (field.number == PROFILE_FUNCTION)
      hl_pprof_table_add (&self->tables.functions, field.bytes);
    else if (field.number == PROFILE_STRING && field.has_bytes)
      g_ptr_array_add (self->tables.strings,
                       g_string_chunk_insert_len (self->text, (const char *) field.bytes.at,
                                                  field.bytes.end - field.bytes.at));
  return end;
}

static HlUnit
convert_unit (const char *name, gint64 *factor)
{
  static const struct
  {
    const char *word, *symbol;
    HlUnit unit;
    gint64 factor;
  } units[] = {
    { .word = "nanosecond", .symbol = "ns", .unit = HL_UNIT_NANOSECONDS, .factor = 1 },
    { .word = "microsecond", .symbol = "us", .unit = HL_UNIT_NANOSECONDS, .factor = 1000 },
    { .word = "millisecond", .symbol = "ms", .unit = HL_UNIT_NANOSECONDS, .factor = 1000000 },
    { .word = "second", .symbol = "s", .unit = HL_UNIT_NANOSECONDS, .factor = 1000000000 },
    { .word = "byte", .symbol = "b", .unit = HL_UNIT_BYTES, .factor = 1 },
    { .word = "kilobyte", .symbol = "kb", .unit = HL_UNIT_BYTES, .factor = 1 << 10 },
    { .word = "megabyte", .symbol = "mb", .unit = HL_UNIT_BYTES, .factor = 1 << 20 },
    { .word = "gigabyte", .symbol = "gb", .unit = HL_UNIT_BYTES, .factor = 1 << 30 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_ascii_strncasecmp (name, units[i].word, strlen (units[i].word)) == 0
        || g_ascii_strcasecmp (name, units[i].symbol) == 0)
      {
        *factor = units[i].factor;
        return units[i].unit;
      }
  *factor = 1;
  return HL_UNIT_COUNT;
}

static const char *
describe_metric (const char *name)
{
  static const struct
  {
    const char *name;
    const char *description;
  } metrics[] = {
    { .name = "alloc_objects", .description = N_ ("Objects allocated in all") },
    { .name = "alloc_space", .description = N_ ("Bytes allocated in all") },
    { .name = "inuse_objects", .description = N_ ("Objects in use") },
    { .name = "inuse_space", .description = N_ ("Bytes in use") },
  };

  for (guint i = 0; i < G_N_ELEMENTS (metrics); i++)
    if (g_str_equal (name, metrics[i].name))
      return _ (metrics[i].description);
  return NULL;
}

static void
add_metrics (Reader *self, const char *default_name)
{
  guint chosen = self->types->len - 1;

  for (guint i = 0; i < self->types->len; i++)
    {
      HlWireNumbers type = hl_wire_read_numbers (g_array_index (self->types, HlCursor, i));
      const char *name = hl_pprof_get_string (&self->tables, type.at[TYPE_NAME]);
      HlUnit unit =
          convert_unit (hl_pprof_get_string (&self->tables, type.at[TYPE_UNIT]), &self->factors[i]);
      g_autoptr (GString) unique = g_string_new (*name ? name : hl_unit_to_string (unit));

      /* Two types may share a name, and must not be added. */
      while (hl_builder_intern_metric (self->builder, unique->str, describe_metric (name), unit)
             < i)
        g_string_append_printf (unique, ":%u", i + 1);
      if (*name && g_str_equal (name, default_name))
        chosen = MIN (chosen, i);
    }
  hl_builder_set_default_metric (self->builder, chosen);
}

/* Only labels with a text are kept. One that is a number, such as the size of an allocation, would
 * give nearly every sample a set of labels of its own. */
static void
add_label (Reader *self, HlCursor message)
{
  HlWireNumbers label = hl_wire_read_numbers (message);

  if (label.at[LABEL_STRING])
    g_ptr_array_add (self->labels,
                     g_strconcat (hl_pprof_get_string (&self->tables, label.at[LABEL_KEY]), "=",
                                  hl_pprof_get_string (&self->tables, label.at[LABEL_STRING]),
                                  NULL));
}

static int
compare_labels (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* A set of labels stands as a thread, so whatever filters by threads filters by labels. */
static HlId
intern_labels (Reader *self)
{
  g_autofree char *name = NULL;

  if (self->labels->len == 0)
    return HL_NONE;
  g_ptr_array_sort (self->labels, compare_labels);
  g_ptr_array_add (self->labels, NULL);
  name = g_strjoinv (", ", (char **) self->labels->pdata);
  return hl_builder_intern_thread (
      self->builder, &(HlThread){ .name = name, .pid = HL_UNKNOWN, .tid = HL_UNKNOWN });
}

/* Returns HL_NONE if a location is missing. */
static HlId
intern_stack (Reader *self, HlPprofFrames *frames)
{
  GArray *ids = self->ids, *previous = self->previous_ids;
  guint n_known = MIN (ids->len, self->stacks->len);
  guint depth = 0;
  HlPprofStack *stacks;

  if (ids->len == 0)
    return hl_format_intern_no_stack (self->builder);
  while (depth < n_known
         && g_array_index (ids, guint64, ids->len - 1 - depth)
                == g_array_index (previous, guint64, previous->len - 1 - depth))
    depth++;
  self->ids = previous;
  self->previous_ids = ids;

  stacks = (HlPprofStack *) g_array_set_size (self->stacks, ids->len)->data;
  for (; depth < ids->len; depth++)
    {
      stacks[depth] =
          hl_pprof_frames_push (frames, depth ? stacks[depth - 1] : (HlPprofStack){ .id = HL_NONE },
                                g_array_index (ids, guint64, ids->len - 1 - depth));
      if (stacks[depth].id == HL_NONE)
        {
          g_array_set_size (self->stacks, depth);
          return HL_NONE;
        }
    }
  return stacks[depth - 1].id;
}

static gboolean
read_sample (Reader *self, HlPprofFrames *frames, HlCursor message)
{
  gboolean is_whole = TRUE;
  HlWireField field;
  HlId stack, sample;

  g_array_set_size (self->ids, 0);
  g_array_set_size (self->values, 0);
  g_ptr_array_set_size (self->labels, 0);
  while (hl_wire_read_field (&message, &field))
    if (field.number == SAMPLE_LOCATION)
      is_whole &= hl_wire_append_numbers (self->ids, field);
    else if (field.number == SAMPLE_VALUE)
      is_whole &= hl_wire_append_numbers (self->values, field);
    else if (field.number == SAMPLE_LABEL)
      add_label (self, field.bytes);
  if (!is_whole || message.has_failed || self->values->len != self->types->len)
    return FALSE;
  stack = intern_stack (self, frames);
  if (stack == HL_NONE)
    return FALSE;

  sample = hl_builder_add_sample (self->builder, stack, intern_labels (self), HL_UNKNOWN);
  for (guint i = 0; i < self->values->len; i++)
    hl_builder_add_sample_value (self->builder, sample, i,
                                 hl_builder_scale (self->builder,
                                                   g_array_index (self->values, gint64, i),
                                                   self->factors[i]));
  return TRUE;
}

static gboolean
read_samples (Reader *self, HlLoadContext *context, HlCursor file, GError **error)
{
  g_autoptr (HlPprofFrames) frames = hl_pprof_frames_new (&self->tables, context);
  guint n_samples = 0, n_damaged = 0;
  HlWireField field;

  while (hl_wire_read_field (&file, &field))
    {
      if (field.number != PROFILE_SAMPLE)
        continue;
      if (n_samples % SAMPLES_PER_CHECK == 0
          && (g_cancellable_set_error_if_cancelled (context->cancellable, error)
              || !hl_builder_check (self->builder, error)))
        return FALSE;
      n_samples++;
      if (!read_sample (self, frames, field.bytes))
        n_damaged++;
    }

  hl_pprof_frames_add_notes (frames);
  if (n_samples == 0)
    hl_builder_add_note (self->builder, HL_NOTE_INFO, _ ("The profiler took no samples."));
  if (n_damaged > 0)
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         /* Translators: the number left out, and the number of all */
                         _ ("Samples that lack a location or a value are left out: %u of %u."),
                         n_damaged, n_samples);
  return TRUE;
}

static gboolean
read_profile (Reader *self, HlLoadContext *context, HlCursor file, GError **error)
{
  const guint8 *end = index_file (self, file);
  HlWireNumbers numbers = hl_wire_read_numbers (file);

  if (self->tables.strings->len == 0 || self->types->len == 0)
    return hl_format_fail_at_byte (error, end - file.at,
                                   _ ("The profile is cut short or damaged before its names and "
                                      "sample types"));
  if (self->types->len > HL_MAX_METRICS)
    return hl_format_fail_at_byte (error, 0, _ ("The profile has more than %d sample types"),
                                   HL_MAX_METRICS);
  if (end != file.end)
    hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                         _ ("The file is cut short or damaged at byte %llu."),
                         (unsigned long long) (end - file.at));
  if ((gint64) numbers.at[PROFILE_TIME_NS] > 0)
    hl_builder_set_recorded (self->builder, (gint64) numbers.at[PROFILE_TIME_NS] / 1000);
  for (guint i = 0; i < MIN (self->comments->len, MAX_COMMENTS); i++)
    {
      g_autofree char *comment = g_utf8_make_valid (
          hl_pprof_get_string (&self->tables, g_array_index (self->comments, guint64, i)), -1);

      if (*comment)
        hl_builder_add_note (self->builder, HL_NOTE_INFO, _ ("The file says: “%s”"), comment);
    }
  self->tables.drop_frames = hl_pprof_get_string (&self->tables, numbers.at[PROFILE_DROP_FRAMES]);
  self->tables.keep_frames = hl_pprof_get_string (&self->tables, numbers.at[PROFILE_KEEP_FRAMES]);
  add_metrics (self, hl_pprof_get_string (&self->tables, numbers.at[PROFILE_DEFAULT_TYPE]));
  return read_samples (self, context, file, error);
}

static void
clear_reader (Reader *self)
{
  g_ptr_array_unref (self->tables.strings);
  hl_pprof_table_clear (&self->tables.mappings);
  hl_pprof_table_clear (&self->tables.locations);
  hl_pprof_table_clear (&self->tables.functions);
  g_string_chunk_free (self->text);
  g_array_unref (self->types);
  g_array_unref (self->comments);
  g_array_unref (self->ids);
  g_array_unref (self->values);
  g_ptr_array_unref (self->labels);
  g_array_unref (self->previous_ids);
  g_array_unref (self->stacks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, clear_reader)

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_auto (Reader) self = {
    .builder = context->builder,
    .tables = { .strings = g_ptr_array_new (),
                .mappings = hl_pprof_table_new (),
                .locations = hl_pprof_table_new (),
                .functions = hl_pprof_table_new () },
    .text = g_string_chunk_new (1 << 16),
    .types = g_array_new (FALSE, FALSE, sizeof (HlCursor)),
    .comments = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .ids = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .values = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .labels = g_ptr_array_new_with_free_func (g_free),
    .previous_ids = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .stacks = g_array_new (FALSE, FALSE, sizeof (HlPprofStack)),
  };
  gsize length;
  const char *data = hl_format_read_rest (context, MAX_MIB, &length, error);

  return data && read_profile (&self, context, hl_cursor_new (data, length, FALSE), error);
}

const HlFormat hl_pprof_format = {
  .name = "pprof",
  .score = score,
  .load = load,
};
