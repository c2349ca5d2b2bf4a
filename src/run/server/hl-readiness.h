/* Judges when a server that has just been started is ready for its load, by watching it from
 * outside. docs/servers.md gives the rules. */

#pragma once

#include "run/server/hl-process-tree.h"

G_BEGIN_DECLS

/* How a server's processes stand, taken together. */
typedef struct
{
  gint64 time_us;
  gint64 processor_ns;
  gint64 n_faults;
  gboolean is_working;  /* one of them runs, or waits for a core or the disk */
  gboolean is_sleeping; /* one of them waits for a time to pass, and so will go on by itself */
  gboolean is_listening;
} HlServerGlance;

/* It starts as zeros. */
typedef struct
{
  gboolean has_begun;
  HlServerGlance last;

  /* Since when each of these has held without a break. */
  gint64 started_us;
  gint64 listening_us;
  gint64 idle_us;
  gint64 blocked_us; /* idle, and not sleeping */
  gint64 settled_us; /* it has touched no new memory */
} HlReadiness;

/* `processes` is an array of HlProcessStat. */
HlServerGlance hl_server_glance (const GArray *processes);
/* Takes in the next glance, and returns whether the server is ready. */
gboolean hl_readiness_update (HlReadiness *self, const HlServerGlance *glance);

G_END_DECLS
