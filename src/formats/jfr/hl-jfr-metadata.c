/* Metadata is a table of strings, and a tree like XML's: "class" elements hold "field" elements,
 * which hold "annotation" elements. */

#include "formats/jfr/hl-jfr-metadata.h"

#include "base/hl-id-table.h"

#define MAX_ELEMENT_DEPTH 16

static const struct
{
  const char *name;
  HlJfrKind kind;
  gsize size;
} primitives[] = {
  { "boolean", HL_JFR_INTEGER, 1 },
  { "byte", HL_JFR_INTEGER, 1 },
  { "char", HL_JFR_INTEGER, 2 },
  { "short", HL_JFR_INTEGER, 2 },
  { "int", HL_JFR_INTEGER, 4 },
  { "long", HL_JFR_INTEGER, 8 },
  { "float", HL_JFR_REAL, 4 },
  { "double", HL_JFR_REAL, 8 },
  { "java.lang.String", HL_JFR_STRING, 0 },
};

/* The values of the annotation jdk.jfr.Timespan, other than "TICKS". */
static const struct
{
  const char *name;
  gint64 ns;
} time_units[] = {
  { "NANOSECONDS", 1 },
  { "MICROSECONDS", 1000 },
  { "MILLISECONDS", 1000000 },
  { "SECONDS", 1000000000 },
};

/* An element's tag, and the attributes that matter. */
typedef struct
{
  const char *tag;
  const char *name;
  const char *value;
  guint64 id;
  guint64 class_id;
  gboolean is_constant;
  gboolean is_array;
} Element;

static void
type_free (gpointer data)
{
  HlJfrType *type = data;

  g_array_unref (type->fields);
  g_free (type);
}

static const char *
read_string_index (const HlJfrMetadata *self, HlJfrCursor *cursor)
{
  guint32 index = hl_jfr_read_integer (cursor, sizeof index);

  if (index < self->strings->len)
    return self->strings->pdata[index];
  hl_jfr_fail (cursor);
  return "";
}

static Element
read_attributes (const HlJfrMetadata *self, HlJfrCursor *cursor)
{
  Element element = { .tag = read_string_index (self, cursor), .name = "", .value = "" };

  for (guint32 n = hl_jfr_read_count (cursor); n > 0; n--)
    {
      const char *key = read_string_index (self, cursor);
      const char *value = read_string_index (self, cursor);

      if (g_str_equal (key, "name"))
        element.name = value;
      else if (g_str_equal (key, "value"))
        element.value = value;
      else if (g_str_equal (key, "id"))
        element.id = g_ascii_strtoull (value, NULL, 10);
      else if (g_str_equal (key, "class"))
        element.class_id = g_ascii_strtoull (value, NULL, 10);
      else if (g_str_equal (key, "constantPool"))
        element.is_constant = g_str_equal (value, "true");
      else if (g_str_equal (key, "dimension"))
        element.is_array = !g_str_equal (value, "0");
    }
  return element;
}

static HlJfrType *
add_type (HlJfrMetadata *self, const Element *element)
{
  HlJfrType *type = g_new (HlJfrType, 1);

  *type = (HlJfrType){ .id = element->id,
                       .index = self->types->len,
                       .name = element->name,
                       .fields = g_array_new (FALSE, FALSE, sizeof (HlJfrField)) };
  for (guint i = 0; i < G_N_ELEMENTS (primitives); i++)
    if (g_str_equal (type->name, primitives[i].name))
      {
        type->kind = primitives[i].kind;
        type->size = primitives[i].size;
      }
  g_ptr_array_add (self->types, type);
  g_hash_table_insert (self->by_id, &type->id, type);
  return type;
}

static void
add_field (HlJfrType *type, const Element *element)
{
  HlJfrField field = { .name = element->name,
                       .type_id = element->class_id,
                       .is_constant = element->is_constant,
                       .is_array = element->is_array };

  g_array_append_val (type->fields, field);
}

