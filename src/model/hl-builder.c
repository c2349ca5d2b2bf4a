#include "model/hl-builder.h"

#include <glib/gi18n.h>
#include <string.h>

#include "model/hl-error.h"
#include "model/hl-id-table.h"
#include "model/hl-profile-private.h"

#define MAX_NOTES 20

typedef struct
{
  const char *text;
  guint32 length;
  HlId file;           /* the file with this path, or HL_NONE */
  HlId named_location; /* or HL_NONE */
} String;

/* Maps the rows of one table to ids, and grows on demand. */
typedef struct
{
  HlId *ids;
  guint length;
} IdMap;

struct _HlBuilder
{
  HlProfile tables;
  GError *error;

  GStringChunk *chunk;
  String *strings;
  guint n_strings;
  guint64 *distinctions; /* for each function */
  /* Files list a function's places together, so an index for each function stays in the cache. */
  HlIdTable *location_indexes;

  HlIdTable string_index;
  HlIdTable module_index;
  HlIdTable function_index;
  HlIdTable stack_index;
  HlIdTable thread_index;
  HlIdTable arc_index;
  IdMap location_root; /* roots skip the hash index: a profile of arcs has millions */
  IdMap stack_sample;
};

/* A column of n rows has room for the next power of two, so no capacity is stored. */
static inline gsize
capacity_for (guint n)
{
  return n <= 1 ? 1 : (gsize) 1 << g_bit_storage (n - 1);
}

static inline gboolean
is_full (guint n)
{
  return (n & (n - 1)) == 0;
}

/* Sets row n of a column that has n rows. The casts are safe: the builder owns the columns. */
#define APPEND(column, type, n, value)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (G_UNLIKELY (is_full (n)))                                                                  \
      (column) = g_realloc_n ((gpointer) (column), capacity_for ((n) + 1), sizeof (type));         \
    ((type *) (column))[n] = (value);                                                              \
  }                                                                                                \
  G_STMT_END

static void G_GNUC_PRINTF (2, 3) refuse (HlBuilder *self, const char *format, ...)
{
  va_list arguments;

  if (self->error)
    return;
  va_start (arguments, format);
  self->error = g_error_new_valist (HL_ERROR, HL_ERROR_LIMIT, format, arguments);
  va_end (arguments);
}

static void
refuse_overflow (HlBuilder *self)
{
  refuse (self, _ ("The costs add up to more than 64 bits can hold"));
}

static inline void
add_checked (HlBuilder *self, gint64 *sum, gint64 value)
{
  if (G_UNLIKELY (__builtin_add_overflow (*sum, value, sum)))
    refuse_overflow (self);
}

static void
add_to_known (HlBuilder *self, gint64 *sum, gint64 value)
{
  if (*sum == HL_UNKNOWN)
    *sum = value;
  else if (value != HL_UNKNOWN)
    add_checked (self, sum, value);
}

static gint64 *
new_column (guint n, gint64 fill)
{
  gint64 *column = g_new (gint64, capacity_for (n));

  for (guint i = 0; i < n; i++)
    column[i] = fill;
  return column;
}

static inline void
append_to_columns (const gint64 *const *columns, guint n_metrics, guint n, gint64 fill)
{
  gint64 **writable = (gint64 **) columns;

  for (guint metric = 0; metric < n_metrics; metric++)
    if (writable[metric])
      APPEND (writable[metric], gint64, n, fill);
}

static gint64 *
ensure_column (const gint64 *const *columns, guint metric, guint n, gint64 fill)
{
  gint64 **writable = (gint64 **) columns;

  if (G_UNLIKELY (!writable[metric]))
    writable[metric] = new_column (n, fill);
  return writable[metric];
}

static inline HlId *
id_map_at (IdMap *map, HlId row)
{
  if (G_UNLIKELY (row >= map->length))
    {
      guint length = row + row / 8 + 64;

      map->ids = g_renew (HlId, map->ids, length);
      memset (map->ids + map->length, 0xff, (length - map->length) * sizeof (HlId));
      map->length = length;
    }
  return &map->ids[row];
}

