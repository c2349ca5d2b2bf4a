/* A listening socket is the sure sign, so a server without one is given much longer to open one. */

#include "run/server/hl-readiness.h"

#include "run/server/hl-sockets.h"

/* A server may listen first, and only then read its data or start its workers. */
#define IDLE_WHILE_LISTENING_US (G_USEC_PER_SEC / 5)
#define LONGEST_LISTENING_US (10 * G_USEC_PER_SEC)
/* For a server that gets its work in another way, as through a FIFO or shared memory. */
#define BLOCKED_US (3 * G_USEC_PER_SEC)
#define SETTLED_US (10 * G_USEC_PER_SEC)
#define LONGEST_START_US (120 * G_USEC_PER_SEC)

/* An idle server still has its timers, which take less than this share of a core. */
#define IDLE_SHARE 0.25

HlServerGlance
hl_server_glance (const GArray *processes)
{
  HlServerGlance glance = { .time_us = g_get_monotonic_time () };
  g_autoptr (HlSockets) sockets = hl_sockets_read ();

  g_return_val_if_fail (processes != NULL, glance);

  for (guint i = 0; i < processes->len; i++)
    {
      const HlProcessStat *stat = &g_array_index (processes, HlProcessStat, i);
      g_autofree char *blocked_in = hl_process_read_file (stat->pid, "wchan", NULL);

      glance.processor_ns += stat->user_ns + stat->system_ns;
      glance.n_faults += stat->n_faults;
      glance.is_working |= stat->state == 'R' || stat->state == 'D';
      glance.is_sleeping |= blocked_in && strstr (blocked_in, "nanosleep");
      glance.is_listening |= hl_sockets_find (sockets, stat->pid, NULL);
    }
  return glance;
}

gboolean
hl_readiness_update (HlReadiness *self, const HlServerGlance *glance)
{
  g_return_val_if_fail (self != NULL && glance != NULL, FALSE);

  gint64 now_us = glance->time_us;
  gboolean is_first = !self->has_begun;
  gboolean is_busy = is_first || glance->is_working
                     || glance->processor_ns - self->last.processor_ns
                            > IDLE_SHARE * 1e3 * (now_us - self->last.time_us);

  if (is_first)
    self->started_us = now_us;
  if (!glance->is_listening || !self->last.is_listening)
    self->listening_us = now_us;
  if (is_busy)
    self->idle_us = now_us;
  if (is_busy || glance->is_sleeping)
    self->blocked_us = now_us;
  if (is_first || glance->n_faults != self->last.n_faults)
    self->settled_us = now_us;
  self->has_begun = TRUE;
  self->last = *glance;

  if (glance->is_listening)
    return now_us - MAX (self->idle_us, self->listening_us) >= IDLE_WHILE_LISTENING_US
           || now_us - self->listening_us >= LONGEST_LISTENING_US;
  return now_us - self->blocked_us >= BLOCKED_US || now_us - self->settled_us >= SETTLED_US
         || now_us - self->started_us >= LONGEST_START_US;
}
