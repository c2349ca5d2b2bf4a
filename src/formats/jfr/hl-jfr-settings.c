/* A setting is a jdk.ActiveSetting event: the id of a type of event, a name, and a value. The JDK
 * and async-profiler use different names. */

#include "formats/jfr/hl-jfr-settings.h"

/* What async-profiler uses when its interval is given as 0. */
#define DEFAULT_INTERVAL_NS 10000000
#define MAX_PERIOD_NS 1e12

/* The settings of one type of event. */
typedef struct
{
  gboolean is_enabled;
  gint64 period_ns;
} Sampling;

typedef struct
{
  gboolean has_any;
  Sampling java;
  Sampling native;
  const char *async_event; /* what async-profiler sampled; NULL for the JDK */
  gint64 async_interval;
  gboolean has_wall_clock;
} Stated;

/* As in "20 ms". Returns 0 for anything else, such as "everyChunk". */
static gint64
parse_period_ns (const char *text)
{
  static const struct
  {
    const char *name;
    double ns;
  } units[] = { { "", 1 }, { "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 } };
  char *unit;
  double count = g_ascii_strtoull (text, &unit, 10);

  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_str_equal (unit + strspn (unit, " "), units[i].name))
      return (gint64) MIN (count * units[i].ns, MAX_PERIOD_NS);
  return 0;
}

static void
read_sampling (Sampling *sampling, const char *name, const char *value)
{
  gint64 period_ns = parse_period_ns (value);

  if (g_str_equal (name, "enabled"))
    sampling->is_enabled |= g_str_equal (value, "true");
  /* The JDK's sampler counts in whole milliseconds. */
  else if (g_str_equal (name, "period") && period_ns > 0)
    sampling->period_ns = MAX (period_ns / 1000000, 1) * 1000000;
}

static void
read_setting (Stated *stated, const HlJfrObject *event)
{
  const HlJfrType *subject =
      hl_jfr_metadata_get_type (event->chunk->metadata, hl_jfr_get_number (event, "id"));
  const char *name = hl_jfr_get_string (event, "name");
  const char *value = hl_jfr_get_string (event, "value");

  if (!subject)
    return;
  stated->has_any = TRUE;
  if (g_str_equal (subject->name, "jdk.ExecutionSample"))
    {
      read_sampling (&stated->java, name, value);
      if (g_str_equal (name, "interval"))
        stated->async_interval = parse_period_ns (value);
      stated->has_wall_clock |= g_str_equal (name, "wall");
    }
  else if (g_str_equal (subject->name, "jdk.NativeMethodSample"))
    read_sampling (&stated->native, name, value);
  else if (g_str_equal (subject->name, "jdk.ActiveRecording") && g_str_equal (name, "event"))
    stated->async_event = value;
}

static void
apply (HlJfrSettings *self, const Stated *stated)
{
  /* The interval of any other event, such as "cache-misses", is no time. */
  static const char *const clocks[] = { "cpu", "cpu-clock", "ctimer", "itimer", NULL };

  self->java_period_ns = stated->java.is_enabled ? stated->java.period_ns : 0;
  self->native_period_ns = stated->native.is_enabled ? stated->native.period_ns : 0;
  self->is_async_profiler = stated->async_event != NULL;
  self->has_wall_clock = stated->has_wall_clock;
  if (stated->async_event && g_strv_contains (clocks, stated->async_event))
    self->java_period_ns = stated->async_interval ? stated->async_interval : DEFAULT_INTERVAL_NS;
}

static void
read_process (HlJfrSettings *self, const HlJfrObject *event)
{
  gint64 pid = hl_jfr_get_number (event, "pid");
  const char *arguments = hl_jfr_get_string (event, "javaArguments");

  if (pid > 0)
    self->pid = pid;
  if (*arguments && !self->command)
    self->command = g_strconcat ("java ", arguments, NULL);
}

void
hl_jfr_settings_read (HlJfrSettings *self, HlJfrChunk *chunk)
{
  const HlJfrMetadata *metadata = chunk->metadata;
  const HlJfrType *setting = hl_jfr_metadata_find_type (metadata, "jdk.ActiveSetting");
  const HlJfrType *process = hl_jfr_metadata_find_type (metadata, "jdk.JVMInformation");
  const HlJfrType *cpu = hl_jfr_metadata_find_type (metadata, "jdk.CPUTimeSample");
  const HlJfrType *allocation = hl_jfr_metadata_find_type (metadata, "jdk.ObjectAllocationSample");
  HlJfrCursor records = chunk->records, body;
  Stated stated = { 0 };
  const HlJfrType *type;
  HlJfrObject event;

  self->has_cpu_samples = FALSE;
  self->has_allocation_samples = FALSE;
  while ((type = hl_jfr_chunk_next_event (chunk, &records, &body)))
    {
      self->has_cpu_samples |= type == cpu;
      self->has_allocation_samples |= type == allocation;
      if (type == setting && hl_jfr_chunk_read_event (chunk, type, body, &event))
        read_setting (&stated, &event);
      if (type == process && hl_jfr_chunk_read_event (chunk, type, body, &event))
        read_process (self, &event);
    }
  if (stated.has_any)
    apply (self, &stated);
}
