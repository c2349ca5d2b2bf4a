/* Pairs beginnings with ends, sorts the spans with parents first, and then sweeps through time with
 * a stack of those that are open. */

#include "formats/hl-spans.h"

#include <glib/gi18n.h>

/* Producers round the start and the length separately, so a child may end this much too late. */
#define ROUNDING_NS 2000
/* Each span that outlasts its parent needs a new stack, which takes quadratic time where thousands
 * overlap. */
#define MAX_OUTLASTING 64

typedef struct
{
  const HlSpan *span;
  gint64 end;
  gint64 soonest_end; /* of it and those that it lies in */
  HlId stack;
} Open;

typedef struct
{
  HlSpanTarget *target;
  gboolean is_time;
  Open *open; /* outermost first, after one that never ends */
  guint depth;
  gint64 now;
} Sweep;

static int
compare_starts (gconstpointer left, gconstpointer right)
{
  const HlSpan *a = left, *b = right;

  return (a->start > b->start) - (a->start < b->start);
}

static int
compare_ends (gconstpointer left, gconstpointer right)
{
  const HlSpan *a = left, *b = right;

  return (a->end > b->end) - (a->end < b->end);
}

static int
compare_outer_first (gconstpointer left, gconstpointer right)
{
  const HlSpan *a = left, *b = right;

  return a->start != b->start ? compare_starts (a, b) : compare_ends (b, a);
}

static inline gboolean
is_sorted (const GArray *spans, GCompareFunc compare)
{
  const HlSpan *span = (HlSpan *) spans->data;

  for (guint i = 1; i < spans->len; i++)
    if (compare (&span[i - 1], &span[i]) > 0)
      return FALSE;
  return TRUE;
}

/* Clang writes a span when it ends, so of two with the same times the later is the parent. Each
 * moves to where its first descendant was, plus one place for each of its ancestors. */
static void
put_parents_first (GArray *spans)
{
  g_autofree HlSpan *open = g_new (HlSpan, spans->len);
  HlSpan *span = (HlSpan *) spans->data;
  guint depth = 0;

  for (guint n = spans->len; n > 0; n--)
    {
      for (; depth > 0 && span[n - 1].start < open[depth - 1].start; depth--)
        span[n + depth - 1] = open[depth - 1];
      open[depth++] = span[n - 1];
    }
  memcpy (span, open, depth * sizeof *span);
}

static gboolean
has_ends (const GArray *spans)
{
  for (guint i = 0; i < spans->len; i++)
    if (g_array_index (spans, HlSpan, i).kind == HL_SPAN_END)
      return TRUE;
  return FALSE;
}

/* Makes a whole span of each beginning that has an end, and drops the ends. */
static void
pair_ends (GArray *spans, guint n_locations)
{
  g_autofree guint *open = g_new (guint, spans->len);
  /* Counting the open spans at each location spares a search for an end that matches none. */
  g_autofree guint *n_open_at = g_new0 (guint, n_locations);
  HlSpan *span = (HlSpan *) spans->data;
  guint depth = 0, n_kept = 0;

  for (guint i = 0; i < spans->len; i++)
    {
      HlSpan event = span[i];
      HlSpan *closed;

      if (event.kind == HL_SPAN_BEGIN)
        {
          open[depth++] = n_kept;
          n_open_at[event.location]++;
        }
      if (event.kind != HL_SPAN_END)
        span[n_kept++] = event;
      else if (event.location == HL_NONE || n_open_at[event.location] > 0)
        while (depth > 0)
          {
            closed = &span[open[--depth]];
            closed->end = event.start;
            closed->kind = HL_SPAN_WHOLE;
            n_open_at[closed->location]--;
            if (event.location == HL_NONE || event.location == closed->location)
              break;
          }
    }
  g_array_set_size (spans, n_kept);
}

/* Gives the time up to `end` to the innermost open span. */
static inline void
advance (Sweep *self, gint64 end)
{
  const HlSpanTarget *target = self->target;
  gint64 start = self->now;
  HlId sample;

  self->now = end;
  if (self->depth == 0 || end <= start)
    return;
  sample = hl_builder_add_sample (target->builder, self->open[self->depth].stack, target->thread,
                                  self->is_time ? start : HL_UNKNOWN);
  hl_builder_add_sample_value (target->builder, sample, target->metric, end - start);
  if (self->is_time)
    hl_builder_set_sample_length (target->builder, sample, end - start);
}

