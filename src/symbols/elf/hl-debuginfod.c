/* The library is opened on first use: linking it, and curl with it, would slow every start. */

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

  if (library && (api.begin = dlsym (library, "debuginfod_begin"))
      && (api.end = dlsym (library, "debuginfod_end"))
      && (api.set_progress = dlsym (library, "debuginfod_set_progressfn"))
      && (api.set_user_data = dlsym (library, "debuginfod_set_user_data"))
      && (api.get_user_data = dlsym (library, "debuginfod_get_user_data"))
      && (api.find_executable = dlsym (library, "debuginfod_find_executable"))
      && (api.find_debug_info = dlsym (library, "debuginfod_find_debuginfo")))
    return library;
  return NULL;
}

gboolean
hl_debuginfod_is_available (void)
{
  static GOnce once = G_ONCE_INIT;
  const char *urls = g_getenv ("DEBUGINFOD_URLS");

  return urls && urls[0] != '\0' && g_once (&once, open_library, NULL);
}

static int
should_stop (gpointer client, long done, long total)
{
  return g_cancellable_is_cancelled (api.get_user_data (client));
}

char *
hl_debuginfod_fetch (HlDebuginfodKind kind, const char *build_id, GCancellable *cancellable)
{
  gpointer client = hl_debuginfod_is_available () ? api.begin () : NULL;
  Find find = kind == HL_DEBUGINFOD_EXECUTABLE ? api.find_executable : api.find_debug_info;
  char *path = NULL, *copy = NULL;
  int fd;

  if (!client)
    return NULL;
  api.set_user_data (client, cancellable);
  api.set_progress (client, should_stop);
  /* A length of 0 says that the id is in hex. */
  if ((fd = find (client, build_id, 0, &path)) >= 0)
    {
      copy = g_strdup (path);
      free (path);
      close (fd);
    }
  api.end (client);
  return copy;
}
