/* The indices by which tables are joined. */

#pragma once

#include <glib.h>

/* An index into a table, or HL_NONE. */
typedef guint32 HlId;
#define HL_NONE G_MAXUINT32
