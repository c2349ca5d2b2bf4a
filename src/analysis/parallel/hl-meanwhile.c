/* The path's samples are put in order, and each is a step that lasts from the end of the one
 * before. A long wait covers many steps, so it is noted only as a rate that starts and stops. */

#include "analysis/parallel/hl-meanwhile.h"

#include "base/hl-time-search.h"
#include "model/hl-metric.h"

typedef struct
{
  gint64 end_ns;
  HlId sample;
  double amount;
  double rate_change; /* for each nanosecond, from this step on */
} Step;

struct _HlMeanwhile
{
  const HlProfile *profile;
  GArray *steps;
};

#define STEP(self, index) (&g_array_index ((self)->steps, Step, index))

static int
compare_steps (gconstpointer left, gconstpointer right)
{
  const Step *a = left, *b = right;

  return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

HlMeanwhile *
hl_meanwhile_new (const HlProfile *profile)
{
  HlId critical = hl_profile_find_role (profile, HL_ROLE_CRITICAL_TIME);
  HlMeanwhile *self;

  if (critical == HL_NONE || !profile->sample_time_ns)
    return NULL;
  self = g_new (HlMeanwhile, 1);
  *self = (HlMeanwhile){ .profile = profile, .steps = g_array_new (FALSE, FALSE, sizeof (Step)) };
  for (HlId i = 0; i < profile->n_samples; i++)
    if (profile->sample_values[critical][i] > 0 && profile->sample_time_ns[i] != HL_UNKNOWN)
      g_array_append_vals (
          self->steps, &(Step){ .end_ns = hl_profile_get_sample_end_ns (profile, i), .sample = i },
          1);
  g_array_sort (self->steps, compare_steps);
  if (self->steps->len == 0)
    g_clear_pointer (&self, hl_meanwhile_free);
  return self;
}

void
hl_meanwhile_free (HlMeanwhile *self)
{
  g_array_unref (self->steps);
  g_free (self);
}

/* The last step also has all that comes after it. */
static guint
find_step (const HlMeanwhile *self, gint64 time_ns)
{
  guint n_earlier = hl_count_before (self->steps, Step, end_ns, time_ns);

  return MIN (n_earlier, self->steps->len - 1);
}

HlId
hl_meanwhile_find (const HlMeanwhile *self, gint64 time_ns)
{
  return self ? STEP (self, find_step (self, time_ns))->sample : HL_NONE;
}

void
hl_meanwhile_add (HlMeanwhile *self, HlId sample, gint64 amount)
{
  gint64 start_ns = self->profile->sample_time_ns[sample], end_ns;
  guint first, last;
  double rate;

  if (start_ns == HL_UNKNOWN)
    return;
  end_ns = hl_profile_get_sample_end_ns (self->profile, sample);
  first = find_step (self, start_ns);
  last = find_step (self, end_ns);
  if (first == last)
    {
      STEP (self, first)->amount += (double) amount;
      return;
    }
  rate = (double) amount / (double) (end_ns - start_ns);
  STEP (self, first)->amount += rate * (double) (STEP (self, first)->end_ns - start_ns);
  STEP (self, last)->amount += rate * (double) (end_ns - STEP (self, last - 1)->end_ns);
  STEP (self, first + 1)->rate_change += rate;
  STEP (self, last)->rate_change -= rate;
}

void
hl_meanwhile_drain (HlMeanwhile *self, HlMeanwhileFunc function, gpointer data)
{
  double rate = 0;

  for (guint i = 0; i < self->steps->len; i++)
    {
      Step *step = STEP (self, i);

      rate += step->rate_change;
      if (i > 0)
        step->amount += rate * (double) (step->end_ns - step[-1].end_ns);
      /* Less is what rounding leaves of a rate. */
      if (step->amount >= 1)
        function (step->sample, step->amount, data);
      step->amount = step->rate_change = 0;
    }
}
