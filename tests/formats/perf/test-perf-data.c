/* perf.data files that are built here, byte by byte. Their names come from a JIT map. */

#include <zstd.h>

#include "formats/perf/hl-perf-data-private.h"
#include "support/hl-test.h"

#define PID 7
#define MAIN 0x1000
#define WORK 0x1100
#define OTHER 0x1200
#define KERNEL 0xffffffff81000000
#define IN_KERNEL ((guint64) -128)
#define IN_USER ((guint64) -512)
#define DEFERRED ((guint64) -640)
/* Bits of a record's `misc`, whose meaning depends on its type. */
#define MISC_EXEC 0x2000
#define MISC_SWITCH_OUT 0x2000
#define MISC_PREEMPTED 0x4000
#define MISC_HAS_BUILD_ID 0x4000
#define BASIC (HL_PERF_HAS_IDENTIFIER | HL_PERF_HAS_IP | HL_PERF_HAS_TID | HL_PERF_HAS_TIME)
#define CHAINED (BASIC | HL_PERF_HAS_CALLCHAIN)
#define ATTRIBUTES_BYTES 96

/* Each event is two arguments: its type and its config. */
#define CYCLES 0, 0
#define INSTRUCTIONS 0, 1
#define CPU_CLOCK 1, 0
#define DUMMY 1, 9
#define BPF_OUTPUT 1, 10
#define ON_PMU(pmu, config) 0, ((guint64) (pmu) << 32 | (config))

#define EXCLUDE_KERNEL (1 << 5)
#define CONTEXT_SWITCH (1 << 26)
#define SUMMARY_TIME (G_MAXUINT64 << 32)

#define WORDS(...)                                                                                 \
  (const guint64[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const guint64[]){ __VA_ARGS__ }))

typedef enum
{
  PLAIN,
  BIG_ENDIAN_FILE,
  PIPED,
  PACKED,
  KILLED,
} Layout;

typedef struct
{
  Layout layout;
  GByteArray *attributes, *records, *bytes;
  GByteArray *out; /* whichever of the three is being written */
  gsize record_start;
  const char *const *command;
  guint64 flags; /* of the events to come */
  HlProfile *profile;
} File;

static void
put (File *self, guint64 value, guint size)
{
  for (guint i = 0; i < size; i++)
    {
      guint8 byte = value >> 8 * (self->layout == BIG_ENDIAN_FILE ? size - 1 - i : i);

      g_byte_array_append (self->out, &byte, 1);
    }
}

static void
put_words (File *self, const guint64 *words, guint n)
{
  for (guint i = 0; i < n; i++)
    put (self, words[i], 8);
}

static void
put_text (File *self, const char *text)
{
  g_byte_array_append (self->out, (const guint8 *) text, strlen (text));
  put (self, 0, 8 - strlen (text) % 8);
}

static void
begin (File *self, guint type, guint misc)
{
  self->out = self->records;
  self->record_start = self->out->len;
  put (self, type, 4);
  put (self, misc, 2);
  put (self, 0, 2);
}

/* Fills in the size of the record that begin() started. */
static void
end (File *self)
{
  gsize size = self->out->len - self->record_start;
  guint8 *field = self->out->data + self->record_start + 6;
  gboolean is_big = self->layout == BIG_ENDIAN_FILE;

  field[0] = is_big ? size >> 8 : size;
  field[1] = is_big ? size : size >> 8;
}

static void
put_task (File *self, guint pid)
{
  put (self, pid, 4);
  put (self, pid, 4);
}

static void
end_with_trailer (File *self, guint pid, guint64 time)
{
  put_task (self, pid);
  put_words (self, WORDS (time, 1));
  end (self);
}

