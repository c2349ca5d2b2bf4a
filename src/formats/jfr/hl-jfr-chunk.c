/* Walks the records from the first on. The JDK follows a chain of checkpoints back from the last,
 * which a file that is cut short has lost. */

#include "formats/jfr/hl-jfr-chunk.h"

#define METADATA_RECORD 0
#define CHECKPOINT_RECORD 1
#define COMPRESSED_FLAG 1
/* Of objects within objects. A type may claim to hold itself. */
#define MAX_NESTING 16
/* How many times a chunk's own size may be read of its constants. Real ones need about 1. */
#define MAX_REREADING 64
/* Times are kept below these, so that their sums cannot overflow. The first is in 2116. */
#define MAX_TIME_NS (G_GINT64_CONSTANT (1) << 62)
#define MAX_DURATION_NS (G_GINT64_CONSTANT (1) << 60)

HlJfrHeader
hl_jfr_header_read (const void *data)
{
  HlCursor cursor = hl_cursor_new (data, HL_JFR_HEADER_BYTES, TRUE);

  return (HlJfrHeader){
    .major_version = hl_cursor_peek (cursor, 4, 2),
    .minor_version = hl_cursor_peek (cursor, 6, 2),
    .size = hl_cursor_peek (cursor, 8, 8),
    .metadata_offset = hl_cursor_peek (cursor, 24, 8),
    .start_ns = MIN (hl_cursor_peek (cursor, 32, 8), MAX_TIME_NS),
    .duration_ns = MIN (hl_cursor_peek (cursor, 40, 8), MAX_DURATION_NS),
    .start_ticks = hl_cursor_peek (cursor, 48, 8),
    .ticks_per_second = hl_cursor_peek (cursor, 56, 8),
    .is_finished = hl_cursor_peek (cursor, 64, 1) == 0,
    .is_compressed = (hl_cursor_peek (cursor, 67, 1) & COMPRESSED_FLAG) != 0,
  };
}

/* Values */

static gint64 read_field (HlJfrCursor *cursor, const HlJfrField *field, guint depth);

/* Returns the value of an integer, and otherwise 0. Every value takes a byte at least, which bounds
 * the work. */
static gint64
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
read_value (HlJfrCursor *cursor, const HlJfrType *type, guint depth)
{
  guint64 number;

  if (!type || depth > MAX_NESTING || (type->kind == HL_JFR_OBJECT && type->fields->len == 0))
    {
      hl_jfr_fail (cursor);
      return 0;
    }
  switch (type->kind)
    {
    case HL_JFR_INTEGER:
      number = hl_jfr_read_integer (cursor, type->size);
      return type->size == sizeof (gint32) ? (gint32) number : (gint64) number;
    case HL_JFR_REAL:
      hl_cursor_take (&cursor->bytes, 1, type->size);
      return 0;
    case HL_JFR_STRING:
      hl_jfr_read_string (cursor, NULL, &number);
      return 0;
    case HL_JFR_OBJECT:
    default:
      for (guint i = 0; i < type->fields->len && !cursor->bytes.has_failed; i++)
        read_field (cursor, &g_array_index (type->fields, HlJfrField, i), depth + 1);
      return 0;
    }
}

static gint64
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
read_field (HlJfrCursor *cursor, const HlJfrField *field, guint depth)
{
  gint64 number = 0;

  for (guint32 n = field->is_array ? hl_jfr_read_count (cursor) : 1;
       n > 0 && !cursor->bytes.has_failed; n--)
    number = field->is_constant ? (gint64) hl_jfr_read_long (cursor)
                                : read_value (cursor, field->type, depth);
  return number;
}

