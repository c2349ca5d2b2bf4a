/* Finds programs: the host's on its PATH, and Hotline's helpers beside its own executable. */

#include "config.h"

#include "run/host/hl-host.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/hl-installation.h"
#include "base/hl-sandbox.h"
#include "run/host/hl-host-flatpak.h"

const char *
hl_host_getenv (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  return hl_sandbox_is_active () ? g_environ_getenv (hl_flatpak_get_environment (), name)
                                 : g_getenv (name);
}

char *
hl_host_find_program (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  const char *list = hl_host_getenv ("PATH");
  g_auto (GStrv) folders = g_strsplit (list ? list : "/usr/bin:/bin", ":", -1);

  for (guint i = 0; folders[i]; i++)
    {
      g_autofree char *folder = g_canonicalize_filename (folders[i], NULL);
      g_autofree char *path = g_canonicalize_filename (name, folder);

      if (hl_sandbox_test_file (path, G_FILE_TEST_IS_REGULAR)
          && hl_sandbox_test_file (path, G_FILE_TEST_IS_EXECUTABLE))
        return g_steal_pointer (&path);
    }
  return NULL;
}

/* Returns a helper's path as this process sees it, inside any sandbox. */
static char *
locate_helper (const char *name)
{
  /* The running program may be a helper itself, as in the steps of a proof. */
  static const char *const places[] = { HL_HELPER_DIR_FROM_BIN, "." };

  for (guint i = 0; i < G_N_ELEMENTS (places); i++)
    {
      g_autofree char *folder = hl_installation_dup_path (places[i]);
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }
  return NULL;
}

char *
hl_host_find_helper (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  g_autofree char *path = locate_helper (name);

  return path && hl_sandbox_is_active () ? hl_flatpak_export_helper (path)
                                         : g_steal_pointer (&path);
}

/* The keys of the user's terminal must not reach the drain. */
static void
leave_session (gpointer data)
{
  setsid ();
}

gboolean
hl_host_drain (int source_fd, int sink_fd)
{
  g_autofree char *program = locate_helper ("hotline-drain");
  /* GLib 2.74 closes a standard descriptor that it is told to pass on. */
  int copy_fd = sink_fd < 0 ? -1 : fcntl (sink_fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  GSpawnFlags flags = G_SPAWN_STDERR_TO_DEV_NULL | (copy_fd < 0 ? G_SPAWN_STDOUT_TO_DEV_NULL : 0);
  gboolean started =
      program
      && g_spawn_async_with_fds ("/", (char *[]){ program, NULL }, NULL, flags, leave_session, NULL,
                                 NULL, source_fd, copy_fd, -1, NULL);

  if (copy_fd >= 0)
    close (copy_fd);
  return started;
}
