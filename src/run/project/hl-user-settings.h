/* The user's settings that bear on analysis. These calls block. */

#pragma once

#include "analysis/query/hl-context.h"

G_BEGIN_DECLS

/* A context with the user's settings as they are now. Both arguments may be NULL. */
HlContext *hl_user_settings_load_context (const char *project_folder, GCancellable *cancellable);

G_END_DECLS
