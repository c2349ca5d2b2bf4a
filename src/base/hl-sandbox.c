/* Reads the Flatpak's own description once, and maps paths between the sandbox and the host. */

#include "base/hl-sandbox.h"

#include <string.h>

#include "base/hl-path.h"

#define MAX_LINKS 40 /* as in Linux */

typedef struct
{
  /* All are NULL outside a sandbox. */
  char *host_root;
  char *app_path;
  char *runtime_path;
} Sandbox;

static const Sandbox *
get_sandbox (void)
{
  static Sandbox sandbox;
  static gsize is_known;

  if (g_once_init_enter (&is_known))
    {
      const char *root = g_getenv ("HOTLINE_SANDBOX_ROOT");
      g_autofree char *path = g_build_filename ("/", root ? root : "", ".flatpak-info", NULL);
      g_autoptr (GKeyFile) info = g_key_file_new ();

      if (g_key_file_load_from_file (info, path, G_KEY_FILE_NONE, NULL))
        sandbox =
            (Sandbox){ .host_root = g_build_filename ("/", root ? root : "", "run/host", NULL),
                       .app_path = g_key_file_get_string (info, "Instance", "app-path", NULL),
                       .runtime_path =
                           g_key_file_get_string (info, "Instance", "runtime-path", NULL) };
      g_once_init_leave (&is_known, TRUE);
    }
  return &sandbox;
}

gboolean
hl_sandbox_is_active (void)
{
  return get_sandbox ()->host_root != NULL;
}

static char *
add_root (const char *path)
{
  static const char *const folders[] = {
    "/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64"
  };

  for (guint i = 0; hl_sandbox_is_active () && i < G_N_ELEMENTS (folders); i++)
    if (hl_path_is_within (path, folders[i]))
      return g_strconcat (get_sandbox ()->host_root, path, NULL);
  return g_strdup (path);
}

/* Links are followed by hand, since the kernel would follow a link such as /usr/bin/cc into the
 * sandbox's own /etc. */
char *
hl_sandbox_resolve (const char *host_path)
{
  g_return_val_if_fail (host_path != NULL, NULL);

  g_autofree char *done = g_path_is_absolute (host_path) ? g_strdup ("/") : g_get_current_dir ();
  g_autoptr (GString) rest = g_string_new (host_path);
  guint n_links = 0;

  while (rest->len > 0)
    {
      g_autofree char *name = g_strndup (rest->str, strcspn (rest->str, "/"));
      g_autofree char *next = g_canonicalize_filename (name, done);
      g_autofree char *seen = add_root (next);
      g_autofree char *target = n_links < MAX_LINKS ? g_file_read_link (seen, NULL) : NULL;

      /* After a link, the slash stays to join its target to the rest. */
      g_string_erase (rest, 0, MIN (strlen (name) + (target ? 0 : 1), rest->len));
      if (target)
        {
          n_links++;
          g_string_prepend (rest, target);
          if (g_path_is_absolute (target))
            done[1] = '\0';
        }
      else
        {
          g_free (done);
          done = g_steal_pointer (&next);
        }
    }
  return g_steal_pointer (&done);
}

char *
hl_sandbox_locate (const char *host_path)
{
  g_return_val_if_fail (host_path != NULL, NULL);

  g_autofree char *resolved = hl_sandbox_is_active () ? hl_sandbox_resolve (host_path) : NULL;

  return add_root (resolved ? resolved : host_path);
}

gboolean
hl_sandbox_test_file (const char *host_path, GFileTest test)
{
  g_return_val_if_fail (host_path != NULL, FALSE);

  g_autofree char *path = hl_sandbox_locate (host_path);

  return g_file_test (path, test);
}

char *
hl_sandbox_export (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  const Sandbox *sandbox = get_sandbox ();

  if (sandbox->app_path && hl_path_is_within (path, "/app"))
    return g_strconcat (sandbox->app_path, path + strlen ("/app"), NULL);
  if (sandbox->runtime_path && hl_path_is_within (path, "/usr"))
    return g_strconcat (sandbox->runtime_path, path + strlen ("/usr"), NULL);
  return g_strdup (path);
}
