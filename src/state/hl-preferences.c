/* The preferences are one group of a key file among the user's settings. */

#include "state/hl-preferences.h"

#include "base/hl-settings-file.h"
#include "state/hl-write-queue.h"

#define FILE_NAME "window.ini"
#define GROUP "Window"

static GKeyFile *
get_file (void)
{
  static GKeyFile *file;

  if (!file)
    file = hl_settings_file_load (FILE_NAME);
  return file;
}

int
hl_preferences_get (const char *key, int fallback)
{
  g_autoptr (GError) error = NULL;
  int value;

  g_return_val_if_fail (key != NULL, fallback);

  value = g_key_file_get_integer (get_file (), GROUP, key, &error);
  return error || value < 0 ? fallback : value;
}

void
hl_preferences_set (const char *key, int value)
{
  g_return_if_fail (key != NULL);

  g_key_file_set_integer (get_file (), GROUP, key, value);
}

char *
hl_preferences_dup_editor (void)
{
  g_autofree char *command = g_key_file_get_string (get_file (), GROUP, "editor", NULL);

  if (!command)
    return NULL;
  g_strstrip (command);
  return *command ? g_steal_pointer (&command) : NULL;
}

void
hl_preferences_set_editor (const char *command)
{
  g_return_if_fail (command != NULL);

  g_key_file_set_string (get_file (), GROUP, "editor", command);
}

/* A failure is not reported: the window is closing, and loses only its layout. */
static gpointer
write_text (gpointer text, GCancellable *cancellable, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  if (g_key_file_load_from_data (file, text, -1, G_KEY_FILE_KEEP_COMMENTS, NULL))
    hl_settings_file_save (file, FILE_NAME, NULL);
  return NULL;
}

void
hl_preferences_save (void)
{
  static const HlJobKind kind = { .work = write_text, .free_input = g_free };

  hl_write_queue_add (NULL, &kind, g_key_file_to_data (get_file (), NULL, NULL));
}
