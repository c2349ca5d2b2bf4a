/* The entry point of `hotline`, the program with the window. */

#include "config.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "app/hl-application.h"

int
main (int argc, char **argv)
{
  g_autoptr (HlApplication) application = NULL;

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, HL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_application_name ("Hotline");

  application = hl_application_new ();
  return g_application_run (G_APPLICATION (application), argc, argv);
}