HlBuilder *
hl_builder_new (void)
{
  HlBuilder *self = g_new0 (HlBuilder, 1);

  self->chunk = g_string_chunk_new (1 << 16);
  self->tables.recorded_us = HL_UNKNOWN;
  self->tables.function_totals = g_new0 (const gint64 *, HL_MAX_METRICS);
  self->tables.sample_values = g_new0 (const gint64 *, HL_MAX_METRICS);
  self->tables.arc_values = g_new0 (const gint64 *, HL_MAX_METRICS);
  return self;
}

static void
clear_indexes (HlBuilder *self)
{
  hl_id_table_clear (&self->string_index);
  hl_id_table_clear (&self->module_index);
  hl_id_table_clear (&self->function_index);
  hl_id_table_clear (&self->stack_index);
  hl_id_table_clear (&self->thread_index);
  hl_id_table_clear (&self->arc_index);
  for (HlId f = 0; self->location_indexes && f < self->tables.n_functions; f++)
    hl_id_table_clear (&self->location_indexes[f]);
  g_clear_pointer (&self->location_indexes, g_free);
  g_clear_pointer (&self->location_root.ids, g_free);
  g_clear_pointer (&self->stack_sample.ids, g_free);
  g_clear_pointer (&self->strings, g_free);
  g_clear_pointer (&self->distinctions, g_free);
}

void
hl_builder_free (HlBuilder *self)
{
  clear_indexes (self);
  hl_profile_clear_tables (&self->tables);
  g_clear_pointer (&self->chunk, g_string_chunk_free);
  g_clear_error (&self->error);
  g_free (self);
}

gboolean
hl_builder_check (HlBuilder *self, GError **error)
{
  const HlProfile *t = &self->tables;

  if (MAX (MAX (t->n_samples, t->n_stacks), MAX (t->n_locations, t->n_arcs)) > HL_MAX_ROWS)
    refuse (self, _ ("The profile has more than %d samples, stacks, places or calls"), HL_MAX_ROWS);
  if (self->error)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}

static void
check_magnitudes (HlBuilder *self, const gint64 *column, guint n)
{
  guint64 sum = 0;
  guint64 seen = 0;

  /* Each term is at most 2^63, so the top bit is set at some step before the sum can wrap. */
  for (guint i = 0; column && i < n; i++)
    {
      sum += column[i] < 0 ? -(guint64) column[i] : (guint64) column[i];
      seen |= sum;
    }
  if (seen > G_MAXINT64)
    refuse_overflow (self);
}

/* Times and lengths stay so far from the limits that no sum or difference of two overflows. */
static void
cover_samples (HlBuilder *self)
{
  const HlProfile *t = &self->tables;
  const gint64 limit = G_MAXINT64 / 4;

  for (HlId i = 0; t->sample_time_ns && i < t->n_samples; i++)
    {
      gint64 time = t->sample_time_ns[i];
      gint64 length = t->sample_length_ns ? t->sample_length_ns[i] : 0;

      if (time == HL_UNKNOWN)
        continue;
      if (time < -limit || time > limit || length < 0 || length > limit)
        refuse (self, _ ("A time is more than 70 years from the start of its clock"));
      else
        hl_builder_cover_time (self, time, time + MAX (length, 1));
    }
}

HlProfile *
hl_builder_finish (HlBuilder *self, GError **error)
{
  HlProfile *t = &self->tables;
  HlProfile *profile;
  gint64 calls = 0;

  if (t->n_metrics == 0)
    hl_builder_intern_metric (self, "samples", NULL, HL_UNIT_COUNT);
  for (guint metric = 0; metric < t->n_metrics; metric++)
    {
      check_magnitudes (self, t->sample_values[metric], t->n_samples);
      check_magnitudes (self, t->arc_values[metric], t->n_arcs);
    }
  for (HlId arc = 0; arc < t->n_arcs; arc++)
    add_to_known (self, &calls, t->arcs[arc].count);
  cover_samples (self);
  if (!hl_builder_check (self, error))
    return NULL;

  clear_indexes (self);
  hl_profile_order_stacks (t);
  profile = hl_profile_new_take (t, g_steal_pointer (&self->chunk));
  *t = (HlProfile){ 0 };
  return profile;
}

const HlProfile *
hl_builder_peek (HlBuilder *self)
{
  return &self->tables;
}

/* Strings */

