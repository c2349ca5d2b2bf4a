/* Each kind of sample has a metric that only counts it, and so agrees with "jfr summary". The
 * metric "time" joins what shows a program at work: samples of Java code, those of native methods
 * that do not wait, and the pauses of the garbage collector. */

#include "formats/jfr/hl-jfr-events.h"

#include <glib/gi18n.h>

#include "formats/jfr/hl-jfr-settings.h"
#include "formats/jfr/hl-jfr-stacks.h"

/* In each period, the JDK samples no more threads that run Java code than this. */
#define THREADS_PER_ROUND 5
#define LEAST_NOTED_SHARE 0.1

typedef enum
{
  METRIC_TIME,
  METRIC_JAVA_SAMPLES,
  METRIC_CPU_SAMPLES,
  METRIC_WALL_SAMPLES,
  METRIC_NATIVE_SAMPLES,
  METRIC_ALLOCATED,
  METRIC_BLOCKED,
  METRIC_TIME_SAMPLES,
  METRIC_ALLOCATION_SAMPLES,
  N_METRICS
} Metric;

/* The first that a profile has is its default. */
static const HlMetric metrics[N_METRICS] = {
  [METRIC_TIME] = { "time", N_ ("Time at work, estimated from samples"), HL_UNIT_NANOSECONDS },
  [METRIC_JAVA_SAMPLES] = { "samples", N_ ("Execution samples"), HL_UNIT_COUNT },
  [METRIC_CPU_SAMPLES] = { "samples:cpu", N_ ("Samples of processor time"), HL_UNIT_COUNT },
  [METRIC_WALL_SAMPLES] = { "samples:wall", N_ ("Samples of elapsed time"), HL_UNIT_COUNT },
  [METRIC_NATIVE_SAMPLES] = { "samples:native",
                              N_ ("Samples of native methods, running or waiting"), HL_UNIT_COUNT },
  [METRIC_ALLOCATED] = { "allocated", N_ ("Memory allocated, estimated from samples"),
                         HL_UNIT_BYTES },
  [METRIC_BLOCKED] = { "blocked", N_ ("Long waits of all threads, for locks or in sleep"),
                       HL_UNIT_NANOSECONDS },
  [METRIC_TIME_SAMPLES] = { "samples:time", NULL, HL_UNIT_COUNT },
  [METRIC_ALLOCATION_SAMPLES] = { "samples:allocated", NULL, HL_UNIT_COUNT },
};

struct _HlJfrEvents
{
  HlBuilder *builder;
  HlJavaSources *sources;
  HlJfrSettings settings;
  HlJfrStacks *stacks;        /* of the chunk that is being read */
  HlId metric_ids[N_METRICS]; /* HL_NONE until one has a value */

  /* When the recorder had started, and when it stopped. */
  gint64 start_ns;
  gint64 end_ns;
  guint n_chunks;

  gint64 n_java_samples;
  gint64 n_untimed_samples; /* whose period is not known */
  gint64 n_lost_samples;
  gint64 n_in_full_rounds;
  guint n_in_round;
  gint64 last_sample_ns;
};

/* An event, and what is known of the sample that it becomes. */
typedef struct
{
  const HlJfrObject *object;
  HlJfrStack stack;
  gint64 time_ns;
  gint64 length_ns;
  gint64 values[N_METRICS];
} Event;

HlJfrEvents *
hl_jfr_events_new (HlLoadContext *context)
{
  const char *beside[] = { context->folder, NULL };
  const char *const *folders = context->options->source_folders;
  HlJfrEvents *self = g_new0 (HlJfrEvents, 1);

  self->builder = context->builder;
  self->sources = hl_java_sources_new (folders ? folders : beside, context->cancellable);
  self->settings.pid = HL_UNKNOWN;
  for (guint i = 0; i < N_METRICS; i++)
    self->metric_ids[i] = HL_NONE;
  return self;
}

void
hl_jfr_events_free (HlJfrEvents *self)
{
  hl_java_sources_free (self->sources);
  g_free (self->settings.command);
  g_free (self);
}

/* The kinds of event */

/* The recorder's own work is none of the program's. */
static void
add_time (Event *event, gint64 period_ns)
{
  if (event->stack.is_recorders || period_ns <= 0)
    return;
  event->values[METRIC_TIME] = period_ns;
  event->values[METRIC_TIME_SAMPLES] = 1;
}

