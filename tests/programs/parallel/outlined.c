/* OpenMP's directives in several places. It is valid as C and as C++. */

#include <time.h>

static volatile unsigned long sink;

static inline __attribute__ ((always_inline)) void
churn (long n)
{
  for (long i = 0; i < n; i++)
    sink = sink * 5 + 1;
}

static inline __attribute__ ((always_inline)) void
prepare (long n)
{
#pragma omp parallel /* in an inlined function */
  churn (n + 1);
}

static __attribute__ ((noinline)) void
solve (long n)
{
#pragma omp parallel for /* first */
  for (long i = 0; i < n; i++)
    churn (i);

#pragma omp parallel /* second */
  {
#pragma omp parallel /* nested */
    churn (n + 2);
#pragma omp task /* deferred */
    churn (n + 3);
  }
}

int
main (int argc, char **argv)
{
  prepare (argc);
  while (clock () < CLOCKS_PER_SEC / 3)
    solve (2000L * argc);
  return 0;
}
