/* How machine code and its loops are written for people. */

#pragma once

#include "analysis/code/hl-loops.h"

G_BEGIN_DECLS

/* An instruction as people read it, with the name of what it calls. */
char *hl_listing_present_row (const HlListing *self, HlId index, gboolean is_brief);
/* What the reader should know of a listing, in whole sentences; NULL if there is nothing. */
char *hl_listing_dup_caveat (const HlListing *self);

/* As in "4–5", "128-bit" and "3 vector, 2 integer; 1 load". */
char *hl_loop_present_lines (const HlLoop *loop);
char *hl_loop_present_width (const HlLoop *loop);
char *hl_loop_present_mix (const HlLoop *loop);
/* One untranslated word, which gettext knows; NULL for HL_COPY_ONLY. */
const char *hl_loop_copy_to_string (HlLoopCopy copy);

G_END_DECLS
