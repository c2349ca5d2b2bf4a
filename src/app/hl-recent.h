/* The profiles that were opened lately, as the desktop keeps them. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

void hl_recent_add (GFile *file);
/* Returns the paths, the latest first. Their files may be gone. */
GPtrArray *hl_recent_list (void);

G_END_DECLS
