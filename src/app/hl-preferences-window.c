/* Each choice takes effect at once, and all are saved when the window is closed. */

#include "config.h"

#include "app/hl-preferences-window.h"

#include <adwaita.h>

#include "state/hl-preferences.h"

void
hl_apply_preferred_style (void)
{
  /* The preference is a position in the list of preferences.ui. */
  static const AdwColorScheme schemes[] = { ADW_COLOR_SCHEME_DEFAULT, ADW_COLOR_SCHEME_FORCE_LIGHT,
                                            ADW_COLOR_SCHEME_FORCE_DARK };
  guint position = hl_preferences_get ("style", 0) % G_N_ELEMENTS (schemes);

  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), schemes[position]);
}

static void
on_style_chosen (AdwComboRow *row)
{
  hl_preferences_set ("style", adw_combo_row_get_selected (row));
  hl_apply_preferred_style ();
}

static void
on_editor_changed (GtkEditable *row)
{
  hl_preferences_set_editor (gtk_editable_get_text (row));
}

void
hl_preferences_window_show (GtkWindow *parent)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (HL_RESOURCE_PATH "/preferences.ui");
  g_autofree char *command = hl_preferences_dup_editor ();
  GObject *window = gtk_builder_get_object (builder, "window");
  GObject *style = gtk_builder_get_object (builder, "style");
  GObject *editor = gtk_builder_get_object (builder, "editor");

  g_object_set (style, "selected", hl_preferences_get ("style", 0), NULL);
  g_object_set (editor, "text", command ? command : "", NULL);
  g_signal_connect (style, "notify::selected", G_CALLBACK (on_style_chosen), NULL);
  g_signal_connect (editor, "changed", G_CALLBACK (on_editor_changed), NULL);
  g_signal_connect (window, "hide", hl_preferences_save, NULL);
  gtk_window_set_transient_for (GTK_WINDOW (window), parent);
  gtk_window_present (GTK_WINDOW (window));
}
