/* A stack machine for the few DWARF operations that compilers put in call frame information. */

#include "symbols/unwind/hl-cfi-expression.h"

#include <dwarf.h>

#define MAX_OPERANDS 16

static gboolean
read_register (const HlThreadState *state, guint64 number, guint64 offset, guint64 *value)
{
  /* On x86-64, the number of the return address stands for the instruction pointer. */
  if (state->machine == EM_X86_64 && number == HL_X86_64_RA)
    *value = state->pc + offset;
  else if (hl_thread_state_knows (state, number))
    *value = state->registers[number] + offset;
  else
    return FALSE;
  return TRUE;
}

/* Gives the value that an operation pushes. Returns FALSE unless it is one that pops nothing. */
static gboolean
produce (const Dwarf_Op *op, const HlThreadState *state, guint64 cfa, guint64 *value)
{
  if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
    return read_register (state, op->atom - DW_OP_breg0, op->number, value);
  if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
    return read_register (state, op->number, op->atom == DW_OP_bregx ? op->number2 : 0, value);

  if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
    *value = op->atom - DW_OP_lit0;
  else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
    *value = op->number;
  else if (op->atom == DW_OP_call_frame_cfa)
    *value = cfa;
  else
    return FALSE;
  return TRUE;
}

/* Applies an operation that replaces two operands by one, in `a`. Returns FALSE for any other. */
static gboolean
combine (guint atom, guint64 *a, guint64 b)
{
  switch (atom)
    {
    case DW_OP_plus:
      *a += b;
      return TRUE;
    case DW_OP_minus:
      *a -= b;
      return TRUE;
    case DW_OP_mul:
      *a *= b;
      return TRUE;
    case DW_OP_and:
      *a &= b;
      return TRUE;
    case DW_OP_shl:
      *a = b < 64 ? *a << b : 0;
      return TRUE;
    case DW_OP_ge:
      *a = (gint64) *a >= (gint64) b;
      return TRUE;
    case DW_OP_drop: /* `b` goes, and `a` stays as it is */
      return TRUE;
    default:
      return FALSE;
    }
}

gboolean
hl_cfi_evaluate (const Dwarf_Op *ops,
                 gsize n_ops,
                 const HlThreadState *state,
                 guint64 cfa,
                 guint64 *result)
{
  guint64 operands[MAX_OPERANDS] = { 0 };
  guint n = 0;

  for (const Dwarf_Op *op = ops; op < ops + n_ops && op->atom != DW_OP_stack_value; op++)
    if (n < MAX_OPERANDS && produce (op, state, cfa, &operands[n]))
      n++;
    else if (n > 0 && op->atom == DW_OP_plus_uconst)
      operands[n - 1] += op->number;
    else if (n > 1 && combine (op->atom, &operands[n - 2], operands[n - 1]))
      n--;
    else if (n > 0 && op->atom == DW_OP_deref)
      {
        if (!hl_thread_state_read (state, operands[n - 1], &operands[n - 1]))
          return FALSE;
      }
    else
      return FALSE;

  if (n == 0)
    return FALSE;
  *result = operands[n - 1];
  return TRUE;
}
