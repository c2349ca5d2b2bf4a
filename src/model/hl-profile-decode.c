/* Reads a profile's dictionary into a builder. Every index and length is checked, since the
 * dictionary may be of anyone's making. */

#include "model/hl-profile-variant.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"

typedef enum
{
  TABLE_METRICS,
  TABLE_MODULES,
  TABLE_FILES,
  TABLE_FUNCTIONS,
  TABLE_LOCATIONS,
  TABLE_STACKS,
  TABLE_THREADS,
  N_TABLES,
} Table;

typedef struct
{
  GVariant *dictionary;
  HlBuilder *builder;
  GPtrArray *held;       /* the variants whose data is in use */
  GArray *ids[N_TABLES]; /* the builder's id of each row so far */
  const char *damage;    /* the first key that makes no sense, or NULL */
} Decoder;

static void
note_damage (Decoder *self, const char *key)
{
  if (!self->damage)
    self->damage = key;
}

/* A missing list is an empty one. */
static GVariant *
get_list (Decoder *self, const char *key, const char *type)
{
  GVariant *list = g_variant_lookup_value (self->dictionary, key, NULL);

  /* Until a list of structures is known to be sound, GLib checks all of it for each item. */
  if (list
      && (!g_variant_is_of_type (list, G_VARIANT_TYPE (type))
          || (type[1] == '(' && !g_variant_is_normal_form (list))))
    {
      note_damage (self, key);
      g_clear_pointer (&list, g_variant_unref);
    }
  if (!list)
    list = g_variant_ref_sink (g_variant_new_array (G_VARIANT_TYPE (type + 1), NULL, 0));
  g_ptr_array_add (self->held, list);
  return list;
}

static gsize
get_item_size (GVariant *column)
{
  if (g_variant_is_of_type (column, G_VARIANT_TYPE ("ay")))
    return 1;
  return g_variant_is_of_type (column, G_VARIANT_TYPE ("au")) ? sizeof (HlId) : sizeof (gint64);
}

/* The first column of a table, asked for with an `*n` of G_MAXSIZE, sets its length. A later one
 * has that length, or is missing, which gives NULL and is an error if `is_needed`. */
static gconstpointer
read_column (Decoder *self, const char *key, GVariant *list, gsize *n, gboolean is_needed)
{
  gsize length;
  gconstpointer column = g_variant_get_fixed_array (list, &length, get_item_size (list));

  *n = *n == G_MAXSIZE ? length : *n;
  if (length == *n)
    return column;
  if (length > 0 || is_needed)
    note_damage (self, key);
  return NULL;
}

#define GET_IDS(self, key, n) read_column (self, key, get_list (self, key, "au"), n, TRUE)
#define GET_OPTIONAL(self, key, type, n)                                                           \
  read_column (self, key, get_list (self, key, type), n, FALSE)
#define GET_NUMBERS(self, key, n, is_needed)                                                       \
  read_column (self, key, get_list (self, key, "ax"), n, is_needed)

/* Returns the strings of a column in which each ends in NUL. */
static GPtrArray *
get_texts (Decoder *self, const char *key)
{
  GPtrArray *texts = g_ptr_array_new ();
  gsize length;
  const char *bytes = g_variant_get_fixed_array (get_list (self, key, "ay"), &length, 1);

  if (length > 0 && bytes[length - 1] != '\0')
    note_damage (self, key);
  for (gsize at = 0; at < length && !self->damage; at += strlen (bytes + at) + 1)
    g_ptr_array_add (texts, (char *) bytes + at);
  return texts;
}

/* Sets a column, or NULL, for each metric. */
static void
get_columns (Decoder *self, const char *key, gsize n, const gint64 **columns)
{
  GVariant *lists = get_list (self, key, "aax");

  for (guint m = 0; m < MIN (g_variant_n_children (lists), self->ids[TABLE_METRICS]->len); m++)
    {
      GVariant *list = g_variant_get_child_value (lists, m);

      g_ptr_array_add (self->held, list);
      columns[m] = read_column (self, key, list, &n, FALSE);
    }
}

static void
add_row (Decoder *self, Table table, HlId id)
{
  g_array_append_val (self->ids[table], id);
}

static HlId
map (Decoder *self, const char *key, Table table, guint32 row, gboolean may_be_none)
{
  if (row < self->ids[table]->len)
    return g_array_index (self->ids[table], HlId, row);
  if (row != HL_NONE || !may_be_none)
    note_damage (self, key);
  return HL_NONE;
}

