/* Takes messages from a queue, keeps their stacks in a stack table and their spans in a compact
 * log, and builds a profile from those two whenever one is to be written. */

#include "sampler/hl-journal.h"

#include "formats/hl-run-file.h"
#include "sampler/clock/hl-scales.h"
#include "sampler/hl-procfs.h"
#include "sampler/hl-span-log.h"
#include "sampler/waits/hl-timesheet.h"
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

typedef enum
{
  MESSAGE_THREAD,
  MESSAGE_NAME,
  MESSAGE_THREAD_END,
  MESSAGE_SPAN,
  MESSAGE_HOLD,
  MESSAGE_PAUSE,
  MESSAGE_RESUME,
  MESSAGE_NOTE,
  MESSAGE_LIVE,
  MESSAGE_OUTPUT,
  MESSAGE_END,
} MessageKind;

typedef struct
{
  MessageKind kind;
  int tid;
  gint64 sent_ns;       /* just after its stack was taken, if it has one */
  char *text;           /* a thread's name, or a note; nullable */
  HlMappings *mappings; /* of the stack, if there is one */
  union
  {
    struct
    {
      HlThread facts; /* without its name */
      int creator_tid;
      const char *program;
    } thread;
    HlThreadSpan span;
    HlHold hold;
    HlNoteKind note_kind;
  };
  HlStackEnd end;
  guint depth;
  guint64 addresses[];
} Message;

typedef struct
{
  HlLife life; /* its end is 0 while it lives */
  GArray *holds;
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
  /* The tracer's thread sets these before it sends the last message. */
  HlRepeat repeat;
  int last_pid;
  gint64 start_ns;

  /* The rest belongs to the thread that serves. */
  gint64 origin_ns, recorded_us, next_live_ns;
  gint64 latest_ns; /* of the messages so far */
  HlImageSet *images;
  HlStackTable *stacks;
  HlRawStack stack;
  GPtrArray *threads;
  GHashTable *threads_by_tid;
  GArray *notes;     /* of HlNote */
  GArray *stretches; /* of HlStretch */
  GArray *pauses;    /* of HlPause */
  HlSpanLog *log;    /* the finished spans */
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
  Thread *thread = data;

  g_free ((char *) thread->life.facts.name);
  g_array_unref (thread->holds);
  g_free (thread);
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
  self->pauses = g_array_new (FALSE, FALSE, sizeof (HlPause));
  self->log = hl_span_log_new (self->origin_ns);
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
  g_array_unref (self->pauses);
  hl_span_log_free (self->log);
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
  Message *copy = g_memdup2 (message, sizeof *message);

  copy->sent_ns = hl_get_time_ns ();
  g_async_queue_push (self->messages, copy);
}

static void
send_text (HlJournal *self, MessageKind kind, int tid, const char *text)
{
  post (self, &(Message){ .kind = kind, .tid = tid, .text = g_strdup (text) });
}

void
hl_journal_add_thread (HlJournal *self, const HlThread *facts, int creator_tid, const char *program)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (facts != NULL && facts->name != NULL);

  post (self, &(Message){
                  .kind = MESSAGE_THREAD,
                  .tid = (int) facts->tid,
                  .text = g_strdup (facts->name),
                  .thread = { .facts = *facts, .creator_tid = creator_tid, .program = program } });
}

void
hl_journal_end_thread (HlJournal *self, int tid)
{
  send_text (self, MESSAGE_THREAD_END, tid, NULL);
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
      message->sent_ns = hl_get_time_ns ();
      memcpy (message->addresses, stack->addresses, depth * sizeof (guint64));
    }
  g_async_queue_push (self->messages, message);
}

void
hl_journal_add_goroutines (HlJournal *self,
                           int pid,
                           const HlThreadSpan *span,
                           const HlRawStack *stack,
                           HlMappings *mappings)
{
  hl_journal_add_span (self, -pid, span, stack, mappings);
}

void
hl_journal_add_hold (HlJournal *self, int tid, const HlHold *hold)
{
  post (self, &(Message){ .kind = MESSAGE_HOLD, .tid = tid, .hold = *hold });
}

