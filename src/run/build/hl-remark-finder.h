/* Finds the optimisation records that belong to a binary. These calls block. */

#pragma once

#include "analysis/code/hl-remarks.h"

G_BEGIN_DECLS

#define HL_REMARKS_FLAG "-fsave-optimization-record"

/* It reads each folder and each record once. */
typedef struct _HlRemarkFinder HlRemarkFinder;

/* It looks under the binary's folder, the compiler's, and `folder`, which may be NULL. */
HlRemarkFinder *hl_remark_finder_new (const char *folder);
void hl_remark_finder_free (HlRemarkFinder *self);
/* Adds the remarks on some code of a binary. */
void hl_remark_finder_collect (HlRemarkFinder *self,
                               HlBinary *binary,
                               const HlMachineCode *code,
                               GPtrArray *remarks);

/* Returns the remarks on a listing: those of its stored run, or else those that can be found. */
GPtrArray *hl_find_remarks (const HlListing *listing, const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRemarkFinder, hl_remark_finder_free)

G_END_DECLS
