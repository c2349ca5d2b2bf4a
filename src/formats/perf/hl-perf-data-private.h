/* What the parts of the perf.data reader share. Each calls only those after it:
 *
 *   hl-perf-data.c      walks the file, and hands each record to its part
 *   hl-perf-queue.c     holds records with a time, and gives them back in order
 *   hl-perf-features.c  reads what perf says about the recording
 *   hl-perf-samples.c   turns samples into stacks
 *   hl-perf-tasks.c     follows threads: their mappings, waits and running time
 *   hl-perf-events.c    keeps the events, and finds the one that a record belongs to
 *
 * The constants are those of linux/perf_event.h, which may be older than the file.
 */

#pragma once

#include "base/hl-cursor.h"
#include "formats/hl-format.h"
#include "formats/perf/hl-perf-metrics.h"
#include "symbols/unwind/hl-stack-table.h"
#include "symbols/unwind/hl-unwinder.h"

G_BEGIN_DECLS

#define HL_PERF_RECORD_HEADER_BYTES 8
#define HL_PERF_MAX_BUILD_ID_BYTES 20

enum
{
  HL_PERF_RECORD_MMAP = 1,
  HL_PERF_RECORD_LOST = 2,
  HL_PERF_RECORD_COMM = 3,
  HL_PERF_RECORD_EXIT = 4,
  HL_PERF_RECORD_FORK = 7,
  HL_PERF_RECORD_SAMPLE = 9,
  HL_PERF_RECORD_MMAP2 = 10,
  HL_PERF_RECORD_LOST_SAMPLES = 13,
  HL_PERF_RECORD_SWITCH = 14,
  HL_PERF_RECORD_SWITCH_CPU_WIDE = 15,
  HL_PERF_RECORD_CALLCHAIN_DEFERRED = 22,
  /* The types from 64 are perf's own, not the kernel's, and have no time. */
  HL_PERF_RECORD_ATTR = 64,
  HL_PERF_RECORD_TRACING_DATA = 66,
  HL_PERF_RECORD_BUILD_ID = 67,
  HL_PERF_RECORD_FINISHED_ROUND = 68,
  HL_PERF_RECORD_AUXTRACE = 71,
  HL_PERF_RECORD_EVENT_UPDATE = 78,
  HL_PERF_RECORD_FEATURE = 80,
  HL_PERF_RECORD_COMPRESSED = 81,
  HL_PERF_RECORD_COMPRESSED2 = 83,
};

/* The low bits of a record's `misc`. */
#define HL_PERF_MODE(misc) ((misc) &7)
enum
{
  HL_PERF_MODE_KERNEL = 1,
  HL_PERF_MODE_USER = 2,
  HL_PERF_MODE_HYPERVISOR = 3, /* guests follow */
};

/* The fields of a sample. */
enum
{
  HL_PERF_HAS_IP = 1 << 0,
  HL_PERF_HAS_TID = 1 << 1,
  HL_PERF_HAS_TIME = 1 << 2,
  HL_PERF_HAS_ADDR = 1 << 3,
  HL_PERF_HAS_READ = 1 << 4,
  HL_PERF_HAS_CALLCHAIN = 1 << 5,
  HL_PERF_HAS_ID = 1 << 6,
  HL_PERF_HAS_CPU = 1 << 7,
  HL_PERF_HAS_PERIOD = 1 << 8,
  HL_PERF_HAS_STREAM_ID = 1 << 9,
  HL_PERF_HAS_RAW = 1 << 10,
  HL_PERF_HAS_BRANCH_STACK = 1 << 11,
  HL_PERF_HAS_REGS_USER = 1 << 12,
  HL_PERF_HAS_STACK_USER = 1 << 13,
  HL_PERF_HAS_IDENTIFIER = 1 << 16,
};

typedef struct
{
  char *name;
  guint32 pmu; /* the unit that counts it; 0 for any, or for the kernel itself */
  guint64 fields;
  guint64 period; /* of a sample that states none */
  guint64 read_format;
  guint64 branch_format;
  guint64 user_registers;
  guint max_stack;
  gboolean has_trailers; /* its other records end with some of a sample's fields */
  gboolean is_inherited;
  gboolean excludes_kernel;
  gboolean is_bpf_output;
  gboolean is_monotonic; /* its times are on that clock, as those of a jitdump are */
  guint64 n_samples;
  HlPerfMetrics metrics;
} HlPerfEvent;

typedef struct
{
  guint32 type;
  guint16 misc;
  HlCursor body;

  /* Set by hl_perf_identify(). */
  guint event;
  gint32 pid, tid;     /* -1 if unknown */
  guint64 time_ns;     /* 0 if unknown */
  gboolean is_summary; /* it sums up the whole recording, and follows all that has a time */
} HlPerfRecord;

/* A thread, in the kernel's word. */
typedef struct
{
  gint32 pid, tid;
  const char *name; /* the builder's; nullable */
  HlAddressSpace *space;
  HlId thread;        /* HL_NONE until it is in the profile */
  guint64 blocked_ns; /* since when it is blocked; 0 if it is not */
  gboolean has_exited;
  GArray *deferred; /* samples that wait for their user stack; nullable */

  guint64 running_ns; /* since when its running is not yet counted; 0 if it does not run */
  guint64 last_ran_ns;
  gint64 unsampled_ns; /* its running time, less its samples and gaps */
  gboolean has_ticked; /* it has a sample or a gap */
} HlPerfTask;