/* The samples of one round follow each other closely. */
static void
count_in_round (HlJfrEvents *self, gint64 time_ns)
{
  gboolean is_same_round = ABS (time_ns - self->last_sample_ns) < self->settings.java_period_ns / 2;

  self->n_in_round = is_same_round ? self->n_in_round + 1 : 1;
  self->last_sample_ns = time_ns;
  if (self->n_in_round == THREADS_PER_ROUND)
    self->n_in_full_rounds += THREADS_PER_ROUND;
}

static void
read_java_sample (HlJfrEvents *self, Event *event)
{
  const HlJfrSettings *settings = &self->settings;

  event->values[METRIC_JAVA_SAMPLES] = 1;
  self->n_java_samples++;
  if (settings->has_cpu_samples)
    return;
  /* Where async-profiler mixes two clocks, only the samples of elapsed time have a state. */
  if (settings->has_wall_clock
      && !g_str_equal (hl_jfr_get_string (event->object, "state"), "STATE_DEFAULT"))
    return;
  add_time (event, settings->java_period_ns);
  self->n_untimed_samples += settings->java_period_ns == 0;
  if (!settings->is_async_profiler)
    count_in_round (self, event->time_ns);
}

static void
read_native_sample (HlJfrEvents *self, Event *event)
{
  const HlJfrSettings *settings = &self->settings;

  event->values[METRIC_NATIVE_SAMPLES] = 1;
  if (settings->java_period_ns > 0 && !settings->has_cpu_samples && !event->stack.seems_to_wait)
    add_time (event, settings->native_period_ns);
}

static void
read_cpu_sample (HlJfrEvents *self, Event *event)
{
  event->values[METRIC_CPU_SAMPLES] = 1;
  add_time (event, hl_jfr_get_duration_ns (event->object, "samplingPeriod"));
}

static void
read_lost_samples (HlJfrEvents *self, Event *event)
{
  gint64 n_lost = hl_jfr_get_number (event->object, "lostSamples");

  self->n_lost_samples += CLAMP (n_lost, 0, G_MAXINT32);
}

static void
read_wall_sample (HlJfrEvents *self, Event *event)
{
  event->values[METRIC_WALL_SAMPLES] = hl_jfr_get_number (event->object, "samples");
}

static void
read_pause (HlJfrEvents *self, Event *event)
{
  HlId location;

  /* Without the time of anything else, the collector would seem to take it all. */
  if (self->settings.java_period_ns == 0 && !self->settings.has_cpu_samples)
    return;
  if (event->time_ns < self->start_ns)
    return;
  location = hl_builder_intern_placeholder (self->builder, HL_GARBAGE_COLLECTOR);
  event->stack.id = hl_builder_intern_stack (self->builder, HL_NONE, location);
  event->length_ns = hl_jfr_get_duration_ns (event->object, "duration");
  event->values[METRIC_TIME] = event->length_ns;
}

static void
read_wait (HlJfrEvents *self, Event *event)
{
  gint64 duration_ns = hl_jfr_get_duration_ns (event->object, "duration");
  /* It may have begun long before the recording. */
  gint64 early_ns = CLAMP (self->start_ns - event->time_ns, 0, duration_ns);

  if (event->stack.is_recorders || event->stack.is_missing)
    return;
  event->time_ns += early_ns;
  event->length_ns = duration_ns - early_ns;
  event->values[METRIC_BLOCKED] = event->length_ns;
}

static void
add_allocation (Event *event, const char *field)
{
  event->values[METRIC_ALLOCATED] = hl_jfr_get_number (event->object, field);
  event->values[METRIC_ALLOCATION_SAMPLES] = 1;
}

static void
read_allocation_sample (HlJfrEvents *self, Event *event)
{
  add_allocation (event, "weight");
}

/* The object that did not fit into a thread's buffer stands for all in the next one. This event and
 * the following tell of the same memory as jdk.ObjectAllocationSample does. */
static void
read_new_buffer (HlJfrEvents *self, Event *event)
{
  if (!self->settings.has_allocation_samples)
    add_allocation (event, "tlabSize");
}

static void
read_large_allocation (HlJfrEvents *self, Event *event)
{
  if (!self->settings.has_allocation_samples)
    add_allocation (event, "allocationSize");
}

