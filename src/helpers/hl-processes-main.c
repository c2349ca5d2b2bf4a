/* Usage: hotline-processes [PID]
 * Describes the user's processes, or one process, to a Hotline that cannot see them from its
 * sandbox.
 */

#include <stdio.h>
#include <stdlib.h>

#include "run/server/hl-process-list.h"

int
main (int argc, char **argv)
{
  g_autofree char *text = hl_process_list_print (argc > 1 ? (GPid) strtol (argv[1], NULL, 10) : 0);

  return puts (text) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
