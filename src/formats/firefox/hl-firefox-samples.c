/* Interns each row of a table of stacks once as a caller, and then makes a stack of each sample's
 * own row. The two differ, since a caller's address is the one after its call. */

#include "formats/firefox/hl-firefox-samples.h"

#include <glib/gi18n.h>
#include <math.h>

#include "formats/firefox/hl-firefox-frames.h"

#define NS_PER_MS 1e6

/* The part of Stacks.locations that one frame stands for. */
typedef struct
{
  guint first, n;
  gboolean is_known;
} Range;

/* The stacks of one table, which several threads may share. */
typedef struct
{
  HlBuilder *builder;
  HlFirefoxFrames *frames;
  const HlFirefoxThread *thread;
  const GArray *table;
  GArray *callers; /* HlId, for each of its rows */
  GArray *ranges;  /* two for each frame: as the last of a stack, and as a caller */
  GArray *locations;
} Stacks;

static guint
count_rows (const HlFirefoxThread *thread, HlFirefoxColumn column)
{
  const GArray *cells = hl_firefox_get_column (thread, column);

  return cells ? cells->len : 0;
}

static HlId
report_gap (Stacks *self)
{
  hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                       _ ("Some samples or stacks name a row that the file lacks."));
  return HL_NONE;
}

/* A row's prefix comes before it, so its stack is known by now. */
static HlId
intern_stack (Stacks *self, HlId row, gboolean is_caller)
{
  HlId prefix = hl_firefox_get_index (self->thread, HL_FIREFOX_STACK_PREFIX, row);
  HlId frame = hl_firefox_get_index (self->thread, HL_FIREFOX_STACK_FRAME, row);
  HlId stack = prefix < row ? g_array_index (self->callers, HlId, prefix) : HL_NONE;
  Range *range;

  if (frame >= self->ranges->len / 2 || (prefix != HL_NONE && prefix >= row))
    return report_gap (self);
  range = &g_array_index (self->ranges, Range, frame * 2 + (is_caller ? 1 : 0));
  if (!range->is_known)
    {
      range->first = self->locations->len;
      hl_firefox_frames_locate (self->frames, self->thread, frame, is_caller, self->locations);
      range->n = self->locations->len - range->first;
      range->is_known = TRUE;
    }
  for (guint i = range->first; i < range->first + range->n; i++)
    stack =
        hl_builder_intern_stack (self->builder, stack, g_array_index (self->locations, HlId, i));
  return stack;
}

static void
use_thread (Stacks *self, const HlFirefoxThread *thread)
{
  const GArray *table = hl_firefox_get_column (thread, HL_FIREFOX_STACK_FRAME);
  guint n_frames = MAX (count_rows (thread, HL_FIREFOX_FRAME_TEXT),
                        count_rows (thread, HL_FIREFOX_FRAME_FUNCTION));

  self->thread = thread;
  if (table == self->table)
    return;
  self->table = table;
  g_array_set_size (self->locations, 0);
  g_array_set_size (self->ranges, 0);
  g_array_set_size (self->ranges, n_frames * 2);
  g_array_set_size (self->callers, table->len);
  for (HlId row = 0; row < table->len; row++)
    g_array_index (self->callers, HlId, row) = intern_stack (self, row, TRUE);
}

static HlId
intern_sample_stack (Stacks *self, HlId sample)
{
  HlId row = hl_firefox_get_index (self->thread, HL_FIREFOX_SAMPLE_STACK, sample);
  HlId stack = HL_NONE;

  if (row != HL_NONE)
    stack = row < self->callers->len ? intern_stack (self, row, FALSE) : report_gap (self);
  return stack == HL_NONE ? hl_format_intern_no_stack (self->builder) : stack;
}

static gint64
round_or (double number, gint64 fallback)
{
  return fabs (number) < 0x1p61 ? llround (number) : fallback;
}

