/* Reads the functions of a binary from its symbol tables. The entries of its procedure linkage
 * table (PLT) have no symbols, so each is decoded, and named after the function that it jumps to.
 */

#include "symbols/elf/hl-binary-private.h"

#include <string.h>

#include "symbols/disasm/hl-code-reader.h"
#include "symbols/elf/hl-folding.h"
#include "symbols/elf/hl-section.h"

/* How much code is decoded, in one binary, to measure its symbols. */
#define MAX_MEASURED_BYTES (256 << 10)

typedef struct
{
  Elf_Data *rows;
  Elf_Data *names;
  guint n_rows;
} Table;

/* Returns an empty table if `binary` is NULL, or the section is missing or damaged. */
static Table
open_table (const HlBinary *binary, const char *name)
{
  Elf_Scn *section = binary ? hl_binary_find_section (binary, name) : NULL;
  Table table = { 0 };
  GElf_Shdr header;

  if (!section || !gelf_getshdr (section, &header))
    return table;
  table.rows = elf_getdata (section, NULL);
  table.names = elf_getdata (elf_getscn (binary->elf, header.sh_link), NULL);
  if (table.rows && table.names && table.names->d_buf && table.names->d_size > 0
      && ((const char *) table.names->d_buf)[table.names->d_size - 1] == '\0')
    table.n_rows = table.rows->d_size / gelf_fsize (binary->elf, ELF_T_SYM, 1, EV_CURRENT);
  return table;
}

/* Returns the name of a row, or NULL. */
static const char *
read_symbol (const Table *table, guint64 index, GElf_Sym *row)
{
  if (index >= table->n_rows || !gelf_getsym (table->rows, (int) index, row) || row->st_name == 0
      || row->st_name >= table->names->d_size)
    return NULL;
  return (const char *) table->names->d_buf + row->st_name;
}

/* Assembler often gives its functions no type. */
static gboolean
is_code_label (const HlBinary *binary, const GElf_Sym *row, const char *name)
{
  GElf_Shdr section;

  /* Names with "$" mark kinds of ARM code; "etext" and its kin mark ends. */
  return name[0] != '$' && name[0] != '.'
         && gelf_getshdr (elf_getscn (binary->elf, row->st_shndx), &section)
         && (section.sh_flags & SHF_EXECINSTR) && row->st_value - section.sh_addr < section.sh_size;
}

static gboolean
is_function (const HlBinary *binary, const GElf_Sym *row, const char *name)
{
  int type = GELF_ST_TYPE (row->st_info);

  if (row->st_shndx == SHN_UNDEF)
    return FALSE;
  return type == STT_FUNC || type == STT_GNU_IFUNC
         || (type == STT_NOTYPE && is_code_label (binary, row, name));
}

static gboolean
has_folding_linker (HlBinary *self)
{
  g_autoptr (GBytes) comment = hl_binary_read_section (self, ".comment");
  gsize size = 0;
  const char *text = comment ? g_bytes_get_data (comment, &size) : "";

  return hl_binary_find_section (self, ".note.gnu.gold-version")
         || memmem (text, size, "LLD", strlen ("LLD"))
         || memmem (text, size, "mold", strlen ("mold"));
}

/* A library with versions exports many functions under old names too, as "glob" and "glob64". Only
 * a linker may fold what C exports, and GNU ld never does. */
static gboolean
exports_aliases (HlBinary *self)
{
  return hl_binary_find_section (self, ".gnu.version_d") && !has_folding_linker (self);
}

static gboolean
may_be_alias (const GElf_Sym *row, const char *name, gboolean are_exports_aliases)
{
  int binding = GELF_ST_BIND (row->st_info);

  if (GELF_ST_TYPE (row->st_info) != STT_FUNC)
    return TRUE;
  /* C uses weak symbols for aliases, but C++ for templates and inline functions. */
  return (binding == STB_WEAK || (binding == STB_GLOBAL && are_exports_aliases))
         && !g_str_has_prefix (name, "_Z") && !g_str_has_prefix (name, "_R");
}

