/* A span becomes one sample, except that a wait for a lock is cut into pieces, since the lock may
 * pass through many hands meanwhile and a sample has one holder. */

#include "sampler/waits/hl-timesheet.h"

#include <glib/gi18n.h>

#include "model/waits/hl-job-path.h"
#include "model/waits/hl-states.h"
#include "sampler/waits/hl-holders.h"

#define UNPLACED "(unplaced time)"
/* One thread's hold is cut into no more pieces than this, and none shorter. */
#define MAX_PIECES 32
#define LEAST_PIECE_NS 5000000
/* The journal keeps the times of spans to the microsecond. */
#define ROUNDING_NS 2000

enum
{
  METRIC_WALL,
  METRIC_CPU,
  METRIC_BLOCKED,
  METRIC_SAMPLES,
  METRIC_CRITICAL,
  N_METRICS,
};

typedef struct
{
  const GArray *holds;
  guint next_hold;
} Cursor;

struct _HlTimesheet
{
  HlBuilder *builder;
  HlStateReader *states;
  GArray *lives;
  GArray *cursors;          /* for each thread */
  GHashTable *lanes_by_tid; /* counted from 1 */
  GArray *clues;            /* for each sample */
};

/* A span on its way into the builder. */
typedef struct
{
  const HlThreadSpan *span;
  HlId stack, thread;
  HlState state;
  HlClue clue;
} Entry;

HlTimesheet *
hl_timesheet_new (HlBuilder *builder)
{
  HlTimesheet *self;

  g_return_val_if_fail (builder != NULL, NULL);

  hl_builder_intern_metric (builder, "wall", _ ("Time running, or holding the program up"),
                            HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "cpu", _ ("Time running"), HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "blocked", _ ("Time blocked, in idle threads too"),
                            HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  hl_builder_intern_metric (builder, "critical", _ ("Time that the end of the run waited for"),
                            HL_UNIT_NANOSECONDS);

  self = g_new (HlTimesheet, 1);
  *self = (HlTimesheet){ .builder = builder,
                         .states = hl_state_reader_new (hl_builder_peek (builder)),
                         .lives = g_array_new (FALSE, FALSE, sizeof (HlLife)),
                         .cursors = g_array_new (FALSE, FALSE, sizeof (Cursor)),
                         .lanes_by_tid = g_hash_table_new (NULL, NULL),
                         .clues = g_array_new (FALSE, FALSE, sizeof (HlClue)) };
  return self;
}

void
hl_timesheet_free (HlTimesheet *self)
{
  hl_state_reader_free (self->states);
  g_array_unref (self->lives);
  g_array_unref (self->cursors);
  g_hash_table_unref (self->lanes_by_tid);
  g_array_unref (self->clues);
  g_free (self);
}

void
hl_timesheet_add_thread (HlTimesheet *self, const HlLife *life, const GArray *holds)
{
  g_array_append_vals (self->lives, life, 1);
  g_array_append_vals (self->cursors, &(Cursor){ .holds = holds }, 1);
  if (life->facts.tid != HL_UNKNOWN)
    g_hash_table_insert (self->lanes_by_tid, GINT_TO_POINTER (life->facts.tid),
                         GUINT_TO_POINTER (self->lives->len));
}

/* Spans */

static HlId
find_lane (const HlTimesheet *self, int tid)
{
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->lanes_by_tid, GINT_TO_POINTER (tid)));

  return number > 0 ? number - 1 : HL_NONE;
}

static HlId
intern_placeholder_stack (HlTimesheet *self, const char *name)
{
  return hl_builder_intern_stack (self->builder, HL_NONE,
                                  hl_builder_intern_placeholder (self->builder, name));
}

/* The part of a span's value that falls between two times. The parts add up to the whole. */
static gint64
cut_value (const HlThreadSpan *span, gint64 value, gint64 from_ns, gint64 to_ns)
{
  if (to_ns - from_ns == span->length_ns)
    return value;
  return (gint64) ((double) (to_ns - span->start_ns) / (double) span->length_ns * (double) value)
         - (gint64) ((double) (from_ns - span->start_ns) / (double) span->length_ns
                     * (double) value);
}

/* The tracer weighs waits by their system calls, which do not show all that the names do. */
static gint64
get_wall_ns (const Entry *entry)
{
  const HlThreadSpan *span = entry->span;

  if (span->kind != HL_SPAN_BLOCKED)
    return span->wall_ns;
  if (entry->state == HL_STATE_LOCK || entry->state == HL_STATE_BARE_LOCK)
    return span->shared_ns;
  return entry->state == HL_STATE_IDLE && entry->span->call.state == HL_STATE_IO ? 0
                                                                                 : span->wall_ns;
}

