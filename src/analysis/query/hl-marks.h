/* The functions, folders and modules that the user has marked as their own code, or as not. The
 * marks are among the user's settings, so these calls block. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_MARK_FUNCTION,
  HL_MARK_FOLDER,
  HL_MARK_MODULE,
} HlMarkScope;

/* Marks a function, the folder of its file, or its module. */
gboolean hl_marks_set (const HlProfile *profile,
                       HlId function,
                       HlMarkScope scope,
                       gboolean is_own,
                       GError **error);
gboolean hl_marks_clear (GError **error);

/* Changes the HlOrigin of each function that a mark covers. The latest mark wins. */
void hl_marks_apply (const HlProfile *profile, guint8 *origins);

G_END_DECLS
