/* A binary as libelf and libdw see it, for the code in src/symbols that reads its parts:
 * hl-binary.c opens the files, hl-binary-symbols.c reads the symbols, and hl-debug-info.c the
 * DWARF. */

#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

typedef struct _HlDebugInfo HlDebugInfo;

struct _HlBinary
{
  HlBinaryFacts facts;
  char *sysroot;
  Elf *elf;
  gpointer image;   /* what `elf` reads, if that is no file */
  GArray *segments; /* GElf_Phdr, those that are loaded */

  /* The parts that are loaded when they are first needed. */
  gboolean has_sought_debug_file;
  HlBinary *debug_file;
  gboolean has_sought_dwarf;
  Dwarf *dwarf;
  HlDebugInfo *debug_info;

  GArray *symbols;       /* HlSymbol; NULL until they are loaded */
  GStringChunk *strings; /* the names and paths that the file itself does not hold */
};

/* Names a debug file, which must be done before anything is looked up. A file of another build is
 * ignored. */
void hl_binary_offer_debug_file (HlBinary *self, const char *path);

/* Each returns NULL if the binary has no such part. */
Elf_Scn *hl_binary_find_section (const HlBinary *self, const char *name);
HlBinary *hl_binary_get_debug_file (HlBinary *self);
Dwarf *hl_binary_get_dwarf (HlBinary *self);

G_END_DECLS
