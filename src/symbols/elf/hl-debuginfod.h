/* Fetches files by build id from the servers that DEBUGINFOD_URLS names. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef enum
{
  HL_DEBUGINFOD_EXECUTABLE,
  HL_DEBUGINFOD_DEBUG_INFO,
} HlDebuginfodKind;

/* Whether libdebuginfod is installed, and a server is named. */
gboolean hl_debuginfod_is_available (void);

/* Blocks. Returns the path of the file in the client's cache, or NULL. */
char *hl_debuginfod_fetch (HlDebuginfodKind kind, const char *build_id, GCancellable *cancellable);

G_END_DECLS
