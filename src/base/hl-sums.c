/* Each value is a double of its own, under the id as a pointer. */

#include "base/hl-sums.h"

GHashTable *
hl_sums_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

void
hl_sums_add (GHashTable *sums, HlId id, double cost)
{
  double *sum = g_hash_table_lookup (sums, GUINT_TO_POINTER (id));

  if (!sum)
    {
      sum = g_new0 (double, 1);
      g_hash_table_insert (sums, GUINT_TO_POINTER (id), sum);
    }
  *sum += cost;
}

double
hl_sums_take_greatest (GHashTable *sums, HlId *id)
{
  gpointer key, sum;
  GHashTableIter iter;
  double greatest = 0;

  *id = HL_NONE;
  g_hash_table_iter_init (&iter, sums);
  while (g_hash_table_iter_next (&iter, &key, &sum))
    if (*(double *) sum > greatest)
      {
        greatest = *(double *) sum;
        *id = GPOINTER_TO_UINT (key);
      }
  g_hash_table_remove (sums, GUINT_TO_POINTER (*id));
  return greatest;
}
