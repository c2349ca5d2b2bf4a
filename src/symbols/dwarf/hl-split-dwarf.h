/* With -gsplit-dwarf, a binary keeps only a skeleton of each unit, with its lines. The functions
 * are in a .dwo file for each unit, or in one package (.dwp) for all. */

#pragma once

#include "symbols/dwarf/hl-dwarf.h"

G_BEGIN_DECLS

typedef struct _HlSplitDwarf HlSplitDwarf;
typedef struct _HlSplitUnit HlSplitUnit;

HlSplitDwarf *hl_split_dwarf_new (HlBinary *binary);
void hl_split_dwarf_free (HlSplitDwarf *self);

/* Returns the unit that a skeleton stands for, which lasts as long as `self`; or NULL if the entry
 * is no skeleton, or no unit of the same build is found. */
HlSplitUnit *hl_split_dwarf_open_unit (HlSplitDwarf *self, Dwarf_Die *skeleton);

/* libdw does not know the skeleton of this entry: ask that for files and lines. */
Dwarf_Die hl_split_unit_get_die (const HlSplitUnit *self);
/* As dwarf_ranges(), for an entry of the unit. */
ptrdiff_t hl_split_unit_read_range (const HlSplitUnit *self,
                                    Dwarf_Die *die,
                                    ptrdiff_t offset,
                                    Dwarf_Addr *base,
                                    Dwarf_Addr *low,
                                    Dwarf_Addr *high);

G_END_DECLS
