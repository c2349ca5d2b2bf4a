#include "symbols/disasm/hl-calls.h"

#include <elf.h>
#include <string.h>

#define LOOK_BACK 8
#define INDIRECT G_MAXUINT64

/* The length of "call *operand", from its ModRM byte on, with the opcode. */
static guint
measure_indirect_call (const guint8 *operand)
{
  guint mode = operand[0] >> 6;
  gboolean has_index = mode != 3 && (operand[0] & 7) == 4;
  gboolean is_absolute = mode == 0 && (operand[has_index] & 7) == 5;

  return 2 + has_index + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

/* Returns the target of the call that ends at `address`: INDIRECT, or 0 if there is no call. */
static guint64
find_target (const HlBinary *self, guint64 address)
{
  guint machine = hl_binary_get_facts (self)->machine;
  const guint8 *code = hl_binary_get_bytes (self, address - LOOK_BACK, LOOK_BACK + 1);
  guint32 word;

  if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
    return INDIRECT;
  if (!code)
    return 0;

  code += LOOK_BACK;
  memcpy (&word, code - sizeof word, sizeof word);
  word = GUINT32_FROM_LE (word);
  if (machine == EM_AARCH64)
    {
      if (address % 4 == 0 && word >> 26 == 0x25) /* bl */
        return address - 4 + ((gint32) (word << 6) >> 4);
      return address % 4 == 0 && (word & 0xfffffc1f) == 0xd63f0000 ? INDIRECT : 0; /* blr */
    }

  if (code[-5] == 0xe8)
    return address + (gint32) word;
  for (guint length = 2; length < LOOK_BACK; length++)
    if (*(code - length) == 0xff && (*(code - length + 1) >> 3 & 7) == 2
        && measure_indirect_call (code - length + 1) == length)
      return INDIRECT;
  return 0;
}

gboolean
hl_binary_may_follow_call (const HlBinary *self, guint64 address)
{
  return find_target (self, address) != 0;
}

guint64
hl_binary_find_call (const HlBinary *self, guint64 start, guint64 window, guint64 callee)
{
  guint64 indirect = 0, other = 0;

  for (guint64 i = 0; i < window; i++)
    {
      guint64 target = find_target (self, start + i);

      if (target == callee)
        return start + i - 1;
      if (target == INDIRECT && indirect == 0)
        indirect = start + i - 1;
      else if (target != 0 && other == 0)
        other = start + i - 1; /* to a function that ends in a jump to the callee */
    }
  return indirect ? indirect : other ? other : start;
}
