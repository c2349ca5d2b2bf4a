/* Decodes a block of bytes at a time, since each call of the disassembler has a cost of its own. */

#include "symbols/disasm/hl-code-reader.h"

#include "symbols/elf/hl-binary-private.h"

#define BLOCK_BYTES 128
#define MAX_INSTRUCTION_BYTES 15

struct _HlCodeReader
{
  const HlBinary *binary;
  GStringChunk *strings;
  GPtrArray *blocks;        /* each an array of HlInstruction */
  GHashTable *instructions; /* by a pointer to their address */
};

HlCodeReader *
hl_code_reader_new (const HlBinary *binary)
{
  HlCodeReader *self = g_new (HlCodeReader, 1);

  self->binary = binary;
  self->strings = g_string_chunk_new (1024);
  self->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->instructions = g_hash_table_new (g_int64_hash, g_int64_equal);
  return self;
}

void
hl_code_reader_free (HlCodeReader *self)
{
  g_hash_table_unref (self->instructions);
  g_ptr_array_unref (self->blocks);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static void
read_block (HlCodeReader *self, guint64 address)
{
  g_autoptr (GBytes) code = NULL;
  gsize length = BLOCK_BYTES;
  GArray *block;

  while (length > 0 && !hl_binary_get_bytes (self->binary, address, length))
    length--;
  if (length == 0)
    return;
  code = g_bytes_new_static (hl_binary_get_bytes (self->binary, address, length), length);
  block = hl_disassemble (self->binary->facts.machine, address, code, self->strings, NULL);
  if (!block)
    return;

  g_ptr_array_add (self->blocks, block);
  for (guint i = 0; i < block->len; i++)
    {
      HlInstruction *instruction = &g_array_index (block, HlInstruction, i);

      /* The end of the block may have cut it short. */
      if (length == BLOCK_BYTES && instruction->address - address > length - MAX_INSTRUCTION_BYTES)
        break;
      g_hash_table_insert (self->instructions, &instruction->address, instruction);
    }
}

const HlInstruction *
hl_code_reader_get (HlCodeReader *self, guint64 address)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (!g_hash_table_contains (self->instructions, &address))
    read_block (self, address);
  return g_hash_table_lookup (self->instructions, &address);
}

guint64
hl_code_reader_find_end (HlCodeReader *self, guint64 start, guint64 limit)
{
  guint64 address = start, furthest_target = start;

  g_return_val_if_fail (self != NULL, limit);

  while (address < limit)
    {
      const HlInstruction *instruction = hl_code_reader_get (self, address);

      if (!instruction)
        break;
      address += instruction->size;
      /* A jump's target does not count, as it may be another function. */
      if (instruction->flow == HL_FLOW_BRANCH && instruction->target < limit)
        furthest_target = MAX (furthest_target, instruction->target);
      if ((instruction->flow == HL_FLOW_END || instruction->flow == HL_FLOW_JUMP)
          && address > furthest_target)
        return address;
    }
  return limit;
}