static inline gboolean
string_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const String *a = (const String *) rows + id;
  const String *b = key;

  return a->length == b->length && memcmp (a->text, b->text, a->length) == 0;
}

/* The result moves when another string is added. */
static String *
intern_string (HlBuilder *self, const char *text, gssize length)
{
  g_autofree char *valid = NULL;
  gsize size = length < 0 ? strlen (text) : (gsize) length;
  String key = { text, size, HL_NONE, HL_NONE };
  guint32 hash;
  HlId id;

  if (G_UNLIKELY (size > HL_MAX_NAME_BYTES))
    {
      refuse (self, _ ("A name is longer than %d bytes"), HL_MAX_NAME_BYTES);
      key.length = 0;
    }

  hash = hl_hash_bytes (key.text, key.length);
  id = hl_id_table_intern (&self->string_index, hash, string_equal, self->strings, &key, HL_NONE);
  if (id != HL_NONE)
    return &self->strings[id];

  if (!g_utf8_validate_len (key.text, key.length, NULL))
    {
      key.text = valid = g_utf8_make_valid (key.text, key.length);
      key.length = strlen (valid);
      hash = hl_hash_bytes (key.text, key.length);
    }
  id = hl_id_table_intern (&self->string_index, hash, string_equal, self->strings, &key,
                           self->n_strings);
  if (id == self->n_strings)
    {
      key.text = g_string_chunk_insert_len (self->chunk, key.text, key.length);
      APPEND (self->strings, String, id, key);
      self->n_strings++;
    }
  return &self->strings[id];
}

const char *
hl_builder_intern_string (HlBuilder *self, const char *text, gssize length)
{
  return text ? intern_string (self, text, length)->text : NULL;
}

/* Facts about the whole */

void
hl_builder_set_shape (HlBuilder *self, HlShape shape)
{
  self->tables.shape = shape;
}

void
hl_builder_set_format (HlBuilder *self, const char *format)
{
  self->tables.format = hl_builder_intern_string (self, format, -1);
}

void
hl_builder_set_command (HlBuilder *self, const char *command)
{
  self->tables.command = hl_builder_intern_string (self, command, -1);
}

void
hl_builder_set_recorded (HlBuilder *self, gint64 recorded_us)
{
  self->tables.recorded_us = recorded_us;
}

void
hl_builder_cover_time (HlBuilder *self, gint64 start_ns, gint64 end_ns)
{
  HlProfile *t = &self->tables;
  gboolean is_first = t->start_ns == t->end_ns;

  t->start_ns = is_first ? start_ns : MIN (t->start_ns, start_ns);
  t->end_ns = is_first ? end_ns : MAX (t->end_ns, end_ns);
}

void
hl_builder_set_run (HlBuilder *self, GVariant *facts, GVariant *data)
{
  g_return_if_fail (!self->tables.run_facts && !self->tables.run_data);

  self->tables.run_facts = facts ? g_variant_ref (facts) : NULL;
  self->tables.run_data = data ? g_variant_ref (data) : NULL;
}

void
hl_builder_set_estimated (HlBuilder *self)
{
  self->tables.is_estimated = TRUE;
}

void
hl_builder_set_may_be_forked (HlBuilder *self)
{
  self->tables.may_be_forked = TRUE;
}

void
hl_builder_set_default_metric (HlBuilder *self, guint metric)
{
  g_return_if_fail (metric < self->tables.n_metrics);

  self->tables.default_metric = metric;
}

void
hl_builder_add_note (HlBuilder *self, HlNoteKind kind, const char *format, ...)
{
  HlProfile *t = &self->tables;
  g_autofree char *text = NULL;
  HlNote note = { kind };
  va_list arguments;

  /* A flood of notes helps nobody, but the mark of a partial profile must not be lost in it. */
  if (t->n_notes >= MAX_NOTES && (kind != HL_NOTE_PARTIAL || hl_profile_is_partial (t)))
    return;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  note.text = hl_builder_intern_string (self, text, -1);
  for (guint i = 0; i < t->n_notes; i++)
    if (t->notes[i].text == note.text)
      return;
  APPEND (t->notes, HlNote, t->n_notes, note);
  t->n_notes++;
}

