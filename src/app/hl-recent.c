/* The list is GTK's, which only the main thread may use. */

#include "app/hl-recent.h"

/* Profiles have a group of their own, as the file chooser lists whatever is chosen under the
 * application's name, profile or not. */
#define GROUP "hotline-profiles"

static gboolean
add_uri (gpointer uri)
{
  GtkRecentData data = { .mime_type = (char *) "application/octet-stream",
                         .app_name = (char *) "Hotline",
                         .app_exec = (char *) "hotline %u",
                         .groups = (char *[]){ (char *) GROUP, NULL } };

  gtk_recent_manager_add_full (gtk_recent_manager_get_default (), uri, &data);
  return G_SOURCE_REMOVE;
}

/* The desktop's list can be long, and reading it must not hold up the profile. */
void
hl_recent_add (GFile *file)
{
  g_return_if_fail (G_IS_FILE (file));

  g_idle_add_full (G_PRIORITY_LOW, add_uri, g_file_get_uri (file), g_free);
}

static int
compare_latest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

GPtrArray *
hl_recent_list (void)
{
  g_autolist (GtkRecentInfo) items = g_list_sort (
      gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_latest_first);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (GList *item = items; item; item = item->next)
    {
      g_autofree char *path =
          g_filename_from_uri (gtk_recent_info_get_uri (item->data), NULL, NULL);

      if (path && gtk_recent_info_has_group (item->data, GROUP))
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
  return paths;
}
