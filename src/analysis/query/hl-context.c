#include "analysis/query/hl-context.h"

HlContext *
hl_context_new (const char *project_folder, GCancellable *cancellable)
{
  HlContext *self = g_new0 (HlContext, 1);

  self->project_folder = g_strdup (project_folder);
  g_set_object (&self->cancellable, cancellable);
  return self;
}

HlContext *
hl_context_derive (const HlContext *self, GCancellable *cancellable)
{
  return hl_context_new (self ? self->project_folder : NULL, cancellable);
}

void
hl_context_free (HlContext *self)
{
  g_free (self->project_folder);
  g_clear_object (&self->cancellable);
  g_free (self);
}
