/* Halves the range, and steps around commits that give no verdict. */

#include "run/bisect/hl-bisect-search.h"

/* One wrong step loses the culprit for good. So a commit goes to the side that it is nearer to only
 * if its interval rules out the other. */
HlStepVerdict
hl_step_judge (const HlChange *change, double slowdown)
{
  double whole = slowdown * change->before;

  if (hl_change_is_void (change))
    return HL_STEP_SKIPPED;
  if (change->after - change->before < whole / 2)
    return change->high < whole ? HL_STEP_GOOD : HL_STEP_UNDECIDED;
  return change->low > 0 ? HL_STEP_BAD : HL_STEP_UNDECIDED;
}

const char *
hl_step_verdict_to_string (HlStepVerdict verdict)
{
  static const char *const names[] = {
    [HL_STEP_GOOD] = "good",
    [HL_STEP_BAD] = "bad",
    [HL_STEP_UNDECIDED] = "undecided",
    [HL_STEP_SKIPPED] = "skipped",
  };

  g_return_val_if_fail (verdict < G_N_ELEMENTS (names), NULL);

  return names[verdict];
}

HlBisectSearch
hl_bisect_search_start (guint n_commits)
{
  g_return_val_if_fail (n_commits >= 2, (HlBisectSearch){ 0 });

  return (HlBisectSearch){ .bad = n_commits - 1, .was_tried = g_new0 (gboolean, n_commits) };
}

void
hl_bisect_search_clear (HlBisectSearch *self)
{
  g_clear_pointer (&self->was_tried, g_free);
}

/* A build that breaks tends to stay broken for some commits. The middle of the longest untried
 * stretch is as far from the known ones as can be. */
guint
hl_bisect_search_choose (const HlBisectSearch *self)
{
  guint choice = HL_NONE, longest = 0, length = 0;

  for (guint place = self->good + 1; place < self->bad; place++)
    {
      length = self->was_tried[place] ? 0 : length + 1;
      if (length > longest)
        {
          longest = length;
          choice = place - length / 2;
        }
    }
  return choice;
}

void
hl_bisect_search_note (HlBisectSearch *self, guint place, HlStepVerdict verdict)
{
  g_return_if_fail (place > self->good && place < self->bad);

  self->was_tried[place] = TRUE;
  if (verdict == HL_STEP_GOOD)
    self->good = place;
  else if (verdict == HL_STEP_BAD)
    self->bad = place;
}
