/* Looks a name or a path up in a table of beginnings. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* No prefix may be empty. */
static inline gboolean
hl_has_any_prefix (const char *text, const char *const *prefixes, guint n_prefixes)
{
  for (guint i = 0; i < n_prefixes; i++)
    if (text[0] == prefixes[i][0] && g_str_has_prefix (text, prefixes[i]))
      return TRUE;
  return FALSE;
}

G_END_DECLS
