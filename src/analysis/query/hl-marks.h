/* TRANSITIONAL: include run/project/hl-user-settings.h instead, and delete this file. */

#pragma once

#include "analysis/query/hl-context.h"
#include "model/hl-profile.h"

#define hl_marks_set hl_user_settings_set_mark
#define hl_marks_clear hl_user_settings_clear_marks
gboolean hl_marks_set (const HlProfile *profile,
                       HlId function,
                       HlMarkScope scope,
                       gboolean is_own,
                       GError **error);
gboolean hl_marks_clear (GError **error);
