/* Reads perf.data: the container, in its layouts for files and for pipes, and the packed records
 * inside it. hl-perf-data-private.h lists the parts that records go to. */

#include <glib/gi18n.h>
#include <zstd.h>

#include "base/hl-id-table.h"
#include "formats/hl-format.h"
#include "formats/perf/hl-perf-data-private.h"

#define PIPE_HEADER_BYTES 16
#define FILE_HEADER_BYTES 104
#define SECTION_BYTES 16
#define N_FEATURE_WORDS 4
#define FEATURE_HOSTNAME_BIT (1 << 3)
#define MAX_SECTION_BYTES (64 << 20)
#define MAX_EVENTS 65536
#define UNPACKED_BYTES (256 << 10) /* more than the largest record */
#define UPDATE_NAME 2
#define MISC_LOST_BY_FILTER 0x8000

typedef struct
{
  HlPerfReader reader;
  HlLoadContext *context;
  GFileInputStream *file; /* to look ahead in; nullable */

  guint64 data_end; /* G_MAXUINT64 if the data runs to the end of the input */
  gboolean is_unfinished;
  gboolean lacks_features;
  guint64 damage_offset; /* 0 if there is none */

  ZSTD_DStream *decoder;
  guint8 *unpacked; /* the start of a record whose rest is in the next piece */
  gsize n_unpacked;
  guint64 total_unpacked;
  GError *excess; /* set once total_unpacked has passed its limit */
} Load;

static HlScore
score (const char *prefix, gsize length)
{
  if (g_str_has_prefix (prefix, "PERFILE2") || g_str_has_prefix (prefix, "2ELIFREP")
      || g_str_has_prefix (prefix, "PERFFILE"))
    return HL_SCORE_CERTAIN;
  return HL_SCORE_NO;
}

static void
clear_event (gpointer event)
{
  g_free (((HlPerfEvent *) event)->name);
}

static void
read_task_name (HlPerfReader *self, HlPerfRecord *record)
{
  HlPerfTask *replaced = hl_perf_read_task_name (self, record);

  if (!replaced)
    return;
  /* Samples that wait for their stacks need the mappings from before the exec. */
  hl_perf_abandon_deferred (self, replaced);
  hl_perf_exec_task (self, replaced, record->time_ns);
}

/* Takes one of the kernel's records, once they are in the order of time. */
static void
deliver (HlPerfReader *self, HlPerfRecord *record)
{
  self->last_time_ns = MAX (self->last_time_ns, record->time_ns);
  switch (record->type)
    {
    case HL_PERF_RECORD_SAMPLE:
      hl_perf_read_sample (self, record);
      break;
    case HL_PERF_RECORD_CALLCHAIN_DEFERRED:
      hl_perf_read_deferred (self, record);
      break;
    case HL_PERF_RECORD_COMM:
      read_task_name (self, record);
      break;
    case HL_PERF_RECORD_LOST:
      self->last_loss_ns = self->last_time_ns;
      hl_cursor_take (&record->body, 1, 8);
      self->n_lost_records += hl_cursor_read (&record->body, 8);
      break;
    case HL_PERF_RECORD_LOST_SAMPLES:
      if (!(record->misc & MISC_LOST_BY_FILTER))
        self->n_lost_samples += hl_cursor_read (&record->body, 8);
      break;
    default:
      hl_perf_read_task_record (self, record);
    }
}

static void
init_load (Load *self, HlLoadContext *context)
{
  HlPerfReader *reader = &self->reader;

  self->context = context;
  self->data_end = G_MAXUINT64;
  reader->builder = context->builder;
  reader->events = g_array_new (FALSE, FALSE, sizeof (HlPerfEvent));
  g_array_set_clear_func (reader->events, clear_event);
  reader->event_ids = g_hash_table_new (NULL, NULL);
  reader->readings = g_hash_table_new_full (hl_hash_int64, g_int64_equal, g_free, g_free);
  reader->queue = hl_perf_queue_new (reader, deliver);
  reader->images = hl_format_new_images (context);
  reader->unwinder = hl_unwinder_new ();
  reader->stacks = hl_stack_table_new (reader->images);
  reader->stack = g_new (HlRawStack, 1);
  reader->samples = g_array_new (FALSE, FALSE, sizeof (HlPerfSample));
  reader->gaps = g_array_new (FALSE, FALSE, sizeof (HlPerfGap));
  reader->user_clock = HL_NONE;
  reader->may_have_pauses = TRUE; /* until its command line is read */
  reader->is_known_unpaused =
      context->path && g_str_has_suffix (context->path, HL_PERF_UNPAUSED_SUFFIX);
  hl_perf_init_tasks (reader);
}

