/* The instructions of one symbol, with their source lines and the names of what they call, from a
 * binary or from a stored run. Immutable, and independent of either. */

#pragma once

#include "model/record/hl-record.h"
#include "symbols/disasm/hl-disassembler.h"
#include "symbols/elf/hl-debug-info.h"

G_BEGIN_DECLS

#define HL_MAX_CODE_BYTES (1 << 20)

typedef struct
{
  const char *target_name; /* of where it jumps or calls outside this code; nullable */
  /* As hl_binary_describe() gives them, with symbol, file and line only. There may be none. */
  guint first_frame;
  guint n_frames;
} HlInstructionNote;

/* Equal strings have equal pointers. */
typedef struct
{
  guint machine;
  guint64 start;
  guint64 end;
  const char *symbol; /* empty if unknown */
  GBytes *bytes;
  GArray *instructions; /* HlInstruction; never empty */
  GArray *notes;        /* HlInstructionNote, one for each */
  GArray *frames;       /* HlFrame */
  GStringChunk *strings;
} HlMachineCode;

/* These return the code around an address. Where there is none, they return NULL with no error.
 * `record` may be NULL. */
HlMachineCode *hl_machine_code_read (HlBinary *binary, guint64 address, GError **error);
HlMachineCode *hl_machine_code_restore (const HlRecord *record,
                                        const char *module,
                                        guint64 address,
                                        GError **error);
void hl_machine_code_free (HlMachineCode *self);

/* Adds it to the record of a run. */
void hl_machine_code_store (const HlMachineCode *self, const char *module, HlRecord *record);

/* The index of the instruction that holds the address, or HL_NONE. */
HlId hl_machine_code_find (const HlMachineCode *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMachineCode, hl_machine_code_free)

G_END_DECLS
