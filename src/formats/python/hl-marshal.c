/* Each value starts with a letter for its type, as in Python's marshal.c:
 *
 *   i I l   integers        ( )   tuples           r R   references to earlier values
 *   f g     floats          { 0   a dictionary,    c     code
 *   s t u   strings               and its end      [ < > lists and sets
 *   a A z Z ASCII strings   :     a slice          y     a complex number
 *   N F T S .   None, False, True, StopIteration and Ellipsis
 *
 * A reference is followed by moving the cursor back, so no value is kept in memory.
 */

#include "formats/python/hl-marshal.h"

#include <math.h>

/* Later values may refer to one whose type has this bit. */
#define SHARED 0x80
#define MAX_SKIPPED_DEPTH 200
#define DIGIT_BITS 15
#define MAX_DIGITS 64

/* A value that can be referred to. */
typedef struct
{
  guint32 offset;
  HlId cached_id;
} Referent;

HlMarshal
hl_marshal_new (gconstpointer data, gsize length)
{
  return (HlMarshal){
    .cursor = hl_cursor_new (data, length, FALSE),
    .start = data,
    .n_seen = 0,
    .shared = g_array_new (FALSE, FALSE, sizeof (Referent)),
    .interned = g_array_new (FALSE, FALSE, sizeof (Referent)),
  };
}

void
hl_marshal_clear (HlMarshal *self)
{
  g_clear_pointer (&self->shared, g_array_unref);
  g_clear_pointer (&self->interned, g_array_unref);
}

static HlMarshalKind
fail (HlMarshal *self)
{
  self->cursor.at = self->cursor.end;
  self->cursor.has_failed = TRUE;
  return HL_MARSHAL_FAILED;
}

/* Reads a value's type, and numbers the value if later ones may refer to it. A value that is read
 * again, by way of a reference, has its number already. */
static inline char
read_type (HlMarshal *self)
{
  guint32 offset = self->cursor.at - self->start;
  guint8 type = hl_cursor_read (&self->cursor, 1);

  if (offset < self->n_seen || self->cursor.has_failed)
    return type & ~SHARED;
  self->n_seen = offset + 1;
  if (type & SHARED || type == 't')
    g_array_append_vals (type == 't' ? self->interned : self->shared,
                         &(Referent){ .offset = offset, .cached_id = HL_NONE }, 1);
  return type & ~SHARED;
}

static inline HlMarshalKind
read_text (HlMarshal *self, gsize length_size, HlMarshalValue *value)
{
  value->length = hl_cursor_read (&self->cursor, length_size);
  value->text = (const char *) hl_cursor_take (&self->cursor, value->length, 1);
  return HL_MARSHAL_STRING;
}

static double
read_long (HlMarshal *self)
{
  gint64 n_digits = (gint32) hl_cursor_read (&self->cursor, 4);
  double sum = 0;

  if (ABS (n_digits) > MAX_DIGITS)
    {
      hl_cursor_take (&self->cursor, ABS (n_digits), 2);
      return INFINITY;
    }
  for (int i = 0; i < ABS (n_digits); i++)
    sum += ldexp (hl_cursor_read (&self->cursor, 2), i * DIGIT_BITS);
  return n_digits < 0 ? -sum : sum;
}

static double
read_written_float (HlMarshal *self)
{
  HlMarshalValue value;
  g_autofree char *text = NULL;

  read_text (self, 1, &value);
  text = g_strndup (value.text, value.length);
  return text ? g_ascii_strtod (text, NULL) : 0;
}

/* Returns HL_MARSHAL_FAILED, having read nothing, for a type that is no number or string. */
G_ALWAYS_INLINE static inline HlMarshalKind
read_scalar (HlMarshal *self, char type, HlMarshalValue *value)
{
  guint64 bits;

  switch (type)
    {
    case 'i':
      value->number = (gint32) hl_cursor_read (&self->cursor, 4);
      return HL_MARSHAL_NUMBER;
    case 'I':
      value->number = (gint64) hl_cursor_read (&self->cursor, 8);
      return HL_MARSHAL_NUMBER;
    case 'g':
      bits = hl_cursor_read (&self->cursor, 8);
      memcpy (&value->number, &bits, sizeof bits);
      return HL_MARSHAL_NUMBER;
    case 'l':
      value->number = read_long (self);
      return HL_MARSHAL_NUMBER;
    case 'f':
      value->number = read_written_float (self);
      return HL_MARSHAL_NUMBER;
    case 'z':
    case 'Z':
      return read_text (self, 1, value);
    case 's':
    case 't':
    case 'u':
    case 'a':
    case 'A':
      return read_text (self, 4, value);
    default:
      return HL_MARSHAL_FAILED;
    }
}

static void skip_values (HlMarshal *self, guint64 count, guint depth);