static void
add_thread (Stacks *self, double offset_ms)
{
  const HlFirefoxThread *thread = self->thread;
  const HlFirefoxProcess *process = thread->process;
  HlBuilder *builder = self->builder;
  HlId id = hl_builder_intern_thread (builder, &thread->identity);
  gboolean is_bytes = g_strcmp0 (thread->weight_type, "bytes") == 0;
  gboolean is_traced = g_strcmp0 (thread->weight_type, "tracing-ms") == 0;
  double weight_ns = is_traced ? NS_PER_MS : NS_PER_MS * process->interval_ms;
  double scale = is_bytes ? 1 : weight_ns;
  guint metric = hl_builder_intern_metric (builder, is_bytes ? "bytes" : "time", NULL,
                                           is_bytes ? HL_UNIT_BYTES : HL_UNIT_NANOSECONDS);
  HlId count = HL_NONE, cpu = HL_NONE;
  gboolean has_deltas = count_rows (thread, HL_FIREFOX_SAMPLE_DELTA) > 0;
  double time_ms = 0;

  if (!is_bytes && !is_traced)
    count = hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  if (process->cpu_unit_ns > 0 && count_rows (thread, HL_FIREFOX_SAMPLE_CPU) > 0)
    cpu = hl_builder_intern_metric (builder, "cpu-time", _ ("Time on a processor"),
                                    HL_UNIT_NANOSECONDS);

  for (HlId i = 0; i < count_rows (thread, HL_FIREFOX_SAMPLE_STACK); i++)
    {
      double weight = hl_firefox_get_number (thread, HL_FIREFOX_SAMPLE_WEIGHT, i);
      double cpu_used = hl_firefox_get_number (thread, HL_FIREFOX_SAMPLE_CPU, i);
      HlId sample;

      weight = isnan (weight) ? 1 : weight;
      time_ms = has_deltas ? time_ms + hl_firefox_get_number (thread, HL_FIREFOX_SAMPLE_DELTA, i)
                           : hl_firefox_get_number (thread, HL_FIREFOX_SAMPLE_TIME, i);
      sample = hl_builder_add_sample (builder, intern_sample_stack (self, i), id,
                                      round_or ((time_ms + offset_ms) * NS_PER_MS, HL_UNKNOWN));
      /* A weight that is out of range becomes one that the builder refuses. */
      hl_builder_add_sample_value (builder, sample, metric, round_or (weight * scale, G_MININT64));
      if (count != HL_NONE)
        hl_builder_add_sample_value (builder, sample, count, round_or (weight, G_MININT64));
      if (cpu != HL_NONE)
        hl_builder_add_sample_value (builder, sample, cpu,
                                     round_or (cpu_used * process->cpu_unit_ns, 0));
    }
}

void
hl_firefox_add_samples (HlLoadContext *context, const GPtrArray *threads)
{
  g_autoptr (GArray) callers = g_array_new (FALSE, FALSE, sizeof (HlId));
  g_autoptr (GArray) ranges = g_array_new (FALSE, TRUE, sizeof (Range));
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (HlId));
  Stacks self = { .callers = callers, .ranges = ranges, .locations = locations };

  g_return_if_fail (context != NULL);
  g_return_if_fail (threads != NULL);

  self.builder = context->builder;
  self.frames = hl_firefox_frames_new (context);

  for (guint i = 0; i < threads->len && !g_cancellable_is_cancelled (context->cancellable); i++)
    {
      const HlFirefoxThread *first = threads->pdata[0], *thread = threads->pdata[i];

      if (count_rows (thread, HL_FIREFOX_SAMPLE_STACK) == 0)
        continue;
      if (!hl_firefox_get_column (thread, HL_FIREFOX_STACK_FRAME)
          || !hl_firefox_get_column (thread, HL_FIREFOX_STACK_PREFIX))
        {
          /* Gecko samples idle threads too, and writes no rows for their stacks. */
          if (hl_firefox_get_index (thread, HL_FIREFOX_SAMPLE_STACK, 0) != HL_NONE)
            report_gap (&self);
          continue;
        }
      use_thread (&self, thread);
      /* In the raw layout, each process counts from its own start. */
      add_thread (&self, thread->process->start_ms - first->process->start_ms);
    }
  hl_firefox_frames_finish (self.frames);
}