void
hl_journal_note_pause (HlJournal *self, gboolean is_paused)
{
  send_text (self, is_paused ? MESSAGE_PAUSE : MESSAGE_RESUME, 0, NULL);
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
hl_journal_finish (HlJournal *self, int last_pid, gint64 start_ns, const HlRepeat *repeat)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (repeat != NULL);

  self->last_pid = last_pid;
  self->start_ns = start_ns;
  self->repeat = *repeat;
  send_text (self, MESSAGE_END, 0, NULL);
  g_atomic_int_set (&self->is_profile_wanted, TRUE);
}

static void
log_span (HlJournal *self, const Thread *thread, HlId row, const HlThreadSpan *span)
{
  if (span->spent_ns > 0)
    hl_span_log_append (self->log,
                        &(HlLoggedSpan){ .span = *span, .stretch = thread->stretch, .row = row });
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
  g_free ((char *) thread->life.facts.name);
  thread->life.facts.name = g_strchomp (g_strdup (name));
}

static void
begin_stretch (HlJournal *self, Thread *thread, const char *program, HlId previous)
{
  HlStretch stretch = { .thread = thread->index, .program = program, .previous = previous };

  thread->stretch = self->stretches->len;
  g_array_append_val (self->stretches, stretch);
}

/* `key` is the tid, or minus the pid for goroutines. */
static Thread *
add_thread (HlJournal *self, int key, HlLife life)
{
  Thread *thread = g_new (Thread, 1);

  *thread = (Thread){ .life = life,
                      .holds = g_array_new (FALSE, FALSE, sizeof (HlHold)),
                      .index = self->threads->len,
                      .wait_row = HL_NONE };
  g_ptr_array_add (self->threads, thread);
  g_hash_table_insert (self->threads_by_tid, GINT_TO_POINTER (key), thread);
  return thread;
}

static Thread *
add_goroutines (HlJournal *self, int pid, gint64 start_ns)
{
  Thread *thread = add_thread (self, -pid,
                               (HlLife){ .facts = { .pid = pid, .tid = HL_UNKNOWN },
                                         .creator = HL_NONE,
                                         .born_ns = start_ns });

  name_thread (thread, "goroutines");
  begin_stretch (self, thread, NULL, HL_NONE);
  return thread;
}

static void
receive_thread (HlJournal *self, const Message *message)
{
  const HlThread *facts = &message->thread.facts;
  const Thread *creator = find_thread (self, message->thread.creator_tid);
  Thread *thread = find_thread (self, message->tid);

  if (!thread || thread->life.facts.pid != facts->pid)
    thread = add_thread (self, message->tid,
                         (HlLife){ .facts = { .pid = facts->pid, .tid = facts->tid },
                                   .creator = creator ? creator->index : HL_NONE,
                                   .born_ns = message->sent_ns });
  thread->life.facts.has_rank = facts->has_rank;
  thread->life.facts.rank = facts->rank;
  thread->life.end_ns = 0;
  name_thread (thread, message->text);
  begin_stretch (self, thread, message->thread.program, HL_NONE);
}

