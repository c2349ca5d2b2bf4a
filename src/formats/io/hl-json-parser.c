/* yajl's callbacks, which follow the routes and collect the values that they lead to. They run for
 * every token of the file. Each returns TRUE, for yajl to go on. */

#include "formats/io/hl-json-parser.h"

#include <yajl/yajl_parse.h>

#define UNWANTED G_MAXUINT

/* A route with a key, in the list of those from one place. */
typedef struct _Member Member;
struct _Member
{
  const char *key;
  gsize length;
  guint place;
  const Member *next;
};

/* An open array or object. */
typedef struct
{
  guint place;
  guint index;
  guint item_place; /* UNWANTED in an object, where each key decides */
  guint n_values;
} Level;

struct _HlJsonParser
{
  yajl_handle handle;
  HlJsonBlock block; /* a copy, so as not to share a cache line with the reader's block */

  const Member *members[HL_JSON_MAX_PLACES];
  guint item_places[HL_JSON_MAX_PLACES];
  guint other_places[HL_JSON_MAX_PLACES]; /* for keys that are not among the members */

  Level level;
  GArray *outer; /* the levels around it; only the first `depth` are in use */
  guint depth;
  guint skipped_depth; /* within an unwanted value */
  guint next_place;

  Member all_members[];
};

static inline int
report (HlJsonParser *self, HlJsonValue value)
{
  HlJsonBlock *block = &self->block;

  if (G_UNLIKELY (block->n_values == block->capacity))
    {
      block->capacity = 2 * block->capacity + 64;
      block->values = g_renew (HlJsonValue, block->values, block->capacity);
    }
  /* A text outside the block lies in yajl's own buffer, which the next token overwrites. */
  if (G_UNLIKELY (value.length > 0
                  && (guintptr) value.text - (guintptr) block->bytes->str >= block->bytes->len))
    value.text = g_string_chunk_insert_len (block->texts, value.text, value.length);
  value.end = yajl_get_bytes_consumed (self->handle);
  block->values[block->n_values++] = value;
  return TRUE;
}

static inline int
on_scalar (HlJsonParser *self, HlJsonKind kind, const char *text, gsize length)
{
  guint index;

  if (self->skipped_depth > 0)
    return TRUE;
  index = self->level.n_values++;
  if (self->next_place == UNWANTED)
    return TRUE;
  return report (self, (HlJsonValue){
                           .place = self->next_place,
                           .kind = kind,
                           .index = index,
                           .text = text,
                           .length = length,
                       });
}

static int
on_null (void *self)
{
  return on_scalar (self, HL_JSON_NULL, "", 0);
}

static int
on_boolean (void *self, int is_true)
{
  return on_scalar (self, is_true ? HL_JSON_TRUE : HL_JSON_FALSE, "", 0);
}

static int
on_number (void *self, const char *text, size_t length)
{
  return on_scalar (self, HL_JSON_NUMBER, text, length);
}

static int
on_string (void *self, const unsigned char *text, size_t length)
{
  return on_scalar (self, HL_JSON_STRING, (const char *) text, length);
}

/* Keys are so short that calling memcmp() would cost more than the comparison. */
static inline gboolean
has_key (const Member *member, const unsigned char *key, size_t length)
{
  if (member->length != length)
    return FALSE;
  if (length >= 4 && length <= 8)
    return memcmp (member->key, key, 4) == 0
           && memcmp (member->key + length - 4, key + length - 4, 4) == 0;
  if (length == 2 || length == 3)
    return memcmp (member->key, key, 2) == 0 && member->key[length - 1] == (char) key[length - 1];
  return member->key[0] == (char) key[0] && memcmp (member->key, key, length) == 0;
}

static int
on_key (void *data, const unsigned char *key, size_t length)
{
  HlJsonParser *self = data;
  const Member *member = self->members[self->level.place];

  if (self->skipped_depth > 0)
    return TRUE;
  while (member && !has_key (member, key, length))
    member = member->next;
  self->next_place = member ? member->place : self->other_places[self->level.place];
  if (member || self->next_place == UNWANTED)
    return TRUE;
  return report (self, (HlJsonValue){ .place = self->next_place,
                                      .kind = HL_JSON_KEY,
                                      .index = self->level.n_values,
                                      .text = (const char *) key,
                                      .length = length });
}

