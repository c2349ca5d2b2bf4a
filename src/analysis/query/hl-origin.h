/* Whose code a function is. */

#pragma once

#include "analysis/query/hl-context.h"
#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  HL_ORIGIN_USER,
  HL_ORIGIN_LIBRARY,
  HL_ORIGIN_KERNEL,
  HL_ORIGIN_ARTIFICIAL, /* no code at all, such as "(not listed)" */
} HlOrigin;

/* Returns an HlOrigin for each function. Code under the project's folder is the
 * user's wherever that folder is. The user's marks come before all else. Returns NULL only if the
 * context is cancelled. */
guint8 *hl_origins_new (const HlProfile *profile, const HlContext *context);

G_END_DECLS
