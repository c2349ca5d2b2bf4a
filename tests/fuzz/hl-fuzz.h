/* What the fuzzer does with an input that was accepted. */

#pragma once

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

/* Runs every analysis and export, and aborts if the costs do not add up. The same `choice` picks
 * the same metric, function and transform. */
void hl_fuzz_profile (HlProfile *profile, guint choice);
/* Looks up names and lines, disassembles and unwinds. */
void hl_fuzz_binary (const char *path, guint choice);
/* Looks up names and lines. */
void hl_fuzz_jit_dump (const char *path);

G_END_DECLS
