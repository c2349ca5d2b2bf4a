/* The terminal in which builds and programs run.
 *
 * Signal: typed, when the user sends the program something.
 */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define HL_TYPE_CONSOLE (hl_console_get_type ())
G_DECLARE_FINAL_TYPE (HlConsole, hl_console, HL, CONSOLE, GtkBox)

/* Clears the console and shows it. Returns the programs' side of a new pseudo-terminal, which the
 * caller closes; or -1. */
int hl_console_open (HlConsole *self, GError **error);

G_END_DECLS
