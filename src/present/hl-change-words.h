/* How changes between runs, and growth with the size of the input, are written for people. */

#pragma once

#include "analysis/compare/hl-comparison.h"
#include "analysis/compare/hl-growth.h"

G_BEGIN_DECLS

/* As in "38% faster", or "2% fewer instructions" for a metric that is not NULL. */
char *hl_change_summarise (const HlChange *self, const char *metric);
/* One sentence, with the costs and the interval. */
char *hl_change_describe (const HlChange *self, const char *metric, HlUnit unit);

/* As in "−1.4 s" or "≈+12"; empty if a side has no totals. */
char *hl_comparison_present_total_change (const HlComparison *self, const HlFunctionChange *row);
/* Sentences on the functions that gained and lost most; empty if none clearly did. */
char *hl_comparison_describe_functions (const HlComparison *self);

/* As in "n²" or "cannot tell". */
const char *hl_growth_present (HlGrowth growth);

G_END_DECLS
