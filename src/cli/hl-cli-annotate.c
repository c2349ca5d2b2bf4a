#include "cli/hl-cli.h"

#include <glib/gi18n.h>

HlExitStatus
hl_cli_annotate (char **arguments)
{
  return hl_cli_complain (HL_EXIT_FAILURE, _ ("Source lines cannot be shown yet"));
}