static gboolean
read_object (HlJfrChunk *self, const HlJfrType *type, HlJfrCursor *cursor, HlJfrObject *object)
{
  for (guint i = 0; i < type->fields->len && !cursor->bytes.has_failed; i++)
    {
      const guint8 *at = cursor->bytes.at;
      gint64 number = read_field (cursor, &g_array_index (type->fields, HlJfrField, i), 0);

      if (i < HL_JFR_MAX_FIELDS)
        {
          object->values[i].at = at;
          object->values[i].number = number;
        }
    }
  object->chunk = self;
  object->type = cursor->bytes.has_failed ? NULL : type;
  return object->type != NULL;
}

static HlJfrCursor
make_cursor (const HlJfrChunk *self, const guint8 *at)
{
  HlJfrCursor cursor = self->records;

  cursor.bytes.at = at;
  return cursor;
}

/* Constants */

static gboolean
is_same_constant (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlJfrConstant *left = (const HlJfrConstant *) rows + id;
  const HlJfrConstant *right = key;

  return left->key == right->key && left->type == right->type;
}

static HlId
intern_constant (HlJfrChunk *self, const HlJfrConstant *constant, HlId new_id)
{
  return hl_id_table_intern (&self->constant_index,
                             hl_hash_pair (constant->key, constant->type->index), is_same_constant,
                             self->constants->data, constant, new_id);
}

static HlJfrConstant *
find_constant (HlJfrChunk *self, const HlJfrType *type, guint64 key)
{
  HlJfrConstant wanted = { .type = type, .key = key };
  HlId id = type ? intern_constant (self, &wanted, HL_NONE) : HL_NONE;

  return id == HL_NONE ? NULL : &g_array_index (self->constants, HlJfrConstant, id);
}

static gboolean
read_checkpoint (HlJfrChunk *self, HlJfrCursor cursor)
{
  hl_jfr_read_long (&cursor);        /* the time */
  hl_jfr_read_long (&cursor);        /* the duration */
  hl_jfr_read_long (&cursor);        /* the distance to the checkpoint before */
  hl_cursor_read (&cursor.bytes, 1); /* its purpose */
  for (guint32 n_pools = hl_jfr_read_count (&cursor); n_pools > 0; n_pools--)
    {
      const HlJfrType *type = hl_jfr_metadata_get_type (self->metadata, hl_jfr_read_long (&cursor));

      for (guint32 n = hl_jfr_read_count (&cursor); n > 0; n--)
        {
          HlJfrConstant constant = { .type = type, .key = hl_jfr_read_long (&cursor) };

          constant.at = cursor.bytes.at;
          read_value (&cursor, type, 0);
          if (!type || cursor.bytes.has_failed)
            return FALSE;
          if (intern_constant (self, &constant, self->constants->len) == self->constants->len)
            g_array_append_val (self->constants, constant);
        }
    }
  return !cursor.bytes.has_failed;
}

void
hl_jfr_chunk_read_constant (HlJfrChunk *self, const HlJfrConstant *constant, HlJfrObject *object)
{
  HlJfrCursor cursor;

  object->chunk = self;
  object->type = NULL;
  if (!constant || constant->type->kind != HL_JFR_OBJECT)
    return;
  if (self->budget_bytes < 0)
    {
      self->is_whole = FALSE;
      return;
    }
  cursor = make_cursor (self, constant->at);
  read_object (self, constant->type, &cursor, object);
  self->budget_bytes -= cursor.bytes.at - constant->at;
}

/* Records */

/* Returns FALSE at the end, and before a record that is not whole. */
static gboolean
next_record (HlJfrCursor *records, guint64 *type_id, HlJfrCursor *body)
{
  guint32 size;

  *body = *records;
  size = hl_jfr_read_integer (body, sizeof size);
  *type_id = hl_jfr_read_long (body);
  if (body->bytes.has_failed || size > hl_cursor_get_left (&records->bytes)
      || records->bytes.at + size < body->bytes.at)
    return FALSE;
  records->bytes.at += size;
  body->bytes.end = records->bytes.at;
  return TRUE;
}

