/* The events of a recording: their attributes, their names, and which one a record belongs to. */

#include "formats/hl-id-map.h"
#include "formats/perf/hl-perf-data-private.h"

#define DEFAULT_MAX_STACK 127
/* "-e 'syscalls:*'" records hundreds of events, and most never occur. */
#define MAX_EVENTS_WITH_EMPTY_ONES 32
/* "--off-cpu" adds up the shorter waits of each stack, and gives the sums times from here on. */
#define SUMMARY_TIME_NS (G_MAXUINT64 << 32)

enum
{
  TYPE_HARDWARE,
  TYPE_SOFTWARE,
  TYPE_TRACEPOINT,
  TYPE_CACHE,
  TYPE_RAW,
  TYPE_BREAKPOINT, /* each later one is a PMU */
};

enum
{
  SOFTWARE_CPU_CLOCK = 0,
  SOFTWARE_TASK_CLOCK = 1,
  SOFTWARE_BPF_OUTPUT = 10,
};

enum
{
  FLAG_INHERIT = 1,
  FLAG_EXCLUDE_USER = 4,
  FLAG_EXCLUDE_KERNEL = 5,
  FLAG_FREQUENCY = 10,
  FLAG_SAMPLE_ID_ALL = 18,
  FLAG_USE_CLOCK_ID = 25,
  FLAG_CONTEXT_SWITCH = 26,
};

/* Names an event by its attributes. Old pipes, and the files of a perf that was killed, have no
 * names. */
static char *
make_name (guint32 type, guint64 config)
{
  static const char *const hardware[] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
  };
  static const char *const software[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",
  };
  static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
                                        "iTLB",      "branch",    "node" };
  static const char *const accesses[][2] = {
    { "loads", "load-misses" },
    { "stores", "store-misses" },
    { "prefetches", "prefetch-misses" },
  };
  guint32 kind = config; /* the upper half names a kind of core */
  guint8 cache = kind, access = kind >> 8, is_miss = kind >> 16;

  if (type == TYPE_HARDWARE && kind < G_N_ELEMENTS (hardware))
    return g_strdup (hardware[kind]);
  if (type == TYPE_SOFTWARE && kind < G_N_ELEMENTS (software))
    return g_strdup (software[kind]);
  if (type == TYPE_CACHE && cache < G_N_ELEMENTS (caches) && access < G_N_ELEMENTS (accesses))
    return g_strdup_printf ("%s-%s", caches[cache], accesses[access][is_miss != 0]);
  return g_strdup_printf (type == TYPE_TRACEPOINT ? "tracepoint-%llu" : "r%llx",
                          (unsigned long long) config);
}

static guint32
find_pmu (guint32 type, guint64 config)
{
  if (type == TYPE_HARDWARE || type == TYPE_CACHE)
    return config >> 32;
  return type == TYPE_RAW || type > TYPE_BREAKPOINT ? type : 0;
}

/* Bit fields fill a word from its other end on big-endian machines. */
static gboolean
has_flag (const HlPerfReader *self, guint64 flags, guint flag)
{
  return flags >> (self->is_big_endian ? 63 - flag : flag) & 1;
}

/* Fields that an older file lacks read as 0, which is their default. */
void
hl_perf_add_event (HlPerfReader *self, HlCursor attributes, HlCursor ids)
{
  guint32 type = hl_cursor_read (&attributes, 4);
  g_autofree char *name = NULL;
  HlPerfEvent event = { 0 };
  const char *modifier = "";
  guint64 config, flags;

  hl_cursor_take (&attributes, 1, 4);
  config = hl_cursor_read (&attributes, 8);
  name = make_name (type, config);
  event.period = hl_cursor_read (&attributes, 8);
  event.fields = hl_cursor_read (&attributes, 8);
  event.read_format = hl_cursor_read (&attributes, 8);
  flags = hl_cursor_read (&attributes, 8);
  hl_cursor_take (&attributes, 3, 8);
  event.branch_format = hl_cursor_read (&attributes, 8);
  event.user_registers = hl_cursor_read (&attributes, 8);
  hl_cursor_take (&attributes, 1, 4);
  event.is_monotonic = hl_cursor_read (&attributes, 4) == CLOCK_MONOTONIC
                       && has_flag (self, flags, FLAG_USE_CLOCK_ID);
  hl_cursor_take (&attributes, 3, 4);
  event.max_stack = hl_cursor_read (&attributes, 2);

  if (event.max_stack == 0)
    event.max_stack = DEFAULT_MAX_STACK;
  event.has_trailers = has_flag (self, flags, FLAG_SAMPLE_ID_ALL);
  event.is_inherited = has_flag (self, flags, FLAG_INHERIT);
  event.excludes_kernel = has_flag (self, flags, FLAG_EXCLUDE_KERNEL);
  event.is_bpf_output = type == TYPE_SOFTWARE && config == SOFTWARE_BPF_OUTPUT;
  event.pmu = find_pmu (type, config);
  if (event.excludes_kernel)
    modifier = ":u";
  else if (has_flag (self, flags, FLAG_EXCLUDE_USER))
    modifier = ":k";
  event.name = g_strconcat (name, modifier, NULL);
  /* With this flag the field holds a frequency, from which only a clock's period follows. */
  if (has_flag (self, flags, FLAG_FREQUENCY))
    event.period = hl_perf_event_get_unit (name) == HL_UNIT_NANOSECONDS
                       ? 1000000000 / MAX (event.period, 1)
                       : 1;

  self->has_switches |= event.has_trailers && has_flag (self, flags, FLAG_CONTEXT_SWITCH);
  if (self->user_clock == HL_NONE && type == TYPE_SOFTWARE
      && (config == SOFTWARE_CPU_CLOCK || config == SOFTWARE_TASK_CLOCK) && event.excludes_kernel
      && event.period > 0)
    self->user_clock = self->events->len;

  while (hl_cursor_get_left (&ids) >= 8)
    hl_id_map_insert (self->event_ids, GSIZE_TO_POINTER (hl_cursor_read (&ids, 8)),
                      self->events->len);
  g_array_append_val (self->events, event);
}