typedef struct
{
  const char *name;
  void (*read) (HlJfrEvents *self, Event *event);
  gboolean has_stack;
  const char *leaf; /* an artificial function that says what the thread did there; nullable */
} EventKind;

static const EventKind event_kinds[] = {
  { "jdk.ExecutionSample", read_java_sample, TRUE },
  { "jdk.NativeMethodSample", read_native_sample, TRUE },
  { "jdk.CPUTimeSample", read_cpu_sample, TRUE },
  { "jdk.CPUTimeSamplesLost", read_lost_samples, FALSE },
  { "profiler.WallClockSample", read_wall_sample, TRUE },
  { "jdk.GCPhasePause", read_pause, FALSE },
  { "jdk.JavaMonitorEnter", read_wait, TRUE, "(waiting for a monitor)" },
  { "jdk.JavaMonitorWait", read_wait, TRUE, "(waiting to be notified)" },
  { "jdk.ThreadPark", read_wait, TRUE, "(parked)" },
  { "jdk.ThreadSleep", read_wait, TRUE, "(sleeping)" },
  { "jdk.ObjectAllocationSample", read_allocation_sample, TRUE },
  { "jdk.ObjectAllocationInNewTLAB", read_new_buffer, TRUE },
  { "jdk.ObjectAllocationOutsideTLAB", read_large_allocation, TRUE },
};

/* From events to samples */

static HlId
read_thread (HlJfrEvents *self, HlJfrChunk *chunk, const HlJfrConstant *constant)
{
  HlThread thread = { .pid = self->settings.pid };
  HlJfrObject object;

  hl_jfr_chunk_read_constant (chunk, constant, &object);
  thread.tid = hl_jfr_get_number (&object, "osThreadId");
  thread.name = hl_jfr_get_string (&object, "javaName");
  if (!*thread.name)
    thread.name = hl_jfr_get_string (&object, "osName");
  /* There may be millions of virtual threads, and they have no numbers of the system's. */
  if (hl_jfr_get_number (&object, "virtual"))
    thread.name = "(virtual threads)";
  if (thread.tid <= 0)
    thread.pid = thread.tid = HL_UNKNOWN;
  return hl_builder_intern_thread (self->builder, &thread);
}

static HlId
intern_thread (HlJfrEvents *self, const HlJfrObject *event)
{
  HlJfrConstant *constant = hl_jfr_get_constant (event, "sampledThread");

  if (!constant)
    constant = hl_jfr_get_constant (event, "eventThread");
  if (!constant || !g_str_equal (constant->type->name, "java.lang.Thread"))
    return HL_NONE;
  if (!constant->is_converted)
    constant->id = read_thread (self, event->chunk, constant);
  constant->is_converted = TRUE;
  return constant->id;
}

static guint
intern_metric (HlJfrEvents *self, Metric metric)
{
  const HlMetric *row = &metrics[metric];

  if (self->metric_ids[metric] == HL_NONE)
    self->metric_ids[metric] = hl_builder_intern_metric (
        self->builder, row->name, row->description ? _ (row->description) : NULL, row->unit);
  return self->metric_ids[metric];
}

static void
add_sample (HlJfrEvents *self, const Event *event)
{
  HlId sample = HL_NONE;

  for (Metric metric = 0; metric < N_METRICS; metric++)
    {
      if (event->values[metric] <= 0)
        continue;
      /* The profile's span of time is to be the program's, without the recorder's start. */
      if (sample == HL_NONE)
        sample = hl_builder_add_sample (self->builder, event->stack.id,
                                        intern_thread (self, event->object),
                                        event->stack.is_recorders ? HL_UNKNOWN : event->time_ns);
      hl_builder_add_sample_value (self->builder, sample, intern_metric (self, metric),
                                   event->values[metric]);
    }
  if (sample != HL_NONE && event->length_ns > 0)
    hl_builder_set_sample_length (self->builder, sample, event->length_ns);
}

