/* Takes messages from a queue, keeps their stacks in a stack table and their spans in a compact
 * log, and builds a profile from those two whenever one is to be written. */

#include "sampler/hl-journal.h"

#include <glib/gi18n.h>

#include "formats/hl-run-file.h"
#include "sampler/clock/hl-scales.h"
#include "sampler/hl-procfs.h"
#include "symbols/unwind/hl-stack-table.h"

/* The queue is polled at this interval: waking its reader for each sample would cost more than the
 * sample. */
#define NAP_US 10000
/* Loading symbols would slow a short run, or one that needs every core. So it waits for this long
 * after the start, and after each sign of that, unless a profile is asked for or the queue is long.
 */
#define HEAD_START_NS (250 * HL_NS_PER_MS)
#define LONG_QUEUE 20000
/* Writing the live profile takes at most one part in this many of the time. */
#define LIVE_SHARE 10
#define UNPLACED "(unplaced time)"

enum
{
  METRIC_WALL,
  METRIC_CPU,
  METRIC_BLOCKED,
  METRIC_SAMPLES,
  N_METRICS,
};

typedef enum
{
  MESSAGE_THREAD,
  MESSAGE_NAME,
  MESSAGE_SPAN,
  MESSAGE_NOTE,
  MESSAGE_LIVE,
  MESSAGE_OUTPUT,
  MESSAGE_END,
} MessageKind;

typedef struct
{
  MessageKind kind;
  int pid, tid;
  char *text;           /* a thread's name, or a note; nullable */
  HlMappings *mappings; /* of the stack, if there is one */
  HlNoteKind note_kind;
  const char *program;
  HlThreadSpan span;
  HlStackEnd end;
  gint64 taken_ns; /* just after the stack was */
  guint depth;
  guint64 addresses[];
} Message;

typedef struct
{
  HlThread facts;
  guint index;
  HlId stretch;      /* its last */
  HlThreadSpan wait; /* its last wait, which may yet grow, and so is not in the log */
  HlId wait_row;     /* the stack of that, in the stack table; or HL_NONE */
} Thread;

struct _HlJournal
{
  const char *output, *live, *command;
  GAsyncQueue *messages;
  HlNamedFrames *named_frames;
  /* These two are atomic. */
  int is_profile_wanted;
  int is_crowded;
  /* The tracer's thread sets these two before it sends the last message. */
  HlRepeat repeat;
  gint64 start_ns;

  /* The rest belongs to the thread that serves. */
  gint64 origin_ns, recorded_us, next_live_ns;
  HlImageSet *images;
  HlStackTable *stacks;
  HlRawStack stack;
  GPtrArray *threads;
  GHashTable *threads_by_tid;
  GArray *notes;     /* of HlNote */
  GArray *stretches; /* of HlStretch */
  GByteArray *log;   /* the finished spans, as numbers of variable length */
};

static void
free_message (gpointer data)
{
  Message *message = data;

  g_free (message->text);
  g_clear_pointer (&message->mappings, hl_mappings_unref);
  g_free (message);
}

static void
free_thread (gpointer data)
{
  g_free ((char *) ((Thread *) data)->facts.name);
  g_free (data);
}

HlJournal *
hl_journal_new (const char *output, const char *live, const char *command)
{
  HlJournal *self;

  g_return_val_if_fail (output != NULL, NULL);

  self = g_new0 (HlJournal, 1);
  self->output = output;
  self->live = live;
  self->command = command;
  self->messages = g_async_queue_new_full (free_message);
  self->origin_ns = hl_get_time_ns ();
  self->recorded_us = g_get_real_time ();
  self->images = hl_image_set_new (&(HlImageSearch){ 0 });
  self->stacks = hl_stack_table_new (self->images);
  self->named_frames = hl_named_frames_new ();
  hl_stack_table_set_named_frames (self->stacks, self->named_frames);
  self->threads = g_ptr_array_new_with_free_func (free_thread);
  self->threads_by_tid = g_hash_table_new (NULL, NULL);
  self->notes = g_array_new (FALSE, FALSE, sizeof (HlNote));
  self->stretches = g_array_new (FALSE, FALSE, sizeof (HlStretch));
  self->log = g_byte_array_new ();
  return self;
}