typedef struct
{
  HlId stack; /* a row of the stack table */
  HlId thread;
  guint event;
  gint64 time_ns;
  gint64 period;
} HlPerfSample;

/* Running time without a sample. */
typedef struct
{
  HlId thread;
  gint64 time_ns;
  gint64 length_ns;
  gboolean is_brief; /* all that the thread ran; otherwise it was in the kernel */
} HlPerfGap;

typedef struct _HlPerfQueue HlPerfQueue;

typedef struct
{
  HlBuilder *builder;
  gboolean is_big_endian;
  guint machine; /* EM_NONE until the file says */

  GArray *events;
  GHashTable *event_ids; /* an id map from the file's ids to indices of events */
  GHashTable *readings;  /* the last value of each counter that samples read */
  GHashTable *tasks;
  GHashTable *spaces;    /* by pid */
  GHashTable *jit_dumps; /* by their recorded paths */
  HlPerfQueue *queue;

  HlImageSet *images;
  HlUnwinder *unwinder;
  HlStackTable *stacks;
  HlRawStack *stack; /* scratch */
  GArray *samples;

  guint user_clock; /* an event that samples time, but not in the kernel; or HL_NONE */
  gboolean has_switches;
  gboolean may_have_pauses;
  gboolean is_known_unpaused;
  gint64 unsampled_ns; /* the sum over the tasks */
  GArray *gaps;

  guint64 last_time_ns, last_loss_ns;
  guint64 n_lost_records, n_lost_samples, n_unreadable;
} HlPerfReader;

/* Returns the text of a field that is padded with NULs, and takes the rest of the cursor. */
static inline char *
hl_perf_read_text (HlCursor *cursor)
{
  gsize length = hl_cursor_get_left (cursor);

  return g_strndup ((const char *) hl_cursor_take (cursor, length, 1), length);
}

/* Returns a cursor over the next `length` bytes; an empty one if there are fewer. */
static inline HlCursor
hl_perf_take_part (HlCursor *cursor, guint64 length)
{
  const guint8 *data = hl_cursor_take (cursor, length, 1);

  return hl_cursor_new (data ? data : cursor->at, data ? length : 0, cursor->is_big_endian);
}

static inline HlPerfEvent *
hl_perf_get_event (HlPerfReader *self, guint index)
{
  return &g_array_index (self->events, HlPerfEvent, index);
}

/* hl-perf-events.c */
void hl_perf_add_event (HlPerfReader *self, HlCursor attributes, HlCursor ids);
/* Returns HL_NONE for an unknown id. */
guint hl_perf_find_event (HlPerfReader *self, guint64 id);
void hl_perf_name_event (HlPerfReader *self, guint index, HlCursor name);
/* Returns FALSE if the record belongs to no event. */
gboolean hl_perf_identify (HlPerfReader *self, HlPerfRecord *record);
/* Returns the default metric's event, or an empty summary. */
HlPerfEventSummary hl_perf_intern_metrics (HlPerfReader *self);

/* hl-perf-features.c */
void hl_perf_read_feature (HlPerfReader *self, guint64 feature, HlCursor data);
void hl_perf_read_build_id (HlPerfReader *self, guint16 misc, HlCursor body);

/* hl-perf-queue.c */
typedef void (*HlPerfDeliver) (HlPerfReader *self, HlPerfRecord *record);
HlPerfQueue *hl_perf_queue_new (HlPerfReader *reader, HlPerfDeliver deliver);
void hl_perf_queue_free (HlPerfQueue *self);
/* Copies the record. */
void hl_perf_queue_add (HlPerfQueue *self, const HlPerfRecord *record);
/* Delivers all that no later record can precede. */
void hl_perf_queue_end_round (HlPerfQueue *self);
void hl_perf_queue_flush (HlPerfQueue *self);

/* hl-perf-tasks.c */
void hl_perf_init_tasks (HlPerfReader *self);
HlPerfTask *hl_perf_intern_task (HlPerfReader *self, gint32 pid, gint32 tid);
HlId hl_perf_get_thread (HlPerfReader *self, HlPerfTask *task);
/* Reads a record of a thread's name. Returns the task if the cause is an exec, and otherwise NULL.
 */
HlPerfTask *hl_perf_read_task_name (HlPerfReader *self, HlPerfRecord *record);
/* The task starts another program, and loses its mappings. */
void hl_perf_exec_task (HlPerfReader *self, HlPerfTask *task, guint64 time_ns);
/* Reads a mapping, a fork, an exit or a context switch, and passes over any other record. */
void hl_perf_read_task_record (HlPerfReader *self, HlPerfRecord *record);
/* The task has run up to this time, at which a sample may account for some of that. */
void
hl_perf_count_running (HlPerfReader *self, HlPerfTask *task, guint64 time_ns, gint64 sampled_ns);
/* The recording is over, so the task waits and runs no more. */
void hl_perf_end_task (HlPerfReader *self, HlPerfTask *task);
/* Adds a metric of all processor time, if that is known. Returns whether it became the default. */
gboolean hl_perf_add_unsampled (HlPerfReader *self);

/* hl-perf-samples.c */
void hl_perf_read_sample (HlPerfReader *self, HlPerfRecord *record);
void hl_perf_read_deferred (HlPerfReader *self, HlPerfRecord *record);
/* Keeps the task's samples whose user stack never came. */
void hl_perf_abandon_deferred (HlPerfReader *self, HlPerfTask *task);

G_END_DECLS
