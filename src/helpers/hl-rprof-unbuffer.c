/* A library that hotline-rprof.R loads for one call.
 *
 * Older versions of R write Rprof's samples through a buffer of the C library. A worker that is
 * killed would lose what is in it, a forked one would repeat it, and the lines that Hotline adds to
 * the file would overtake it. */

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

/* R's .C() passes each argument as an array. */
__attribute__ ((visibility ("default"))) void hotline_unbuffer (char **path, int *is_done);

void
hotline_unbuffer (char **path, int *is_done)
{
#ifdef __GLIBC__
  /* R keeps its stream to itself, but glibc has a list of all that are open. */
  FILE **streams = dlsym (RTLD_DEFAULT, "_IO_list_all");
  struct stat wanted, found;
  sigset_t sampling, before;

  if (!streams || stat (*path, &wanted) != 0)
    return;
  sigemptyset (&sampling);
  sigaddset (&sampling, SIGPROF);
  pthread_sigmask (SIG_BLOCK, &sampling, &before);
  for (FILE *stream = *streams; stream; stream = stream->_chain)
    if (fstat (fileno (stream), &found) == 0 && found.st_dev == wanted.st_dev
        && found.st_ino == wanted.st_ino && fflush (stream) == 0)
      setvbuf (stream, NULL, _IONBF, 0);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  *is_done = 1;
#endif
}
