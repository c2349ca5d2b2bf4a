/* Reads the records that compilers write for -fsave-optimization-record. */

#pragma once

#include "analysis/code/hl-remarks.h"
#include "formats/io/hl-input.h"

G_BEGIN_DECLS

#define HL_GCC_RECORD_SUFFIX ".opt-record.json.gz"
#define HL_CLANG_RECORD_SUFFIX ".opt.yaml"

/* Each adds a record's remarks on loops to `remarks`. Of a damaged record, what comes before the
 * damage is kept. */
void hl_read_gcc_remarks (HlInput *input, GPtrArray *remarks);
void hl_read_clang_remarks (HlInput *input, GPtrArray *remarks);

G_END_DECLS