void
hl_journal_free (HlJournal *self)
{
  g_async_queue_unref (self->messages);
  hl_stack_table_free (self->stacks);
  hl_named_frames_free (self->named_frames);
  hl_image_set_free (self->images);
  g_ptr_array_unref (self->threads);
  g_hash_table_unref (self->threads_by_tid);
  g_array_unref (self->notes);
  g_array_unref (self->stretches);
  g_byte_array_unref (self->log);
  g_free (self);
}

HlNamedFrames *
hl_journal_get_named_frames (HlJournal *self)
{
  return self->named_frames;
}

/* On the tracer's thread */

static void
post (HlJournal *self, const Message *message)
{
  g_async_queue_push (self->messages, g_memdup2 (message, sizeof *message));
}

static void
send_text (HlJournal *self, MessageKind kind, int tid, const char *text)
{
  post (self, &(Message){ .kind = kind, .tid = tid, .text = g_strdup (text) });
}

void
hl_journal_add_thread (HlJournal *self, int pid, int tid, const char *name, const char *program)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (name != NULL);

  post (self, &(Message){ .kind = MESSAGE_THREAD,
                          .pid = pid,
                          .tid = tid,
                          .text = g_strdup (name),
                          .program = program });
}

void
hl_journal_name_thread (HlJournal *self, int tid, const char *name)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (name != NULL);

  send_text (self, MESSAGE_NAME, tid, name);
}

void
hl_journal_add_span (HlJournal *self,
                     int tid,
                     const HlThreadSpan *span,
                     const HlRawStack *stack,
                     HlMappings *mappings)
{
  guint depth = stack && mappings ? stack->depth : 0;
  Message *message = g_malloc (sizeof (Message) + depth * sizeof (guint64));

  *message = (Message){ .kind = MESSAGE_SPAN, .tid = tid, .span = *span, .depth = depth };
  if (depth > 0)
    {
      message->mappings = hl_mappings_ref (mappings);
      message->end = stack->end;
      message->taken_ns = hl_get_time_ns ();
      memcpy (message->addresses, stack->addresses, depth * sizeof (guint64));
    }
  g_async_queue_push (self->messages, message);
}

void
hl_journal_add_note (HlJournal *self, HlNoteKind kind, const char *format, ...)
{
  char *text;
  va_list arguments;

  g_return_if_fail (self != NULL);
  g_return_if_fail (format != NULL);

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  post (self, &(Message){ .kind = MESSAGE_NOTE, .note_kind = kind, .text = text });
}

void
hl_journal_request_snapshot (HlJournal *self, gboolean is_for_output)
{
  g_return_if_fail (self != NULL);

  send_text (self, is_for_output ? MESSAGE_OUTPUT : MESSAGE_LIVE, 0, NULL);
  g_atomic_int_set (&self->is_profile_wanted, TRUE);
}

void
hl_journal_note_crowding (HlJournal *self)
{
  g_atomic_int_set (&self->is_crowded, TRUE);
}

void
hl_journal_finish (HlJournal *self, gint64 start_ns, const HlRepeat *repeat)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (repeat != NULL);

  self->start_ns = start_ns;
  self->repeat = *repeat;
  send_text (self, MESSAGE_END, 0, NULL);
  g_atomic_int_set (&self->is_profile_wanted, TRUE);
}

/* The log */

/* Numbers are written as LEB128: seven bits to a byte, whose top bit says that more follow. */
static void
put_number (GByteArray *log, guint64 number)
{
  do
    {
      guint8 byte = number & 0x7f;

      number >>= 7;
      if (number != 0)
        byte |= 0x80;
      g_byte_array_append (log, &byte, 1);
    }
  while (number != 0);
}

