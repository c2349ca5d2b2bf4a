/* Usage: hotline-step STEP FOLDER
 * Builds or records a version of a project for Hotline, as run/prove/hl-step.h sets out.
 */

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "run/prove/hl-step.h"

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, HL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);

  return argc == 3 ? hl_step_serve (argv[1], argv[2]) : EXIT_FAILURE;
}