guint
hl_builder_intern_metric (HlBuilder *self, const char *name, const char *description, HlUnit unit)
{
  HlProfile *t = &self->tables;
  HlMetric metric = {
    hl_builder_intern_string (self, name, -1),
    hl_builder_intern_string (self, description, -1),
    unit,
  };
  HlId id = hl_profile_find_metric (t, metric.name);

  if (id != HL_NONE)
    return id;
  if (t->n_metrics == HL_MAX_METRICS)
    {
      refuse (self, _ ("The profile has more than %d metrics"), HL_MAX_METRICS);
      return 0;
    }
  APPEND (t->metrics, HlMetric, t->n_metrics, metric);
  ensure_column (t->sample_values, t->n_metrics, t->n_samples, 0);
  return t->n_metrics++;
}

/* Code */

static gboolean
module_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlModule *a = (const HlModule *) rows + id;
  const HlModule *b = key;

  return a->path == b->path && a->build_id == b->build_id;
}

HlId
hl_builder_intern_module (HlBuilder *self, const HlModule *module)
{
  HlProfile *t = &self->tables;
  HlModule key = {
    hl_builder_intern_string (self, module->path, -1),
    hl_builder_intern_string (self, module->build_id, -1),
    module->is_kernel,
    module->state,
    hl_builder_intern_string (self, module->found_path, -1),
  };
  guint32 hash = hl_hash_pair ((guintptr) key.path, (guintptr) key.build_id);
  HlId id =
      hl_id_table_intern (&self->module_index, hash, module_equal, t->modules, &key, t->n_modules);

  if (id == t->n_modules)
    {
      APPEND (t->modules, HlModule, id, key);
      t->n_modules++;
    }
  return id;
}

HlId
hl_builder_intern_file (HlBuilder *self, const char *path, gssize length)
{
  HlProfile *t = &self->tables;
  String *string = intern_string (self, path, length);

  if (string->file == HL_NONE)
    {
      APPEND (t->files, const char *, t->n_files, string->text);
      string->file = t->n_files++;
    }
  return string->file;
}

typedef struct
{
  HlFunction function;
  guint64 distinction;
} FunctionKey;

static inline gboolean
function_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlBuilder *self = rows;
  const HlFunction *a = &self->tables.functions[id];
  const FunctionKey *b = key;

  return a->name == b->function.name && a->module == b->function.module
         && a->file == b->function.file && self->distinctions[id] == b->distinction;
}

/* The name is interned already; the symbol is not. */
static HlId
intern_function (HlBuilder *self, FunctionKey *key)
{
  HlProfile *t = &self->tables;
  HlFunction *function = &key->function;
  guint32 hash = hl_hash_pair ((guintptr) function->name + key->distinction,
                               (guint64) function->module << 32 | function->file);
  HlId id =
      hl_id_table_intern (&self->function_index, hash, function_equal, self, key, t->n_functions);

  if (id == t->n_functions)
    {
      function->symbol =
          function->symbol ? hl_builder_intern_string (self, function->symbol, -1) : function->name;
      APPEND (t->functions, HlFunction, id, *function);
      APPEND (self->distinctions, guint64, id, key->distinction);
      APPEND (self->location_indexes, HlIdTable, id, (HlIdTable){ 0 });
      if (t->function_calls)
        APPEND (t->function_calls, gint64, id, HL_UNKNOWN);
      append_to_columns (t->function_totals, t->n_metrics, id, HL_UNKNOWN);
      t->n_functions++;
    }
  return id;
}

HlId
hl_builder_intern_function (HlBuilder *self, const HlFunction *function, guint64 distinction)
{
  FunctionKey key = { *function, distinction };

  key.function.name = hl_builder_intern_string (self, function->name, -1);
  return intern_function (self, &key);
}

void
hl_builder_set_function_line (HlBuilder *self, HlId function, guint32 line)
{
  ((HlFunction *) self->tables.functions)[function].line = line;
}

HlId
hl_builder_add_location (HlBuilder *self, const HlLocation *location)
{
  HlProfile *t = &self->tables;
  HlLocation copy = *location;

  APPEND (t->locations, HlLocation, t->n_locations, copy);
  return t->n_locations++;
}

static inline gboolean
location_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  return memcmp ((const HlLocation *) rows + id, key, sizeof (HlLocation)) == 0;
}

