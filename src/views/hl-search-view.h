/* The search bar, with the sum of what it finds. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_SEARCH_VIEW (hl_search_view_get_type ())
G_DECLARE_FINAL_TYPE (HlSearchView, hl_search_view, HL, SEARCH_VIEW, HlView)

void hl_search_view_open (HlSearchView *self);

G_END_DECLS
