/* Reads the wire format of protocol buffers. A failure is remembered by the message's cursor. */

#pragma once

#include "base/hl-cursor.h"

G_BEGIN_DECLS

/* No message of a profile has a field with a higher number. */
#define HL_WIRE_MAX_FIELD 15

/* How a field's value is encoded: the low three bits of its key. */
enum
{
  HL_WIRE_VARINT = 0,
  HL_WIRE_FIXED64 = 1,
  HL_WIRE_BYTES = 2,
  HL_WIRE_FIXED32 = 5,
};

typedef struct
{
  guint64 number;
  gboolean has_bytes; /* it is a string, a message or packed numbers */
  guint64 value;
  HlCursor bytes;
} HlWireField;

/* The fields of a message that are numbers, by their own numbers; 0 where absent. */
typedef struct
{
  guint64 at[HL_WIRE_MAX_FIELD + 1];
} HlWireNumbers;

static inline guint64
hl_wire_read_varint (HlCursor *cursor)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7)
    {
      guint8 byte = *cursor->at++;

      value |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return value;
    }
  cursor->at = cursor->end;
  cursor->has_failed = TRUE;
  return 0;
}

/* Returns FALSE at the end of the message, and at damage. */
static inline gboolean
hl_wire_read_field (HlCursor *message, HlWireField *field)
{
  guint64 key;
  guint type;

  if (message->at == message->end)
    return FALSE;
  key = hl_wire_read_varint (message);
  type = key & 7;
  *field = (HlWireField){ .number = key >> 3, .has_bytes = type == HL_WIRE_BYTES };
  if (type == HL_WIRE_VARINT)
    field->value = hl_wire_read_varint (message);
  else if (type == HL_WIRE_FIXED32 || type == HL_WIRE_FIXED64)
    field->value = hl_cursor_read (message, type == HL_WIRE_FIXED32 ? 4 : 8);
  else if (field->has_bytes)
    {
      field->bytes.at = hl_cursor_take (message, hl_wire_read_varint (message), 1);
      field->bytes.end = message->at;
    }
  else
    message->has_failed = TRUE;
  message->has_failed |= field->number == 0;
  return !message->has_failed;
}

static inline HlWireNumbers
hl_wire_read_numbers (HlCursor message)
{
  HlWireNumbers numbers = { 0 };
  HlWireField field;

  while (hl_wire_read_field (&message, &field))
    if (field.number <= HL_WIRE_MAX_FIELD)
      numbers.at[field.number] = field.value;
  return numbers;
}

/* Appends the guint64s of a repeated field, packed or not. Returns FALSE at damage. */
static inline gboolean
hl_wire_append_numbers (GArray *numbers, HlWireField field)
{
  guint n = numbers->len;

  if (!field.has_bytes)
    {
      g_array_append_val (numbers, field.value);
      return TRUE;
    }
  g_array_set_size (numbers, n + hl_cursor_get_left (&field.bytes));
  while (field.bytes.at < field.bytes.end)
    g_array_index (numbers, guint64, n++) = hl_wire_read_varint (&field.bytes);
  g_array_set_size (numbers, n);
  return !field.bytes.has_failed;
}

G_END_DECLS
