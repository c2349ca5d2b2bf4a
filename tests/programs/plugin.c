/* Computes for MS milliseconds in the function NAME. It is built as a program, and as a library for
 * plugin-host.c. With WAITS, NAME sleeps instead. */

#include <time.h>

#ifndef MS
#define MS 300
#endif

static volatile unsigned long sink;

void
NAME (void)
{
#ifdef WAITS
  nanosleep (&(struct timespec){ .tv_nsec = MS * 1000000L }, NULL);
#else
  clock_t end = clock () + MS * (CLOCKS_PER_SEC / 1000);

  while (clock () < end)
    for (int i = 0; i < 300000; i++)
      sink++;
#endif
}

void
enter (void)
{
  NAME ();
}

int
main (void)
{
  enter ();
  return 0;
}