/* `source` is the binary itself, a file of its symbols, or NULL. */
static void
add_table (HlBinary *self, const HlBinary *source, const char *table_name)
{
  /* Among aliases, a global symbol is preferred to a local one, and that to a weak one. */
  static const guint32 ranks[16] = { [STB_LOCAL] = 1, [STB_GLOBAL] = 2 };
  Table table = open_table (source, table_name);
  gboolean are_exports_aliases = exports_aliases (self);

  for (guint i = 0; i < table.n_rows; i++)
    {
      GElf_Sym row;
      const char *name = read_symbol (&table, i, &row);
      HlSymbol symbol = { 0 };

      if (!name || !is_function (source, &row, name))
        continue;
      /* On ARM, the lowest bit marks Thumb code. */
      symbol.start = self->facts.machine == EM_ARM ? row.st_value & ~1ULL : row.st_value;
      symbol.end = symbol.start + row.st_size;
      symbol.name = name;
      symbol.rank = ranks[GELF_ST_BIND (row.st_info)];
      symbol.may_be_alias = may_be_alias (&row, name, are_exports_aliases);
      g_array_append_val (self->symbols, symbol);
    }
}

/* Maps each slot of the global offset table to the name that the loader puts there. */
static void
name_slots (HlBinary *self, const char *section_name, GHashTable *slots)
{
  Elf_Scn *section = hl_binary_find_section (self, section_name);
  Elf_Data *data = section ? elf_getdata (section, NULL) : NULL;
  Table table = open_table (self, ".dynsym");
  GElf_Rela relocation;
  GElf_Sym row;

  for (int i = 0; data && gelf_getrela (data, i, &relocation); i++)
    {
      const char *name = read_symbol (&table, GELF_R_SYM (relocation.r_info), &row);

      if (name)
        g_hash_table_insert (slots, GSIZE_TO_POINTER (relocation.r_offset), (gpointer) name);
    }
}

/* An entry of AArch64's PLT starts with "adrp x16, page; ldr x17, [x16, offset]". */
static guint64
find_aarch64_slot (const guint8 *code, guint size, guint64 address)
{
  guint32 words[2];
  gint32 n_pages;

  if (size < sizeof words)
    return 0;
  memcpy (words, code, sizeof words);
  /* The signed count of pages has its upper 19 bits at bit 5, and its lower two at bit 29. */
  n_pages = (gint32) ((words[0] >> 5 << 13) | ((words[0] >> 29 & 3) << 11)) >> 11;
  return (address & ~0xfffULL) + (guint64) n_pages * 4096 + (words[1] >> 10 & 0xfff) * 8ULL;
}

/* An entry of x86-64's PLT holds a "jmp *offset(%rip)". */
static guint64
find_x86_64_slot (const guint8 *code, guint size, guint64 address)
{
  const guint jump_bytes = 6;
  gint32 offset;

  for (guint i = 0; i + jump_bytes <= size; i++)
    if (code[i] == 0xff && code[i + 1] == 0x25)
      {
        memcpy (&offset, code + i + 2, sizeof offset);
        return address + i + jump_bytes + offset;
      }
  return 0;
}

/* Returns the slot of the global offset table that an entry of the PLT jumps through, or 0. */
static guint64
find_slot (guint machine, const guint8 *code, guint size, guint64 address)
{
  if (machine == EM_AARCH64)
    return find_aarch64_slot (code, size, address);
  if (machine == EM_X86_64)
    return find_x86_64_slot (code, size, address);
  return 0;
}

static void
add_plt (HlBinary *self, const char *section_name, GHashTable *slots)
{
  Elf_Scn *section = hl_binary_find_section (self, section_name);
  const guint8 *code;
  GElf_Shdr header;
  guint size;

  if (!section || !gelf_getshdr (section, &header))
    return;
  code = hl_binary_get_bytes (self, header.sh_addr, header.sh_size);
  if (!code)
    return;
  size = header.sh_entsize == 8 ? 8 : 16;
  for (guint64 at = 0; at + size <= header.sh_size; at += size)
    {
      guint64 address = header.sh_addr + at;
      guint64 slot = find_slot (self->facts.machine, code + at, size, address);
      const char *callee = g_hash_table_lookup (slots, GSIZE_TO_POINTER (slot));
      g_autofree char *name = g_strconcat (callee ? callee : "", "@plt", NULL);
      HlSymbol symbol = {
        .start = address,
        .end = address + size,
        .name = g_string_chunk_insert (self->strings, name),
      };

      g_array_append_val (self->symbols, symbol);
    }
}

