/* A pickle is a program for a stack machine. This runs only the opcodes that build plain data. */

#include "formats/python/hl-pickle.h"

#include <glib/gi18n.h>

#include "base/hl-cursor.h"
#include "formats/hl-format.h"

/* The opcodes, as Python's pickletools names them. */
enum
{
  OP_MARK = '(',
  OP_EMPTY_TUPLE = ')',
  OP_STOP = '.',
  OP_BINFLOAT = 'G',
  OP_BININT = 'J',
  OP_BININT1 = 'K',
  OP_BININT2 = 'M',
  OP_NONE = 'N',
  OP_BINSTRING = 'T',
  OP_SHORT_BINSTRING = 'U',
  OP_BINUNICODE = 'X',
  OP_EMPTY_LIST = ']',
  OP_APPEND = 'a',
  OP_BUILD = 'b',
  OP_GLOBAL = 'c',
  OP_APPENDS = 'e',
  OP_BINGET = 'h',
  OP_LONG_BINGET = 'j',
  OP_BINPUT = 'q',
  OP_LONG_BINPUT = 'r',
  OP_SETITEM = 's',
  OP_TUPLE = 't',
  OP_SETITEMS = 'u',
  OP_EMPTY_DICT = '}',
  OP_PROTO = 0x80,
  OP_NEWOBJ = 0x81,
  OP_TUPLE1 = 0x85,
  OP_TUPLE2 = 0x86,
  OP_TUPLE3 = 0x87,
  OP_LONG1 = 0x8a,
  OP_SHORT_BINUNICODE = 0x8c,
  OP_STACK_GLOBAL = 0x93,
  OP_MEMOIZE = 0x94,
  OP_FRAME = 0x95,
};

typedef struct
{
  HlCursor cursor;
  GPtrArray *values;
  GPtrArray *stack;
  GArray *marks; /* guint: heights of the stack */
  GHashTable *memo;
} Machine;

static void
free_value (gpointer data)
{
  HlPickleValue *value = data;

  if (value->kind == HL_PICKLE_STRING)
    g_free (value->string);
  else if (value->kind >= HL_PICKLE_SEQUENCE)
    g_ptr_array_unref (value->items);
  g_free (value);
}

/* Every step of the machine returns FALSE if the pickle is damaged. Pushing cannot fail, but
 * returns TRUE so that a step can end with it. */
static gboolean
push (Machine *self, HlPickleValue value)
{
  HlPickleValue *copy = g_memdup2 (&value, sizeof value);

  g_ptr_array_add (self->values, copy);
  g_ptr_array_add (self->stack, copy);
  return TRUE;
}

static gboolean
drop (Machine *self, guint n)
{
  if (n > self->stack->len)
    return FALSE;
  g_ptr_array_set_size (self->stack, (int) (self->stack->len - n));
  return TRUE;
}

/* Returns how many values lie above the last mark, or more than there are if there is none. */
static guint
pop_mark (Machine *self)
{
  guint height;

  if (self->marks->len == 0)
    return G_MAXUINT;
  height = g_array_index (self->marks, guint, self->marks->len - 1);
  g_array_set_size (self->marks, self->marks->len - 1);
  return self->stack->len - height;
}

static gboolean
move_items (Machine *self, guint n, GPtrArray *items)
{
  for (guint i = n; n <= self->stack->len && i > 0; i--)
    g_ptr_array_add (items, self->stack->pdata[self->stack->len - i]);
  return drop (self, n);
}

static gboolean
push_container (Machine *self, HlPickleKind kind, guint n)
{
  GPtrArray *items = g_ptr_array_new ();
  gboolean has_items = move_items (self, n, items);

  /* The container is pushed even after a failure, so that `items` has an owner. */
  push (self, (HlPickleValue){ .kind = kind, .items = items });
  return has_items;
}

static gboolean
extend (Machine *self, HlPickleKind kind, guint n)
{
  HlPickleValue *target =
      n < self->stack->len ? self->stack->pdata[self->stack->len - 1 - n] : NULL;

  return target && target->kind == kind && (kind != HL_PICKLE_DICT || n % 2 == 0)
         && move_items (self, n, target->items);
}

static gboolean
push_integer (Machine *self, gsize size, gboolean is_signed)
{
  guint64 bits = 0;

  if (size > 8)
    return FALSE;
  if (size > 0)
    bits = hl_cursor_read (&self->cursor, size);
  if (is_signed && size > 0 && size < 8 && bits >> (8 * size - 1))
    bits |= G_MAXUINT64 << 8 * size;
  return push (self, (HlPickleValue){ .kind = HL_PICKLE_INTEGER, .integer = (gint64) bits });
}

static gboolean
push_float (Machine *self)
{
  guint64 bits = hl_cursor_read (&self->cursor, 8);
  HlPickleValue value = { .kind = HL_PICKLE_FLOAT };

  /* Floats are big-endian, unlike every other number in a pickle. */
  bits = GUINT64_SWAP_LE_BE (bits);
  memcpy (&value.real, &bits, sizeof bits);
  return push (self, value);
}

static gboolean
push_string (Machine *self, gsize length_size)
{
  guint64 length = hl_cursor_read (&self->cursor, length_size);
  const char *text = (const char *) hl_cursor_take (&self->cursor, length, 1);

  if (!text)
    return FALSE;
  return push (self,
               (HlPickleValue){ .kind = HL_PICKLE_STRING, .string = g_strndup (text, length) });
}

