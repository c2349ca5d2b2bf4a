#include "formats/hl-json.h"

#include <glib/gi18n.h>
#include <math.h>
#include <yajl/yajl_parse.h>

#include "formats/hl-format.h"
#include "formats/hl-scan.h"

#define UNWANTED G_MAXUINT
#define BLANKS " \t\r\n"
#define MAX_NUMBER_BYTES 400
/* So many decimal digits always fit in 63 bits. */
#define SAFE_DIGITS 18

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

typedef struct
{
  HlJsonVisit visit;
  gpointer data;
  const char *complaint;

  const Member *members[HL_JSON_MAX_PLACES];
  guint item_places[HL_JSON_MAX_PLACES];

  Level level;
  GArray *outer; /* the levels around it; only the first `depth` are in use */
  guint depth;
  guint skipped_depth; /* within an unwanted value */
  guint next_place;
} Parser;

static inline int
report (Parser *self, const HlJsonValue *value)
{
  return !(self->complaint = self->visit (value, self->data));
}

static inline int
on_scalar (Parser *self, HlJsonKind kind, const char *text, gsize length)
{
  guint index;

  if (self->skipped_depth > 0)
    return TRUE;
  index = self->level.n_values++;
  return self->next_place == UNWANTED
         || report (self, &(HlJsonValue){ self->next_place, kind, index, text, length });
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
  Parser *self = data;
  const Member *member = self->members[self->level.place];

  if (self->skipped_depth > 0)
    return TRUE;
  while (member && !has_key (member, key, length))
    member = member->next;
  self->next_place = member ? member->place : UNWANTED;
  return TRUE;
}

static inline int
on_start (Parser *self, HlJsonKind kind)
{
  guint place = self->next_place;
  guint index = self->level.n_values;

  self->level.n_values += self->skipped_depth == 0;
  if (place == UNWANTED)
    {
      self->skipped_depth++;
      return TRUE;
    }
  if (self->depth == self->outer->len)
    g_array_set_size (self->outer, self->depth + 1);
  g_array_index (self->outer, Level, self->depth++) = self->level;
  self->next_place = kind == HL_JSON_ARRAY ? self->item_places[place] : UNWANTED;
  self->level = (Level){ place, index, self->next_place };
  return report (self, &(HlJsonValue){ place, kind, index, "" });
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
  Parser *self = data;
  HlJsonValue value = { self->level.place, HL_JSON_END, self->level.index, "" };

  if (self->skipped_depth > 0)
    {
      self->skipped_depth--;
      return TRUE;
    }
  self->level = g_array_index (self->outer, Level, --self->depth);
  self->next_place = self->level.item_place;
  return report (self, &value);
}

static void
index_routes (Parser *self, const HlJsonRoute *routes, guint n_routes, Member *members)
{
  for (guint i = 0; i < HL_JSON_MAX_PLACES; i++)
    self->item_places[i] = UNWANTED;
  /* Backwards, so that keys are tried in the reader's order. */
  for (guint i = n_routes; i-- > 0;)
    {
      const HlJsonRoute *route = &routes[i];

      g_assert (route->from < HL_JSON_MAX_PLACES && route->to < HL_JSON_MAX_PLACES);
      if (route->key)
        {
          members[i] =
              (Member){ route->key, strlen (route->key), route->to, self->members[route->from] };
          self->members[route->from] = &members[i];
        }
      else
        self->item_places[route->from] = route->to;
    }
}

/* Leaves the input at the last byte that was parsed, if that was wrong. */
static gboolean
feed (yajl_handle handle, HlInput *input)
{
  gsize length;

  for (const char *data; data = hl_input_peek (input, 1, &length), length > 0;)
    {
      if (yajl_parse (handle, (const guchar *) data, length) != yajl_status_ok)
        {
          hl_input_skip (input, CLAMP (yajl_get_bytes_consumed (handle), 1, length) - 1);
          return FALSE;
        }
      hl_input_skip (input, length);
    }
  return yajl_complete_parse (handle) == yajl_status_ok;
}