static inline Referent *
find_referent (HlMarshal *self, char type)
{
  const GArray *referents = type == 'r' ? self->shared : self->interned;
  guint32 index = hl_cursor_read (&self->cursor, 4);

  return index < referents->len && !self->cursor.has_failed
             ? &g_array_index (referents, Referent, index)
             : NULL;
}

/* Whether the next value, or the one that it refers to, has one of these types. */
static gboolean
is_next (const HlMarshal *self, const char *types)
{
  HlMarshal copy = *self;
  char type = hl_cursor_read (&copy.cursor, 1) & ~SHARED;
  const Referent *referent = type == 'r' || type == 'R' ? find_referent (&copy, type) : NULL;

  if (referent)
    type = self->start[referent->offset] & ~SHARED;
  return type != '\0' && strchr (types, type);
}

/* The file does not say which Python wrote it. Four to six numbers precede the bytecode, and since
 * 3.11 the sixth value is the file's name, and there is a table of exceptions. */
static void
skip_code (HlMarshal *self, guint depth)
{
  gboolean has_exceptions;

  hl_cursor_take (&self->cursor, 4, 4);
  for (guint i = 0; i < 2 && !is_next (self, "s"); i++)
    hl_cursor_take (&self->cursor, 1, 4);
  skip_values (self, 5, depth);
  has_exceptions = !is_next (self, "()");
  skip_values (self, 3, depth);
  hl_cursor_take (&self->cursor, 1, 4);
  skip_values (self, has_exceptions ? 2 : 1, depth);
}

/* Skips values of any type that the constants of code can have. */
static void
skip_values (HlMarshal *self, guint64 count, guint depth)
{
  HlMarshalValue value;

  for (; count > 0 && !self->cursor.has_failed; count--)
    {
      char type = read_type (self);

      if (depth > MAX_SKIPPED_DEPTH || type == '\0')
        fail (self);
      else if (type == 'c')
        skip_code (self, depth + 1);
      else if (type == ':')
        skip_values (self, 3, depth + 1);
      else if (strchr ("()[<>", type))
        skip_values (self, hl_cursor_read (&self->cursor, type == ')' ? 1 : 4), depth + 1);
      else if (strchr ("rRy", type))
        hl_cursor_take (&self->cursor, 1, type == 'y' ? 2 * sizeof (double) : 4);
      else if (!strchr ("NFTS.", type) && read_scalar (self, type, &value) == HL_MARSHAL_FAILED)
        fail (self);
    }
}

HlMarshalKind
hl_marshal_read (HlMarshal *self, HlMarshalValue *value)
{
  gboolean is_again = self->cursor.at < self->start + self->n_seen;
  guint n_shared = self->shared->len;
  char type = read_type (self);
  const guint8 *resume = NULL;
  HlMarshalKind kind;

  value->share = self->shared->len > n_shared ? self->shared->len : 0;
  if (type == 'r' || type == 'R')
    {
      const Referent *referent = find_referent (self, type);

      if (!referent)
        return fail (self);
      resume = self->cursor.at;
      self->cursor.at = self->start + referent->offset + 1;
      type = self->start[referent->offset] & ~SHARED;
      is_again = TRUE;
    }

  /* Nothing of unbounded size is read twice, or a small file could take for ever. */
  if (type == ')' || type == '(')
    {
      value->length =
          type == ')' ? hl_cursor_read (&self->cursor, 1) : hl_cursor_read (&self->cursor, 4);
      value->resume = g_steal_pointer (&resume);
      kind = HL_MARSHAL_TUPLE;
    }
  else if (type == '{' && !is_again)
    kind = HL_MARSHAL_DICT;
  else if (type == '0')
    kind = HL_MARSHAL_END;
  else if (type == 'c')
    {
      if (!is_again)
        skip_code (self, 0);
      kind = HL_MARSHAL_CODE;
    }
  else
    kind = read_scalar (self, type, value);

  if (kind == HL_MARSHAL_FAILED || self->cursor.has_failed)
    return fail (self);
  if (resume)
    self->cursor.at = resume;
  return kind;
}

void
hl_marshal_end_tuple (HlMarshal *self, const HlMarshalValue *tuple)
{
  if (tuple->resume && !self->cursor.has_failed)
    self->cursor.at = tuple->resume;
}

void
hl_marshal_set_cached_id (HlMarshal *self, const HlMarshalValue *value, HlId cached_id)
{
  if (value->share > 0)
    g_array_index (self->shared, Referent, value->share - 1).cached_id = cached_id;
}

HlId
hl_marshal_read_cached_id (HlMarshal *self)
{
  HlMarshal ahead = *self;
  const Referent *referent =
      hl_cursor_read (&ahead.cursor, 1) == 'r' ? find_referent (&ahead, 'r') : NULL;

  if (!referent || referent->cached_id == HL_NONE)
    return HL_NONE;
  self->cursor.at = ahead.cursor.at;
  return referent->cached_id;
}
