#include "run/project/hl-user-settings.h"

HlContext *
hl_user_settings_load_context (const char *project_folder, GCancellable *cancellable)
{
  return hl_context_new (project_folder, cancellable);
}