/* Events get the ids 1, 2 and so on, and a period of 10. */
static void
add_event (File *self, guint type, guint64 config, guint64 fields)
{
  const guint64 group_with_ids = 12, aarch64_registers = 0x1e0000000;

  self->out = self->attributes;
  put (self, type, 4);
  put (self, ATTRIBUTES_BYTES, 4);
  put_words (self, WORDS (config, 10, fields, group_with_ids,
                          self->flags | 1ULL << (self->layout == BIG_ENDIAN_FILE ? 63 - 18 : 18), 0,
                          0, 0, 0, aarch64_registers, 0));
}

static void
add_mapping (File *self, guint64 time, guint64 start, const char *path)
{
  begin (self, HL_PERF_RECORD_MMAP, HL_PERF_MODE_USER);
  put_task (self, PID);
  put_words (self, WORDS (start, 0x1000, 0));
  put_text (self, path);
  end_with_trailer (self, PID, time);
}

static void
add_name (File *self, guint pid, guint64 time, guint misc, const char *name)
{
  begin (self, HL_PERF_RECORD_COMM, misc);
  put_task (self, pid);
  put_text (self, name);
  end_with_trailer (self, pid, time);
}

static void
add_record (File *self, guint type, guint misc, guint64 time, const guint64 *words, guint n)
{
  begin (self, type, misc);
  put_words (self, words, n);
  end_with_trailer (self, PID, time);
}

static void
add_sample (File *self, guint id, guint pid, guint64 time, guint64 ip, const guint64 *rest, guint n)
{
  begin (self, HL_PERF_RECORD_SAMPLE, ip >= KERNEL ? HL_PERF_MODE_KERNEL : HL_PERF_MODE_USER);
  put_words (self, WORDS (id, ip));
  put_task (self, pid);
  put (self, time, 8);
  put_words (self, rest, n);
  end (self);
}

/* Packs the records into pieces of 7 bytes, so that they straddle them. The pieces alternate
 * between the two types of packed record. */
static void
pack_records (File *self)
{
  g_autoptr (GByteArray) plain = self->records;
  g_autofree guint8 *packed = g_malloc (ZSTD_compressBound (plain->len));
  gsize size = ZSTD_compress (packed, ZSTD_compressBound (plain->len), plain->data, plain->len, 1);

  self->records = g_byte_array_new ();
  for (gsize at = 0; at < size; at += 7)
    {
      begin (self, at % 2 ? HL_PERF_RECORD_COMPRESSED2 : HL_PERF_RECORD_COMPRESSED, 0);
      if (at % 2)
        put (self, MIN (7, size - at), 8);
      g_byte_array_append (self->out, packed + at, MIN (7, size - at));
      if (at % 2)
        put (self, 0, 1);
      end (self);
    }
}

static void
put_command (File *self)
{
  guint n = g_strv_length ((char **) self->command);

  put_words (self, WORDS (self->out->len + 16, 4 + n * 36));
  put (self, n, 4);
  for (guint i = 0; i < n; i++)
    {
      char text[32] = { 0 };

      g_strlcpy (text, self->command[i], sizeof text);
      put (self, sizeof text, 4);
      g_byte_array_append (self->out, (const guint8 *) text, sizeof text);
    }
}

static void
assemble (File *self)
{
  guint n = self->attributes->len / ATTRIBUTES_BYTES;
  gsize ids = 104 + n * (ATTRIBUTES_BYTES + 16);
  gboolean is_piped = self->layout == PIPED;

  if (self->layout == PACKED)
    pack_records (self);
  self->out = self->bytes;
  put_words (self, WORDS (0x32454c4946524550, is_piped ? 16 : 104));
  if (!is_piped)
    put_words (self, WORDS (ATTRIBUTES_BYTES + 16, 104, ids - 104, ids + n * 8,
                            self->layout == KILLED ? 0 : self->records->len, 0, 0,
                            self->command ? 1 << 11 : 0, 0, 0, 0));
  for (guint i = 0; i < n; i++)
    {
      if (is_piped)
        put (self, HL_PERF_RECORD_ATTR | (ATTRIBUTES_BYTES + 16ULL) << 48, 8);
      g_byte_array_append (self->out, self->attributes->data + i * ATTRIBUTES_BYTES,
                           ATTRIBUTES_BYTES);
      put (self, is_piped ? i + 1 : ids + i * 8, 8);
      if (!is_piped)
        put (self, 8, 8);
    }
  for (guint i = 0; i < n && !is_piped; i++)
    put (self, i + 1, 8);
  g_byte_array_append (self->out, self->records->data, self->records->len);
  if (self->command && !is_piped && self->layout != KILLED)
    put_command (self);
}

