/* Hands sections of DWARF to libdw. They may come from several files, or be parts of sections.
 * libdw sees nothing else, so it unpacks nothing that is not needed, and opens no file itself. */

#pragma once

#include <elfutils/libdw.h>

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

/* The sections that names, lines and unwinding need. */
typedef enum
{
  HL_DWARF_INFO,
  HL_DWARF_ABBREV,
  HL_DWARF_STR,
  HL_DWARF_STR_OFFSETS,
  HL_DWARF_LINE,
  HL_DWARF_LINE_STR,
  HL_DWARF_ADDR,
  HL_DWARF_RANGES,
  HL_DWARF_RNGLISTS,
  HL_DWARF_FRAME,
  HL_DWARF_N_SECTIONS,
} HlDwarfSection;

typedef struct
{
  GBytes *sections[HL_DWARF_N_SECTIONS]; /* owned; each nullable */
  Elf *elf;
  Dwarf *handle; /* set by hl_dwarf_begin(), unless libdw refuses the sections */
} HlDwarf;

/* Reads the sections whose names end in `suffix`, which is "" or ".dwo". The file must outlive
 * them. */
void hl_dwarf_read (HlDwarf *self, HlBinary *file, const char *suffix);
/* Has libdw open the sections, as being for the same machine as `model`. */
void hl_dwarf_begin (HlDwarf *self, const HlBinary *model);
void hl_dwarf_clear (HlDwarf *self);

/* Each reads an attribute of an entry, or of those that it is an instance or the definition of.
 * They return NULL or 0 if there is none. */
const char *hl_die_read_text (Dwarf_Die *die, guint name);
guint64 hl_die_read_number (Dwarf_Die *die, guint name);

G_END_DECLS
