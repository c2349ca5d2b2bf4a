/* VTE only draws and takes keys here. The pseudo-terminal is an HlPty, whose header says why. */

#include "config.h"

#include "widgets/hl-console.h"

#include <adwaita.h>
#include <glib/gi18n.h>
#include <vte/vte.h>

#include "widgets/hl-pty.h"

/* Programs such as pytest fit their output to the terminal. If its width were the window's, the
 * same result would differ from run to run. */
#define PROGRAM_COLUMNS 80

struct _HlConsole
{
  GtkBox parent_instance;

  GtkScrolledWindow *scroller;
  VteTerminal *terminal; /* made for the first run */
  HlPty *pty;            /* of the latest run; nullable */
};

G_DEFINE_FINAL_TYPE (HlConsole, hl_console, GTK_TYPE_BOX)

static void
follow_theme (HlConsole *self)
{
  static const GdkRGBA light = { .red = 0.98F, .green = 0.98F, .blue = 0.98F, .alpha = 1 };
  static const GdkRGBA dark = { .red = 0.12F, .green = 0.12F, .blue = 0.12F, .alpha = 1 };
  gboolean is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  vte_terminal_set_colors (self->terminal, is_dark ? &light : &dark, is_dark ? &dark : &light, NULL,
                           0);
}

static gboolean
use_clipboard (GtkWidget *widget, GVariant *is_copy, gpointer data)
{
  VteTerminal *terminal = HL_CONSOLE (widget)->terminal;

  if (terminal && g_variant_get_boolean (is_copy))
    vte_terminal_copy_clipboard_format (terminal, VTE_FORMAT_TEXT);
  else if (terminal)
    vte_terminal_paste_clipboard (terminal);
  return TRUE;
}

static void
on_typed (HlConsole *self, const char *text, guint length)
{
  if (self->pty)
    hl_pty_type (self->pty, text, length);
  g_signal_emit_by_name (self, "typed");
}

static void
pass_on_size (HlConsole *self)
{
  if (self->pty)
    hl_pty_set_size (self->pty, vte_terminal_get_row_count (self->terminal), PROGRAM_COLUMNS);
}

static void
show_output (gpointer owner, const char *text, gsize length)
{
  vte_terminal_feed (HL_CONSOLE (owner)->terminal, text, length);
  pass_on_size (owner);
}

static void
make_terminal (HlConsole *self)
{
  self->terminal = g_object_new (VTE_TYPE_TERMINAL, "scrollback-lines", 10000, "cursor-blink-mode",
                                 VTE_CURSOR_BLINK_OFF, "audible-bell", FALSE, "backspace-binding",
                                 VTE_ERASE_ASCII_DELETE, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->terminal), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Terminal"), -1);
  g_signal_connect_swapped (self->terminal, "commit", G_CALLBACK (on_typed), self);
  gtk_scrolled_window_set_child (self->scroller, GTK_WIDGET (self->terminal));
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (follow_theme), self, G_CONNECT_SWAPPED);
  follow_theme (self);
}

static void
hl_console_dispose (GObject *object)
{
  g_clear_pointer (&HL_CONSOLE (object)->pty, hl_pty_free);

  G_OBJECT_CLASS (hl_console_parent_class)->dispose (object);
}

static void
hl_console_class_init (HlConsoleClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_console_dispose;
  g_signal_new ("typed", HL_TYPE_CONSOLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-console.ui");
  gtk_widget_class_bind_template_child (widget_class, HlConsole, scroller);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_c, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                use_clipboard, "b", TRUE);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_v, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                use_clipboard, "b", FALSE);
}

static void
hl_console_init (HlConsole *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

int
hl_console_open (HlConsole *self, GError **error)
{
  int fd;

  g_return_val_if_fail (HL_IS_CONSOLE (self), -1);

  if (!self->terminal)
    make_terminal (self);
  g_clear_pointer (&self->pty, hl_pty_free);
  self->pty = hl_pty_new (show_output, self, &fd, error);
  if (!self->pty)
    return -1;
  vte_terminal_reset (self->terminal, TRUE, TRUE);
  pass_on_size (self);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->terminal));
  return fd;
}
