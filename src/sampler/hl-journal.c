#include "sampler/hl-journal.h"

#include <glib/gi18n.h>

#include "formats/hl-run-file.h"
#include "sampler/hl-procfs.h"
#include "symbols/unwind/hl-stack-table.h"

/* Waking this thread for each sample would cost more than the sample. */
#define NAP_US 10000
/* Loading symbols would slow a short run, so it waits until the run has proved long. */
#define HEAD_START_NS (250 * HL_NS_PER_MS)
/* The live profile is written less often once that takes more than this part of the time. */
#define LIVE_SHARE 10
#define UNSAMPLED "(between samples)"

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
  POST_THREAD,
  POST_STRETCH,
  POST_NOTE,
  POST_LIVE,
  POST_OUTPUT,
  POST_END,
} PostKind;

typedef struct
{
  PostKind kind;
  int pid, tid;
  char *text; /* a GRefString; nullable */
  HlStretch stretch;
  HlStackEnd end;
  guint depth;
  guint64 addresses[];
} Post;

typedef struct
{
  HlThread facts;
  guint index;
  HlId running_row, blocked_row; /* the last of each; or HL_NONE */
  HlStretch wait;                /* the last, which may yet grow */
} Thread;

struct _HlJournal
{
  const char *output, *live, *command;
  GAsyncQueue *posts;
  int has_ended;   /* atomic */
  HlRepeat repeat; /* set before the last post, like the next */
  gint64 start_ns;

  gint64 origin_ns, recorded_us, next_live_ns;
  HlImageSet *images;
  HlAddressSpace *space;
  char *maps; /* those that the space holds */
  HlStackTable *stacks;
  HlRawStack stack;
  GPtrArray *threads;
  GHashTable *threads_by_tid;
  GPtrArray *notes;
  GByteArray *log; /* the finished stretches, as numbers of variable length */
};

static void
free_post (gpointer data)
{
  Post *post = data;

  g_clear_pointer (&post->text, g_ref_string_release);
  g_free (post);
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
  HlJournal *self = g_new0 (HlJournal, 1);

  self->output = output;
  self->live = live;
  self->command = command;
  self->posts = g_async_queue_new_full (free_post);
  self->origin_ns = hl_get_time_ns ();
  self->recorded_us = g_get_real_time ();
  self->images = hl_image_set_new (&(HlImageSearch){ 0 });
  self->stacks = hl_stack_table_new (self->images);
  self->threads = g_ptr_array_new_with_free_func (free_thread);
  self->threads_by_tid = g_hash_table_new (NULL, NULL);
  self->notes = g_ptr_array_new_with_free_func (g_free);
  self->log = g_byte_array_new ();
  return self;
}

void
hl_journal_free (HlJournal *self)
{
  g_async_queue_unref (self->posts);
  hl_stack_table_free (self->stacks);
  g_clear_pointer (&self->space, hl_address_space_free);
  g_clear_pointer (&self->maps, g_ref_string_release);
  hl_image_set_free (self->images);
  g_ptr_array_unref (self->threads);
  g_hash_table_unref (self->threads_by_tid);
  g_ptr_array_unref (self->notes);
  g_byte_array_unref (self->log);
  g_free (self);
}

/* Posting */

static void
post_text (HlJournal *self, PostKind kind, int pid, int tid, const char *text)
{
  Post post = { kind, pid, tid, text ? g_ref_string_new (text) : NULL };

  g_async_queue_push (self->posts, g_memdup2 (&post, sizeof post));
}

void
hl_journal_post_thread (HlJournal *self, int pid, int tid, const char *name)
{
  post_text (self, POST_THREAD, pid, tid, name);
}

void
hl_journal_post_stretch (HlJournal *self,
                         int tid,
                         const HlStretch *stretch,
                         const HlRawStack *stack,
                         char *maps)
{
  guint depth = stack && maps ? stack->depth : 0;
  Post *post = g_malloc (sizeof (Post) + depth * sizeof (guint64));

  *post = (Post){ POST_STRETCH, .tid = tid, .stretch = *stretch, .depth = depth };
  if (depth > 0)
    {
      post->text = g_ref_string_acquire (maps);
      post->end = stack->end;
      memcpy (post->addresses, stack->addresses, depth * sizeof (guint64));
    }
  g_async_queue_push (self->posts, post);
}

