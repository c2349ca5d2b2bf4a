/* What analysis is told besides the profile and the query. It reads no settings by itself. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct
{
  char *project_folder;      /* code under it is the user's; nullable */
  GCancellable *cancellable; /* nullable */
} HlContext;

HlContext *hl_context_new (const char *project_folder, GCancellable *cancellable);
/* The same choices of the user, for other work. `self` may be NULL, wherever a context is taken. */
HlContext *hl_context_derive (const HlContext *self, GCancellable *cancellable);
void hl_context_free (HlContext *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlContext, hl_context_free)

G_END_DECLS
