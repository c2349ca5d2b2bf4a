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

/* Whether the user builds a module, as far as its path and their marks tell. */
gboolean hl_module_is_users (const HlModule *module, const HlContext *context);

/* Whether the last part of a module's path is that of CPython's program or library. */
gboolean hl_is_python_interpreter (const char *module_name);

/* Whether it is Hotline's name for cost that a recorder could not place. Such a row is artificial
 * even in an exported file, which keeps only the name. */
gboolean hl_is_placeholder_name (const char *name);

G_END_DECLS
