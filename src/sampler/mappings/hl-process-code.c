/* Decides when /proc/PID/maps is worth reading again. */

#include "sampler/mappings/hl-process-code.h"

#include "sampler/hl-procfs.h"

/* A library may take the place of another unnoticed, so the mappings are read again this often. */
#define MAPS_LIFE_NS (20 * HL_NS_PER_MS)
/* Reading mappings takes at most one part in this many of the time. */
#define MAPS_SHARE 20
/* A reading may be slow only because the sampler lost its core, so the estimate of its cost may
 * only double, plus this much. */
#define MAPS_COST_STEP_NS 20000

struct _HlProcessCode
{
  int pid;
  HlMappings *mappings;
  gint64 read_ns, cost_ns;
};

HlProcessCode *
hl_process_code_new (int pid)
{
  HlProcessCode *self = g_new0 (HlProcessCode, 1);

  self->pid = pid;
  return self;
}

void
hl_process_code_free (HlProcessCode *self)
{
  g_clear_pointer (&self->mappings, hl_mappings_unref);
  g_free (self);
}

HlMappings *
hl_process_code_get_mappings (HlProcessCode *self)
{
  return self->mappings;
}

static gboolean
read_mappings (HlProcessCode *self, int tid)
{
  gint64 start_ns = hl_get_time_ns ();
  HlMappings *mappings = hl_mappings_read (self->pid, tid, self->mappings);

  self->read_ns = hl_get_time_ns ();
  self->cost_ns = MIN (self->read_ns - start_ns, 2 * self->cost_ns + MAPS_COST_STEP_NS);
  if (!mappings)
    return FALSE;
  g_clear_pointer (&self->mappings, hl_mappings_unref);
  self->mappings = mappings;
  return TRUE;
}

void
hl_process_code_cover (HlProcessCode *self, int tid, HlImageSet *images, guint64 address)
{
  guint64 place;

  if (!self->mappings
      || !hl_address_space_find (hl_mappings_get_space (self->mappings, images), address, &place))
    read_mappings (self, tid);
}

gboolean
hl_process_code_refresh (HlProcessCode *self, int tid, gboolean is_in_doubt)
{
  gint64 life_ns = MAX (self->cost_ns * MAPS_SHARE, is_in_doubt ? 0 : MAPS_LIFE_NS);

  return hl_get_time_ns () - self->read_ns >= life_ns && read_mappings (self, tid);
}