static void
clear_load (Load *self)
{
  HlPerfReader *reader = &self->reader;

  hl_perf_queue_free (reader->queue);
  hl_stack_table_free (reader->stacks);
  hl_unwinder_free (reader->unwinder);
  g_hash_table_unref (reader->tasks);
  g_hash_table_unref (reader->spaces);
  g_hash_table_unref (reader->jit_dumps);
  hl_image_set_free (reader->images);
  g_hash_table_unref (reader->readings);
  g_hash_table_unref (reader->event_ids);
  g_array_unref (reader->events);
  g_array_unref (reader->samples);
  g_array_unref (reader->gaps);
  g_free (reader->stack);
  ZSTD_freeDStream (self->decoder);
  g_clear_object (&self->file);
  g_clear_error (&self->excess);
  g_free (self->unpacked);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Load, clear_load)

/* The header, and the sections that it points to */

/* Build ids follow the data, but are needed to unwind it. A plain file is opened again to get at
 * them; any other input is held in memory up to there. Returns NULL if the bytes are not there. */
static GBytes *
look_ahead (Load *self, guint64 offset, guint64 size)
{
  g_autofree char *copy = NULL;
  const char *data;
  gsize length;

  if (size > MAX_SECTION_BYTES || offset > HL_MAX_UNPACKED_BYTES)
    return NULL;
  if (!self->file)
    {
      data = hl_input_peek (self->context->input, offset + size, &length);
      return length >= offset + size ? g_bytes_new (data + offset, size) : NULL;
    }
  copy = g_malloc (size + 1);
  if (g_seekable_seek (G_SEEKABLE (self->file), (goffset) offset, G_SEEK_SET, NULL, NULL)
      && g_input_stream_read_all (G_INPUT_STREAM (self->file), copy, size, &length, NULL, NULL)
      && length == size)
    return g_bytes_new_take (g_steal_pointer (&copy), size);
  return NULL;
}

static HlCursor
open_bytes (const Load *self, GBytes *bytes)
{
  gsize size = bytes ? g_bytes_get_size (bytes) : 0;

  return hl_cursor_new (size > 0 ? g_bytes_get_data (bytes, NULL) : "", size,
                        self->reader.is_big_endian);
}

static GBytes *
read_section (Load *self, HlCursor *pointer)
{
  guint64 offset = hl_cursor_read (pointer, 8);
  guint64 size = hl_cursor_read (pointer, 8);

  return pointer->has_failed ? NULL : look_ahead (self, offset, size);
}

static void
read_features (Load *self, HlCursor header)
{
  guint64 words[N_FEATURE_WORDS];
  g_autoptr (GBytes) bytes = NULL;
  gboolean has_short_words;
  HlCursor pointers;
  guint n = 0;

  for (guint i = 0; i < N_FEATURE_WORDS; i++)
    {
      words[i] = hl_cursor_read (&header, 8);
      n += __builtin_popcountll (words[i]);
    }
  bytes = look_ahead (self, self->data_end, n * SECTION_BYTES);
  pointers = open_bytes (self, bytes);

  /* The bits are in longs, whose size shows only on big-endian machines. */
  has_short_words = header.is_big_endian && !(words[0] & FEATURE_HOSTNAME_BIT)
                    && (words[0] >> 32 & FEATURE_HOSTNAME_BIT);
  for (guint feature = 0; feature < N_FEATURE_WORDS * 64; feature++)
    if (words[feature / 64] >> ((feature % 64) ^ (has_short_words ? 32 : 0)) & 1)
      {
        g_autoptr (GBytes) data = read_section (self, &pointers);

        self->lacks_features |= !data;
        if (data)
          hl_perf_read_feature (&self->reader, feature, open_bytes (self, data));
      }
}

