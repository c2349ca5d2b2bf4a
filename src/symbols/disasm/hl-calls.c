/* Decodes backwards from a return address, for x86 and AArch64. Instructions of x86 vary in length,
 * so a match there is likely, not certain. */

#include "symbols/disasm/hl-calls.h"

#include <elf.h>
#include <string.h>

/* No call instruction that is recognised here is as long. */
#define LOOK_BACK_BYTES 8
/* What is returned in place of a call's target. */
#define NO_CALL 0
#define INDIRECT G_MAXUINT64

#define X86_DIRECT_CALL 0xe8
#define X86_DIRECT_CALL_BYTES 5
/* With this opcode, the middle field of the ModRM byte that follows selects the operation. */
#define X86_GROUP_5 0xff
#define X86_GROUP_5_CALL 2

static guint32
read_word_before (const guint8 *end)
{
  guint32 word;

  memcpy (&word, end - sizeof word, sizeof word);
  return GUINT32_FROM_LE (word);
}

/* The length of x86's "call *operand", with its opcode. `operand` points to the ModRM byte. */
static guint
measure_indirect_call (const guint8 *operand)
{
  guint mode = operand[0] >> 6;
  gboolean has_index = mode != 3 && (operand[0] & 7) == 4;
  guint base = (has_index ? operand[1] : operand[0]) & 7;
  gboolean is_absolute = mode == 0 && base == 5;
  guint length = has_index ? 3 : 2;

  /* A displacement of one or four bytes may follow. */
  if (mode == 1)
    return length + 1;
  if (mode == 2 || is_absolute)
    return length + 4;
  return length;
}

/* `end` points to the code at `address`, and the bytes before it can be read. */
static guint64
find_x86_target (const guint8 *end, guint64 address)
{
  if (end[-X86_DIRECT_CALL_BYTES] == X86_DIRECT_CALL)
    return address + (gint32) read_word_before (end);
  for (guint length = 2; length < LOOK_BACK_BYTES; length++)
    {
      const guint8 *start = end - length;

      if (start[0] == X86_GROUP_5 && (start[1] >> 3 & 7) == X86_GROUP_5_CALL
          && measure_indirect_call (start + 1) == length)
        return INDIRECT;
    }
  return NO_CALL;
}

static guint64
find_aarch64_target (const guint8 *end, guint64 address)
{
  guint32 word = read_word_before (end);

  if (address % 4 != 0)
    return NO_CALL;
  if (word >> 26 == 0x25) /* bl, with a signed 26-bit count of words */
    return address - 4 + ((gint32) (word << 6) >> 4);
  if ((word & 0xfffffc1f) == 0xd63f0000) /* blr */
    return INDIRECT;
  return NO_CALL;
}

/* Returns the target of the call that ends at `address`, or INDIRECT, or NO_CALL. */
static guint64
find_target (const HlBinary *self, guint64 address)
{
  guint machine = hl_binary_get_facts (self)->machine;
  const guint8 *code = hl_binary_get_bytes (self, address - LOOK_BACK_BYTES, LOOK_BACK_BYTES + 1);

  if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
    return INDIRECT;
  if (!code)
    return NO_CALL;
  if (machine == EM_AARCH64)
    return find_aarch64_target (code + LOOK_BACK_BYTES, address);
  return find_x86_target (code + LOOK_BACK_BYTES, address);
}

gboolean
hl_binary_may_follow_call (const HlBinary *self, guint64 address)
{
  g_return_val_if_fail (self != NULL, TRUE);

  return find_target (self, address) != NO_CALL;
}

guint64
hl_binary_find_call (const HlBinary *self, guint64 start, guint64 window, guint64 callee)
{
  guint64 indirect = 0, other = 0;

  g_return_val_if_fail (self != NULL, start);

  for (guint64 i = 0; i < window; i++)
    {
      guint64 target = find_target (self, start + i);

      if (target == callee)
        return start + i - 1;
      if (target == INDIRECT && indirect == 0)
        indirect = start + i - 1;
      else if (target != NO_CALL && other == 0)
        other = start + i - 1; /* to a function that ends in a jump to the callee */
    }
  if (indirect != 0)
    return indirect;
  return other != 0 ? other : start;
}
