/* Calls libdebuginfod, which is opened on first use: linking it, and curl with it, would slow every
 * start. */

#include "symbols/elf/hl-debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

typedef int (*Find) (gpointer client, const char *build_id, int length, char **path);
typedef int (*Progress) (gpointer client, long done, long total);

static struct
{
  gpointer (*begin) (void);
  void (*end) (gpointer client);
  void (*set_progress) (gpointer client, Progress progress);
  void (*set_user_data) (gpointer client, gpointer data);
  gpointer (*get_user_data) (gpointer client);
  Find find_executable;
  Find find_debug_info;
} api;

static gpointer
open_library (gpointer unused)
{
  gpointer library = dlopen ("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);

  if (!library)
    return NULL;
  api.begin = dlsym (library, "debuginfod_begin");
  api.end = dlsym (library, "debuginfod_end");
  api.set_progress = dlsym (library, "debuginfod_set_progressfn");
  api.set_user_data = dlsym (library, "debuginfod_set_user_data");
  api.get_user_data = dlsym (library, "debuginfod_get_user_data");
  api.find_executable = dlsym (library, "debuginfod_find_executable");
  api.find_debug_info = dlsym (library, "debuginfod_find_debuginfo");
  if (!api.begin || !api.end || !api.set_progress || !api.set_user_data || !api.get_user_data
      || !api.find_executable || !api.find_debug_info)
    return NULL;
  return library;
}

gboolean
hl_debuginfod_is_available (void)
{
  static GOnce once = G_ONCE_INIT;
  const char *urls = g_getenv ("DEBUGINFOD_URLS");

  if (!urls || urls[0] == '\0')
    return FALSE;
  return g_once (&once, open_library, NULL) != NULL;
}

static int
should_stop (gpointer client, long done, long total)
{
  return g_cancellable_is_cancelled (api.get_user_data (client));
}

char *
hl_debuginfod_fetch (HlDebuginfodKind kind, const char *build_id, GCancellable *cancellable)
{
  char *path = NULL, *copy = NULL;
  gpointer client;
  Find find;
  int fd;

  g_return_val_if_fail (build_id != NULL, NULL);

  if (!hl_debuginfod_is_available ())
    return NULL;
  client = api.begin ();
  if (!client)
    return NULL;
  find = kind == HL_DEBUGINFOD_EXECUTABLE ? api.find_executable : api.find_debug_info;
  api.set_user_data (client, cancellable);
  api.set_progress (client, should_stop);
  /* A length of 0 says that the id is in hex. */
  fd = find (client, build_id, 0, &path);
  if (fd >= 0)
    {
      copy = g_strdup (path);
      free (path);
      close (fd);
    }
  api.end (client);
  return copy;
}
