/* Works before, inside and after the part that is to be recorded. An argument says how it then
 * ends: "stop", "abort", "_exit", or anything else for an exit status of 3. */

#include <hotline.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

static volatile unsigned sink;
static void *volatile block;

/* Most of the time is the function's own, which is all that gprof sees. */
#define DEFINE_WORK(name)                                                                          \
  static __attribute__ ((noinline)) void name (void)                                               \
  {                                                                                                \
    for (clock_t end = clock () + CLOCKS_PER_SEC / 10; clock () < end;)                            \
      for (int i = 0; i < 200000; i++)                                                             \
        sink += __LINE__;                                                                          \
    block = malloc (1000);                                                                         \
  }

DEFINE_WORK (before)
DEFINE_WORK (inside)
DEFINE_WORK (after)

static void
await_stop (void)
{
  FILE *stop = fopen ("stop", "w");

  fputs ("now", stop);
  fclose (stop);
  for (;;)
    pause ();
}

int
main (int argc, char **argv)
{
  const char *ending = argc > 1 ? argv[1] : "";

  before ();
  hotline_resume ();
  inside ();
  hotline_pause ();
  after ();
  puts ("done");

  if (strcmp (ending, "stop") == 0)
    await_stop ();
  if (strcmp (ending, "abort") == 0)
    abort ();
  if (strcmp (ending, "_exit") == 0)
    _exit (4);
  return *ending ? 3 : 0;
}