static gboolean
read_file_header (Load *self, guint64 header_size, GError **error)
{
  g_autoptr (GBytes) header_bytes = look_ahead (self, 0, MIN (header_size, FILE_HEADER_BYTES));
  HlCursor header = open_bytes (self, header_bytes);
  g_autoptr (GBytes) event_bytes = NULL;
  guint64 event_size, data_offset, data_size;
  HlCursor events;

  hl_cursor_take (&header, 1, PIPE_HEADER_BYTES);
  event_size = hl_cursor_read (&header, 8);
  event_bytes = read_section (self, &header);
  data_offset = hl_cursor_read (&header, 8);
  data_size = hl_cursor_read (&header, 8);
  if (!hl_cursor_take (&header, 1, SECTION_BYTES))
    return hl_format_fail_at_byte (error, PIPE_HEADER_BYTES, _ ("The header is cut short"));

  events = open_bytes (self, event_bytes);
  while (event_size > SECTION_BYTES && hl_cursor_get_left (&events) >= event_size
         && self->reader.events->len < MAX_EVENTS)
    {
      HlCursor attributes = hl_perf_take_part (&events, event_size - SECTION_BYTES);
      g_autoptr (GBytes) ids = read_section (self, &events);

      hl_perf_add_event (&self->reader, attributes, open_bytes (self, ids));
    }

  /* perf writes the size last. Its feature bits are set from the start, but point at nothing. */
  self->is_unfinished = data_size == 0;
  if (!self->is_unfinished && g_uint64_checked_add (&self->data_end, data_offset, data_size))
    read_features (self, header);
  hl_input_skip (self->context->input, data_offset);
  return TRUE;
}

static gboolean
read_header (Load *self, GError **error)
{
  HlLoadContext *context = self->context;
  gsize length;
  const char *start = hl_input_peek (context->input, PIPE_HEADER_BYTES, &length);
  HlCursor header = hl_cursor_new (start, length, start[0] != 'P');
  guint64 size;

  self->reader.is_big_endian = header.is_big_endian;
  hl_cursor_take (&header, 1, 8);
  size = hl_cursor_read (&header, 8);
  if (size == PIPE_HEADER_BYTES)
    return hl_input_skip (context->input, size) == size;

  if (context->path && !hl_input_is_converted (context->input))
    {
      g_autoptr (GFile) file = g_file_new_for_path (context->path);

      self->file = g_file_read (file, context->cancellable, NULL);
    }
  return read_file_header (self, size, error);
}

/* Records */

static void
read_piped_event (HlPerfReader *reader, HlCursor body)
{
  HlCursor size = body;
  HlCursor attributes;

  hl_cursor_take (&size, 1, 4);
  attributes = hl_perf_take_part (&body, hl_cursor_read (&size, 4));
  if (hl_cursor_get_left (&attributes) > 0)
    hl_perf_add_event (reader, attributes, body);
}

static void
read_record (HlPerfReader *reader, HlPerfRecord *record)
{
  HlCursor *body = &record->body;
  guint64 number;

  switch (record->type)
    {
    case HL_PERF_RECORD_ATTR:
      read_piped_event (reader, *body);
      break;
    case HL_PERF_RECORD_BUILD_ID:
      hl_perf_read_build_id (reader, record->misc, *body);
      break;
    case HL_PERF_RECORD_FINISHED_ROUND:
      hl_perf_queue_end_round (reader->queue);
      break;
    case HL_PERF_RECORD_EVENT_UPDATE:
      if (hl_cursor_read (body, 8) != UPDATE_NAME)
        break;
      number = hl_cursor_read (body, 8);
      hl_perf_name_event (reader, hl_perf_find_event (reader, number), *body);
      break;
    case HL_PERF_RECORD_FEATURE:
      number = hl_cursor_read (body, 8);
      hl_perf_read_feature (reader, number, *body);
      break;
    default:
      if (record->type > HL_PERF_RECORD_CALLCHAIN_DEFERRED)
        break;
      if (!hl_perf_identify (reader, record))
        {
          if (record->type == HL_PERF_RECORD_SAMPLE)
            reader->n_unreadable++;
        }
      else if (record->is_summary)
        {
          /* A summary's stack needs the mappings that are still queued. */
          hl_perf_queue_flush (reader->queue);
          deliver (reader, record);
        }
      else if (record->time_ns != 0 && hl_perf_get_event (reader, record->event)->has_trailers)
        hl_perf_queue_add (reader->queue, record);
      else
        deliver (reader, record);
    }
}