/* Adds what is left in a stripped binary. MiniDebugInfo leaves out the exported symbols. */
static void
add_remaining_symbols (HlBinary *self)
{
  const HlGoTable *go_table = hl_binary_get_go_table (self);

  self->mini_debug_info = hl_binary_open_mini_debug_info (self);
  add_table (self, self->mini_debug_info, ".symtab");
  if (go_table && self->symbols->len == 0)
    hl_go_table_add_symbols (go_table, self->symbols);
  add_table (self, self, ".dynsym");
}

/* In a stripped binary, functions without symbols may lie between one that has no size and the
 * next. They must not get its name. */
static void
measure_symbols (HlBinary *self)
{
  g_autoptr (HlCodeReader) reader = hl_code_reader_new (self);
  guint64 n_bytes = 0;

  for (guint i = 0; i < self->symbols->len && n_bytes < MAX_MEASURED_BYTES; i++)
    {
      HlSymbol *symbol = &g_array_index (self->symbols, HlSymbol, i);

      if (!symbol->lacks_size)
        continue;
      symbol->end = hl_code_reader_find_end (reader, symbol->start,
                                             MIN (symbol->end, symbol->start + MAX_MEASURED_BYTES));
      n_bytes += symbol->end - symbol->start;
    }
}

static void
load_symbols (HlBinary *self)
{
  g_autoptr (GHashTable) slots = g_hash_table_new (NULL, NULL);
  gboolean is_stripped;

  self->symbols = g_array_new (FALSE, FALSE, sizeof (HlSymbol));
  self->aliases = g_array_new (FALSE, FALSE, sizeof (HlSymbol));
  self->folded_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  add_table (self, self->facts.has_symbols ? self : hl_binary_get_debug_file (self), ".symtab");
  is_stripped = self->symbols->len == 0;
  if (is_stripped)
    add_remaining_symbols (self);

  name_slots (self, ".rela.plt", slots);
  if (hl_binary_find_section (self, ".plt.got"))
    name_slots (self, ".rela.dyn", slots);
  add_plt (self, ".plt", slots);
  add_plt (self, ".plt.sec", slots);
  add_plt (self, ".plt.got", slots);
  hl_symbols_sort (self->symbols, self->facts.text_end, self->aliases);
  if (is_stripped && !self->mini_debug_info)
    measure_symbols (self);
}

const HlSymbol *
hl_binary_find_symbol (HlBinary *self, guint64 address)
{
  if (G_UNLIKELY (!self->symbols))
    load_symbols (self);
  return hl_symbols_find (self->symbols, address);
}

const char *
hl_binary_get_folded_name (HlBinary *self, const HlSymbol *symbol)
{
  gpointer name;

  if (!g_hash_table_lookup_extended (self->folded_names, symbol, NULL, &name))
    {
      name = hl_name_folded_functions (symbol, self->aliases);
      g_hash_table_insert (self->folded_names, (gpointer) symbol, name);
    }
  return name;
}

gboolean
hl_binary_uses_symbol (HlBinary *self, const char *name)
{
  Table table;
  GElf_Sym row;

  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (name != NULL, FALSE);

  table = open_table (self, self->facts.is_dynamic ? ".dynsym" : ".symtab");
  for (guint i = 0; i < table.n_rows; i++)
    if (g_strcmp0 (read_symbol (&table, i, &row), name) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
find_defined_row (HlBinary *self, const char *section, const char *name, GElf_Sym *row)
{
  Table table = open_table (self, section);

  for (guint i = 0; i < table.n_rows; i++)
    {
      const char *found = read_symbol (&table, i, row);

      if (found && row->st_shndx != SHN_UNDEF && g_str_equal (found, name))
        return TRUE;
    }
  return FALSE;
}

guint64
hl_binary_find_definition (HlBinary *self, const char *name, gboolean may_be_hidden, guint64 *size)
{
  GElf_Sym row;

  g_return_val_if_fail (self != NULL && name != NULL, 0);

  if (!find_defined_row (self, ".dynsym", name, &row)
      && !(may_be_hidden && find_defined_row (self, ".symtab", name, &row)))
    return 0;
  if (size)
    *size = row.st_size;
  return row.st_value;
}

gboolean
hl_binary_uses_gprof (HlBinary *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return hl_binary_uses_symbol (self, "__monstartup") || hl_binary_uses_symbol (self, "monstartup");
}
