/* Two functions with identical code, and one function with several names. */

#ifndef LINKAGE
#define LINKAGE
#endif

volatile unsigned long sink;

static inline __attribute__ ((always_inline)) void
churn (long n)
{
  for (long i = 0; i < n; i++)
    sink = sink * 5 + 1;
}

LINKAGE __attribute__ ((noinline)) void
left (long n)
{
  churn (n);
}

LINKAGE __attribute__ ((noinline)) void
right (long n)
{
  churn (n);
}

__attribute__ ((noinline)) void
single (long n)
{
  sink = sink / n;
}

void __own_single (long n) __attribute__ ((alias ("single")));
void _single (long n) __attribute__ ((alias ("single")));
void old_name (long n) __attribute__ ((weak, alias ("single")));

int
main (int argc, char **argv)
{
  if (argc > 5)
    left (argc);
  right (argc + 1);
  single (argc);
  return 0;
}