static HlId
add_sample (HlTimesheet *self, const Entry *entry, gint64 from_ns, gint64 to_ns)
{
  const HlThreadSpan *span = entry->span;
  HlId sample = hl_builder_add_sample (self->builder, entry->stack, entry->thread, from_ns);
  gint64 values[N_METRICS] = {
    [METRIC_WALL] = cut_value (span, get_wall_ns (entry), from_ns, to_ns),
    [METRIC_SAMPLES] = cut_value (span, span->n_samples, from_ns, to_ns),
  };
  HlClue clue = entry->clue;

  clue.spent_ns = cut_value (span, span->spent_ns, from_ns, to_ns);
  values[span->kind == HL_SPAN_BLOCKED ? METRIC_BLOCKED : METRIC_CPU] = clue.spent_ns;
  hl_builder_add_sample_values (self->builder, sample, values, N_METRICS);
  if (span->gil_ns > 0)
    hl_builder_add_sample_value (
        self->builder, sample,
        hl_builder_intern_metric (self->builder, "gil",
                                  _ ("Time that others waited for the GIL, where it was held"),
                                  HL_UNIT_NANOSECONDS),
        cut_value (span, span->gil_ns, from_ns, to_ns));
  hl_builder_set_sample_length (self->builder, sample, to_ns - from_ns);
  hl_builder_set_sample_state (self->builder, sample, entry->state);
  g_array_append_val (self->clues, clue);
  return sample;
}

/* Adds the part of a wait in which one hold lasted. `hold` may be NULL. */
static void
add_held (HlTimesheet *self, Entry entry, const HlHold *hold, gint64 from_ns, gint64 to_ns)
{
  gint64 n_pieces = CLAMP ((to_ns - from_ns) / LEAST_PIECE_NS, 1, MAX_PIECES);
  HlId holder = hold ? find_lane (self, hold->holder_tid) : HL_NONE;

  /* A thread that comes back from a condition waits for its mutex. */
  if (holder != HL_NONE)
    {
      entry.state = HL_STATE_LOCK;
      entry.clue.awaited = holder;
      entry.clue.lock = hold->bit;
      entry.clue.seen_ns = hold->kind == HL_HOLD_BLOCKED ? hold->holder_seen_ns - ROUNDING_NS : 0;
    }
  if (!hl_state_has_holder (entry.state))
    add_sample (self, &entry, from_ns, to_ns);
  else if (hold && hold->kind == HL_HOLD_HANDED_OVER)
    hl_builder_set_sample_holder (self->builder, add_sample (self, &entry, from_ns, to_ns),
                                  intern_placeholder_stack (self, HL_HANDED_OVER));
  else
    for (gint64 i = 0; i < n_pieces; i++)
      add_sample (self, &entry, from_ns + (to_ns - from_ns) * i / n_pieces,
                  from_ns + (to_ns - from_ns) * (i + 1) / n_pieces);
}

static void
add_wait (HlTimesheet *self, const Entry *entry)
{
  Cursor *cursor = &g_array_index (self->cursors, Cursor, entry->clue.lane);
  gboolean may_be_lock = entry->state == HL_STATE_BARE_LOCK || entry->state == HL_STATE_CONDITION;
  gint64 from_ns = entry->span->start_ns, end_ns = from_ns + entry->span->length_ns;
  const HlHold *hold = NULL;

  hl_builder_add_wait (self->builder,
                       &(HlWait){ .thread = entry->thread, .start_ns = from_ns, .end_ns = end_ns });
  for (; cursor->next_hold < cursor->holds->len; cursor->next_hold++)
    {
      const HlHold *next = &g_array_index (cursor->holds, HlHold, cursor->next_hold);

      if (next->seen_ns > end_ns + ROUNDING_NS)
        break;
      if (!may_be_lock || next->seen_ns < entry->span->start_ns)
        continue;
      if (hold && next->since_ns > from_ns && next->since_ns < end_ns)
        {
          add_held (self, *entry, hold, from_ns, next->since_ns);
          from_ns = next->since_ns;
        }
      hold = next;
    }
  add_held (self, *entry, hold, from_ns, end_ns);
}

void
hl_timesheet_add_span (HlTimesheet *self, guint thread, HlId stack, const HlThreadSpan *span)
{
  Entry entry = {
    .span = span,
    .stack = stack,
    .thread = hl_builder_intern_thread (self->builder,
                                        &g_array_index (self->lives, HlLife, thread).facts),
    .clue = { .lane = thread, .awaited = HL_NONE, .holder = HL_NONE },
  };

  if (stack == HL_NONE)
    entry.stack =
        intern_placeholder_stack (self, span->kind == HL_SPAN_EXITING ? HL_PROCESS_EXIT : UNPLACED);
  hl_builder_cover_time (self->builder, span->start_ns, span->start_ns + span->length_ns);
  if (span->kind != HL_SPAN_BLOCKED)
    {
      entry.state = hl_state_reader_read_running (self->states, entry.stack);
      entry.clue.is_instant = span->kind == HL_SPAN_SAMPLED;
      entry.clue.lock = hl_state_has_holder (entry.state) ? 0 : span->held_locks;
      add_sample (self, &entry, span->start_ns, span->start_ns + span->length_ns);
      return;
    }

  entry.state = span->call.state == HL_STATE_GIL
                    ? HL_STATE_GIL
                    : hl_state_reader_read_blocked (self->states, entry.stack, span->call.state);
  entry.clue.awaited = find_lane (self, span->call.awaited_tid);
  entry.clue.lock = span->call.address;
  entry.clue.n_sleeps = CLAMP (span->n_sleeps, 1, G_MAXINT32);
  entry.clue.may_have_peer = span->call.may_have_peer;
  add_wait (self, &entry);
}

