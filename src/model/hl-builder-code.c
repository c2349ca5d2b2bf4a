/* The builder's strings, modules, files, functions and locations. */

#include "model/hl-builder-private.h"

#include <glib/gi18n.h>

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
  String key = { .text = text, .length = size, .file = HL_NONE, .named_location = HL_NONE };
  guint32 hash;
  HlId id;

  if (G_UNLIKELY (size > HL_MAX_NAME_BYTES))
    {
      hl_builder_refuse (self, _ ("A name is longer than %d bytes"), HL_MAX_NAME_BYTES);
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

static gboolean
module_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlModule *a = (const HlModule *) rows + id;
  const HlModule *b = key;

  return a->path == b->path && a->build_id == b->build_id
         && (a->build_id || a->displaced_us == b->displaced_us);
}

HlId
hl_builder_intern_module (HlBuilder *self, const HlModule *module)
{
  HlProfile *t;
  HlModule key;
  guint32 hash;
  HlId id;

  g_return_val_if_fail (self != NULL && module != NULL, HL_NONE);

  t = &self->tables;
  key = (HlModule){
    .path = hl_builder_intern_string (self, module->path, -1),
    .build_id = hl_builder_intern_string (self, module->build_id, -1),
    .is_kernel = module->is_kernel,
    .state = module->state,
    .found_path = hl_builder_intern_string (self, module->found_path, -1),
    .displaced_us = module->displaced_us,
  };
  hash = hl_hash_pair ((guintptr) key.path, (guintptr) key.build_id);
  id = hl_id_table_intern (&self->module_index, hash, module_equal, t->modules, &key, t->n_modules);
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
      APPEND (self->location_indexes, LocationIndex, id, (LocationIndex){ 0 });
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
  FunctionKey key = { .function = *function, .distinction = distinction };

  key.function.name = hl_builder_intern_string (self, function->name, -1);
  return intern_function (self, &key);
}

void
hl_builder_set_function_line (HlBuilder *self, HlId function, guint32 line)
{
  g_return_if_fail (self != NULL && function < self->tables.n_functions);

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

static inline HlId
intern_in_table (HlIdTable *table, const HlLocation *rows, const HlLocation *location, HlId new_id)
{
  guint32 hash = hl_hash_pair (location->address, (guint64) location->file << 32 | location->line);

  return hl_id_table_intern (table, hash, location_equal, rows, location, new_id);
}

/* Returns the row that equals `location`. If there is none, records and returns `new_id`. */
static inline HlId
intern_in_index (LocationIndex *index,
                 const HlLocation *rows,
                 const HlLocation *location,
                 HlId new_id)
{
  if (!index->table.slots)
    {
      for (guint i = 0; i < index->n_few; i++)
        if (location_equal (rows, index->few[i], location))
          return index->few[i];
      if (index->n_few < FEW_LOCATIONS)
        {
          index->few[index->n_few++] = new_id;
          return new_id;
        }
      hl_id_table_grow (&index->table);
      for (guint i = 0; i < FEW_LOCATIONS; i++)
        intern_in_table (&index->table, rows, &rows[index->few[i]], index->few[i]);
    }
  return intern_in_table (&index->table, rows, location, new_id);
}

HlId
hl_builder_intern_location (HlBuilder *self, const HlLocation *location)
{
  HlProfile *t = &self->tables;
  HlId id = intern_in_index (&self->location_indexes[location->function], t->locations, location,
                             t->n_locations);

  return id == t->n_locations ? hl_builder_add_location (self, location) : id;
}

HlId
hl_builder_intern_named_location (HlBuilder *self, const char *name, gssize length)
{
  String *string = intern_string (self, name, length);

  if (G_UNLIKELY (string->named_location == HL_NONE))
    {
      FunctionKey key = { .function = {
                              .name = string->text, .module = HL_NONE, .file = HL_NONE } };
      HlLocation location = { .function = intern_function (self, &key), .file = HL_NONE };

      string->named_location = hl_builder_intern_location (self, &location);
    }
  return string->named_location;
}

HlId
hl_builder_intern_placeholder (HlBuilder *self, const char *name)
{
  HlFunction function = {
    .name = name, .module = HL_NONE, .file = HL_NONE, .flags = HL_FUNCTION_ARTIFICIAL
  };
  HlLocation location = { .file = HL_NONE };

  g_return_val_if_fail (self != NULL && name != NULL, HL_NONE);

  location.function = hl_builder_intern_function (self, &function, 0);
  return hl_builder_intern_location (self, &location);
}