void
hl_journal_post_note (HlJournal *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  post_text (self, POST_NOTE, 0, 0, text);
}

void
hl_journal_post_snapshot (HlJournal *self, gboolean is_for_output)
{
  post_text (self, is_for_output ? POST_OUTPUT : POST_LIVE, 0, 0, NULL);
}

void
hl_journal_post_end (HlJournal *self, gint64 start_ns, const HlRepeat *repeat)
{
  self->start_ns = start_ns;
  self->repeat = *repeat;
  post_text (self, POST_END, 0, 0, NULL);
  g_atomic_int_set (&self->has_ended, TRUE);
}

/* Gathering */

static void
put_number (GByteArray *log, guint64 number)
{
  do
    {
      guint8 byte = (number & 0x7f) | (number > 0x7f) << 7;

      g_byte_array_append (log, &byte, 1);
    }
  while (number >>= 7);
}

static guint64
take_number (const guint8 **at)
{
  guint64 number = 0;

  for (guint shift = 0;; shift += 7)
    {
      guint8 byte = *(*at)++;

      number |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return number;
    }
}

static void
log_stretch (HlJournal *self, const Thread *thread, HlId row, const HlStretch *stretch)
{
  if (stretch->spent_ns == 0)
    return;
  put_number (self->log, thread->index * 2 + stretch->is_blocked);
  put_number (self->log, (HlId) (row + 1));
  put_number (self->log, MAX (stretch->start_ns - self->origin_ns, 0) / 1000);
  put_number (self->log, stretch->length_ns / 1000);
  put_number (self->log, stretch->spent_ns);
  put_number (self->log, stretch->spent_ns - stretch->wall_ns);
  put_number (self->log, stretch->n_samples);
}

static void
take_thread (HlJournal *self, const Post *post)
{
  Thread *thread = g_hash_table_lookup (self->threads_by_tid, GINT_TO_POINTER (post->tid));

  if (!thread || thread->facts.pid != post->pid)
    {
      thread = g_new (Thread, 1);
      *thread = (Thread){ { NULL, post->pid, post->tid }, self->threads->len, HL_NONE, HL_NONE };
      g_ptr_array_add (self->threads, thread);
      g_hash_table_insert (self->threads_by_tid, GINT_TO_POINTER (post->tid), thread);
    }
  if (post->text)
    {
      g_free ((char *) thread->facts.name);
      thread->facts.name = g_strchomp (g_strdup (post->text));
    }
  else /* it starts afresh, in another program */
    thread->running_row = HL_NONE;
}

static HlId
add_stack (HlJournal *self, const Thread *thread, const Post *post)
{
  if (self->maps != post->text)
    {
      g_clear_pointer (&self->space, hl_address_space_free);
      g_clear_pointer (&self->maps, g_ref_string_release);
      self->maps = g_ref_string_acquire (post->text);
      self->space = hl_address_space_new (self->images, thread->facts.pid);
      hl_address_space_read_maps (self->space, self->maps);
    }
  self->stack.depth = post->depth;
  self->stack.end = post->end;
  memcpy (self->stack.addresses, post->addresses, post->depth * sizeof (guint64));
  return hl_stack_table_add (self->stacks, self->space, thread->index, &self->stack);
}

static void
take_stretch (HlJournal *self, const Post *post)
{
  Thread *thread = g_hash_table_lookup (self->threads_by_tid, GINT_TO_POINTER (post->tid));

  if (!post->stretch.is_blocked)
    {
      if (post->depth > 0)
        thread->running_row = add_stack (self, thread, post);
      log_stretch (self, thread, thread->running_row, &post->stretch);
      return;
    }
  /* A wait that is posted again has grown. */
  if (post->stretch.start_ns != thread->wait.start_ns)
    log_stretch (self, thread, thread->blocked_row, &thread->wait);
  if (post->depth > 0)
    thread->blocked_row = add_stack (self, thread, post);
  thread->wait = post->stretch;
}

/* Writing */