/* Assembles the file and loads it, and then also loads damaged copies of it. */
static void
load (File *self)
{
  const char *folders[] = { hl_test_get_folder (), NULL };
  HlLoadOptions options = { .binaries = folders };
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (GError) error = NULL;

  assemble (self);
  stream = g_memory_input_stream_new_from_data (self->bytes->data, self->bytes->len, NULL);
  self->profile = hl_load_stream (stream, "test", &options, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (self->profile->format, ==, "perf-data");
  g_assert_cmpint (hl_profile_is_partial (self->profile), ==, self->layout == KILLED);
  hl_test_damage ((const char *) self->bytes->data, self->bytes->len, &options);
}

static void
check (File *self, const char *metric, const char *wanted)
{
  g_autoptr (HlCallGraph) graph = hl_test_analyse (self->profile, metric);
  g_autofree char *functions = hl_test_describe (graph);

  g_assert_cmpstr (functions, ==, wanted);
}

static void
set_up (File *self, gconstpointer layout)
{
  *self = (File){
    .layout = GPOINTER_TO_INT (layout),
    .attributes = g_byte_array_new (),
    .records = g_byte_array_new (),
    .bytes = g_byte_array_new (),
  };
  g_free (hl_test_write_file ("perf-7.map", "1000 100 main\n1100 100 work\n1200 100 other\n"));
  add_mapping (self, 1, MAIN, "//anon");
}

static void
tear_down (File *self, gconstpointer unused)
{
  g_byte_array_unref (self->attributes);
  g_byte_array_unref (self->records);
  g_byte_array_unref (self->bytes);
  hl_profile_unref (self->profile);
}

/* A call at the very end of main returns to the first byte of work. */
static void
test_layout (File *self, gconstpointer unused)
{
  static const char *const command[] = { "perf", "record", "-gF", "99",  "--output", "x",
                                         "-z",   "make",   "--",  "a b", NULL };

  self->command = command;
  add_event (self, CPU_CLOCK, CHAINED | HL_PERF_HAS_PERIOD);
  add_sample (self, 1, PID, 20, OTHER, WORDS (5, 3, IN_USER, OTHER, WORK));
  add_record (self, 200, 0, 0, WORDS (1, 2, 3));
  add_sample (self, 1, PID, 10, WORK, WORDS (7, 4, IN_USER, WORK, MAIN + 1, 0xdead));
  load (self);

  check (self, "samples", "main=0/2/-; other=1/1/-; work=1/1/-");
  g_assert_cmpstr (self->profile->metrics[0].name, ==, "cpu-clock");
  g_assert_cmpint (self->profile->metrics[0].unit, ==, HL_UNIT_NANOSECONDS);
  g_assert_cmpint (self->profile->sample_time_ns[0], ==, 10);
  g_assert_cmpint (self->profile->sample_values[0][0], ==, 7);
  g_assert_cmpint (self->profile->threads[self->profile->sample_thread[0]].tid, ==, PID);
  if (self->layout != PIPED && self->layout != KILLED)
    g_assert_cmpstr (self->profile->command, ==, "make -- 'a b'");
}

static void
test_events (File *self, gconstpointer unused)
{
  add_event (self, DUMMY, BASIC);
  add_event (self, CYCLES, BASIC);
  add_event (self, INSTRUCTIONS, BASIC | HL_PERF_HAS_PERIOD);
  add_sample (self, 2, PID, 10, WORK, NULL, 0);
  /* The payload of tracing data lies beyond the size of its record. */
  begin (self, HL_PERF_RECORD_TRACING_DATA, 0);
  put (self, 16, 8);
  end (self);
  put_words (self, WORDS (0, 0));
  add_sample (self, 3, PID, 11, OTHER, WORDS (33));
  load (self);

  g_assert_cmpuint (self->profile->n_metrics, ==, 4);
  check (self, NULL, "work=10/10/-");
  check (self, "instructions", "other=33/33/-");
  check (self, "samples:instructions", "other=1/1/-");
}

/* Without names, only the upper half of their configuration tells the kinds of core apart. */
static void
test_extended_types (File *self, gconstpointer unused)
{
  add_event (self, ON_PMU (8, 0), BASIC);
  add_event (self, ON_PMU (4, 0), BASIC);
  add_event (self, ON_PMU (8, 0), BASIC);
  add_sample (self, 1, PID, 10, OTHER, NULL, 0);
  add_sample (self, 2, PID, 11, WORK, NULL, 0);
  add_sample (self, 2, PID, 12, WORK, NULL, 0);
  add_sample (self, 3, PID, 13, OTHER, NULL, 0);
  load (self);

  check (self, NULL, "other=10/10/-; work=20/20/-");
  check (self, "cycles:2", "work=20/20/-");
  check (self, "cycles:3", "other=10/10/-");
}

static void
name_event (File *self, guint id, const char *name)
{
  begin (self, HL_PERF_RECORD_EVENT_UPDATE, 0);
  put_words (self, WORDS (2, id));
  put_text (self, name);
  end (self);
}

static void
test_kinds_of_core (File *self, gconstpointer unused)
{
  static const char *const names[] = {
    "cpu_atom/L1-dcache-loads/",
    "cpu_core/L1-dcache-loads/",
    "cpu_core/L1-dcache-load-misses/",
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      add_event (self, CYCLES, BASIC);
      name_event (self, i + 1, names[i]);
      add_sample (self, i + 1, PID, 10 + i, i == 0 ? OTHER : WORK, NULL, 0);
    }
  load (self);

  check (self, NULL, "other=10/10/-; work=10/10/-");
  check (self, "cpu_core/L1-dcache-load-misses/", "work=10/10/-");
  /* The misses of one kind, over the loads of both, would be no rate. */
  g_assert_cmpuint (hl_profile_find_metric (self->profile, "L1-dcache-load-misses"), ==, HL_NONE);
}

/* Adds a wait as "--off-cpu" does: in the raw data of another thread's sample in the kernel. */
static void
add_off_cpu (File *self, guint64 time, guint pid, guint tid, guint64 length, guint64 address)
{
  begin (self, HL_PERF_RECORD_SAMPLE, HL_PERF_MODE_KERNEL);
  put_words (self, WORDS (1, KERNEL, 0, time, 1));
  put (self, 7 * 8 + 4, 4);
  put (self, pid, 4);
  put (self, tid, 4);
  put_words (self, WORDS (length, 3, IN_USER, address, MAIN + 1, 0));
  put (self, 0, 4);
  end (self);
}

static void
test_off_cpu (File *self, gconstpointer unused)
{
  const guint tid = PID + 1;

  add_event (self, BPF_OUTPUT, BASIC | HL_PERF_HAS_PERIOD | HL_PERF_HAS_RAW);
  add_off_cpu (self, 1000, PID, tid, 200, WORK);
  add_off_cpu (self, 2000, tid, PID, 300, WORK);
  add_off_cpu (self, SUMMARY_TIME, PID, tid, 40, OTHER);
  load (self);

  check (self, "offcpu-time", "main=0 s/540 ns/-; other=40 ns/40 ns/-; work=500 ns/500 ns/-");
  g_assert_cmpint (self->profile->metrics[0].unit, ==, HL_UNIT_NANOSECONDS);
  g_assert_cmpuint (self->profile->n_threads, ==, 1);
  g_assert_cmpint (self->profile->threads[0].tid, ==, tid);
  g_assert_cmpint (self->profile->start_ns, ==, 1000);
}

/* The thread runs from 100 to 150 and from 500 to 550, with a tick every 10. */
static void
add_user_ticks (File *self, const char *const *command)
{
  self->command = command;
  self->flags = EXCLUDE_KERNEL | CONTEXT_SWITCH;
  add_event (self, CPU_CLOCK, BASIC);
  add_record (self, HL_PERF_RECORD_SWITCH, 0, 100, NULL, 0);
  add_sample (self, 1, PID, 110, WORK, NULL, 0);
  add_sample (self, 1, PID, 140, WORK, NULL, 0);
  add_record (self, HL_PERF_RECORD_SWITCH, MISC_SWITCH_OUT | MISC_PREEMPTED, 150, NULL, 0);
  add_record (self, HL_PERF_RECORD_SWITCH, 0, 500, NULL, 0);
  add_sample (self, 1, PID, 510, OTHER, NULL, 0);
  add_record (self, HL_PERF_RECORD_SWITCH, MISC_SWITCH_OUT, 550, NULL, 0);
}

static void
test_unsampled_kernel (File *self, gconstpointer unused)
{
  add_user_ticks (self, (const char *[]){ "perf", "record", "app", "--delay", NULL });
  /* Another process ends before its first tick. */
  begin (self, HL_PERF_RECORD_SWITCH, 0);
  end_with_trailer (self, PID + 1, 600);
  begin (self, HL_PERF_RECORD_SWITCH, MISC_SWITCH_OUT);
  end_with_trailer (self, PID + 1, 604);
  load (self);

  check (self, NULL,
         "(kernel, not sampled)=70 ns/70 ns/-; (too brief to sample)=4 ns/4 ns/-; other=10 ns/10 "
         "ns/-; work=20 ns/20 ns/-");
  check (self, "cpu-clock:u", "other=10 ns/10 ns/-; work=20 ns/20 ns/-");
  check (self, "samples", "other=1/1/-; work=2/2/-");
  hl_test_check_note (self->profile, HL_NOTE_MISSING, "70 ns of 104 ns");
}

static void
test_pause_is_not_kernel (File *self, gconstpointer unused)
{
  add_user_ticks (self, (const char *[]){ "perf", "record", "-D", "5", "app", NULL });
  load (self);

  check (self, NULL, "other=10 ns/10 ns/-; work=20 ns/20 ns/-");
  hl_test_check_note (self->profile, HL_NOTE_MISSING, "size is not known");
}

static void
test_group (File *self, gconstpointer unused)
{
  add_event (self, CYCLES, BASIC | HL_PERF_HAS_READ);
  add_event (self, INSTRUCTIONS, BASIC | HL_PERF_HAS_READ);
  add_sample (self, 1, PID, 10, WORK, WORDS (2, 100, 1, 300, 2));
  add_sample (self, 1, PID, 20, OTHER, WORDS (2, 150, 1, 320, 2));
  load (self);

  check (self, "cycles", "other=50/50/-; work=100/100/-");
  check (self, "instructions", "other=20/20/-; work=300/300/-");
}

static void
test_fork_and_exec (File *self, gconstpointer unused)
{
  const guint64 child_of_parent = 8 | (guint64) PID << 32;

  add_event (self, CYCLES, BASIC);
  add_name (self, PID, 2, 0, "parent");
  add_sample (self, 1, 8, 20, WORK, NULL, 0);
  add_sample (self, 1, 8, 40, WORK, NULL, 0);
  begin (self, HL_PERF_RECORD_FINISHED_ROUND, 0);
  end (self);
  add_record (self, HL_PERF_RECORD_FORK, 0, 10, WORDS (child_of_parent, child_of_parent, 10));
  add_name (self, 8, 30, MISC_EXEC, "child");
  add_sample (self, 1, PID, 50, OTHER, NULL, 0);
  load (self);

  check (self, "samples", "[unknown]=1/1/-; other=1/1/-; work=1/1/-");
  g_assert_cmpuint (self->profile->n_threads, ==, 2);
  g_assert_cmpstr (self->profile->threads[0].name, ==, "child");
  g_assert_cmpstr (self->profile->threads[1].name, ==, "parent");
}

static void
test_switches_and_losses (File *self, gconstpointer unused)
{
  add_event (self, CYCLES, BASIC);
  add_record (self, HL_PERF_RECORD_SWITCH, MISC_SWITCH_OUT | MISC_PREEMPTED, 10, NULL, 0);
  add_record (self, HL_PERF_RECORD_SWITCH, 0, 20, NULL, 0);
  add_record (self, HL_PERF_RECORD_SWITCH, MISC_SWITCH_OUT, 30, NULL, 0);
  add_record (self, HL_PERF_RECORD_SWITCH, 0, 70, NULL, 0);
  add_sample (self, 1, PID, 80, WORK, NULL, 0);
  add_record (self, HL_PERF_RECORD_LOST, 0, 90, WORDS (1, 5));
  add_record (self, HL_PERF_RECORD_LOST_SAMPLES, 0, 0, WORDS (4));
  load (self);

  g_assert_cmpuint (self->profile->n_waits, ==, 1);
  g_assert_cmpint (self->profile->waits[0].start_ns, ==, 30);
  g_assert_cmpint (self->profile->waits[0].end_ns, ==, 70);
  hl_test_check_note (self->profile, HL_NOTE_MISSING, "lost 4 of 5 samples");
}

/* The kernel's names come from perf's cache, and were saved after another boot. */
static void
test_kernel (File *self, gconstpointer unused)
{
  g_free (hl_test_run (
      "mkdir -p .debug/.build-id/ab/cd && printf '%s' >.debug/.build-id/ab/cd/kallsyms",
      "ffffffff92000000 T _text\nffffffff92000100 t sys_read\n"));
  add_event (self, CYCLES, CHAINED);
  begin (self, HL_PERF_RECORD_MMAP2, HL_PERF_MODE_KERNEL | MISC_HAS_BUILD_ID);
  put_words (self, WORDS (G_MAXUINT32, KERNEL, 0x1000, KERNEL, 0xcdab00000002, 0, 0, 0));
  put_text (self, "[kernel.kallsyms]_text");
  end_with_trailer (self, 0, 0);

  add_sample (self, 1, PID, 10, KERNEL + 0x100,
              WORDS (4, IN_KERNEL, KERNEL + 0x100, IN_USER, MAIN));
  add_sample (self, 1, PID, 11, KERNEL + 0x100, WORDS (2, IN_USER, MAIN));
  add_sample (self, 1, PID, 12, KERNEL + 0x100, WORDS (4, IN_KERNEL, KERNEL + 0x100, DEFERRED, 77));
  add_record (self, HL_PERF_RECORD_CALLCHAIN_DEFERRED, 0, 13, WORDS (77, 2, WORK, MAIN + 1));
  add_sample (self, 1, PID, 14, KERNEL + 0x100, WORDS (4, IN_KERNEL, KERNEL + 0x100, DEFERRED, 78));
  load (self);

  check (self, "samples", "(incomplete stack)=0/1/-; main=0/3/-; sys_read=4/4/-; work=0/1/-");
}

static void
test_broken_chain (File *self, gconstpointer unused)
{
  add_event (self, CYCLES, CHAINED);
  add_sample (self, 1, PID, 10, WORK, WORDS (3, IN_USER, WORK, 0xdead));
  add_sample (self, 1, PID, 11, WORK, WORDS (3, IN_USER, WORK, MAIN + 1));
  load (self);

  check (self, "samples", "(incomplete stack)=0/1/-; main=0/1/-; work=2/2/-");
  hl_test_check_note (self->profile, HL_NOTE_MISSING, "ends early in 1 of 2 samples");
}

/* The sample holds x29, x30, sp and pc; then a stack of 32 bytes, of which 16 were in use. */
static void
test_aarch64_registers (File *self, gconstpointer unused)
{
  add_event (self, CYCLES, CHAINED | HL_PERF_HAS_REGS_USER | HL_PERF_HAS_STACK_USER);
  add_sample (self, 1, PID, 10, WORK,
              WORDS (0, 2, 0x9000, 0, 0x9000, WORK, 32, 0x9010, MAIN + 4, 0, OTHER + 4, 16));
  load (self);

  check (self, "samples", "(incomplete stack)=0/1/-; main=0/1/-; work=1/1/-");
}

static void
test_mapped_pipe (File *self, gconstpointer unused)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "pipe", NULL);

  g_free (hl_test_run ("mkfifo pipe && rm perf-7.map && mkfifo perf-7.map"));
  add_event (self, CYCLES, BASIC);
  add_mapping (self, 2, 0x5000, path);
  add_sample (self, 1, PID, 10, 0x5000, NULL, 0);
  add_sample (self, 1, PID, 11, WORK, NULL, 0);
  load (self);

  g_assert_cmpint (self->profile->modules[0].state, ==, HL_MODULE_MISSING);
  hl_test_check_note (self->profile, HL_NOTE_MISSING, path);
}

