/* Tells whether two builds gave the same program. This blocks. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether two ELF files hold the same machine code, constants and variables. Debug information,
 * run paths and the time of the build do not count. */
gboolean hl_build_products_match (const char *first, const char *second);

G_END_DECLS