static void
pour_stretch (HlBuilder *builder, const Thread *thread, HlId stack, const HlStretch *stretch)
{
  HlId id = hl_builder_intern_thread (builder, &thread->facts);
  gint64 values[N_METRICS] = {
    [METRIC_WALL] = stretch->wall_ns, [METRIC_SAMPLES] = stretch->n_samples
  };
  gint64 end_ns = stretch->start_ns + stretch->length_ns;
  HlId sample;

  if (stack == HL_NONE)
    stack = hl_builder_intern_stack (builder, HL_NONE,
                                     hl_builder_intern_placeholder (builder, UNSAMPLED));
  sample = hl_builder_add_sample (builder, stack, id, stretch->start_ns);
  values[stretch->is_blocked ? METRIC_BLOCKED : METRIC_CPU] = stretch->spent_ns;
  hl_builder_add_sample_values (builder, sample, values, N_METRICS);
  hl_builder_set_sample_length (builder, sample, stretch->length_ns);
  hl_builder_cover_time (builder, stretch->start_ns, end_ns);
  if (stretch->is_blocked)
    hl_builder_add_wait (builder, &(HlWait){ id, stretch->start_ns, end_ns });
}

static void
pour_samples (HlJournal *self, HlBuilder *builder)
{
  g_autofree HlId *stacks = hl_stack_table_pour (self->stacks, builder, NULL);

  for (const guint8 *at = self->log->data; at && at < self->log->data + self->log->len;)
    {
      guint64 head = take_number (&at);
      HlId row = take_number (&at) - 1;
      HlStretch stretch = { head % 2 };

      stretch.start_ns = self->origin_ns + take_number (&at) * 1000;
      stretch.length_ns = take_number (&at) * 1000;
      stretch.spent_ns = take_number (&at);
      stretch.wall_ns = stretch.spent_ns - take_number (&at);
      stretch.n_samples = take_number (&at);
      pour_stretch (builder, self->threads->pdata[head / 2], row == HL_NONE ? row : stacks[row],
                    &stretch);
    }
  for (guint i = 0; i < self->threads->len; i++)
    {
      const Thread *thread = self->threads->pdata[i];
      HlId row = thread->blocked_row;

      if (thread->wait.spent_ns > 0)
        pour_stretch (builder, thread, row == HL_NONE ? row : stacks[row], &thread->wait);
    }
}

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
    hl_builder_add_note (builder, HL_NOTE_MISSING, "%s", (char *) self->notes->pdata[i]);
  pour_samples (self, builder);

  return (profile = hl_builder_finish (builder, error))
         && hl_run_file_write_profile (path, profile, repeat, error);
}

static void
write_live (HlJournal *self)
{
  gint64 start_ns = hl_get_time_ns ();
  gboolean is_first = self->next_live_ns == 0; /* which also loads the symbols */

  if (!self->live || start_ns < self->next_live_ns)
    return;
  write_profile (self, self->live, NULL, NULL);
  self->next_live_ns = start_ns + (hl_get_time_ns () - start_ns) * (is_first ? 1 : LIVE_SHARE);
}

gboolean
hl_journal_serve (HlJournal *self, GError **error)
{
  while (!g_atomic_int_get (&self->has_ended)
         && hl_get_time_ns () < self->origin_ns + HEAD_START_NS)
    g_usleep (NAP_US);
  for (;;)
    {
      Post *post = g_async_queue_try_pop (self->posts);

      if (!post)
        {
          g_usleep (NAP_US);
          continue;
        }
      switch (post->kind)
        {
        case POST_THREAD:
          take_thread (self, post);
          break;
        case POST_STRETCH:
          take_stretch (self, post);
          break;
        case POST_NOTE:
          if (!g_ptr_array_find_with_equal_func (self->notes, post->text, g_str_equal, NULL))
            g_ptr_array_add (self->notes, g_strdup (post->text));
          break;
        case POST_LIVE:
          write_live (self);
          break;
        case POST_OUTPUT:
          write_profile (self, self->output, NULL, NULL);
          break;
        case POST_END:
          free_post (post);
          return write_profile (self, self->output, &self->repeat, error);
        }
      free_post (post);
    }
}