/* Later metadata repeats all that came before. The header names the last, unless that is lost. */
static HlJfrMetadata *
read_metadata (const HlJfrChunk *self, const guint8 *start)
{
  HlJfrCursor records = self->records, body, last = { 0 };
  guint64 offset = self->header.metadata_offset;
  guint64 type_id;

  if (offset >= HL_JFR_HEADER_BYTES && offset < (guint64) (records.bytes.end - start))
    {
      HlJfrCursor named = make_cursor (self, start + offset);

      if (next_record (&named, &type_id, &body) && type_id == METADATA_RECORD)
        return hl_jfr_metadata_read (body);
    }
  while (next_record (&records, &type_id, &body))
    if (type_id == METADATA_RECORD)
      last = body;
  return last.bytes.at ? hl_jfr_metadata_read (last) : NULL;
}

HlJfrChunk *
hl_jfr_chunk_new (const HlJfrHeader *header, const void *data, gsize length)
{
  g_autoptr (HlJfrChunk) self = NULL;
  HlJfrCursor records, body;
  guint64 type_id;

  g_return_val_if_fail (header != NULL && data != NULL && length >= HL_JFR_HEADER_BYTES, NULL);

  records = (HlJfrCursor){ .bytes = hl_cursor_new (data, length, TRUE),
                           .is_compressed = header->is_compressed };
  hl_cursor_take (&records.bytes, HL_JFR_HEADER_BYTES, 1);
  self = g_new (HlJfrChunk, 1);
  *self = (HlJfrChunk){ .header = *header,
                        .records = records,
                        .budget_bytes = MAX_REREADING * (gint64) length,
                        .is_whole = length == header->size,
                        .constants = g_array_new (FALSE, FALSE, sizeof (HlJfrConstant)),
                        .texts = g_string_chunk_new (1 << 16) };
  self->metadata = read_metadata (self, data);
  if (!self->metadata)
    return NULL;
  self->string_type = hl_jfr_metadata_find_type (self->metadata, "java.lang.String");

  while (next_record (&records, &type_id, &body))
    if (type_id == CHECKPOINT_RECORD && !read_checkpoint (self, body))
      self->is_whole = FALSE;
  if (hl_cursor_get_left (&records.bytes) > 0)
    self->is_whole = FALSE;
  self->records.bytes.end = records.bytes.at;
  return g_steal_pointer (&self);
}

void
hl_jfr_chunk_free (HlJfrChunk *self)
{
  g_clear_pointer (&self->metadata, hl_jfr_metadata_free);
  g_array_unref (self->constants);
  hl_id_table_clear (&self->constant_index);
  g_string_chunk_free (self->texts);
  g_free (self);
}

const HlJfrType *
hl_jfr_chunk_next_event (const HlJfrChunk *self, HlJfrCursor *records, HlJfrCursor *body)
{
  const HlJfrType *type = NULL;
  guint64 type_id;

  while (!type && next_record (records, &type_id, body))
    if (type_id > CHECKPOINT_RECORD)
      type = hl_jfr_metadata_get_type (self->metadata, type_id);
  return type;
}

gboolean
hl_jfr_chunk_read_event (HlJfrChunk *self,
                         const HlJfrType *type,
                         HlJfrCursor body,
                         HlJfrObject *event)
{
  if (read_object (self, type, &body, event))
    return TRUE;
  self->is_whole = FALSE;
  return FALSE;
}

/* Fields */

/* Returns NULL if there is no such field, and otherwise sets `index`. */
static const HlJfrField *
find_field (const HlJfrObject *self, const char *name, gboolean is_array, guint *index)
{
  guint n_fields = self->type ? MIN (self->type->fields->len, HL_JFR_MAX_FIELDS) : 0;

  for (*index = 0; *index < n_fields; (*index)++)
    {
      const HlJfrField *field = &g_array_index (self->type->fields, HlJfrField, *index);

      if (field->name[0] == name[0] && g_str_equal (field->name, name))
        return field->is_array == is_array ? field : NULL;
    }
  return NULL;
}