guint
hl_perf_find_event (HlPerfReader *self, guint64 id)
{
  return hl_id_map_lookup (self->event_ids, GSIZE_TO_POINTER (id));
}

void
hl_perf_name_event (HlPerfReader *self, guint index, HlCursor name)
{
  if (index >= self->events->len || hl_cursor_get_left (&name) == 0 || name.at[0] == '\0')
    return;
  g_free (hl_perf_get_event (self, index)->name);
  hl_perf_get_event (self, index)->name = hl_perf_read_text (&name);
}

static inline guint
count_fields (guint64 fields, guint64 mask)
{
  return __builtin_popcountll (fields & mask);
}

/* Returns the index of a record's event, or HL_NONE.
 *
 * Events may have different fields, but perf keeps the id at one place in all of them. */
static guint
find_owner (HlPerfReader *self, const HlPerfRecord *record)
{
  const guint64 before = HL_PERF_HAS_IP | HL_PERF_HAS_TID | HL_PERF_HAS_TIME | HL_PERF_HAS_ADDR;
  const HlPerfEvent *first = hl_perf_get_event (self, 0);
  gboolean is_sample = record->type == HL_PERF_RECORD_SAMPLE;
  guint64 fields = first->fields & HL_PERF_HAS_IDENTIFIER ? 0 : first->fields;
  HlCursor cursor = record->body;
  guint64 n_words_before;
  guint event;

  if (self->events->len == 1 || !(first->fields & (HL_PERF_HAS_IDENTIFIER | HL_PERF_HAS_ID))
      || (!is_sample && !first->has_trailers))
    return 0;
  /* A sample has its id near the start, and any other record near the end. */
  if (is_sample)
    n_words_before = count_fields (fields, before);
  else
    n_words_before = hl_cursor_get_left (&cursor) / 8 - 1
                     - count_fields (fields, HL_PERF_HAS_STREAM_ID | HL_PERF_HAS_CPU);
  hl_cursor_take (&cursor, n_words_before, 8);
  event = hl_perf_find_event (self, hl_cursor_read (&cursor, 8));
  /* The records that perf makes up for running processes have no id. */
  return event == HL_NONE && !is_sample ? 0 : event;
}

gboolean
hl_perf_identify (HlPerfReader *self, HlPerfRecord *record)
{
  const guint64 trailer = HL_PERF_HAS_TID | HL_PERF_HAS_TIME | HL_PERF_HAS_ID
                          | HL_PERF_HAS_STREAM_ID | HL_PERF_HAS_CPU | HL_PERF_HAS_IDENTIFIER;
  HlCursor cursor = record->body;
  const HlPerfEvent *event;

  record->pid = -1;
  record->tid = -1;
  record->time_ns = 0;
  record->is_summary = FALSE;
  if (self->events->len == 0)
    return FALSE;
  record->event = find_owner (self, record);
  if (record->event == HL_NONE)
    return FALSE;

  event = hl_perf_get_event (self, record->event);
  if (record->type == HL_PERF_RECORD_SAMPLE)
    hl_cursor_take (&cursor, count_fields (event->fields, HL_PERF_HAS_IDENTIFIER | HL_PERF_HAS_IP),
                    8);
  else if (event->has_trailers)
    hl_cursor_take (&cursor,
                    hl_cursor_get_left (&cursor) - 8ULL * count_fields (event->fields, trailer), 1);
  else
    return TRUE;

  if (event->fields & HL_PERF_HAS_TID)
    {
      record->pid = (gint32) hl_cursor_read (&cursor, 4);
      record->tid = (gint32) hl_cursor_read (&cursor, 4);
    }
  if (event->fields & HL_PERF_HAS_TIME)
    record->time_ns = hl_cursor_read (&cursor, 8);
  record->is_summary = record->type == HL_PERF_RECORD_SAMPLE && record->time_ns >= SUMMARY_TIME_NS;
  /* No clock gets this far, so differences of times cannot overflow. */
  if (record->time_ns > G_MAXINT64 / 2)
    record->time_ns = 0;
  return !cursor.has_failed;
}

static gboolean
is_metric (const HlPerfReader *self, const HlPerfEvent *event)
{
  return event->n_samples > 0
         || (!hl_perf_event_is_dummy (event->name)
             && self->events->len <= MAX_EVENTS_WITH_EMPTY_ONES);
}

HlPerfEventSummary
hl_perf_intern_metrics (HlPerfReader *self)
{
  g_autoptr (GArray) summaries = g_array_new (FALSE, FALSE, sizeof (HlPerfEventSummary));

  for (guint i = 0; i < self->events->len; i++)
    {
      HlPerfEvent *event = hl_perf_get_event (self, i);
      HlPerfEventSummary summary = {
        .name = event->name,
        .number = i + 1,
        .pmu = event->pmu,
        .n_samples = event->n_samples,
        .excludes_kernel = event->excludes_kernel,
        .metrics = &event->metrics,
      };

      event->metrics.own.cost = HL_NONE;
      if (is_metric (self, event))
        g_array_append_val (summaries, summary);
    }
  return hl_perf_metrics_intern (self->builder, summaries,
                                 self->events->len <= MAX_EVENTS_WITH_EMPTY_ONES
                                     ? HL_PERF_LISTS_ALL_EVENTS
                                     : HL_PERF_LISTS_SAMPLED_EVENTS);
}