static gboolean
skip_line (Machine *self)
{
  const guint8 *end = memchr (self->cursor.at, '\n', hl_cursor_get_left (&self->cursor));

  return end && hl_cursor_take (&self->cursor, end + 1 - self->cursor.at, 1);
}

static gboolean
remember (Machine *self, guint key)
{
  if (self->stack->len == 0)
    return FALSE;
  g_hash_table_insert (self->memo, GUINT_TO_POINTER (key),
                       self->stack->pdata[self->stack->len - 1]);
  return TRUE;
}

static gboolean
recall (Machine *self, guint key)
{
  HlPickleValue *value = g_hash_table_lookup (self->memo, GUINT_TO_POINTER (key));

  if (value)
    g_ptr_array_add (self->stack, value);
  return value != NULL;
}

static gboolean
step (Machine *self, guint opcode)
{
  switch (opcode)
    {
    case OP_PROTO:
    case OP_FRAME:
      return hl_cursor_take (&self->cursor, opcode == OP_PROTO ? 1 : 8, 1) != NULL;
    case OP_MARK:
      g_array_append_val (self->marks, self->stack->len);
      return TRUE;
    case OP_NONE:
      return push (self, (HlPickleValue){ .kind = HL_PICKLE_OTHER });
    case OP_BININT1:
    case OP_BININT2:
      return push_integer (self, opcode == OP_BININT1 ? 1 : 2, FALSE);
    case OP_BININT:
    case OP_LONG1:
      return push_integer (self, opcode == OP_BININT ? 4 : hl_cursor_read (&self->cursor, 1), TRUE);
    case OP_BINFLOAT:
      return push_float (self);
    case OP_SHORT_BINSTRING:
    case OP_SHORT_BINUNICODE:
      return push_string (self, 1);
    case OP_BINSTRING:
    case OP_BINUNICODE:
      return push_string (self, 4);
    case OP_EMPTY_TUPLE:
    case OP_EMPTY_LIST:
      return push_container (self, HL_PICKLE_SEQUENCE, 0);
    case OP_TUPLE1:
    case OP_TUPLE2:
    case OP_TUPLE3:
      return push_container (self, HL_PICKLE_SEQUENCE, opcode - OP_TUPLE1 + 1);
    case OP_TUPLE:
      return push_container (self, HL_PICKLE_SEQUENCE, pop_mark (self));
    case OP_EMPTY_DICT:
      return push_container (self, HL_PICKLE_DICT, 0);
    case OP_APPEND:
    case OP_APPENDS:
      return extend (self, HL_PICKLE_SEQUENCE, opcode == OP_APPEND ? 1 : pop_mark (self));
    case OP_SETITEM:
    case OP_SETITEMS:
      return extend (self, HL_PICKLE_DICT, opcode == OP_SETITEM ? 2 : pop_mark (self));
    case OP_MEMOIZE:
      return remember (self, g_hash_table_size (self->memo));
    case OP_BINPUT:
    case OP_LONG_BINPUT:
      return remember (self, hl_cursor_read (&self->cursor, opcode == OP_BINPUT ? 1 : 4));
    case OP_BINGET:
    case OP_LONG_BINGET:
      return recall (self, hl_cursor_read (&self->cursor, opcode == OP_BINGET ? 1 : 4));
    case OP_GLOBAL:
      /* The names of a module and a class follow. */
      for (guint i = 0; i < 2; i++)
        if (!skip_line (self))
          return FALSE;
      return push (self, (HlPickleValue){ .kind = HL_PICKLE_OTHER });
    case OP_STACK_GLOBAL:
    case OP_NEWOBJ:
      return drop (self, 2) && push (self, (HlPickleValue){ .kind = HL_PICKLE_OTHER });
    case OP_BUILD:
      /* The state takes the place of its object. */
      if (self->stack->len < 2)
        return FALSE;
      g_ptr_array_remove_index (self->stack, self->stack->len - 2);
      return TRUE;
    default:
      return FALSE;
    }
}

GPtrArray *
hl_pickle_read (gconstpointer data, gsize length, HlPickleValue **root, GError **error)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (free_value);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();
  g_autoptr (GArray) marks = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GHashTable) memo = g_hash_table_new (NULL, NULL);
  Machine self = {
    .cursor = hl_cursor_new (data, length, FALSE),
    .values = values,
    .stack = stack,
    .marks = marks,
    .memo = memo,
  };
  guint opcode;
  gsize offset;

  g_return_val_if_fail (data != NULL, NULL);
  g_return_val_if_fail (root != NULL, NULL);

  do
    {
      offset = length - hl_cursor_get_left (&self.cursor);
      opcode = hl_cursor_read (&self.cursor, 1);
    }
  while (step (&self, opcode));

  if (opcode == OP_STOP && stack->len == 1)
    {
      *root = stack->pdata[0];
      return g_steal_pointer (&values);
    }
  hl_format_fail_at_byte (error, offset, "%s",
                          self.cursor.has_failed
                              ? _ ("The file is cut short")
                              : _ ("The pickle is damaged, or holds more than plain data"));
  return NULL;
}
