/* Puts the stretches into groups, each named by its first member, and scales each group. */

#include "sampler/clock/hl-scales.h"

#include "sampler/hl-procfs.h"

#define FULL_NS (100 * HL_NS_PER_MS)
/* A thread that ran for less has too few samples for a scale of its own. */
#define SHORT_THREAD_NS (40 * HL_NS_PER_MS)
/* Chance alone seldom calls for a larger factor, nor does a busy machine. */
#define MAX_FACTOR 4.0

typedef struct
{
  gint64 ran_ns, sampled_ns;
} Sums;

gboolean
hl_stretch_is_full (const HlStretch *self)
{
  return self->ran_ns >= FULL_NS;
}

/* `pools` has the group of the short threads of each program. */
static HlId
find_group (const HlStretch *stretch, HlId id, GHashTable *pools)
{
  gpointer pool;

  if (stretch->ran_ns >= SHORT_THREAD_NS)
    return id;
  if (stretch->previous != HL_NONE)
    return stretch->previous;
  if (g_hash_table_lookup_extended (pools, stretch->program, NULL, &pool))
    return GPOINTER_TO_UINT (pool);
  g_hash_table_insert (pools, (gpointer) stretch->program, GUINT_TO_POINTER (id));
  return id;
}

HlScale *
hl_scales_compute (const HlStretch *stretches, guint n_stretches)
{
  g_autoptr (GHashTable) pools = g_hash_table_new (NULL, NULL);
  g_autofree HlId *groups = g_new (HlId, n_stretches);
  g_autofree Sums *sums = g_new0 (Sums, n_stretches);
  HlScale *scales = g_new0 (HlScale, n_stretches);

  for (HlId id = 0; id < n_stretches; id++)
    {
      groups[id] = find_group (&stretches[id], id, pools);
      sums[groups[id]].ran_ns += stretches[id].ran_ns;
      sums[groups[id]].sampled_ns += stretches[id].sampled_ns;
    }
  for (HlId id = 0; id < n_stretches; id++)
    {
      const Sums *group = &sums[groups[id]];
      double most_placed_ns = group->sampled_ns * MAX_FACTOR;

      if (group->ran_ns > most_placed_ns)
        scales[id] = (HlScale){
          .factor = MAX_FACTOR,
          .unplaced_ns = (gint64) (stretches[id].ran_ns * (1 - most_placed_ns / group->ran_ns)),
        };
      else if (group->ran_ns > 0)
        scales[id].factor = (double) group->ran_ns / group->sampled_ns;
    }
  return scales;
}
