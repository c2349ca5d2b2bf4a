/* The window's header bar, which speaks for the current tab. */

#pragma once

#include "app/hl-page.h"

G_BEGIN_DECLS

#define HL_TYPE_HEADER (hl_header_get_type ())
G_DECLARE_FINAL_TYPE (HlHeader, hl_header, HL, HEADER, AdwBin)

/* `page` may be NULL. */
void hl_header_set_page (HlHeader *self, HlPage *page);

G_END_DECLS
