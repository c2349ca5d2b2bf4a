/* Names the function that a call instruction calls. A stack may lack that function: it may have
 * ended in a jump to another, as malloc does, or only stand for the variant that suits the
 * processor, as memcpy does. */

#pragma once

#include "model/hl-profile.h"
#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

typedef struct _HlCalleeReader HlCalleeReader;

/* Reads a module's binary if that is surely the one that ran, and otherwise the code in the
 * profile's stored run. The profile must outlive the reader. */
HlCalleeReader *hl_callee_reader_new (const HlProfile *profile, HlId module);
/* Reads a binary that is open already, and must outlive the reader. */
HlCalleeReader *hl_callee_reader_new_for_binary (HlBinary *binary);
void hl_callee_reader_free (HlCalleeReader *self);

/* Returns the demangled name of what is called by the instruction that starts or ends at `address`;
 * or NULL if it is not known. The name of an imported function ends in "@plt". It is fastest to
 * ask in the order of addresses. */
char *hl_callee_reader_dup_name (HlCalleeReader *self, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCalleeReader, hl_callee_reader_free)

G_END_DECLS
