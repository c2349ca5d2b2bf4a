#include "symbols/disasm/hl-disassembler.h"

#include <capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <gio/gio.h>
#include <glib/gi18n.h>

#include "symbols/disasm/hl-instruction-kinds.h"

#define LIBRARY "libcapstone.so." G_STRINGIFY (CS_API_MAJOR)
#define CAPSTONE_AARCH64 1 /* its name differs between versions */
#define EVEX 0x62
#define VEX3 0xc4
#define VEX2 0xc5

/* Relocating Capstone's tables takes milliseconds, so it is loaded only once it is needed. */
static struct
{
  typeof (cs_open) *open;
  typeof (cs_option) *option;
  typeof (cs_malloc) *malloc;
  typeof (cs_disasm_iter) *disasm_iter;
  typeof (cs_free) *free;
  typeof (cs_close) *close;
} capstone;

/* Capstone 4 fills shared tables on first use, without a lock of its own. */
G_LOCK_DEFINE_STATIC (capstone);

static gboolean
load_capstone (void)
{
  void *library = capstone.open ? NULL : dlopen (LIBRARY, RTLD_LAZY | RTLD_LOCAL);

  if (library)
    {
      capstone.open = dlsym (library, "cs_open");
      capstone.option = dlsym (library, "cs_option");
      capstone.malloc = dlsym (library, "cs_malloc");
      capstone.disasm_iter = dlsym (library, "cs_disasm_iter");
      capstone.free = dlsym (library, "cs_free");
      capstone.close = dlsym (library, "cs_close");
    }
  return capstone.open != NULL;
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
  if (bytes[0] != EVEX && bytes[0] != VEX3 && bytes[0] != VEX2)
    return 1;
  size = bytes[0] == EVEX ? 4 : bytes[0] == VEX3 ? 3 : 2;
  map = bytes[0] == VEX2 ? 1 : bytes[1] & 7;
  if (bytes[0] == EVEX)
    *vector_bits = 128 << MIN (bytes[3] >> 5 & 3, 2);
  opcode = bytes[size++];
  mode = bytes[size] >> 6;
  base = bytes[size++] & 7;
  if (mode != 3 && base == 4)
    base = bytes[size++] & 7;
  size += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
  size += map == 3
          || (map == 1
              && ((opcode & 0xfc) == 0x70 || opcode == 0xc2 || (opcode >= 0xc4 && opcode <= 0xc6)));
  return size;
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
  cs_insn *decoded = capstone.malloc (handle);
  gsize length;
  const guint8 *bytes = g_bytes_get_data (code, &length);

  for (gsize offset = 0; offset < length;)
    {
      HlInstruction instruction = { address + offset };
      const guint8 *rest = bytes + offset;
      size_t n_left = length - offset;
      uint64_t at = instruction.address;

      if (capstone.disasm_iter (handle, &rest, &n_left, &at, decoded))
        {
          instruction.size = decoded->size;
          instruction.mnemonic = g_string_chunk_insert_const (strings, decoded->mnemonic);
          instruction.operands = g_string_chunk_insert_const (strings, decoded->op_str);
          (machine == EM_X86_64 ? hl_classify_x86 : hl_classify_aarch64) (&instruction);
        }
      else
        describe_unknown (&instruction, machine, bytes + offset, length - offset, strings);
      g_array_append_val (instructions, instruction);
      offset += instruction.size;
    }
  capstone.free (decoded, 1);
  return instructions;
}

GArray *
hl_disassemble (guint machine, guint64 address, GBytes *code, GStringChunk *strings, GError **error)
{
  gboolean is_x86 = machine == EM_X86_64;
  GArray *instructions = NULL;
  csh handle;

  if (!is_x86 && machine != EM_AARCH64)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("Only machine code for x86-64 and AArch64 can be shown"));
      return NULL;
    }
  G_LOCK (capstone);
  if (load_capstone ()
      && capstone.open (is_x86 ? CS_ARCH_X86 : CAPSTONE_AARCH64, is_x86 ? CS_MODE_64 : CS_MODE_ARM,
                        &handle)
             == CS_ERR_OK)
    {
      if (is_x86)
        capstone.option (handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
      instructions = decode (handle, machine, address, code, strings);
      capstone.close (&handle);
    }
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("Showing machine code needs Capstone (%s), which is not installed"), LIBRARY);
  G_UNLOCK (capstone);
  return instructions;
}