static void
test_refused (void)
{
  hl_test_check_refused ("PERFILE2h\0\0\0\0\0\0\0", 16, "header is cut short");
  hl_test_check_refused ("PERFILE2\x10\0\0\0\0\0\0\0", 16, "events is missing");
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*run) (File *self, gconstpointer layout);
    Layout layout;
  } cases[] = {
    { .path = "/perf-data/layout/plain", .run = test_layout, .layout = PLAIN },
    { .path = "/perf-data/layout/big-endian", .run = test_layout, .layout = BIG_ENDIAN_FILE },
    { .path = "/perf-data/layout/piped", .run = test_layout, .layout = PIPED },
    { .path = "/perf-data/layout/packed", .run = test_layout, .layout = PACKED },
    { .path = "/perf-data/layout/killed", .run = test_layout, .layout = KILLED },
    { .path = "/perf-data/events", .run = test_events, .layout = PIPED },
    { .path = "/perf-data/extended-types", .run = test_extended_types },
    { .path = "/perf-data/kinds-of-core", .run = test_kinds_of_core, .layout = PIPED },
    { .path = "/perf-data/off-cpu/plain", .run = test_off_cpu },
    { .path = "/perf-data/off-cpu/big-endian", .run = test_off_cpu, .layout = BIG_ENDIAN_FILE },
    { .path = "/perf-data/unsampled-kernel", .run = test_unsampled_kernel },
    { .path = "/perf-data/pause-is-not-kernel", .run = test_pause_is_not_kernel },
    { .path = "/perf-data/group", .run = test_group },
    { .path = "/perf-data/fork-and-exec", .run = test_fork_and_exec },
    { .path = "/perf-data/switches-and-losses", .run = test_switches_and_losses },
    { .path = "/perf-data/kernel", .run = test_kernel },
    { .path = "/perf-data/broken-chain", .run = test_broken_chain },
    { .path = "/perf-data/aarch64-registers", .run = test_aarch64_registers },
    { .path = "/perf-data/mapped-pipe", .run = test_mapped_pipe },
  };

  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add (cases[i].path, File, GINT_TO_POINTER (cases[i].layout), set_up, cases[i].run,
                tear_down);
  g_test_add_func ("/perf-data/refused", test_refused);
  return g_test_run ();
}
