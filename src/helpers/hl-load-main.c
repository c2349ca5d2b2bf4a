/* Usage: hotline-load [OPTION...] -- RECORDER...
 * Records a server, as run/server/hl-load-order.h sets out.
 */

#include <stdlib.h>

#include "run/server/hl-load-run.h"

int
main (int argc, char **argv)
{
  g_auto (HlLoadOrder) order = { 0 };
  g_autoptr (GError) error = NULL;

  if (hl_load_order_parse (&order, argv, &error))
    return hl_load_run (&order);
  g_printerr ("%s\n", error->message);
  return EXIT_FAILURE;
}
