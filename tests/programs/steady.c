/* Computes in equal steps, and prints how long that took and how much of it was lost in gaps. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A step that takes this many times as long as the fastest was interrupted. */
#define GAP_FACTOR 3

static double
get_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

int
main (int argc, char **argv)
{
  double start = get_seconds (), last = start, fastest = 1, lost = 0;
  unsigned long state = 1;

  for (long n_steps = argc > 1 ? strtol (argv[1], NULL, 10) : 0; n_steps > 0; n_steps--)
    {
      double length;

      for (int i = 0; i < 1000; i++)
        state = state * 6364136223846793005 + 1;
      length = get_seconds () - last;
      last += length;
      if (length < fastest)
        fastest = length;
      if (length > GAP_FACTOR * fastest)
        lost += length - fastest;
    }
  printf ("%f %f\n", last - start, lost);
  return state == 0;
}
