#define STEP step_for_a
#include "work.h"

int
work_in_a (void)
{
  STEP (SET == 1 ? 1000 : 400000);
  return SET;
}
