/* A binary as libelf and libdw see it, for the code in src/symbols that reads its parts:
 * hl-binary.c opens the files, hl-binary-symbols.c reads the symbols, and hl-debug-info.c the
 * DWARF. */

#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "symbols/dwarf/hl-dwarf.h"
#include "symbols/elf/hl-binary.h"
#include "symbols/elf/hl-go-table.h"

G_BEGIN_DECLS

struct _HlBinary
{
  HlBinaryFacts facts;
  char *sysroot;
  Elf *elf;
  gpointer image; /* what `elf` reads, if that is no file */
  gboolean is_big_endian;
  GArray *segments; /* GElf_Phdr, those that are loaded */

  /* The parts that are loaded when they are first needed. */
  gboolean has_sought_debug_file;
  HlBinary *debug_file;
  gboolean has_sought_dwarf;
  HlDwarf dwarf;
  HlBinary *shared_file; /* holds the DWARF that dwz found to be common to several binaries */
  HlDwarf shared_dwarf;
  gboolean has_sought_go_table;
  HlGoTable *go_table;
  HlDebugInfo *debug_info;

  /* NULL until the symbols are loaded. */
  GArray *symbols;           /* HlSymbol */
  GArray *aliases;           /* HlSymbol */
  GHashTable *folded_names;  /* from an HlSymbol to a name, or to NULL */
  HlBinary *mini_debug_info; /* nullable */

  GStringChunk *strings; /* the names and paths that the file itself does not hold */
};

/* Names a debug file, which must be done before anything is looked up. A file of another build is
 * ignored. */
void hl_binary_offer_debug_file (HlBinary *self, const char *path);

/* Returns the path without symbolic links, as far as that is known. */
char *hl_binary_dup_real_path (const HlBinary *self);
/* Returns "" for a section without a name. */
const char *hl_binary_get_section_name (const HlBinary *self, Elf_Scn *section);

/* Each returns NULL if the binary has no such part. A section ".debug_x" is also found if it is
 * packed as ".zdebug_x". */
Elf_Scn *hl_binary_find_section (const HlBinary *self, const char *name);
HlBinary *hl_binary_get_debug_file (HlBinary *self);
Dwarf *hl_binary_get_dwarf (HlBinary *self);
const HlGoTable *hl_binary_get_go_table (HlBinary *self);

G_END_DECLS
