/* With "sets", it prints the set of each file; with "alike", whether they are all the same. */

#include <stdio.h>
#include <string.h>

#include "work.h"

int
main (int argc, char **argv)
{
  int a = work_in_a ();
  int b = work_in_b ();

  if (argc > 1 && strcmp (argv[1], "sets") == 0)
    printf ("main %d, a %d, b %d\n", SET, a, b);
  else
    puts (argc == 1 || a == b ? "done" : "unlike");
  return 0;
}
