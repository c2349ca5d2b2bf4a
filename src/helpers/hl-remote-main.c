/* Usage: hotline-remote [FOLDER]
 * Runs and proves for a Hotline that talks to it over standard input and output, as
 * run/remote/hl-channel.h sets out. With FOLDER, it is the batch job of the order in there.
 */

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "run/remote/hl-serve-batch.h"
#include "run/remote/hl-serve.h"

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, HL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  return argc > 1 ? hl_serve_batch_work (argv[1]) : hl_serve ();
}