static guint64
take_number (const guint8 **at)
{
  guint64 number = 0;

  for (guint shift = 0;; shift += 7)
    {
      guint8 byte = **at;

      (*at)++;
      number |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return number;
    }
}

/* Each number is chosen to be small, and so short. HL_NONE is written as 0, and a row as one more.
 */
static void
log_span (HlJournal *self, const Thread *thread, HlId row, const HlThreadSpan *span)
{
  if (span->spent_ns == 0)
    return;
  put_number (self->log, (guint64) thread->stretch * HL_N_SPAN_KINDS + span->kind);
  put_number (self->log, row == HL_NONE ? 0 : row + 1);
  put_number (self->log, MAX (span->start_ns - self->origin_ns, 0) / 1000);
  put_number (self->log, span->length_ns / 1000);
  put_number (self->log, span->spent_ns);
  put_number (self->log, span->spent_ns - span->wall_ns);
  put_number (self->log, span->gil_ns);
  put_number (self->log, span->n_samples);
}

/* Reads what log_span() wrote at `at`, and moves that on. Returns the span's stretch. */
static HlId
read_span (const HlJournal *self, const guint8 **at, HlId *row, HlThreadSpan *span)
{
  guint64 stretch_and_kind = take_number (at);
  guint64 row_code = take_number (at);

  *row = row_code == 0 ? HL_NONE : row_code - 1;
  span->kind = stretch_and_kind % HL_N_SPAN_KINDS;
  span->start_ns = self->origin_ns + take_number (at) * 1000;
  span->length_ns = take_number (at) * 1000;
  span->spent_ns = take_number (at);
  span->wall_ns = span->spent_ns - take_number (at);
  span->gil_ns = take_number (at);
  span->n_samples = take_number (at);
  return stretch_and_kind / HL_N_SPAN_KINDS;
}

/* Receiving */

static Thread *
find_thread (HlJournal *self, int tid)
{
  return g_hash_table_lookup (self->threads_by_tid, GINT_TO_POINTER (tid));
}

static void
name_thread (Thread *thread, const char *name)
{
  g_free ((char *) thread->facts.name);
  thread->facts.name = g_strchomp (g_strdup (name));
}

static void
begin_stretch (HlJournal *self, Thread *thread, const char *program, HlId previous)
{
  HlStretch stretch = { .thread = thread->index, .program = program, .previous = previous };

  thread->stretch = self->stretches->len;
  g_array_append_val (self->stretches, stretch);
}

static void
receive_thread (HlJournal *self, const Message *message)
{
  Thread *thread = find_thread (self, message->tid);

  if (!thread || thread->facts.pid != message->pid)
    {
      thread = g_new (Thread, 1);
      *thread = (Thread){
        .facts = { .pid = message->pid, .tid = message->tid },
        .index = self->threads->len,
        .wait_row = HL_NONE,
      };
      g_ptr_array_add (self->threads, thread);
      g_hash_table_insert (self->threads_by_tid, GINT_TO_POINTER (message->tid), thread);
    }
  name_thread (thread, message->text);
  begin_stretch (self, thread, message->program, HL_NONE);
}

static HlId
add_stack (HlJournal *self, const Thread *thread, const Message *message)
{
  HlAddressSpace *space = hl_mappings_get_space (message->mappings, self->images);

  self->stack.depth = message->depth;
  self->stack.end = message->end;
  self->stack.time_ns = message->taken_ns;
  memcpy (self->stack.addresses, message->addresses, message->depth * sizeof (guint64));
  return hl_stack_table_add (self->stacks, space, thread->index, &self->stack);
}

static void
add_to_stretch (HlJournal *self, Thread *thread, const HlThreadSpan *span)
{
  HlStretch *stretch = &g_array_index (self->stretches, HlStretch, thread->stretch);

  stretch->ran_ns += span->ran_ns;
  stretch->sampled_ns += span->spent_ns;
  stretch->end_ns = span->start_ns + span->length_ns;
  if (hl_stretch_is_full (stretch))
    begin_stretch (self, thread, stretch->program, thread->stretch);
}

