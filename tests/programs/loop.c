/* Usage: loop N
 * Adds N times, or for ever if N is 0. support/hl-test-host.h says what the tests expect of it. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile double sum;

__attribute__ ((noinline)) static void
work (long n)
{
  for (long i = 0; i < n; i++)
    sum += 1;
}

static void
say_working (void)
{
  char name[32];
  FILE *file;

  snprintf (name, sizeof name, "working.%d", getpid ());
  file = fopen (name, "w");
  if (!file)
    exit (1);
  fprintf (file, "%d\n", getpid ());
  fclose (file);
}

int
main (int argc, char **argv)
{
  long n = argc > 1 ? strtol (argv[1], NULL, 10) : 0;

  puts ("ready");
  fflush (stdout);
  work (n ? n : 30000000);
  if (n == 0)
    {
      say_working ();
      /* It must not outlive a test that has failed by long. */
      alarm (200);
      for (;;)
        work (1000000);
    }
  puts ("done");
  return 0;
}
