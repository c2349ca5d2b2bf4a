/* Spends its time in known places: in itself, in a child, and asleep. */

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

static inline __attribute__ ((always_inline)) void
stir (unsigned long rounds)
{
  for (unsigned long i = 0; i < rounds; i++)
    sink += i;
}

static __attribute__ ((noinline)) void
in_parent (void)
{
  while (clock () < CLOCKS_PER_SEC / 10)
    stir (1000000); /* the inlined call */
}

static __attribute__ ((noinline)) void
in_child (void)
{
  while (clock () < CLOCKS_PER_SEC / 20)
    stir (1000000);
}

int
main (void)
{
  if (fork () == 0)
    {
      in_child ();
      return 0;
    }
  in_parent ();
  wait (NULL);
  usleep (50000);
  return 0;
}
