/* Runs a command of a build, and turns its failure into a message with a remedy. */

#include "run/build/hl-build-step.h"

#include <glib/gi18n.h>

#include "run/build/hl-build.h"

gboolean
hl_build_run_step (const HlBuild *build,
                   HlHostCommand command,
                   const char *shown,
                   HlRunResult *result)
{
  g_return_val_if_fail (build != NULL && result != NULL, FALSE);

  g_autoptr (GString) transcript = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *line = g_strconcat ("$ ", shown, NULL);
  HlHostExit outcome;

  command.terminal_fd = build->base->terminal_fd;
  command.transcript = transcript;
  if (shown)
    hl_host_announce (command.terminal_fd, line);
  if (!hl_host_run (&command, &outcome, build->cancellable, &error))
    return hl_run_result_fail (result, NULL, "%s", error->message);
  if (outcome.repeat.status == 0)
    return TRUE;
  if (g_cancellable_is_cancelled (build->cancellable))
    return hl_run_result_fail (result, NULL, _ ("The build was stopped"));
  hl_build_find_errors (transcript->str, command.folder, result);
  if (hl_build_find_compiler (build->config->program)
      && strstr (transcript->str, "undefined reference"))
    return hl_run_result_fail (
        result,
        _ ("A source file is compiled alone. If the program has more files or needs a "
           "library, build it as usual, and choose the built program instead."),
        _ ("The build failed"));
  return hl_run_result_fail (result, _ ("Its messages are in the terminal."),
                             _ ("The build failed"));
}