gint64
hl_jfr_get_number (const HlJfrObject *self, const char *name)
{
  guint index;

  return find_field (self, name, FALSE, &index) ? self->values[index].number : 0;
}

static double
get_tick_ns (const HlJfrChunk *self)
{
  return 1e9 / MAX (self->header.ticks_per_second, 1);
}

gint64
hl_jfr_get_duration_ns (const HlJfrObject *self, const char *name)
{
  guint index;
  const HlJfrField *field = find_field (self, name, FALSE, &index);
  double ns;

  if (!field)
    return 0;
  ns = self->values[index].number * (field->unit_ns ? field->unit_ns : get_tick_ns (self->chunk));
  return (gint64) CLAMP (ns, 0, MAX_DURATION_NS);
}

gint64
hl_jfr_get_start_ns (const HlJfrObject *self)
{
  const HlJfrHeader *header = &self->chunk->header;
  gint64 ticks = (gint64) ((guint64) hl_jfr_get_number (self, "startTime") - header->start_ticks);
  double ns = ticks * get_tick_ns (self->chunk);

  return header->start_ns + (gint64) CLAMP (ns, -MAX_DURATION_NS, MAX_DURATION_NS);
}

HlJfrConstant *
hl_jfr_get_constant (const HlJfrObject *self, const char *name)
{
  guint index;
  const HlJfrField *field = find_field (self, name, FALSE, &index);

  if (!field || !field->is_constant)
    return NULL;
  return find_constant (self->chunk, field->type, self->values[index].number);
}

static gboolean
is_or_wraps_string (const HlJfrType *type)
{
  const HlJfrField *field = (const HlJfrField *) type->fields->data;

  if (type->kind != HL_JFR_OBJECT)
    return type->kind == HL_JFR_STRING;
  return type->fields->len == 1 && field->type && field->type->kind == HL_JFR_STRING
         && !field->is_constant && !field->is_array;
}

static const char *
read_text (HlJfrChunk *self, const guint8 *at)
{
  g_autoptr (GString) text = g_string_new (NULL);
  HlJfrCursor cursor = make_cursor (self, at);
  HlJfrConstant *constant;
  guint64 key;

  if (hl_jfr_read_string (&cursor, text, &key))
    return g_string_chunk_insert (self->texts, text->str);
  constant = find_constant (self, self->string_type, key);
  if (!constant)
    return "";
  if (!constant->text)
    {
      cursor = make_cursor (self, constant->at);
      hl_jfr_read_string (&cursor, text, &key);
      constant->text = g_string_chunk_insert (self->texts, text->str);
    }
  return constant->text;
}

const char *
hl_jfr_get_string (const HlJfrObject *self, const char *name)
{
  guint index;
  const HlJfrField *field = find_field (self, name, FALSE, &index);
  HlJfrConstant *constant;

  if (!field || !field->type || !is_or_wraps_string (field->type))
    return "";
  if (!field->is_constant)
    return read_text (self->chunk, self->values[index].at);
  constant = find_constant (self->chunk, field->type, self->values[index].number);
  if (!constant)
    return "";
  if (!constant->text)
    constant->text = read_text (self->chunk, constant->at);
  return constant->text;
}

HlJfrArray
hl_jfr_get_array (const HlJfrObject *self, const char *name)
{
  HlJfrArray array = { .chunk = self->chunk };
  guint index;
  const HlJfrField *field = find_field (self, name, TRUE, &index);

  if (!field || field->is_constant || !field->type || field->type->kind != HL_JFR_OBJECT)
    return array;
  array.type = field->type;
  array.cursor = make_cursor (self->chunk, self->values[index].at);
  array.n_left = hl_jfr_read_count (&array.cursor);
  return array;
}

gboolean
hl_jfr_array_next (HlJfrArray *self, HlJfrObject *item)
{
  if (self->n_left == 0)
    return FALSE;
  self->n_left--;
  return read_object (self->chunk, self->type, &self->cursor, item);
}
