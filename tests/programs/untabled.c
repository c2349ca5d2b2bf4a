/* Spends its time in functions with frames of several kinds, and in the C library. It is built
 * without unwind tables or frame pointers. */

#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__ ((noinline))

static volatile unsigned sink;

static APART void
spin (unsigned n)
{
  for (unsigned i = 0; i < n; i++)
    sink += i;
}

static APART void
format (unsigned n)
{
  char text[300];

  for (unsigned i = 0; i < n; i++)
    sink += snprintf (text, sizeof text, "%u %g", i, i / 7.0);
  if (sink == 1)
    abort ();
}

static APART void
grow_frame (unsigned n)
{
  char *room = alloca (n);

  memset (room, (int) sink, n);
  spin (1000 * n);
  format (n);
  sink += room[sink % n];
}

static APART void
doze (void)
{
  sink += usleep (100000);
}

int
main (void)
{
  for (unsigned i = 0; clock () < CLOCKS_PER_SEC / 2; i++)
    grow_frame (1000 + i % 100);
  doze ();
  return 0;
}
