#include "analysis/hl-query.h"

HlQuery *
hl_query_new (void)
{
  return g_new0 (HlQuery, 1);
}

HlQuery *
hl_query_copy (const HlQuery *self)
{
  HlQuery *copy = hl_query_new ();

  copy->metric = g_strdup (self->metric);
  return copy;
}

void
hl_query_free (HlQuery *self)
{
  g_free (self->metric);
  g_free (self);
}

gboolean
hl_query_equal (const HlQuery *a, const HlQuery *b)
{
  return g_strcmp0 (a->metric, b->metric) == 0;
}

void
hl_query_fit (HlQuery *self, const HlProfile *profile)
{
  if (self->metric && hl_profile_find_metric (profile, self->metric) == HL_NONE)
    g_clear_pointer (&self->metric, g_free);
}
