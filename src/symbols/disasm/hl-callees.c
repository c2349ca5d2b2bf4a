/* In a binary, only the few bytes around an address are decoded, since a profile may have thousands
 * of callers. Bytes that merely look like a call hardly ever lead to the start of a symbol. */

#include "symbols/disasm/hl-callees.h"

#include <glib/gstdio.h>

#include "symbols/disasm/hl-machine-code.h"
#include "symbols/elf/hl-binary-private.h"
#include "symbols/elf/hl-module.h"
#include "symbols/hl-demangle.h"

struct _HlCalleeReader
{
  const HlRecord *record; /* nullable */
  const HlModule *module;
  HlBinary *binary; /* nullable */
  gboolean owns_binary;
  GHashTable *imports;   /* from list_imports(), once it is needed */
  HlMachineCode *stored; /* the symbol that was last read from the record; nullable */
  GStringChunk *strings;
};

/* Where a call may lie, given the address of its first or its last byte. */
typedef struct
{
  guint machine;
  guint bytes_before;
  guint size;
} Window;

static const Window windows[] = {
  { .machine = EM_X86_64, .bytes_before = 4, .size = 5 },
  { .machine = EM_X86_64, .bytes_before = 5, .size = 6 },
  { .machine = EM_X86_64, .bytes_before = 0, .size = 5 },
  { .machine = EM_X86_64, .bytes_before = 0, .size = 6 },
  { .machine = EM_AARCH64, .bytes_before = 3, .size = 4 },
  { .machine = EM_AARCH64, .bytes_before = 0, .size = 4 },
};

/* Without a build id, the file may have been built again since the profile was recorded. */
static gboolean
is_what_ran (const HlBinary *binary, const HlModule *module, const HlProfile *profile)
{
  GStatBuf status;

  if (module->build_id)
    return TRUE;
  return !profile->record && g_stat (hl_binary_get_facts (binary)->path, &status) == 0
         && status.st_mtim.tv_sec + status.st_mtim.tv_nsec / 1e9 <= profile->recorded_us / 1e6;
}

HlCalleeReader *
hl_callee_reader_new_for_binary (HlBinary *binary)
{
  HlCalleeReader *self = g_new0 (HlCalleeReader, 1);

  self->binary = binary;
  self->strings = g_string_chunk_new (256);
  return self;
}

HlCalleeReader *
hl_callee_reader_new (const HlProfile *profile, HlId module)
{
  HlCalleeReader *self;

  g_return_val_if_fail (profile != NULL && module < profile->n_modules, NULL);

  self = hl_callee_reader_new_for_binary (hl_binary_open_module (&profile->modules[module]));
  self->owns_binary = TRUE;
  self->record = profile->record;
  self->module = &profile->modules[module];
  if (self->binary && !is_what_ran (self->binary, self->module, profile))
    g_clear_pointer (&self->binary, hl_binary_free);
  return self;
}

void
hl_callee_reader_free (HlCalleeReader *self)
{
  g_clear_pointer (&self->imports, g_hash_table_unref);
  if (self->owns_binary)
    g_clear_pointer (&self->binary, hl_binary_free);
  g_clear_pointer (&self->stored, hl_machine_code_free);
  g_string_chunk_free (self->strings);
  g_free (self);
}

/* Returns the names that the loader binds at the start, by their slots in the global offset table.
 * Code that was built with -fno-plt calls through those. */
static GHashTable *
list_imports (HlBinary *binary)
{
  GHashTable *imports = g_hash_table_new (NULL, NULL);
  Elf_Data *relocations = elf_getdata (hl_binary_find_section (binary, ".rela.dyn"), NULL);
  Elf_Scn *table = hl_binary_find_section (binary, ".dynsym");
  Elf_Data *symbols = elf_getdata (table, NULL);
  GElf_Shdr header;
  GElf_Rela relocation;
  GElf_Sym symbol;

  if (!gelf_getshdr (table, &header))
    return imports;
  for (int i = 0; gelf_getrela (relocations, i, &relocation); i++)
    if (GELF_R_TYPE (relocation.r_info) == R_X86_64_GLOB_DAT
        && gelf_getsym (symbols, GELF_R_SYM (relocation.r_info), &symbol))
      g_hash_table_insert (imports, GSIZE_TO_POINTER (relocation.r_offset),
                           elf_strptr (binary->elf, header.sh_link, symbol.st_name));
  return imports;
}

/* Returns the symbol that a call leads to, or NULL. */
static char *
dup_target (HlCalleeReader *self, const HlInstruction *call)
{
  const HlSymbol *symbol;

  if (call->operands[0] == '*' && g_str_has_suffix (call->operands, "(%rip)"))
    {
      guint64 slot = call->address + call->size + g_ascii_strtoll (call->operands + 1, NULL, 0);
      const char *name;

      if (!self->imports)
        self->imports = list_imports (self->binary);
      name = g_hash_table_lookup (self->imports, GSIZE_TO_POINTER (slot));
      return name ? g_strconcat (name, "@plt", NULL) : NULL;
    }
  symbol = call->target ? hl_binary_find_symbol (self->binary, call->target) : NULL;
  return symbol && symbol->start == call->target ? g_strdup (symbol->name) : NULL;
}

/* Returns the symbol that the window's bytes call, or NULL. */
static char *
read_window (HlCalleeReader *self, const Window *window, guint64 address)
{
  guint64 start = address - window->bytes_before;
  const guint8 *bytes = hl_binary_get_bytes (self->binary, start, window->size);
  g_autoptr (GBytes) code = NULL;
  g_autoptr (GArray) instructions = NULL;
  const HlInstruction *first;

  if (!bytes || window->machine != hl_binary_get_facts (self->binary)->machine)
    return NULL;
  code = g_bytes_new_static (bytes, window->size);
  instructions = hl_disassemble (window->machine, start, code, self->strings, NULL);
  if (!instructions || instructions->len != 1)
    return NULL;
  first = &g_array_index (instructions, HlInstruction, 0);
  return first->flow == HL_FLOW_CALL ? dup_target (self, first) : NULL;
}

static char *
read_binary (HlCalleeReader *self, guint64 address)
{
  for (guint i = 0; i < G_N_ELEMENTS (windows); i++)
    {
      g_autofree char *symbol = read_window (self, &windows[i], address);
      g_autofree char *name = symbol ? hl_demangle (symbol) : NULL;

      if (symbol)
        return g_utf8_make_valid (name ? name : symbol, -1);
    }
  return NULL;
}

static char *
read_record (HlCalleeReader *self, guint64 address)
{
  HlId index;

  if (!self->stored || hl_machine_code_find (self->stored, address) == HL_NONE)
    {
      g_clear_pointer (&self->stored, hl_machine_code_free);
      self->stored = hl_machine_code_restore (self->record, self->module->path, address, NULL);
    }
  index = self->stored ? hl_machine_code_find (self->stored, address) : HL_NONE;
  if (index == HL_NONE
      || g_array_index (self->stored->instructions, HlInstruction, index).flow != HL_FLOW_CALL)
    return NULL;
  return g_strdup (g_array_index (self->stored->notes, HlInstructionNote, index).target_name);
}

char *
hl_callee_reader_dup_name (HlCalleeReader *self, guint64 address)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->binary ? read_binary (self, address) : read_record (self, address);
}
