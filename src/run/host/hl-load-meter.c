/* Reads the busy time of the allowed cores from /proc/stat, before and after an execution. */

#include "run/host/hl-load-meter.h"

#include <sched.h>
#include <unistd.h>

/* The columns of a core's line in /proc/stat. What a hypervisor takes away is other work too. */
enum
{
  COLUMN_NAME,
  COLUMN_USER,
  COLUMN_NICE,
  COLUMN_SYSTEM,
  COLUMN_IDLE,
  COLUMN_IO_WAIT,
  COLUMN_INTERRUPTS,
  COLUMN_SOFT_INTERRUPTS,
  COLUMN_STOLEN,
  N_COLUMNS,
};

static gint64
count_busy_ticks (GStrv columns)
{
  gint64 n_ticks = 0;

  for (guint i = COLUMN_USER; i < N_COLUMNS; i++)
    if (i != COLUMN_IDLE && i != COLUMN_IO_WAIT)
      n_ticks += g_ascii_strtoll (columns[i], NULL, 10);
  return n_ticks;
}

static gboolean
names_allowed_core (const char *name, const cpu_set_t *allowed)
{
  guint64 core;

  return g_str_has_prefix (name, "cpu")
         && g_ascii_string_to_unsigned (name + strlen ("cpu"), 10, 0, CPU_SETSIZE - 1, &core, NULL)
         && CPU_ISSET (core, allowed);
}

HlLoadMeter
hl_load_meter_start (void)
{
  HlLoadMeter meter = { .busy_ns = HL_UNKNOWN };
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  gint64 n_ticks = 0;
  cpu_set_t allowed;

  if (sched_getaffinity (0, sizeof allowed, &allowed) != 0
      || !g_file_get_contents ("/proc/stat", &text, NULL, NULL))
    return meter;
  lines = g_strsplit (text, "\n", -1);
  for (GStrv line = lines; *line; line++)
    {
      g_auto (GStrv) columns = g_strsplit (*line, " ", N_COLUMNS + 1);

      if (g_strv_length (columns) >= N_COLUMNS
          && names_allowed_core (columns[COLUMN_NAME], &allowed))
        {
          n_ticks += count_busy_ticks (columns);
          meter.n_cores++;
        }
    }
  /* Some sandboxes fill the file with zeros. */
  if (n_ticks > 0)
    meter.busy_ns = n_ticks * (1000000000 / sysconf (_SC_CLK_TCK));
  return meter;
}

void
hl_load_meter_finish (const HlLoadMeter *self, HlRepeat *execution)
{
  g_return_if_fail (self != NULL && execution != NULL);

  HlLoadMeter now = hl_load_meter_start ();

  execution->others_ns = HL_UNKNOWN;
  execution->n_cores = HL_UNKNOWN;
  if (self->busy_ns == HL_UNKNOWN || now.busy_ns == HL_UNKNOWN || now.n_cores != self->n_cores)
    return;
  execution->others_ns = now.busy_ns - self->busy_ns - execution->user_ns - execution->system_ns;
  execution->n_cores = now.n_cores;
}