HlId
hl_builder_intern_location (HlBuilder *self, const HlLocation *location)
{
  HlProfile *t = &self->tables;
  guint32 hash = hl_hash_pair (location->address, (guint64) location->file << 32 | location->line);
  HlId id = hl_id_table_intern (&self->location_indexes[location->function], hash, location_equal,
                                t->locations, location, t->n_locations);

  return id == t->n_locations ? hl_builder_add_location (self, location) : id;
}

HlId
hl_builder_intern_named_location (HlBuilder *self, const char *name, gssize length)
{
  String *string = intern_string (self, name, length);

  if (G_UNLIKELY (string->named_location == HL_NONE))
    {
      FunctionKey key = { { .name = string->text, .module = HL_NONE, .file = HL_NONE } };
      HlLocation location = { .function = intern_function (self, &key), .file = HL_NONE };

      string->named_location = hl_builder_intern_location (self, &location);
    }
  return string->named_location;
}

HlId
hl_builder_intern_placeholder (HlBuilder *self, const char *name)
{
  HlFunction function = { name, NULL, HL_NONE, HL_NONE, 0, HL_FUNCTION_ARTIFICIAL };

  return hl_builder_intern_location (
      self, &(HlLocation){ hl_builder_intern_function (self, &function, 0), HL_NONE });
}

/* Stacks and samples */

static inline gboolean
stack_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlProfile *t = rows;
  const HlId *pair = key;

  return t->stack_parent[id] == pair[0] && t->stack_location[id] == pair[1];
}

HlId
hl_builder_intern_stack (HlBuilder *self, HlId parent, HlId location)
{
  HlProfile *t = &self->tables;
  HlId key[] = { parent, location };
  HlId id;

  if (parent == HL_NONE)
    {
      HlId *root = id_map_at (&self->location_root, location);

      id = *root = *root == HL_NONE ? t->n_stacks : *root;
    }
  else
    id = hl_id_table_intern (&self->stack_index, hl_hash_pair (parent, location), stack_equal, t,
                             key, t->n_stacks);

  if (id == t->n_stacks)
    {
      APPEND (t->stack_parent, HlId, id, parent);
      APPEND (t->stack_location, HlId, id, location);
      t->n_stacks++;
    }
  return id;
}

/* The interned name of a thread that has nothing else to go by, or NULL. */
static const char *
get_thread_key_name (const HlThread *thread)
{
  return thread->pid == HL_UNKNOWN && thread->tid == HL_UNKNOWN ? thread->name : NULL;
}

static gboolean
thread_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlThread *a = (const HlThread *) rows + id;
  const HlThread *b = key;

  return a->pid == b->pid && a->tid == b->tid && a->part == b->part
         && get_thread_key_name (a) == get_thread_key_name (b);
}

HlId
hl_builder_intern_thread (HlBuilder *self, const HlThread *thread)
{
  HlProfile *t = &self->tables;
  HlThread key = { hl_builder_intern_string (self, thread->name, -1), thread->pid, thread->tid,
                   thread->part };
  guint32 hash = hl_hash_pair (key.pid, key.tid ^ (guintptr) get_thread_key_name (&key));
  HlId id =
      hl_id_table_intern (&self->thread_index, hash, thread_equal, t->threads, &key, t->n_threads);

  if (id == t->n_threads)
    {
      APPEND (t->threads, HlThread, id, key);
      t->n_threads++;
    }
  else if (key.name)
    ((HlThread *) t->threads)[id].name = key.name;
  return id;
}

void
hl_builder_add_wait (HlBuilder *self, const HlWait *wait)
{
  APPEND (self->tables.waits, HlWait, self->tables.n_waits, *wait);
  self->tables.n_waits++;
}

void
hl_builder_add_part (HlBuilder *self, const char *name, HlProfile *profile)
{
  HlPart part = { hl_builder_intern_string (self, name, -1), hl_profile_ref (profile) };

  APPEND (self->tables.parts, HlPart, self->tables.n_parts, part);
  self->tables.n_parts++;
}

