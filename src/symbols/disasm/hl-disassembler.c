/* Capstone turns bytes into text, from which hl-instruction-kinds.h tells what each instruction
 * does. Bytes that Capstone does not know are stepped over, so that decoding can go on. */

#include "symbols/disasm/hl-disassembler.h"

#include <capstone.h>
#include <elf.h>
#include <gio/gio.h>
#include <glib/gi18n.h>

#include "symbols/disasm/hl-instruction-kinds.h"

#define CAPSTONE_AARCH64 1 /* its name differs between versions */
/* The first bytes of x86's three encodings of vector instructions. */
#define EVEX 0x62
#define VEX3 0xc4
#define VEX2 0xc5

/* Capstone 4 fills shared tables on first use, without a lock of its own. */
G_LOCK_DEFINE_STATIC (capstone);

/* The size of the displacement that follows a ModRM byte, and any SIB byte, with these fields. */
static gsize
measure_displacement (guint mode, guint base)
{
  if (mode == 1)
    return 1;
  return mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
}

/* Whether a vector instruction ends in a byte of immediate data. `map` is its table of opcodes. */
static gboolean
has_immediate (guint map, guint opcode)
{
  if (map == 1)
    return (opcode & 0xfc) == 0x70 || opcode == 0xc2 || (opcode >= 0xc4 && opcode <= 0xc6);
  return map == 3;
}

/* Capstone lacks many of the newer vector instructions. Their encoding is regular enough to step
 * over them, which keeps the instructions after them right. */
static gsize
measure_unknown_x86 (const guint8 *code, gsize length, guint16 *vector_bits)
{
  guint8 bytes[8] = { 0 };
  gsize size;
  guint map, opcode, mode, base;

  memcpy (bytes, code, MIN (length, sizeof bytes));
  switch (bytes[0])
    {
    case EVEX:
      size = 4;
      map = bytes[1] & 7;
      *vector_bits = 128 << MIN (bytes[3] >> 5 & 3, 2);
      break;
    case VEX3:
      size = 3;
      map = bytes[1] & 7;
      break;
    case VEX2:
      size = 2;
      map = 1;
      break;
    default:
      return 1;
    }
  opcode = bytes[size++];
  mode = bytes[size] >> 6;
  base = bytes[size++] & 7;
  /* In a memory operand, 4 means that a SIB byte follows with the real base. */
  if (mode != 3 && base == 4)
    base = bytes[size++] & 7;
  size += measure_displacement (mode, base);
  return has_immediate (map, opcode) ? size + 1 : size;
}

static void
describe_unknown (HlInstruction *self,
                  guint machine,
                  const guint8 *code,
                  gsize length,
                  GStringChunk *strings)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size = machine == EM_X86_64 ? measure_unknown_x86 (code, length, &self->vector_bits) : 4;

  self->size = MIN (size, length);
  for (guint i = 0; i < self->size; i++)
    g_string_append_printf (text, "%s0x%02x", i ? ", " : "", code[i]);
  self->mnemonic = ".byte";
  self->operands = g_string_chunk_insert (strings, text->str);
  self->work = HL_WORK_UNKNOWN;
}

static GArray *
decode (csh handle, guint machine, guint64 address, GBytes *code, GStringChunk *strings)
{
  GArray *instructions = g_array_new (FALSE, FALSE, sizeof (HlInstruction));
  cs_insn *decoded = cs_malloc (handle);
  gsize length;
  const guint8 *bytes = g_bytes_get_data (code, &length);

  for (gsize offset = 0; offset < length;)
    {
      HlInstruction instruction = { .address = address + offset };
      const guint8 *rest = bytes + offset;
      size_t n_left = length - offset;
      uint64_t at = instruction.address;

      if (cs_disasm_iter (handle, &rest, &n_left, &at, decoded))
        {
          instruction.size = decoded->size;
          instruction.mnemonic = g_string_chunk_insert_const (strings, decoded->mnemonic);
          instruction.operands = g_string_chunk_insert_const (strings, decoded->op_str);
          if (machine == EM_X86_64)
            hl_classify_x86 (&instruction);
          else
            hl_classify_aarch64 (&instruction);
        }
      else
        describe_unknown (&instruction, machine, bytes + offset, length - offset, strings);
      g_array_append_val (instructions, instruction);
      offset += instruction.size;
    }
  cs_free (decoded, 1);
  return instructions;
}

static gboolean
open_capstone (guint machine, csh *handle)
{
  if (machine == EM_AARCH64)
    return cs_open (CAPSTONE_AARCH64, CS_MODE_ARM, handle) == CS_ERR_OK;
  if (machine != EM_X86_64 || cs_open (CS_ARCH_X86, CS_MODE_64, handle) != CS_ERR_OK)
    return FALSE;
  cs_option (*handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
  return TRUE;
}

GArray *
hl_disassemble (guint machine, guint64 address, GBytes *code, GStringChunk *strings, GError **error)
{
  GArray *instructions = NULL;
  csh handle;

  g_return_val_if_fail (code != NULL, NULL);
  g_return_val_if_fail (strings != NULL, NULL);

  G_LOCK (capstone);
  if (open_capstone (machine, &handle))
    {
      instructions = decode (handle, machine, address, code, strings);
      cs_close (&handle);
    }
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                         _ ("Only machine code for x86-64 and AArch64 can be shown"));
  G_UNLOCK (capstone);
  return instructions;
}
