/* Makes a known number of calls: direct, recursive, in a cycle and through a pointer. Its argument
 * is the length of the hot loop. */

#include <stdlib.h>

static volatile unsigned sink;
static int length;

static void pong (int depth);

static void
spin (void)
{
  for (int i = 0; i < length; i++)
    sink = sink * 31 + sink / 7 + sink % 13; /* the hot line */
}

static void
ping (int depth)
{
  spin ();
  if (depth > 0)
    pong (depth - 1);
}

static void
pong (int depth)
{
  ping (depth);
}

static int
count_down (int n)
{
  return n > 0 ? 1 + count_down (n - 1) : 0;
}

static void
often (void)
{
  for (int i = 0; i < 6; i++)
    spin (); /* six calls */
}

int
main (int argc, char **argv)
{
  void (*volatile indirect) (void) = often;

  length = argc > 1 ? atoi (argv[1]) : 0;
  ping (3);
  indirect ();
  return count_down (9) != 9;
}
