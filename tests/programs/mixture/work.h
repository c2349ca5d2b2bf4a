/* A program whose file a.c does least with -DSET=1, and b.c with -DSET=2. Their work is done in
 * this header, and so is not known by their names. Each returns the set that it was compiled with.
 */

#pragma once

#ifndef SET
#define SET 0
#endif

int work_in_a (void);
int work_in_b (void);

#ifdef STEP
static void
STEP (int n_steps)
{
  for (volatile int i = 0; i < n_steps; i++)
    ;
}
#endif
