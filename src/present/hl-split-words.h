/* How the split of a line's, a rank's or a run's time is named and coloured. */

#pragma once

#include "analysis/graph/hl-line-split.h"
#include "present/hl-palette.h"

G_BEGIN_DECLS

/* One untranslated word, which gettext knows. */
const char *hl_time_kind_get_title (HlTimeKind kind);
/* Its name for scripts. */
const char *hl_time_kind_get_key (HlTimeKind kind);
/* The colours differ in lightness as well as in hue, and show on light and dark backgrounds. */
HlColor hl_time_kind_get_color (HlTimeKind kind);

/* Pango markup: a square of the kind's colour, and its title. */
char *hl_time_kind_dup_legend (HlTimeKind kind);

/* The share of each kind that it has; with their legends, and so as markup, if `is_markup`. */
char *hl_time_split_describe (const HlTimeSplit *split, const char *separator, gboolean is_markup);
/* A row for each kind, and one for the GIL if the line kept others waiting for it. */
char *hl_line_splits_describe (const HlLineSplits *self, const HlLine *line);

G_END_DECLS