static void
annotate_last_field (HlJfrType *type, const Element *annotation)
{
  for (guint i = 0; i < G_N_ELEMENTS (time_units); i++)
    if (g_str_equal (annotation->value, time_units[i].name))
      g_array_index (type->fields, HlJfrField, type->fields->len - 1).unit_ns = time_units[i].ns;
}

static void
read_elements (HlJfrMetadata *self, HlJfrCursor *cursor)
{
  struct
  {
    guint32 n_left;
    HlJfrType *type;   /* that the parent of this level's elements is, or is a field of */
    gboolean is_field; /* that parent is a field */
  } levels[MAX_ELEMENT_DEPTH] = { { .n_left = 1 } };
  int depth = 0;

  while (depth >= 0 && !cursor->bytes.has_failed)
    {
      HlJfrType *type = levels[depth].type;
      Element element;
      gboolean is_field;

      if (levels[depth].n_left == 0)
        {
          depth--;
          continue;
        }
      levels[depth].n_left--;
      element = read_attributes (self, cursor);
      is_field = type && g_str_equal (element.tag, "field");
      if (is_field)
        add_field (type, &element);
      else if (g_str_equal (element.tag, "class"))
        type = add_type (self, &element);
      else if (type && levels[depth].is_field)
        annotate_last_field (type, &element);

      if (++depth == MAX_ELEMENT_DEPTH)
        {
          hl_jfr_fail (cursor);
          return;
        }
      levels[depth].n_left = hl_jfr_read_count (cursor);
      levels[depth].type = type;
      levels[depth].is_field = is_field;
    }
}

static void
link_fields (HlJfrMetadata *self)
{
  for (guint t = 0; t < self->types->len; t++)
    {
      GArray *fields = ((HlJfrType *) self->types->pdata[t])->fields;

      for (guint f = 0; f < fields->len; f++)
        {
          HlJfrField *field = &g_array_index (fields, HlJfrField, f);

          field->type = hl_jfr_metadata_get_type (self, field->type_id);
        }
    }
}

HlJfrMetadata *
hl_jfr_metadata_read (HlJfrCursor cursor)
{
  g_autoptr (HlJfrMetadata) self = g_new (HlJfrMetadata, 1);
  g_autoptr (GString) text = g_string_new (NULL);

  self->types = g_ptr_array_new_with_free_func (type_free);
  self->by_id = g_hash_table_new (hl_hash_int64, g_int64_equal);
  self->strings = g_ptr_array_new_with_free_func (g_free);

  hl_jfr_read_long (&cursor); /* the time */
  hl_jfr_read_long (&cursor); /* the duration */
  hl_jfr_read_long (&cursor); /* the serial number */
  for (guint32 n = hl_jfr_read_count (&cursor); n > 0 && !cursor.bytes.has_failed; n--)
    {
      guint64 key;

      hl_jfr_read_string (&cursor, g_string_truncate (text, 0), &key);
      g_ptr_array_add (self->strings, g_strdup (text->str));
    }
  read_elements (self, &cursor);
  if (cursor.bytes.has_failed)
    return NULL;
  link_fields (self);
  return g_steal_pointer (&self);
}

void
hl_jfr_metadata_free (HlJfrMetadata *self)
{
  g_hash_table_unref (self->by_id);
  g_ptr_array_unref (self->types);
  g_ptr_array_unref (self->strings);
  g_free (self);
}

const HlJfrType *
hl_jfr_metadata_get_type (const HlJfrMetadata *self, guint64 id)
{
  return g_hash_table_lookup (self->by_id, &id);
}

const HlJfrType *
hl_jfr_metadata_find_type (const HlJfrMetadata *self, const char *name)
{
  for (guint i = 0; i < self->types->len; i++)
    if (g_str_equal (((const HlJfrType *) self->types->pdata[i])->name, name))
      return self->types->pdata[i];
  return NULL;
}