static void
receive_span (HlJournal *self, const Message *message)
{
  Thread *thread = find_thread (self, message->tid);
  const HlThreadSpan *span = &message->span;
  HlId row = message->depth > 0 ? add_stack (self, thread, message) : HL_NONE;

  if (span->kind == HL_SPAN_BLOCKED)
    {
      /* A wait with the start of the last one is the same wait, grown longer. */
      gboolean is_new = span->start_ns != thread->wait.start_ns;

      if (is_new)
        log_span (self, thread, thread->wait_row, &thread->wait);
      else if (row != HL_NONE && thread->wait_row != HL_NONE)
        hl_stack_table_retract (self->stacks, thread->wait_row);
      if (is_new || row != HL_NONE)
        thread->wait_row = row;
      thread->wait = *span;
      return;
    }
  if (span->kind != HL_SPAN_TRACING)
    log_span (self, thread, row, span);
  if (span->kind != HL_SPAN_EXITING)
    add_to_stretch (self, thread, span);
}

static void
receive_note (HlJournal *self, const Message *message)
{
  HlNote note = { .kind = message->note_kind, .text = g_intern_string (message->text) };

  for (guint i = 0; i < self->notes->len; i++)
    if (g_array_index (self->notes, HlNote, i).text == note.text)
      return;
  g_array_append_val (self->notes, note);
}

/* Writing */

/* `stacks` has the builder's stack for each row of the stack table. */
static void
export_span (HlBuilder *builder,
             const HlId *stacks,
             const Thread *thread,
             HlId row,
             const HlThreadSpan *span)
{
  HlId id = hl_builder_intern_thread (builder, &thread->facts);
  gint64 values[N_METRICS] = { [METRIC_WALL] = span->wall_ns, [METRIC_SAMPLES] = span->n_samples };
  gint64 end_ns = span->start_ns + span->length_ns;
  gboolean is_blocked = span->kind == HL_SPAN_BLOCKED;
  HlId stack = row == HL_NONE ? HL_NONE : stacks[row];
  HlId sample;

  if (stack == HL_NONE)
    stack = hl_builder_intern_stack (
        builder, HL_NONE,
        hl_builder_intern_placeholder (builder,
                                       span->kind == HL_SPAN_EXITING ? HL_PROCESS_EXIT : UNPLACED));
  sample = hl_builder_add_sample (builder, stack, id, span->start_ns);
  values[is_blocked ? METRIC_BLOCKED : METRIC_CPU] = span->spent_ns;
  hl_builder_add_sample_values (builder, sample, values, N_METRICS);
  if (span->gil_ns > 0)
    hl_builder_add_sample_value (
        builder, sample,
        hl_builder_intern_metric (builder, "gil",
                                  _ ("Time that others waited for the GIL, where it was held"),
                                  HL_UNIT_NANOSECONDS),
        span->gil_ns);
  hl_builder_set_sample_length (builder, sample, span->length_ns);
  hl_builder_cover_time (builder, span->start_ns, end_ns);
  if (is_blocked)
    hl_builder_add_wait (builder,
                         &(HlWait){ .thread = id, .start_ns = span->start_ns, .end_ns = end_ns });
}

