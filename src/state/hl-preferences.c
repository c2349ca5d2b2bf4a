#include "config.h"

#include "state/hl-preferences.h"

#include <adwaita.h>

#include "base/hl-settings-file.h"

#define FILE_NAME "window.ini"
#define GROUP "Window"

static GKeyFile *
get_file (void)
{
  static GKeyFile *file;

  return file ? file : (file = hl_settings_file_load (FILE_NAME));
}

int
hl_preferences_get (const char *key, int fallback)
{
  g_autoptr (GError) error = NULL;
  int value = g_key_file_get_integer (get_file (), GROUP, key, &error);

  return error || value < 0 ? fallback : value;
}

void
hl_preferences_set (const char *key, int value)
{
  g_key_file_set_integer (get_file (), GROUP, key, value);
}

char *
hl_preferences_dup_editor (void)
{
  g_autofree char *command = g_key_file_get_string (get_file (), GROUP, "editor", NULL);

  return command && *g_strstrip (command) ? g_steal_pointer (&command) : NULL;
}

void
hl_preferences_start (void)
{
  /* In the order of the dialog's list. */
  static const AdwColorScheme schemes[] = { ADW_COLOR_SCHEME_DEFAULT, ADW_COLOR_SCHEME_FORCE_LIGHT,
                                            ADW_COLOR_SCHEME_FORCE_DARK };

  adw_style_manager_set_color_scheme (
      adw_style_manager_get_default (),
      schemes[hl_preferences_get ("style", 0) % G_N_ELEMENTS (schemes)]);
}

void
hl_preferences_save (void)
{
  hl_settings_file_save (get_file (), FILE_NAME, NULL);
}

static void
on_style_chosen (AdwComboRow *row)
{
  hl_preferences_set ("style", adw_combo_row_get_selected (row));
  hl_preferences_start ();
}

static void
on_editor_changed (GtkEditable *row)
{
  g_key_file_set_string (get_file (), GROUP, "editor", gtk_editable_get_text (row));
}

void
hl_preferences_show (GtkWindow *parent)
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
