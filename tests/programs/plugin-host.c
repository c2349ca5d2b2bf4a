/* Usage: plugin-host MODE LIBRARY…
 * Runs a copy of each library in turn, under one name. MODE says what becomes of the copy:
 *
 *   delete     it is deleted as soon as it is loaded
 *   replace    it is deleted when it has been unloaded
 *   overwrite  it stays, and the next one is written into the same file
 *   memfd      it is a file in memory, which stays open
 *   closed     it is a file in memory, which is closed as soon as it is loaded
 */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static int
run_plugin (const char *mode, const char *original)
{
  int is_in_memory = strcmp (mode, "memfd") == 0 || strcmp (mode, "closed") == 0;
  char path[64] = "./live.so";
  int from = open (original, O_RDONLY);
  int to =
      is_in_memory ? memfd_create ("live", 0) : open (path, O_CREAT | O_TRUNC | O_WRONLY, 0755);
  void (*enter) (void);
  void *library;

  while (sendfile (to, from, NULL, 1 << 20) > 0)
    ;
  close (from);
  if (is_in_memory)
    snprintf (path, sizeof path, "/proc/self/fd/%d", to);
  library = dlopen (path, RTLD_NOW);
  if (!library)
    return 1;
  if (strcmp (mode, "memfd") != 0)
    close (to);
  if (strcmp (mode, "delete") == 0)
    unlink (path);

  *(void **) &enter = dlsym (library, "enter");
  enter ();

  dlclose (library);
  if (strcmp (mode, "memfd") == 0)
    close (to);
  if (strcmp (mode, "replace") == 0)
    unlink (path);
  return 0;
}

int
main (int argc, char **argv)
{
  for (int i = 2; i < argc; i++)
    if (run_plugin (argv[1], argv[i]) != 0)
      return 1;
  return 0;
}
