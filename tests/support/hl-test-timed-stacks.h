/* Profiles of Python as the sampler makes them, with times that a test chooses. */

#pragma once

#include "support/hl-test.h"

G_BEGIN_DECLS

/* Sample i starts at i times this, and lasts as long. */
#define HL_TEST_STEP_NS 1000

typedef struct
{
  /* Frames from the root, split by semicolons. "name:LINE" is Python, from a package if the name
   * starts with "lib." and otherwise from main.py in the test's folder. A bare name is native. */
  const char *stack;
  gint64 wall;
  gint64 cpu;
  gint64 gil;   /* the metric is there only if some sample has any */
  guint thread; /* its number is 100 more */
} HlTestTimedStack;

HlProfile *hl_test_timed_stacks_new (const HlTestTimedStack *samples, guint n_samples);
/* Writes that profile to the test's folder, and a main.py whose line N is "lineN()". */
void
hl_test_timed_stacks_write_run (const char *name, const HlTestTimedStack *samples, guint n_samples);

G_END_DECLS
