/* Makes, stores and frees a launch. */

#include "run/version/hl-launch.h"

#include "run/build/hl-build.h"

gboolean
hl_launch_is_private (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, FALSE);

  return hl_build_find_compiler (config->program) || strstr (config->build, "hotline-build")
         || (*config->build && (*config->flags || *config->link_static));
}

HlLaunch *
hl_launch_new (const HlRunSetup *setup, const char *path, GStrv arguments, GStrv environment)
{
  HlLaunch *self;

  g_return_val_if_fail (setup != NULL && path != NULL, NULL);

  self = g_new (HlLaunch, 1);
  *self = (HlLaunch){ .argv = hl_program_make_command (setup->launcher, path, arguments),
                      .environment = g_strdupv (environment) };
  return self;
}

HlLaunch *
hl_launch_new_as_chosen (const HlRunSetup *setup)
{
  g_autofree char *path = hl_run_config_dup_program (setup->config);

  return hl_launch_new (setup, path, setup->arguments, setup->environment);
}

void
hl_launch_free (HlLaunch *self)
{
  g_strfreev (self->argv);
  g_strfreev (self->environment);
  g_free (self);
}

GVariant *
hl_launch_encode (const HlLaunch *self)
{
  char *none[] = { NULL };

  return g_variant_new ("(^aay^aay)", self ? self->argv : none, self ? self->environment : none);
}

HlLaunch *
hl_launch_decode (GVariant *encoded)
{
  g_autoptr (HlLaunch) self = g_new (HlLaunch, 1);

  g_variant_get (encoded, "(^aay^aay)", &self->argv, &self->environment);
  return *self->argv ? g_steal_pointer (&self) : NULL;
}
