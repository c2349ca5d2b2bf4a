/* The user's settings that bear on analysis: the code that they have marked as their own or as not,
 * and the ratios that they have defined. These calls block. */

#pragma once

#include "analysis/query/hl-context.h"
#include "analysis/query/hl-formula.h"

G_BEGIN_DECLS

/* A context with the user's settings as they are now. Both arguments may be NULL. */
HlContext *hl_user_settings_load_context (const char *project_folder, GCancellable *cancellable);

/* Marks a function, the folder of its file, or its module. */
gboolean hl_user_settings_set_mark (const HlProfile *profile,
                                    HlId function,
                                    HlMarkScope scope,
                                    gboolean is_own,
                                    GError **error);
gboolean hl_user_settings_clear_marks (GError **error);

/* Keeps a ratio among the user's, in place of any with its title. */
gboolean hl_user_settings_save_ratio (const HlFormula *ratio, GError **error);

G_END_DECLS