static guint32
check_at_most (Decoder *self, const char *key, guint32 value, guint32 most)
{
  if (value > most)
    note_damage (self, key);
  return MIN (value, most);
}

static void
read_facts (Decoder *self)
{
  const char *text, *description;
  gint64 start, end;
  gboolean is_estimated;
  guint32 number;
  GVariantIter iter;

  if (g_variant_lookup (self->dictionary, "format", "&s", &text))
    hl_builder_set_format (self->builder, text);
  else
    note_damage (self, "format");
  if (g_variant_lookup (self->dictionary, "command", "&s", &text))
    hl_builder_set_command (self->builder, text);
  if (g_variant_lookup (self->dictionary, "shape", "u", &number))
    hl_builder_set_shape (self->builder,
                          check_at_most (self, "shape", number, HL_SHAPE_COUNTED_ARCS));
  if (g_variant_lookup (self->dictionary, "estimated", "b", &is_estimated) && is_estimated)
    hl_builder_set_estimated (self->builder);
  if (g_variant_lookup (self->dictionary, "recorded", "x", &start))
    hl_builder_set_recorded (self->builder, start);
  if (g_variant_lookup (self->dictionary, "span", "(xx)", &start, &end) && start < end
      && start > -G_MAXINT64 / 4 && end < G_MAXINT64 / 2)
    hl_builder_cover_time (self->builder, start, end);

  g_variant_iter_init (&iter, get_list (self, "notes", "a(us)"));
  while (g_variant_iter_next (&iter, "(u&s)", &number, &text))
    hl_builder_add_note (self->builder, MIN (number, HL_NOTE_PARTIAL), "%s", text);
  g_variant_iter_init (&iter, get_list (self, "metrics", "a(smsu)"));
  while (!self->damage && g_variant_iter_next (&iter, "(&sm&su)", &text, &description, &number))
    {
      guint metric = hl_builder_intern_metric (
          self->builder, text, description, check_at_most (self, "metrics", number, HL_UNIT_BYTES));

      if (metric != self->ids[TABLE_METRICS]->len)
        note_damage (self, "metrics");
      else
        add_row (self, TABLE_METRICS, metric);
    }
  if (g_variant_lookup (self->dictionary, "default-metric", "u", &number)
      && map (self, "default-metric", TABLE_METRICS, number, FALSE) != HL_NONE)
    hl_builder_set_default_metric (self->builder, number);
}

static void
read_paths (Decoder *self)
{
  g_autoptr (GPtrArray) files = get_texts (self, "files");
  HlModule module = { 0 };
  GVariant *modules = get_list (self, "modules", "a(smsbu)");
  gsize n = g_variant_n_children (modules);
  const gint64 *displaced = GET_NUMBERS (self, "module-displaced", &n, FALSE);

  for (gsize i = 0; i < n; i++)
    {
      g_variant_get_child (modules, i, "(&sm&sbu)", &module.path, &module.build_id,
                           &module.is_kernel, &module.state);
      module.displaced_us = displaced ? displaced[i] : 0;
      add_row (self, TABLE_MODULES, hl_builder_intern_module (self->builder, &module));
    }
  for (guint i = 0; i < files->len; i++)
    add_row (self, TABLE_FILES, hl_builder_intern_file (self->builder, files->pdata[i], -1));
}

static void
read_functions (Decoder *self)
{
  g_autoptr (GPtrArray) names = get_texts (self, "function-name");
  g_autoptr (GPtrArray) symbols = get_texts (self, "function-symbol");
  gsize n = names->len;
  const HlId *modules = GET_IDS (self, "function-module", &n);
  const HlId *files = GET_IDS (self, "function-file", &n);
  const HlId *lines = GET_IDS (self, "function-line", &n);
  const HlId *flags = GET_IDS (self, "function-flags", &n);
  const gint64 *calls = GET_NUMBERS (self, "function-calls", &n, FALSE);
  const gint64 *totals[HL_MAX_METRICS] = { NULL };

  if (symbols->len != n)
    note_damage (self, "function-symbol");
  get_columns (self, "function-totals", n, totals);
  for (gsize i = 0; i < n && modules && files && lines && flags && !self->damage; i++)
    {
      const char *symbol = symbols->pdata[i];
      HlFunction function = {
        .name = names->pdata[i],
        .symbol = *symbol ? symbol : NULL,
        .module = map (self, "function-module", TABLE_MODULES, modules[i], TRUE),
        .file = map (self, "function-file", TABLE_FILES, files[i], TRUE),
        .line = lines[i],
        .flags = flags[i],
      };
      HlId id = hl_builder_intern_function (self->builder, &function, i);

      add_row (self, TABLE_FUNCTIONS, id);
      if (calls)
        hl_builder_add_function_calls (self->builder, id, calls[i]);
      for (guint m = 0; m < self->ids[TABLE_METRICS]->len; m++)
        if (totals[m])
          hl_builder_add_function_total (self->builder, id, m, totals[m][i]);
    }
}