static inline int
on_start (HlJsonParser *self, HlJsonKind kind)
{
  guint place = self->next_place;
  guint index = self->level.n_values;

  if (self->skipped_depth == 0)
    self->level.n_values++;
  if (place == UNWANTED)
    {
      self->skipped_depth++;
      return TRUE;
    }
  if (self->depth == self->outer->len)
    g_array_set_size (self->outer, self->depth + 1);
  g_array_index (self->outer, Level, self->depth++) = self->level;
  self->next_place = kind == HL_JSON_ARRAY ? self->item_places[place] : UNWANTED;
  self->level = (Level){ .place = place, .index = index, .item_place = self->next_place };
  return report (self, (HlJsonValue){ .place = place, .kind = kind, .index = index, .text = "" });
}

static int
on_object (void *self)
{
  return on_start (self, HL_JSON_OBJECT);
}

static int
on_array (void *self)
{
  return on_start (self, HL_JSON_ARRAY);
}

static int
on_end (void *data)
{
  HlJsonParser *self = data;
  HlJsonValue value = {
    .place = self->level.place,
    .kind = HL_JSON_END,
    .index = self->level.index,
    .text = "",
  };

  if (self->skipped_depth > 0)
    {
      self->skipped_depth--;
      return TRUE;
    }
  self->level = g_array_index (self->outer, Level, --self->depth);
  self->next_place = self->level.item_place;
  return report (self, value);
}

static void
index_routes (HlJsonParser *self, const HlJsonRoute *routes, guint n_routes, Member *members)
{
  for (guint i = 0; i < HL_JSON_MAX_PLACES; i++)
    {
      self->item_places[i] = UNWANTED;
      self->other_places[i] = UNWANTED;
    }
  /* Members are prepended, so going backwards has keys tried in the reader's order. */
  for (guint i = n_routes; i-- > 0;)
    {
      const HlJsonRoute *route = &routes[i];

      g_assert (route->from < HL_JSON_MAX_PLACES && route->to < HL_JSON_MAX_PLACES);
      if (g_strcmp0 (route->key, HL_JSON_OTHER_KEYS) == 0)
        self->other_places[route->from] = route->to;
      else if (route->key)
        {
          members[i] = (Member){
            .key = route->key,
            .length = strlen (route->key),
            .place = route->to,
            .next = self->members[route->from],
          };
          self->members[route->from] = &members[i];
        }
      else
        self->item_places[route->from] = route->to;
    }
}

HlJsonParser *
hl_json_parser_new (const HlJsonRoute *routes, guint n_routes)
{
  static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
  };
  HlJsonParser *self = g_malloc0 (sizeof *self + n_routes * sizeof (Member));

  self->outer = g_array_new (FALSE, FALSE, sizeof (Level));
  self->handle = yajl_alloc (&callbacks, NULL, self);
  index_routes (self, routes, n_routes, self->all_members);
  /* The builder repairs text that is not UTF-8. */
  yajl_config (self->handle, yajl_dont_validate_strings, 1);
  yajl_config (self->handle, yajl_allow_multiple_values, 1);
  return self;
}

void
hl_json_parser_free (HlJsonParser *self)
{
  yajl_free (self->handle);
  g_array_unref (self->outer);
  g_free (self);
}

void
hl_json_parser_parse (HlJsonParser *self, HlJsonBlock *block)
{
  const GString *bytes = block->bytes;

  self->block = *block;
  self->block.n_values = 0;
  self->block.fault = -1;
  g_string_chunk_clear (self->block.texts);
  if (yajl_parse (self->handle, (const guchar *) bytes->str, bytes->len) != yajl_status_ok)
    self->block.fault = MAX (MIN (yajl_get_bytes_consumed (self->handle), bytes->len), 1) - 1;
  else if (block->is_last && yajl_complete_parse (self->handle) != yajl_status_ok)
    self->block.fault = bytes->len;
  self->block.depth = self->depth + self->skipped_depth;
  *block = self->block;
}

HlJsonBlock
hl_json_block_new (void)
{
  return (HlJsonBlock){ .bytes = g_string_new (NULL), .texts = g_string_chunk_new (1 << 12) };
}

void
hl_json_block_clear (HlJsonBlock *self)
{
  g_string_free (self->bytes, TRUE);
  g_string_chunk_free (self->texts);
  g_free (self->values);
}
