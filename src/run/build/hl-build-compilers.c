/* Writes a stand-in for each tool on PATH, and puts their folder first on it. */

#include "run/build/hl-build-compilers.h"

#include "base/hl-sandbox.h"
#include "run/build/hl-stand-in.h"
#include "run/host/hl-host.h"

char *
hl_build_dup_stand_in_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "hotline", "compilers", NULL);
}

static gboolean
write_stand_in (const char *path, GError **error)
{
  g_autofree char *old = NULL;

  g_file_get_contents (path, &old, NULL, NULL);
  return g_strcmp0 (old, HL_STAND_IN) == 0 || hl_host_write_file (path, HL_STAND_IN, 0700, error);
}

char *
hl_build_make_stand_in (const char *compiler)
{
  g_return_val_if_fail (compiler != NULL, NULL);

  g_autofree char *home = hl_build_dup_stand_in_folder ();
  g_autofree char *path = g_build_filename (home, "at", compiler, NULL);

  /* With ".." the path could lead out of that folder. */
  if (g_str_has_prefix (compiler, home) || strstr (compiler, "/../")
      || !hl_sandbox_test_file (compiler, G_FILE_TEST_IS_REGULAR) || !write_stand_in (path, NULL))
    return NULL;
  return g_steal_pointer (&path);
}

const char *
hl_build_getenv (GStrv environment, const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  const char *value = g_environ_getenv (environment, name);

  value = value ? value : hl_host_getenv (name);
  return value ? value : "";
}

gboolean
hl_build_use_stand_ins (GStrv *environment, const char *folder, const char *origin, GError **error)
{
  g_return_val_if_fail (environment != NULL && folder != NULL && origin != NULL, FALSE);

  g_autoptr (GRegex) tools = g_regex_new ("^" HL_TOOL_PATTERN "$", G_REGEX_RAW, 0, NULL);
  g_autofree char *home = hl_build_dup_stand_in_folder ();
  g_auto (GStrv) folders = g_strsplit (hl_build_getenv (*environment, "PATH"), ":", -1);
  g_autofree char *temporary = g_build_filename (folder, ".hotline-tmp", NULL);
  g_autofree char *path = g_strjoin (":", home, hl_build_getenv (*environment, "PATH"), NULL);

  for (guint i = 0; folders[i]; i++)
    {
      g_autofree char *located = hl_sandbox_locate (folders[i]);
      g_autoptr (GDir) dir = g_dir_open (located, 0, NULL);

      for (const char *name; dir && (name = g_dir_read_name (dir));)
        if (g_regex_match (tools, name, 0, NULL))
          {
            g_autofree char *file = g_build_filename (home, name, NULL);

            if (!write_stand_in (file, error))
              return FALSE;
          }
    }
  *environment = g_environ_setenv (*environment, "PATH", path, TRUE);
  *environment = g_environ_setenv (*environment, "HOTLINE_COPY", folder, TRUE);
  *environment = g_environ_setenv (*environment, "HOTLINE_ORIGIN", origin, TRUE);
  g_mkdir_with_parents (temporary, 0700);
  *environment = g_environ_setenv (*environment, "TMPDIR", temporary, TRUE);
  /* ccache cannot see the added flags, and would hand out objects built without them. */
  *environment = g_environ_setenv (*environment, "CCACHE_DISABLE", "1", TRUE);
  return TRUE;
}