static void
read_locations (Decoder *self)
{
  gsize n = G_MAXSIZE;
  const HlId *functions = GET_IDS (self, "location-function", &n);
  const HlId *files = GET_IDS (self, "location-file", &n);
  const HlId *lines = GET_IDS (self, "location-line", &n);
  const HlId *inlined = GET_IDS (self, "location-inlined", &n);
  const gint64 *addresses = GET_NUMBERS (self, "location-address", &n, TRUE);

  for (gsize i = 0; i < n && functions && files && lines && inlined && addresses && !self->damage;
       i++)
    {
      HlLocation location = {
        .function = map (self, "location-function", TABLE_FUNCTIONS, functions[i], FALSE),
        .file = map (self, "location-file", TABLE_FILES, files[i], TRUE),
        .line = lines[i],
        .is_inlined = inlined[i] != 0,
        .address = addresses[i],
      };

      add_row (self, TABLE_LOCATIONS, hl_builder_add_location (self->builder, &location));
    }
}

static void
read_stacks (Decoder *self)
{
  gboolean are_flat = hl_builder_peek (self->builder)->shape != HL_SHAPE_STACKS;
  gsize n = G_MAXSIZE;
  const HlId *parents = GET_IDS (self, "stack-parent", &n);
  const HlId *locations = GET_IDS (self, "stack-location", &n);

  for (gsize i = 0; i < n && parents && locations && !self->damage; i++)
    {
      HlId parent = map (self, "stack-parent", TABLE_STACKS, parents[i], TRUE);
      HlId location = map (self, "stack-location", TABLE_LOCATIONS, locations[i], FALSE);

      if (are_flat && parent != HL_NONE)
        note_damage (self, "stack-parent");
      if (!self->damage)
        add_row (self, TABLE_STACKS, hl_builder_intern_stack (self->builder, parent, location));
    }
}

static void
read_threads (Decoder *self)
{
  gsize n = G_MAXSIZE;
  const HlId *threads = GET_IDS (self, "wait-thread", &n);
  const gint64 *starts = GET_NUMBERS (self, "wait-start", &n, TRUE);
  const gint64 *ends = GET_NUMBERS (self, "wait-end", &n, TRUE);
  GVariant *rows = get_list (self, "threads", "a(msxxu)");
  gsize n_rows = g_variant_n_children (rows);
  const HlId *ranks = GET_OPTIONAL (self, "thread-rank", "au", &n_rows);

  for (gsize i = 0; i < n_rows; i++)
    {
      HlThread t = { .has_rank = ranks && ranks[i] != HL_NONE };

      t.rank = t.has_rank ? ranks[i] : 0;
      g_variant_get_child (rows, i, "(m&sxxu)", &t.name, &t.pid, &t.tid, &t.part);
      add_row (self, TABLE_THREADS, hl_builder_intern_thread (self->builder, &t));
    }
  for (gsize i = 0; i < n && threads && starts && ends && !self->damage; i++)
    hl_builder_add_wait (self->builder, &(HlWait){ .thread = map (self, "wait-thread",
                                                                  TABLE_THREADS, threads[i], FALSE),
                                                   .start_ns = starts[i],
                                                   .end_ns = ends[i] });
}