static void
add_event (HlJfrEvents *self, const EventKind *kind, const HlJfrObject *object)
{
  Event event = { .object = object, .time_ns = hl_jfr_get_start_ns (object) };

  if (kind->has_stack)
    event.stack = hl_jfr_stacks_get (self->stacks, object);
  /* Stacks are written after their events, so a chunk that is cut short has lost the last. */
  if (event.stack.is_missing && !object->chunk->is_whole)
    return;
  if (event.stack.is_starting && self->n_chunks == 1)
    self->start_ns = MAX (self->start_ns, event.time_ns);
  if (kind->leaf)
    event.stack.id = hl_builder_intern_stack (
        self->builder, event.stack.id, hl_builder_intern_placeholder (self->builder, kind->leaf));
  kind->read (self, &event);
  add_sample (self, &event);
}

/* Adds the events that have a stack, or those that have none. */
static void
add_events (HlJfrEvents *self, HlJfrChunk *chunk, gboolean with_stacks)
{
  g_autofree const EventKind **kinds = g_new0 (const EventKind *, chunk->metadata->types->len);
  HlJfrCursor records = chunk->records, body;
  const HlJfrType *type;
  HlJfrObject object;

  for (guint i = 0; i < G_N_ELEMENTS (event_kinds); i++)
    {
      type = hl_jfr_metadata_find_type (chunk->metadata, event_kinds[i].name);
      if (type && event_kinds[i].has_stack == with_stacks)
        kinds[type->index] = &event_kinds[i];
    }
  while ((type = hl_jfr_chunk_next_event (chunk, &records, &body)))
    if (kinds[type->index] && hl_jfr_chunk_read_event (chunk, type, body, &object))
      add_event (self, kinds[type->index], &object);
}

void
hl_jfr_events_add_chunk (HlJfrEvents *self, HlJfrChunk *chunk)
{
  g_autoptr (HlJfrStacks) stacks = hl_jfr_stacks_new (chunk, self->builder, self->sources);
  const HlJfrHeader *header = &chunk->header;

  if (self->n_chunks++ == 0)
    {
      self->start_ns = header->start_ns;
      hl_builder_set_recorded (self->builder, header->start_ns / 1000);
    }
  if (chunk->is_whole)
    self->end_ns = MAX (self->end_ns, header->start_ns + header->duration_ns);

  hl_jfr_settings_read (&self->settings, chunk);
  self->stacks = stacks;
  /* The stacks show when the recorder had started. Earlier pauses are of its own making. */
  add_events (self, chunk, TRUE);
  add_events (self, chunk, FALSE);
  self->stacks = NULL;
}

static void
add_notes (HlJfrEvents *self)
{
  if (self->n_lost_samples > 0)
    hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                         ngettext ("Flight Recorder lost %llu sample.",
                                   "Flight Recorder lost %llu samples.", self->n_lost_samples),
                         (unsigned long long) self->n_lost_samples);
  if (self->n_in_full_rounds > LEAST_NOTED_SHARE * self->n_java_samples)
    hl_builder_add_note (self->builder, HL_NOTE_MISSING, "%s",
                         _ ("Flight Recorder samples at most five running threads at once, so work "
                            "that more threads shared took longer than it seems."));
  if (self->n_untimed_samples > 0 && self->metric_ids[METRIC_TIME] != HL_NONE)
    hl_builder_add_note (self->builder, HL_NOTE_MISSING, "%s",
                         _ ("Part of the recording does not say how often it sampled, and is "
                            "missing from “time”."));
}

void
hl_jfr_events_finish (HlJfrEvents *self)
{
  Metric first = 0;

  while (first < N_METRICS && self->metric_ids[first] == HL_NONE)
    first++;
  if (first == N_METRICS)
    hl_builder_add_note (self->builder, HL_NOTE_INFO, "%s",
                         _ ("The recording has no samples. The program was idle or very brief, or "
                            "jdk.ExecutionSample was switched off."));
  /* That a program did no work is no reason to show its waits in place of it. */
  if (first == N_METRICS || (self->settings.java_period_ns > 0 && self->n_untimed_samples == 0))
    first = METRIC_TIME;
  hl_builder_set_default_metric (self->builder, intern_metric (self, first));
  if (first == METRIC_TIME)
    intern_metric (self, METRIC_TIME_SAMPLES);
  if (self->settings.command)
    hl_builder_set_command (self->builder, self->settings.command);
  if (self->start_ns < self->end_ns)
    hl_builder_cover_time (self->builder, self->start_ns, self->end_ns);
  add_notes (self);
}
