/* Functions of known growth in the size that is the first argument. -DSLOPPY changes the output. */

#include <stdio.h>
#include <stdlib.h>

static volatile unsigned long sum;

static __attribute__ ((noinline)) void
visit (long i)
{
  sum += i;
}

static __attribute__ ((noinline)) void
linear (long n)
{
  for (long i = 0; i < n; i++)
    visit (i);
}

static __attribute__ ((noinline)) void
n_log_n (long n)
{
  for (long i = 0; i < n; i++)
    for (long rest = n; rest > 1; rest /= 2)
      sum += rest;
}

static __attribute__ ((noinline)) void
quadratic (long n)
{
  for (long i = 0; i < n; i++)
    for (long j = 0; j < i; j++)
      sum += j;
}

static void
inlinable (long n)
{
  for (long i = 0; i < n; i++)
    sum += 3;
}

int
main (int argc, char **argv)
{
  long n = argc > 1 ? strtol (argv[1], NULL, 10) : 1000;

  linear (n);
  n_log_n (n);
  inlinable (n);
#ifdef SLOPPY
  n /= 2;
#endif
  quadratic (n);
  printf ("%lu\n", sum);
  return 0;
}
