/* What a compiler said of the loops that it optimised. Remarks are kept in a GPtrArray. */

#pragma once

#include "analysis/code/hl-loops.h"
#include "model/record/hl-record.h"

G_BEGIN_DECLS

GPtrArray *hl_remarks_new (void);
/* Copies the strings, and puts the text on one line. */
void hl_remarks_add (GPtrArray *remarks, const HlRemark *remark);

/* Returns those that the stored run, if it is one, keeps for the code of a listing. */
GPtrArray *hl_remarks_restore (const HlListing *listing);

gboolean hl_remark_is_of_code (const HlRemark *remark, const HlMachineCode *code);
/* Returns those on the loop of the source from which `loop` was compiled, each once. They still
 * belong to `remarks`. */
GPtrArray *hl_remarks_select (const GPtrArray *remarks, const HlLoops *loops, const HlLoop *loop);

G_END_DECLS
