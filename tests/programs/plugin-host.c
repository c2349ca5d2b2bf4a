/* Usage: plugin-host MODE LIBRARY…
 * Runs a copy of each library in turn, under one name. MODE says what becomes of the copy:
 *
 *   delete     it is deleted as soon as it is loaded
 *   replace    it is deleted when it has been unloaded
 *   overwrite  it stays, and the next one is written into the same file
 *   memfd      it is a file in memory, which stays open
 *   closed     it is a file in memory, which is closed as soon as it is loaded
 *   scribble   it stays, and its headers are overwritten in memory at random, again and again
 *   damage     the same, but it is deleted first
 *   original   it is not used: the library is loaded from where it is
 *   crowded    it is deleted when it has been unloaded, and is loaded after a nap, among so many
 *              mappings that they are slow to read
 */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define PAGE_BYTES 4096

/* The library's code must not lie in its first page. */
static void
scribble (void (*enter) (void))
{
  unsigned char original[PAGE_BYTES], *head;
  Dl_info info;

  dladdr (*(void **) &enter, &info);
  head = info.dli_fbase;
  memcpy (original, head, PAGE_BYTES);
  mprotect (head, PAGE_BYTES, PROT_READ | PROT_WRITE);
  srand (atoi (getenv ("SEED") ?: "0"));
  for (int i = 0; i < 200; i++)
    {
      for (int n = 0; n < 12; n++)
        head[rand () % 1024] = rand () % 2 ? 0xff : rand ();
      enter ();
      memcpy (head, original, PAGE_BYTES);
    }
}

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
  if (strcmp (mode, "crowded") == 0)
    usleep (8000);
  library = dlopen (strcmp (mode, "original") == 0 ? original : path, RTLD_NOW);
  if (!library)
    return 1;
  if (strcmp (mode, "memfd") != 0)
    close (to);
  if (strcmp (mode, "delete") == 0 || strcmp (mode, "damage") == 0)
    unlink (path);

  *(void **) &enter = dlsym (library, "enter");
  if (strcmp (mode, "scribble") == 0 || strcmp (mode, "damage") == 0)
    scribble (enter);
  else
    enter ();

  dlclose (library);
  if (strcmp (mode, "memfd") == 0)
    close (to);
  if (strcmp (mode, "replace") == 0 || strcmp (mode, "crowded") == 0)
    unlink (path);
  return 0;
}

int
main (int argc, char **argv)
{
  /* Neighbours with the same rights would be joined. */
  for (int i = 0; argc > 1 && strcmp (argv[1], "crowded") == 0 && i < 1500; i++)
    if (mmap (NULL, PAGE_BYTES, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
        == MAP_FAILED)
      return 1;
  for (int i = 2; i < argc; i++)
    if (run_plugin (argv[1], argv[i]) != 0)
      return 1;
  return 0;
}