/* The whole */

/* Whether a thread is the first of a rank, whose parent is the launcher. */
static gboolean
starts_rank (const HlLanes *lanes, const HlLane *lane)
{
  const HlLife *life = &lane->life;

  return life->facts.has_rank && life->creator != HL_NONE
         && !hl_lanes_share_rank (&lanes->lanes[life->creator], lane);
}

/* The processes that have started the ranks wait all the time, and hold nobody up. */
static void
mark_launcher_idle (HlTimesheet *self, const HlLanes *lanes)
{
  g_autoptr (GHashTable) pids = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (const HlLane *lane = lanes->lanes; lane < lanes->lanes + lanes->n_lanes; lane++)
    for (HlId above = starts_rank (lanes, lane) ? lane->life.creator : HL_NONE; above != HL_NONE;
         above = lanes->lanes[above].life.creator)
      g_hash_table_add (pids, &lanes->lanes[above].life.facts.pid);
  for (HlId i = 0; i < self->clues->len; i++)
    if (lanes->clues[i].n_sleeps > 0
        && g_hash_table_contains (pids, &lanes->lanes[lanes->clues[i].lane].life.facts.pid))
      hl_builder_set_sample_state (self->builder, i, HL_STATE_IDLE);
}

static void
add_shares (HlTimesheet *self, const HlPathShare *shares, gboolean has_ranks)
{
  /* Ranks are summed only in the metrics that all of them have. */
  gboolean has_guess = has_ranks, has_lock = has_ranks;
  guint guessed = 0, locked = 0;

  for (HlId i = 0; i < self->clues->len; i++)
    {
      has_guess = has_guess || shares[i].guessed_ns > 0;
      has_lock = has_lock || shares[i].locked_ns > 0;
    }
  if (has_guess)
    guessed = hl_builder_intern_metric (self->builder, "critical-guessed",
                                        _ ("The part of the critical path that is a guess"),
                                        HL_UNIT_NANOSECONDS);
  if (has_lock)
    locked = hl_builder_intern_metric (
        self->builder, "critical-locked",
        _ ("The part of the critical path that waited for a lock, where that was held"),
        HL_UNIT_NANOSECONDS);
  for (HlId i = 0; i < self->clues->len; i++)
    {
      hl_builder_set_sample_value (self->builder, i, METRIC_CRITICAL, shares[i].critical_ns);
      if (has_guess)
        hl_builder_set_sample_value (self->builder, i, guessed, shares[i].guessed_ns);
      if (has_lock)
        hl_builder_set_sample_value (self->builder, i, locked, shares[i].locked_ns);
    }
}

void
hl_timesheet_finish (HlTimesheet *self, guint last_thread, gint64 start_ns, const GArray *pauses)
{
  const HlProfile *tables = hl_builder_peek (self->builder);
  g_autofree HlPathShare *shares = NULL;
  g_autoptr (HlLanes) lanes = NULL;
  gboolean has_launcher = FALSE;

  if (tables->n_samples == 0)
    return;
  lanes = hl_lanes_new (tables, (HlClue *) self->clues->data, (HlLife *) self->lives->data,
                        self->lives->len);
  hl_find_holders (lanes);
  for (HlId i = 0; i < tables->n_samples; i++)
    if (lanes->clues[i].holder != HL_NONE)
      hl_builder_set_sample_holder (self->builder, i, tables->sample_stack[lanes->clues[i].holder]);

  shares = g_new0 (HlPathShare, tables->n_samples);
  hl_follow_critical_path (lanes, &lanes->lanes[last_thread], start_ns, pauses, shares);
  for (guint i = 0; i < lanes->n_lanes; i++)
    if (i != last_thread && starts_rank (lanes, &lanes->lanes[i]))
      {
        hl_follow_critical_path (lanes, &lanes->lanes[i], start_ns, pauses, shares);
        has_launcher = TRUE;
      }
  hl_add_goroutine_waits (lanes, shares);
  add_shares (self, shares, has_launcher || lanes->lanes[last_thread].life.facts.has_rank);
  if (!has_launcher)
    return;
  mark_launcher_idle (self, lanes);
  hl_join_rank_paths (self->builder);
}