gboolean
hl_json_read (HlInput *input,
              const HlJsonRoute *routes,
              guint n_routes,
              HlJsonVisit visit,
              gpointer data,
              HlJsonFailure *failure,
              GError **error)
{
  static const yajl_callbacks callbacks = {
    on_null,   on_boolean, NULL,   NULL,     on_number, on_string,
    on_object, on_key,     on_end, on_array, on_end,
  };
  g_autofree Member *members = g_new (Member, n_routes);
  g_autoptr (GArray) outer = g_array_new (FALSE, FALSE, sizeof (Level));
  Parser self = { visit, data, .outer = outer };
  yajl_handle handle = yajl_alloc (&callbacks, NULL, &self);
  gboolean is_whole;
  const char *rest;
  gsize length;

  index_routes (&self, routes, n_routes, members);
  /* The builder repairs text that is not UTF-8. */
  yajl_config (handle, yajl_dont_validate_strings, 1);
  yajl_config (handle, yajl_allow_multiple_values, 1);
  is_whole = feed (handle, input);
  yajl_free (handle);
  if (is_whole)
    return TRUE;

  rest = hl_input_peek (input, HL_FORMAT_PREFIX_BYTES, &length);
  if (failure)
    *failure = (HlJsonFailure){ !self.complaint && strspn (rest, "]}" BLANKS) == length,
                                self.depth + self.skipped_depth };
  if (!self.complaint)
    self.complaint = length == 0 ? _ ("The JSON is cut short") : _ ("This is not valid JSON");
  return hl_format_fail_at_byte (error, hl_input_get_offset (input), "%s", self.complaint);
}

gboolean
hl_json_get_double (const HlJsonValue *value, double *number)
{
  char text[MAX_NUMBER_BYTES];
  char *end;

  if (value->length == 0 || value->length >= sizeof text)
    return FALSE;
  memcpy (text, value->text, value->length);
  text[value->length] = '\0';
  *number = g_ascii_strtod (text, &end);
  return end == text + value->length && isfinite (*number);
}

/* Exact, where a double would lose the last digits of a timestamp. It fails at an exponent. */
static gboolean
read_plain (const char *p, const char *end, guint decimals, gint64 *number)
{
  const char *start = p;
  gboolean has_overflowed = FALSE;
  gint64 sum = 0;

  for (; p < end && p - start < SAFE_DIGITS && hl_is_digit (*p); p++)
    sum = sum * 10 + (*p - '0');
  if (p < end && hl_is_digit (*p))
    has_overflowed =
        __builtin_mul_overflow (sum, 10, &sum) || __builtin_add_overflow (sum, *p++ - '0', &sum);
  if (p == start || (p < end && *p++ != '.'))
    return FALSE;
  for (guint i = 0; i < decimals && !has_overflowed; i++)
    has_overflowed =
        __builtin_mul_overflow (sum, 10, &sum)
        || __builtin_add_overflow (sum, p < end && hl_is_digit (*p) ? *p++ - '0' : 0, &sum);
  has_overflowed |= __builtin_add_overflow (sum, p < end && *p >= '5', number);
  while (p < end && hl_is_digit (*p))
    p++;
  return p == end && !has_overflowed;
}

gboolean
hl_json_get_fixed (const HlJsonValue *value, guint decimals, gint64 *number)
{
  gboolean is_negative = value->length > 0 && value->text[0] == '-';
  double real;

  if (G_LIKELY (
          read_plain (value->text + is_negative, value->text + value->length, decimals, number)))
    {
      *number = is_negative ? -*number : *number;
      return TRUE;
    }
  if (!hl_json_get_double (value, &real) || fabs (real *= pow (10, decimals)) >= 0x1p63)
    return FALSE;
  *number = llround (real);
  return TRUE;
}

gboolean
hl_json_is_string (const HlJsonValue *value, const char *text)
{
  return value->kind == HL_JSON_STRING && value->length == strlen (text)
         && memcmp (value->text, text, value->length) == 0;
}

gboolean
hl_json_has_key (const char *prefix, const char *key)
{
  const char *p = prefix + strspn (prefix, BLANKS);
  gsize length = strlen (key);

  if (*p != '{' && *p != '[')
    return FALSE;
  while ((p = strstr (p + 1, key)))
    if (p[-1] == '"' && p[length] == '"' && p[length + 1 + strspn (p + length + 1, BLANKS)] == ':')
      return TRUE;
  return FALSE;
}