/* A span's stack may end in the function that the span is named for, which is then not repeated. */
static HlId
find_callers (const HlSpanTarget *target, const HlSpan *span)
{
  const HlProfile *tables = hl_builder_peek (target->builder);
  HlId stack = target->callers && span->callers ? target->callers[span->callers - 1] : HL_NONE;

  if (stack != HL_NONE
      && hl_profile_get_stack_function (tables, stack)
             == tables->locations[span->location].function)
    return tables->stack_parent[stack];
  return stack;
}

static inline void
push (Sweep *self, const HlSpan *span, gint64 end)
{
  const Open *parent = &self->open[self->depth];
  HlId callers = self->depth > 0 ? parent->stack : find_callers (self->target, span);

  self->open[++self->depth] = (Open){
    .span = span,
    .end = end,
    .soonest_end = MIN (end, parent->soonest_end),
    .stack = hl_builder_intern_stack (self->target->builder, callers, span->location),
  };
}

/* Closes the spans that end next. Those that began in them and outlast them move outwards. */
static inline void
close_soonest (Sweep *self)
{
  guint last = self->depth;
  guint n_outlasting = 0;

  advance (self, self->open[last].soonest_end);
  while (self->depth > 0 && self->open[self->depth].soonest_end == self->now)
    self->depth--;
  for (guint i = self->depth + 1; i <= last; i++)
    {
      if (self->open[i].end == self->now)
        continue;
      n_outlasting++;
      if (n_outlasting <= MAX_OUTLASTING)
        push (self, self->open[i].span, self->open[i].end);
      else
        self->target->n_overlapping++;
    }
}

static void
sweep (const GArray *spans, HlSpanTarget *target)
{
  const HlProfile *tables = hl_builder_peek (target->builder);
  g_autofree Open *open = g_new (Open, spans->len + 1);
  Sweep self = {
    .target = target,
    .is_time = tables->metrics[target->metric].unit == HL_UNIT_NANOSECONDS,
    .open = open,
  };

  open[0] = (Open){ .end = G_MAXINT64, .soonest_end = G_MAXINT64, .stack = HL_NONE };
  for (guint i = 0; i < spans->len; i++)
    {
      const HlSpan *span = &g_array_index (spans, HlSpan, i);
      gint64 limit;

      while (self.depth > 0 && open[self.depth].soonest_end <= span->start)
        close_soonest (&self);
      advance (&self, span->start);
      limit = open[self.depth].soonest_end;
      if (span->kind == HL_SPAN_WHOLE && span->end - ROUNDING_NS > limit)
        push (&self, span, span->end);
      else
        push (&self, span, MIN (span->end, limit));
      if (target->counts_calls)
        hl_builder_add_function_calls (target->builder, tables->locations[span->location].function,
                                       1);
    }
  while (self.depth > 0)
    close_soonest (&self);
}

void
hl_spans_add_samples (GArray *spans, HlSpanTarget *target)
{
  gboolean is_paired;

  g_return_if_fail (spans != NULL);
  g_return_if_fail (target != NULL);

  is_paired = has_ends (spans);

  if (is_paired)
    {
      if (!is_sorted (spans, compare_starts))
        g_array_sort (spans, compare_starts);
      pair_ends (spans, hl_builder_peek (target->builder)->n_locations);
    }
  for (guint i = 0; i < spans->len; i++)
    {
      HlSpan *span = &g_array_index (spans, HlSpan, i);

      if (span->kind == HL_SPAN_WHOLE)
        continue;
      span->end = MAX (span->start, target->end);
      target->n_unfinished++;
    }
  if (!is_sorted (spans, compare_outer_first))
    {
      gboolean is_by_ends = !is_paired && is_sorted (spans, compare_ends);

      if (is_by_ends)
        put_parents_first (spans);
      if (!is_by_ends || !is_sorted (spans, compare_starts))
        g_array_sort (spans, compare_outer_first);
    }
  sweep (spans, target);
}

void
hl_spans_add_notes (const HlSpanTarget *target)
{
  g_return_if_fail (target != NULL);

  if (target->n_unfinished > 0)
    hl_builder_add_note (
        target->builder, HL_NOTE_INFO,
        ngettext ("%u span has no end, and lasts as long as its parent or the recording.",
                  "%u spans have no end, and last as long as their parents or the recording.",
                  target->n_unfinished),
        target->n_unfinished);
  if (target->n_overlapping > 0)
    hl_builder_add_note (target->builder, HL_NOTE_MISSING,
                         ngettext ("%u span outlasts the one it starts in, and is cut there.",
                                   "%u spans outlast the ones they start in, and are cut there.",
                                   target->n_overlapping),
                         target->n_overlapping);
}
