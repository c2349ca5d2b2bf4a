/* Turns the tables of a Firefox profile into stacks and samples. */

#pragma once

#include "formats/firefox/hl-firefox-tables.h"
#include "formats/hl-format.h"

G_BEGIN_DECLS

/* `threads` holds HlFirefoxThread. */
void hl_firefox_add_samples (HlLoadContext *context, const GPtrArray *threads);

G_END_DECLS