HlId
hl_builder_add_sample (HlBuilder *self, HlId stack, HlId thread, gint64 time_ns)
{
  HlProfile *t = &self->tables;
  HlId id = t->n_samples++;

  if (thread != HL_NONE && !t->sample_thread)
    t->sample_thread = memset (g_new (HlId, capacity_for (id)), 0xff, id * sizeof (HlId));
  if (time_ns != HL_UNKNOWN && !t->sample_time_ns)
    t->sample_time_ns = new_column (id, HL_UNKNOWN);

  APPEND (t->sample_stack, HlId, id, stack);
  if (t->sample_thread)
    APPEND (t->sample_thread, HlId, id, thread);
  if (t->sample_time_ns)
    APPEND (t->sample_time_ns, gint64, id, time_ns);
  if (t->sample_length_ns)
    APPEND (t->sample_length_ns, gint64, id, 0);
  append_to_columns (t->sample_values, t->n_metrics, id, 0);
  return id;
}

void
hl_builder_set_sample_length (HlBuilder *self, HlId sample, gint64 length_ns)
{
  ensure_column (&self->tables.sample_length_ns, 0, self->tables.n_samples, 0)[sample] = length_ns;
}

HlId
hl_builder_intern_sample (HlBuilder *self, HlId stack)
{
  HlId *sample = id_map_at (&self->stack_sample, stack);

  if (*sample == HL_NONE)
    *sample = hl_builder_add_sample (self, stack, HL_NONE, HL_UNKNOWN);
  return *sample;
}

HlId
hl_builder_intern_self_sample (HlBuilder *self, HlId location)
{
  return hl_builder_intern_sample (self, hl_builder_intern_stack (self, HL_NONE, location));
}

void
hl_builder_add_sample_value (HlBuilder *self, HlId sample, guint metric, gint64 value)
{
  add_checked (self, (gint64 *) &self->tables.sample_values[metric][sample], value);
}

void
hl_builder_add_sample_values (HlBuilder *self, HlId sample, const gint64 *values, guint n_values)
{
  for (guint metric = 0; metric < n_values; metric++)
    if (values[metric] != 0)
      hl_builder_add_sample_value (self, sample, metric, values[metric]);
}

gint64
hl_builder_scale (HlBuilder *self, gint64 value, gint64 factor)
{
  if (G_LIKELY (!__builtin_mul_overflow (value, factor, &value)))
    return value;
  refuse_overflow (self);
  return 0;
}

/* Arcs, and figures stated for functions */

static inline gboolean
arc_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlArc *a = (const HlArc *) rows + id;
  const HlArc *b = key;

  return a->site == b->site && a->callee == b->callee;
}

HlId
hl_builder_add_arc (HlBuilder *self, HlId site, HlId callee, gint64 count)
{
  HlProfile *t = &self->tables;
  HlArc arc = { site, callee, count };

  APPEND (t->arcs, HlArc, t->n_arcs, arc);
  append_to_columns (t->arc_values, t->n_metrics, t->n_arcs, 0);
  return t->n_arcs++;
}

HlId
hl_builder_intern_arc (HlBuilder *self, HlId site, HlId callee, gint64 count)
{
  HlProfile *t = &self->tables;
  HlArc key = { site, callee, count };
  HlId id = hl_id_table_intern (&self->arc_index, hl_hash_pair (site, callee), arc_equal, t->arcs,
                                &key, t->n_arcs);

  if (id == t->n_arcs)
    hl_builder_add_arc (self, site, callee, count);
  else
    add_to_known (self, (gint64 *) &t->arcs[id].count, count);
  return id;
}

void
hl_builder_add_arc_value (HlBuilder *self, HlId arc, guint metric, gint64 value)
{
  const HlProfile *t = &self->tables;

  add_checked (self, &ensure_column (t->arc_values, metric, t->n_arcs, 0)[arc], value);
}

void
hl_builder_add_function_calls (HlBuilder *self, HlId function, gint64 calls)
{
  const HlProfile *t = &self->tables;
  gint64 *column = ensure_column (&t->function_calls, 0, t->n_functions, HL_UNKNOWN);

  add_to_known (self, &column[function], calls);
}

void
hl_builder_add_function_total (HlBuilder *self, HlId function, guint metric, gint64 total)
{
  const HlProfile *t = &self->tables;
  gint64 *column = ensure_column (t->function_totals, metric, t->n_functions, HL_UNKNOWN);

  add_to_known (self, &column[function], total);
}