static void
export_samples (HlJournal *self, HlBuilder *builder)
{
  const HlStretch *stretches = (const HlStretch *) self->stretches->data;
  g_autofree HlScale *scales = hl_scales_compute (stretches, self->stretches->len);
  g_autofree HlId *stacks = hl_stack_table_export (self->stacks, builder, NULL);
  const guint8 *at = self->log->data;

  while (at && at < self->log->data + self->log->len)
    {
      HlThreadSpan span;
      HlId row;
      HlId stretch = read_span (self, &at, &row, &span);

      if (span.kind == HL_SPAN_SAMPLED)
        span.spent_ns = span.wall_ns = (gint64) (span.spent_ns * scales[stretch].factor);
      export_span (builder, stacks, self->threads->pdata[stretches[stretch].thread], row, &span);
    }
  for (HlId id = 0; id < self->stretches->len; id++)
    {
      gint64 unplaced_ns = scales[id].unplaced_ns;
      HlThreadSpan span = { .start_ns = stretches[id].end_ns - unplaced_ns,
                            .length_ns = unplaced_ns,
                            .spent_ns = unplaced_ns,
                            .wall_ns = unplaced_ns };

      if (unplaced_ns > 0)
        export_span (builder, stacks, self->threads->pdata[stretches[id].thread], HL_NONE, &span);
    }
  for (guint i = 0; i < self->threads->len; i++)
    {
      const Thread *thread = self->threads->pdata[i];

      if (thread->wait.spent_ns > 0)
        export_span (builder, stacks, thread, thread->wait_row, &thread->wait);
    }
}

/* `repeat` is NULL while the program runs. */
static gboolean
write_profile (HlJournal *self, const char *path, const HlRepeat *repeat, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlProfile) profile = NULL;

  hl_builder_set_format (builder, "sampler");
  if (self->command)
    hl_builder_set_command (builder, self->command);
  hl_builder_set_recorded (builder, self->recorded_us);
  hl_builder_intern_metric (builder, "wall", _ ("Time running, or holding the program up"),
                            HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "cpu", _ ("Time running"), HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "blocked", _ ("Time blocked, in idle threads too"),
                            HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  if (repeat)
    hl_builder_cover_time (builder, self->start_ns, self->start_ns + repeat->wall_ns);
  for (guint i = 0; i < self->notes->len; i++)
    {
      const HlNote *note = &g_array_index (self->notes, HlNote, i);

      hl_builder_add_note (builder, note->kind, "%s", note->text);
    }
  export_samples (self, builder);

  profile = hl_builder_finish (builder, error);
  if (!profile)
    return FALSE;
  return hl_run_file_write_profile (path, profile, repeat, error);
}

static void
write_live (HlJournal *self)
{
  gint64 start_ns = hl_get_time_ns ();
  /* The first writing also loads the symbols, so its cost says nothing of later ones. */
  gboolean is_first = self->next_live_ns == 0;

  if (!self->live || start_ns < self->next_live_ns)
    return;
  write_profile (self, self->live, NULL, NULL);
  self->next_live_ns = start_ns + (hl_get_time_ns () - start_ns) * (is_first ? 1 : LIVE_SHARE);
}

static void
give_head_start (HlJournal *self)
{
  gint64 until_ns = self->origin_ns + HEAD_START_NS;

  while (!g_atomic_int_get (&self->is_profile_wanted) && hl_get_time_ns () < until_ns
         && g_async_queue_length (self->messages) < LONG_QUEUE)
    {
      g_usleep (NAP_US);
      if (g_atomic_int_exchange (&self->is_crowded, FALSE))
        until_ns = hl_get_time_ns () + HEAD_START_NS;
    }
}

gboolean
hl_journal_serve (HlJournal *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  give_head_start (self);
  for (;;)
    {
      Message *message = g_async_queue_try_pop (self->messages);

      if (!message)
        {
          g_usleep (NAP_US);
          continue;
        }
      switch (message->kind)
        {
        case MESSAGE_THREAD:
          receive_thread (self, message);
          break;
        case MESSAGE_NAME:
          name_thread (find_thread (self, message->tid), message->text);
          break;
        case MESSAGE_SPAN:
          receive_span (self, message);
          break;
        case MESSAGE_NOTE:
          receive_note (self, message);
          break;
        case MESSAGE_LIVE:
          write_live (self);
          break;
        case MESSAGE_OUTPUT:
          write_profile (self, self->output, NULL, NULL);
          break;
        case MESSAGE_END:
          free_message (message);
          return write_profile (self, self->output, &self->repeat, error);
        }
      free_message (message);
    }
}