/* Returns the size that the record claims; its body is set only if all of that is there. */
static inline gsize
parse_record (const Load *self, gconstpointer data, gsize length, HlPerfRecord *record)
{
  HlCursor cursor = hl_cursor_new (data, length, self->reader.is_big_endian);
  gsize size;

  record->type = hl_cursor_read (&cursor, 4);
  record->misc = hl_cursor_read (&cursor, 2);
  size = hl_cursor_read (&cursor, 2);
  record->body = hl_perf_take_part (&cursor, size - HL_PERF_RECORD_HEADER_BYTES);
  return length < HL_PERF_RECORD_HEADER_BYTES ? HL_PERF_RECORD_HEADER_BYTES : size;
}

/* The pieces are one zstd stream, and a record may straddle two of them. */
static gboolean
unpack (Load *self, HlCursor piece)
{
  ZSTD_inBuffer in = { .src = piece.at, .size = hl_cursor_get_left (&piece) };
  ZSTD_outBuffer out;

  if (!self->decoder)
    {
      self->decoder = ZSTD_createDStream ();
      self->unpacked = g_malloc (UNPACKED_BYTES);
    }
  do
    {
      HlPerfRecord record;
      gsize at = 0, size;

      out = (ZSTD_outBuffer){
        .dst = self->unpacked,
        .size = UNPACKED_BYTES,
        .pos = self->n_unpacked,
      };
      if (ZSTD_isError (ZSTD_decompressStream (self->decoder, &out, &in))
          || !hl_check_unpacked_size (
              self->total_unpacked, hl_input_get_packed_size (self->context->input), &self->excess)
          || g_cancellable_is_cancelled (self->context->cancellable))
        return FALSE;
      while ((size = parse_record (self, self->unpacked + at, out.pos - at, &record))
             <= out.pos - at)
        {
          if (size < HL_PERF_RECORD_HEADER_BYTES)
            return FALSE;
          read_record (&self->reader, &record);
          at += size;
        }
      self->total_unpacked += at;
      self->n_unpacked = out.pos - at;
      memmove (self->unpacked, self->unpacked + at, self->n_unpacked);
    }
  while (in.pos < in.size || out.pos == out.size);
  return TRUE;
}

/* Reads a record of the file itself, as opposed to one that was packed. Returns FALSE if it is
 * damaged. */
static gboolean
read_outer_record (Load *self, HlPerfRecord *record)
{
  HlCursor *body = &record->body;
  guint64 payload;

  switch (record->type)
    {
    case HL_PERF_RECORD_COMPRESSED:
      return unpack (self, *body);
    case HL_PERF_RECORD_COMPRESSED2:
      return unpack (self, hl_perf_take_part (body, hl_cursor_read (body, 8)));
    case HL_PERF_RECORD_TRACING_DATA:
      payload = hl_cursor_read (body, 4);
      return hl_input_skip (self->context->input, payload) == payload;
    case HL_PERF_RECORD_AUXTRACE:
      hl_builder_add_note (self->reader.builder, HL_NOTE_MISSING,
                           _ ("Hardware traces are not decoded. “perf inject --itrace” turns them "
                              "into samples."));
      payload = hl_cursor_read (body, 8);
      return hl_input_skip (self->context->input, payload) == payload;
    default:
      read_record (&self->reader, record);
      return TRUE;
    }
}

static void
end_tasks (HlPerfReader *reader)
{
  GHashTableIter iter;
  gpointer task;

  g_hash_table_iter_init (&iter, reader->tasks);
  while (g_hash_table_iter_next (&iter, &task, NULL))
    {
      hl_perf_abandon_deferred (reader, task);
      hl_perf_end_task (reader, task);
    }
}

static void
read_records (Load *self)
{
  HlInput *input = self->context->input;
  guint64 offset;

  while ((offset = hl_input_get_offset (input)) < self->data_end)
    {
      HlPerfRecord record;
      gsize length, size;
      const char *data = hl_input_peek (input, HL_PERF_RECORD_HEADER_BYTES, &length);

      if (length == 0 && self->data_end == G_MAXUINT64)
        break;
      size = parse_record (self, data, length, &record);
      if (size > length)
        {
          data = hl_input_peek (input, size, &length);
          parse_record (self, data, length, &record);
        }
      if (size < HL_PERF_RECORD_HEADER_BYTES || size > MIN (length, self->data_end - offset)
          || !hl_input_read (input, size) || !read_outer_record (self, &record)
          || self->reader.samples->len > HL_MAX_ROWS)
        {
          self->damage_offset = MAX (offset, 1);
          break;
        }
    }
  hl_perf_queue_flush (self->reader.queue);
  end_tasks (&self->reader);
}

