/* The command "serve", which another machine's Hotline starts over ssh. Only hotline-cli is on the
 * PATH there, so it leads to the helper that does the work. */

#include "cli/hl-cli.h"

#include <glib/gi18n.h>

#include "run/host/hl-host.h"

HlExitStatus
hl_cli_serve (char **arguments)
{
  g_autofree char *helper = hl_host_find_helper ("hotline-remote");

  if (arguments[1] || isatty (STDIN_FILENO))
    return hl_cli_complain (HL_EXIT_USAGE, _ ("“serve” is started by Hotline on another machine"));
  if (helper)
    execv (helper, (char *[]){ helper, NULL });
  return hl_cli_complain (HL_EXIT_FAILURE, _ ("Hotline’s “%s” is missing"), "hotline-remote");
}
