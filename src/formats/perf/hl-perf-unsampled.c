/* Finds the processor time that a clock did not sample.
 *
 * For an ordinary user, perf's clock drops each tick that falls in the kernel. The records of
 * context switches still say when a thread ran, so its running time, less the periods of its
 * samples, is what was dropped. No stack is known for that time, and none is guessed.
 */

#include <glib/gi18n.h>

#include "formats/perf/hl-perf-data-private.h"
#include "present/hl-present.h"

#define IN_KERNEL "(kernel, not sampled)"
#define TOO_BRIEF "(too brief to sample)"
/* A gap is spread over at most this many instants of the timeline. */
#define MAX_PIECES 32

static gboolean
is_measurable (const HlPerfReader *self)
{
  return self->user_clock != HL_NONE && self->has_switches
         && (!self->may_have_pauses || self->is_known_unpaused);
}

static void
add_to_balance (HlPerfReader *self, HlPerfTask *task, gint64 amount_ns)
{
  /* Only a damaged file comes near these bounds. */
  const gint64 most = G_MAXINT64 / 4;

  amount_ns = CLAMP (amount_ns, -most, most);
  task->unsampled_ns = CLAMP (task->unsampled_ns + amount_ns, -most, most);
  self->unsampled_ns = CLAMP (self->unsampled_ns + amount_ns, -most, most);
}

/* The kernel hands a running clock from one thread to the next, so a thread's deficit may be
 * another's surplus. Only what the whole recording lacks is missing. */
static gint64
get_missing_ns (const HlPerfReader *self, const HlPerfTask *task)
{
  return MIN (task->unsampled_ns, self->unsampled_ns);
}

static void
add_gap (HlPerfReader *self, HlPerfTask *task, HlPerfGap gap)
{
  gap.thread = hl_perf_get_thread (self, task);
  g_array_append_val (self->gaps, gap);
  add_to_balance (self, task, -gap.length_ns);
}

void
hl_perf_count_running (HlPerfReader *self, HlPerfTask *task, guint64 time_ns, gint64 sampled_ns)
{
  guint64 start_ns = task->running_ns;
  gint64 period_ns, n_ticks, n_pieces, stretch_ns;

  /* Among lost records there may have been a switch. */
  task->running_ns = time_ns;
  if (!is_measurable (self) || start_ns <= self->last_loss_ns || time_ns < start_ns
      || self->gaps->len > HL_MAX_ROWS)
    return;
  stretch_ns = (gint64) (time_ns - start_ns);
  task->last_ran_ns = time_ns;
  task->has_ticked |= sampled_ns > 0;
  add_to_balance (self, task, stretch_ns - sampled_ns);

  period_ns = (gint64) CLAMP (hl_perf_get_event (self, self->user_clock)->period, 1, G_MAXINT64);
  n_ticks = get_missing_ns (self, task) / period_ns;
  n_pieces = MIN (n_ticks, MAX_PIECES);
  for (gint64 i = 0; i < n_pieces; i++)
    add_gap (self, task,
             (HlPerfGap){ .time_ns = (gint64) start_ns + stretch_ns / (n_pieces + 1) * (i + 1),
                          .length_ns = (n_ticks + i) / n_pieces * period_ns });
  task->has_ticked |= n_pieces > 0;
}

void
hl_perf_stop_running (HlPerfReader *self, HlPerfTask *task, guint64 time_ns)
{
  hl_perf_count_running (self, task, time_ns, 0);
  task->running_ns = 0;
}

/* A thread that ends before its first tick has no sample, wherever it ran. */
void
hl_perf_count_brief_task (HlPerfReader *self, HlPerfTask *task)
{
  if (!task->has_ticked && get_missing_ns (self, task) > 0)
    add_gap (self, task,
             (HlPerfGap){ .time_ns = (gint64) task->last_ran_ns,
                          .length_ns = get_missing_ns (self, task),
                          .is_brief = TRUE });
}

static void
note_size (HlBuilder *builder, guint metric, guint64 kernel_ns)
{
  const HlProfile *profile = hl_builder_peek (builder);
  g_autofree char *missing = NULL;
  g_autofree char *whole = NULL;
  guint64 whole_ns = 0;

  if (kernel_ns == 0)
    return;
  for (HlId i = 0; i < profile->n_samples; i++)
    whole_ns += profile->sample_values[metric][i];
  missing = hl_present_brief ((gint64) MIN (kernel_ns, G_MAXINT64), HL_UNIT_NANOSECONDS, FALSE);
  whole = hl_present_brief ((gint64) MIN (whole_ns, G_MAXINT64), HL_UNIT_NANOSECONDS, FALSE);
  hl_builder_add_note (
      builder, HL_NOTE_MISSING,
      /* Translators: two lengths of time, and the name of a row */
      _ ("perf did not sample the kernel, where the program spent about %s of %s. That time is "
         "shown as “%s”, without its callers. An ordinary user needs kernel.perf_event_paranoid at "
         "1 or less to see them."),
      missing, whole, IN_KERNEL);
}

gboolean
hl_perf_add_unsampled (HlPerfReader *self)
{
  HlBuilder *builder = self->builder;
  const HlProfile *profile = hl_builder_peek (builder);
  const HlPerfEvent *clock =
      is_measurable (self) ? hl_perf_get_event (self, self->user_clock) : NULL;
  g_autofree char *name = clock ? g_strndup (clock->name, strcspn (clock->name, ":/")) : NULL;
  guint64 kernel_ns = 0;
  guint metric;

  if (!clock || !hl_builder_check (builder, NULL) || clock->metrics.own.cost == HL_NONE
      || hl_profile_find_metric (profile, name) != HL_NONE)
    return FALSE;

  /* The event's own metric stays as perf reports it. */
  metric = hl_builder_intern_metric (
      builder, name, _ ("Processor time, with that which was not sampled"), HL_UNIT_NANOSECONDS);
  for (HlId i = 0; i < profile->n_samples; i++)
    hl_builder_add_sample_value (builder, i, metric,
                                 profile->sample_values[clock->metrics.own.cost][i]);
  for (guint i = 0; i < self->gaps->len; i++)
    {
      const HlPerfGap *gap = &g_array_index (self->gaps, HlPerfGap, i);
      HlId place = hl_builder_intern_placeholder (builder, gap->is_brief ? TOO_BRIEF : IN_KERNEL);
      HlId stack = hl_builder_intern_stack (builder, HL_NONE, place);

      hl_builder_add_sample_value (
          builder, hl_builder_add_sample (builder, stack, gap->thread, gap->time_ns), metric,
          gap->length_ns);
      kernel_ns += gap->is_brief ? 0 : gap->length_ns;
    }
  note_size (builder, metric, kernel_ns);
  if (profile->default_metric != clock->metrics.own.cost)
    return FALSE;
  hl_builder_set_default_metric (builder, metric);
  return TRUE;
}
