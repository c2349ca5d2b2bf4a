/* Tells what an instruction does from its text, which, unlike Capstone's tables of operands, is
 * the same in every version. */

#pragma once

#include "symbols/disasm/hl-disassembler.h"

G_BEGIN_DECLS

/* Each reads the mnemonic and the operands, and fills in the members that follow from them. */
void hl_classify_x86 (HlInstruction *self);
void hl_classify_aarch64 (HlInstruction *self);

G_END_DECLS
