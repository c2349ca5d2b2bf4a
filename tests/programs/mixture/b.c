#define STEP step_for_b
#include "work.h"

int
work_in_b (void)
{
  STEP (SET == 2 ? 1000 : 200000);
  return SET;
}
