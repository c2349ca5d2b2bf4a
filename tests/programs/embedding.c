/* Both a host of Python and, built with -DLIBRARY, a library that Python calls through ctypes. */

#include <time.h>
#include <unistd.h>

void
grind (void)
{
  clock_t end = clock () + CLOCKS_PER_SEC / 10;

  while (clock () < end)
    for (volatile int i = 0; i < 100000;)
      i++;
}

#ifdef LIBRARY

void
drive (void (*callback) (void))
{
  grind ();
  usleep (100000);
  callback ();
  grind ();
}

#else

/* Declared here, so that no version's headers are needed. */
void Py_Initialize (void);
int PyRun_SimpleString (const char *code);

static __attribute__ ((noinline)) int
run_script (const char *code)
{
  Py_Initialize ();
  return PyRun_SimpleString (code) != 0;
}

int
main (int argc, char **argv)
{
  grind ();
  return argc == 2 ? run_script (argv[1]) : 2;
}

#endif