/* The profile */

static void
add_notes (Load *self)
{
  const HlPerfReader *reader = &self->reader;
  HlBuilder *builder = reader->builder;
  /* The counts of lost samples and of lost records overlap, so they must not be added. */
  guint64 n_lost = reader->n_lost_samples > 0 ? reader->n_lost_samples : reader->n_lost_records;

  if (self->is_unfinished)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL,
                         _ ("perf did not finish this file: it was killed, or is still running."));
  else if (self->damage_offset != 0)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL,
                         _ ("The file is cut short or damaged at byte %zu."),
                         (gsize) self->damage_offset);
  else if (self->lacks_features || self->n_unpacked > 0)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL,
                         _ ("The end of the file is missing or damaged."));
  if (reader->n_unreadable > 0)
    hl_builder_add_note (builder, HL_NOTE_PARTIAL, _ ("Damaged samples were skipped: %llu."),
                         (unsigned long long) reader->n_unreadable);
  if (n_lost > 0)
    hl_builder_add_note (
        builder, HL_NOTE_MISSING,
        ngettext (
            /* Translators: the plural follows the second count */
            "perf lost %llu of %llu sample. Record with a lower --freq, or with more --mmap-pages.",
            "perf lost %llu of %llu samples. Record with a lower --freq, or with more "
            "--mmap-pages.",
            n_lost + reader->samples->len),
        (unsigned long long) n_lost, (unsigned long long) n_lost + reader->samples->len);
  if (reader->samples->len == 0 && reader->gaps->len == 0)
    hl_builder_add_note (builder, HL_NOTE_INFO,
                         _ ("perf took no samples. The program ran too briefly, or only waited."));
}

static void
add_samples (HlPerfReader *reader)
{
  guint64 fields = 0;
  g_autofree HlId *stacks = NULL;
  HlPerfEventSummary shown;

  for (guint i = 0; i < reader->events->len; i++)
    fields |= hl_perf_get_event (reader, i)->fields;
  stacks = hl_stack_table_export (
      reader->stacks, reader->builder,
      fields & HL_PERF_HAS_STACK_USER
          ? _ ("Deep stacks need a larger copy, as with “--call-graph dwarf,65528”.")
          : _ ("perf follows at most 127 frames by default, and only through code built with "
               "-fno-omit-frame-pointer; “--call-graph dwarf” needs no such build."));

  shown = hl_perf_intern_metrics (reader);
  for (guint i = 0; i < reader->samples->len; i++)
    {
      const HlPerfSample *sample = &g_array_index (reader->samples, HlPerfSample, i);
      HlId id = hl_builder_add_sample (reader->builder, stacks[sample->stack], sample->thread,
                                       sample->time_ns);

      hl_perf_metrics_add (&hl_perf_get_event (reader, sample->event)->metrics, reader->builder, id,
                           sample->period);
    }
  if (!hl_perf_add_unsampled (reader))
    hl_perf_note_missing_kernel (reader->builder, &shown);
}

static gboolean
load (HlLoadContext *context, GError **error)
{
  g_auto (Load) self = { 0 };

  init_load (&self, context);
  if (!read_header (&self, error))
    return FALSE;
  read_records (&self);
  if (g_cancellable_set_error_if_cancelled (context->cancellable, error))
    return FALSE;
  if (self.excess)
    {
      g_propagate_error (error, g_steal_pointer (&self.excess));
      return FALSE;
    }
  if (self.reader.events->len == 0)
    return hl_format_fail_at_byte (error, PIPE_HEADER_BYTES,
                                   _ ("The list of recorded events is missing or damaged"));
  add_notes (&self);
  add_samples (&self.reader);
  return TRUE;
}

const HlFormat hl_perf_data_format = {
  .name = "perf-data",
  .score = score,
  .load = load,
};