static HlId
add_stack (HlJournal *self, const Thread *thread, const Message *message)
{
  HlAddressSpace *space = hl_mappings_get_space (message->mappings, self->images);

  self->stack.depth = message->depth;
  self->stack.end = message->end;
  self->stack.time_ns = message->sent_ns;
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
  const HlThreadSpan *span = &message->span;
  Thread *thread =
      find_thread (self, message->tid) ?: add_goroutines (self, -message->tid, span->start_ns);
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
export_spans (HlJournal *self, HlTimesheet *timesheet, const HlId *stacks)
{
  const HlStretch *stretches = (const HlStretch *) self->stretches->data;
  g_autofree HlScale *scales = hl_scales_compute (stretches, self->stretches->len);
  HlLoggedSpan logged;

  for (gsize at = 0; hl_span_log_read (self->log, &at, &logged);)
    {
      HlThreadSpan *span = &logged.span;

      if (span->kind == HL_SPAN_SAMPLED)
        span->spent_ns = span->wall_ns = (gint64) (span->spent_ns * scales[logged.stretch].factor);
      hl_timesheet_add_span (timesheet, stretches[logged.stretch].thread,
                             logged.row == HL_NONE ? HL_NONE : stacks[logged.row], span);
    }
  for (HlId id = 0; id < self->stretches->len; id++)
    {
      gint64 unplaced_ns = scales[id].unplaced_ns;
      HlThreadSpan span = { .start_ns = stretches[id].end_ns - unplaced_ns,
                            .length_ns = unplaced_ns,
                            .spent_ns = unplaced_ns,
                            .wall_ns = unplaced_ns };

      if (unplaced_ns > 0)
        hl_timesheet_add_span (timesheet, stretches[id].thread, HL_NONE, &span);
    }
  for (guint i = 0; i < self->threads->len; i++)
    {
      const Thread *thread = self->threads->pdata[i];

      if (thread->wait.spent_ns > 0)
        hl_timesheet_add_span (timesheet, i,
                               thread->wait_row == HL_NONE ? HL_NONE : stacks[thread->wait_row],
                               &thread->wait);
    }
}

/* `last` is the thread with which the run ends, or has so far. */
static void
export_samples (HlJournal *self,
                HlBuilder *builder,
                const Thread *last,
                gint64 start_ns,
                gint64 end_ns)
{
  g_autofree HlId *stacks = hl_stack_table_export (self->stacks, builder, NULL);
  g_autoptr (HlTimesheet) timesheet = hl_timesheet_new (builder);

  for (guint i = 0; i < self->threads->len; i++)
    {
      const Thread *thread = self->threads->pdata[i];
      HlLife life = thread->life;

      if (life.end_ns == 0 || thread == last)
        life.end_ns = end_ns;
      if (i == 0)
        life.born_ns = MIN (life.born_ns, start_ns);
      life.end_ns = MAX (life.end_ns, life.born_ns);
      hl_timesheet_add_thread (timesheet, &life, thread->holds);
    }
  export_spans (self, timesheet, stacks);
  if (last)
    hl_timesheet_finish (timesheet, last->index, start_ns, self->pauses);
}

/* `repeat` is NULL while the program runs. */
static gboolean
write_profile (HlJournal *self, const char *path, const HlRepeat *repeat, GError **error)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlProfile) profile = NULL;
  const Thread *first = self->threads->len > 0 ? self->threads->pdata[0] : NULL;
  const Thread *last = repeat ? find_thread (self, self->last_pid) : first;
  gint64 start_ns = repeat ? self->start_ns : self->origin_ns;

  hl_builder_set_format (builder, "sampler");
  if (self->command)
    hl_builder_set_command (builder, self->command);
  /* The ranks of a job are put side by side by this. */
  hl_builder_set_recorded (builder, self->recorded_us + (start_ns - self->origin_ns) / 1000);
  if (repeat)
    hl_builder_cover_time (builder, start_ns, start_ns + repeat->wall_ns);
  for (guint i = 0; i < self->notes->len; i++)
    {
      const HlNote *note = &g_array_index (self->notes, HlNote, i);

      hl_builder_add_note (builder, note->kind, "%s", note->text);
    }
  export_samples (self, builder, last, start_ns,
                  repeat ? start_ns + repeat->wall_ns : self->latest_ns);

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
      self->latest_ns = MAX (self->latest_ns, message->sent_ns);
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
        case MESSAGE_THREAD_END:
          find_thread (self, message->tid)->life.end_ns = message->sent_ns;
          break;
        case MESSAGE_HOLD:
          g_array_append_val (find_thread (self, message->tid)->holds, message->hold);
          break;
        case MESSAGE_PAUSE:
          g_array_append_vals (self->pauses,
                               &(HlPause){ .start_ns = message->sent_ns, .end_ns = G_MAXINT64 }, 1);
          break;
        case MESSAGE_RESUME:
          g_array_index (self->pauses, HlPause, self->pauses->len - 1).end_ns = message->sent_ns;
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
