/* A slow program to try Hotline on. Can you make it faster, with the same output?
 * A hint: a number with any divisor has one no greater than its square root. */

#include <stdio.h>

static int
is_prime (int n)
{
  for (int divisor = 2; divisor < n; divisor++)
    if (n % divisor == 0)
      return 0;
  return n > 1;
}

static int
count_primes (int limit)
{
  int count = 0;

  for (int n = 2; n < limit; n++)
    count += is_prime (n);
  return count;
}

static int
count_twin_primes (int limit)
{
  int count = 0;

  for (int n = 3; n < limit; n += 2)
    count += is_prime (n) && is_prime (n + 2);
  return count;
}

static int
count_collatz_steps (long n)
{
  int steps = 0;

  for (; n != 1; steps++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

static int
find_longest_collatz (int limit)
{
  int longest = 0;

  for (int n = 1; n < limit; n++)
    {
      int steps = count_collatz_steps (n);

      if (steps > longest)
        longest = steps;
    }
  return longest;
}

int
main (void)
{
  printf ("Primes: %d\n", count_primes (70000));
  printf ("Twin primes: %d\n", count_twin_primes (45000));
  printf ("Longest Collatz chain: %d\n", find_longest_collatz (600000));
  return 0;
}