static void
read_samples (Decoder *self)
{
  gsize n = G_MAXSIZE;
  const HlId *stacks = GET_IDS (self, "sample-stack", &n);
  const HlId *threads = GET_OPTIONAL (self, "sample-thread", "au", &n);
  const guint8 *states = GET_OPTIONAL (self, "sample-state", "ay", &n);
  const HlId *holders = GET_OPTIONAL (self, "sample-holder", "au", &n);
  const gint64 *times = GET_NUMBERS (self, "sample-time", &n, FALSE);
  const gint64 *lengths = GET_NUMBERS (self, "sample-length", &n, FALSE);
  const gint64 *values[HL_MAX_METRICS] = { NULL };

  get_columns (self, "sample-values", n, values);
  for (gsize i = 0; i < n && stacks && !self->damage; i++)
    {
      HlId sample = hl_builder_add_sample (
          self->builder, map (self, "sample-stack", TABLE_STACKS, stacks[i], FALSE),
          threads ? map (self, "sample-thread", TABLE_THREADS, threads[i], TRUE) : HL_NONE,
          times ? times[i] : HL_UNKNOWN);

      if (lengths && times && times[i] != HL_UNKNOWN)
        hl_builder_set_sample_length (self->builder, sample, lengths[i]);
      /* A later version may know more ways to wait. */
      if (states)
        hl_builder_set_sample_state (self->builder, sample,
                                     states[i] < HL_N_STATES ? states[i] : HL_STATE_CONDITION);
      if (holders)
        hl_builder_set_sample_holder (self->builder, sample,
                                      map (self, "sample-holder", TABLE_STACKS, holders[i], TRUE));
      for (guint m = 0; m < self->ids[TABLE_METRICS]->len; m++)
        if (values[m])
          hl_builder_add_sample_value (self->builder, sample, m, values[m][i]);
    }
}

static void
read_arcs (Decoder *self)
{
  gsize n = G_MAXSIZE;
  const HlId *sites = GET_IDS (self, "arc-site", &n);
  const HlId *callees = GET_IDS (self, "arc-callee", &n);
  const gint64 *counts = GET_NUMBERS (self, "arc-count", &n, TRUE);
  const gint64 *values[HL_MAX_METRICS] = { NULL };

  get_columns (self, "arc-values", n, values);
  if (n > 0 && hl_builder_peek (self->builder)->shape == HL_SHAPE_STACKS)
    note_damage (self, "arc-site");
  for (gsize i = 0; i < n && sites && callees && counts && !self->damage; i++)
    {
      HlId arc = hl_builder_intern_arc (
          self->builder, map (self, "arc-site", TABLE_LOCATIONS, sites[i], FALSE),
          map (self, "arc-callee", TABLE_FUNCTIONS, callees[i], FALSE),
          counts[i] < 0 ? HL_UNKNOWN : counts[i]);

      for (guint m = 0; m < self->ids[TABLE_METRICS]->len; m++)
        if (values[m])
          hl_builder_add_arc_value (self->builder, arc, m, values[m][i]);
    }
}

static gboolean
decode_tables (GVariant *dictionary, HlBuilder *builder, GError **error)
{
  static void (*const steps[]) (Decoder *) = { read_facts,     read_paths,  read_functions,
                                               read_locations, read_stacks, read_threads,
                                               read_samples,   read_arcs };
  Decoder self = { .dictionary = dictionary,
                   .builder = builder,
                   .held = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref) };

  for (guint i = 0; i < N_TABLES; i++)
    self.ids[i] = g_array_new (FALSE, FALSE, sizeof (HlId));
  for (guint i = 0; i < G_N_ELEMENTS (steps) && !self.damage; i++)
    steps[i](&self);
  for (guint i = 0; i < N_TABLES; i++)
    g_array_unref (self.ids[i]);
  g_ptr_array_unref (self.held);
  if (self.damage)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("The stored profile is damaged in “%s”"),
                 self.damage);
  return !self.damage;
}

gboolean
hl_profile_decode_into (GVariant *dictionary, HlBuilder *builder, GError **error)
{
  g_return_val_if_fail (dictionary != NULL && builder != NULL, FALSE);

  g_autoptr (GVariant) parts =
      g_variant_lookup_value (dictionary, "parts", G_VARIANT_TYPE ("a(sa{sv})"));

  for (gsize i = 0; parts && i < g_variant_n_children (parts); i++)
    {
      g_autoptr (HlBuilder) own = hl_builder_new ();
      g_autoptr (GVariant) tables = NULL;
      g_autoptr (HlProfile) part = NULL;
      const char *name;

      g_variant_get_child (parts, i, "(&s@a{sv})", &name, &tables);
      if (!decode_tables (tables, own, error) || !(part = hl_builder_finish (own, error)))
        return FALSE;
      hl_builder_add_part (builder, name, part);
    }
  return decode_tables (dictionary, builder, error);
}

HlProfile *
hl_profile_decode (GVariant *dictionary, GError **error)
{
  g_return_val_if_fail (dictionary != NULL, NULL);

  g_autoptr (HlBuilder) builder = hl_builder_new ();

  return hl_profile_decode_into (dictionary, builder, error) ? hl_builder_finish (builder, error)
                                                             : NULL;
}
