/* How the split of a line's time is named and coloured. */

#pragma once

#include "analysis/graph/hl-line-split.h"
#include "present/hl-palette.h"

G_BEGIN_DECLS

/* One untranslated word, which gettext knows. */
const char *hl_time_kind_get_title (HlTimeKind kind);
/* The colours differ in lightness as well as in hue, and show on light and dark backgrounds. */
HlColor hl_time_kind_get_color (HlTimeKind kind);

/* A row for each kind, and one for the GIL if the line kept others waiting for it. */
char *hl_line_splits_describe (const HlLineSplits *self, const HlLine *line);

G_END_DECLS
