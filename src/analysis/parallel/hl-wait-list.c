/* Samples are gathered by stack and state first, as there are far fewer of those, and each such
 * group is then given to its line. */

#include "analysis/parallel/hl-wait-list.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/parallel/hl-meanwhile.h"
#include "analysis/parallel/hl-regions.h"
#include "analysis/parallel/hl-thread-time.h"
#include "analysis/query/hl-name-parts.h"
#include "base/hl-cancel.h"
#include "base/hl-id-table.h"
#include "base/hl-sums.h"
#include "model/hl-metric.h"
#include "model/waits/hl-runtimes.h"

/* Finding what the path ran takes a pass over it for each line. */
#define MAX_LINES_WITH_MEANWHILE 64
/* Nearly any line meets a page fault now and then. */
#define NEGLIGIBLE_RATIO 10000
/* A mutex is free for some of the time that a thread waits for it, and then names nobody. */
#define LEAST_NAMED_PART 0.25

/* A line while it is summed. */
typedef struct
{
  HlWaitLine public;
  GArray *samples;      /* those whose holders are yet to be found */
  GHashTable *threads;  /* a set */
  GHashTable *by_stack; /* the time of each holder's stack, as a double */
  double named;
} Line;

typedef struct
{
  const HlProfile *profile;
  HlThreadTime time;
  HlId *user_frames;
  HlRegionFrame *regions; /* nullable */
  HlMeanwhile *meanwhile; /* nullable */
  GHashTable *lines;      /* a set */
  GHashTable *by_group;   /* the Line of each stack and state */
  Line *pool;             /* OpenMP's threads outside any region; nullable */
  Line *current;          /* for the functions that drain `meanwhile` */
} Lister;

HlWaitPlace
hl_wait_place_of (const HlProfile *profile, HlId user_frame)
{
  const HlLocation *at;

  if (user_frame == HL_NONE)
    return (HlWaitPlace){ .function = HL_NONE, .file = HL_NONE };
  at = &profile->locations[profile->stack_location[user_frame]];
  return (HlWaitPlace){ .function = at->function, .file = at->file, .line = at->line };
}

char *
hl_dup_wait_call (const HlProfile *profile, HlId stack, HlId user_frame, HlState state)
{
  HlId outermost = HL_NONE;
  char *mpi_call = NULL;

  for (HlId s = stack; s != user_frame && s != HL_NONE; s = profile->stack_parent[s])
    {
      HlId function = hl_profile_get_stack_function (profile, s);
      char *call =
          state == HL_STATE_MPI ? hl_dup_mpi_call (profile->functions[function].name) : NULL;

      if (call)
        {
          g_free (mpi_call);
          mpi_call = call;
        }
      /* Without a frame of the user's, the outermost is only where the thread starts. */
      if (user_frame != HL_NONE || outermost == HL_NONE)
        outermost = function;
    }
  if (state == HL_STATE_MPI || outermost == HL_NONE)
    return mpi_call;
  return hl_dup_short_name (profile, outermost);
}

/* Lines */

/* A region's line is both its body's and that of the function around it, so functions count only
 * where there are no lines. */
static guint
hash_line (gconstpointer data)
{
  const HlWaitLine *line = data;

  return hl_hash_pair ((guint64) line->place.line * HL_N_STATES + line->state,
                       line->place.line != 0 ? line->place.file : line->place.function);
}

static gboolean
is_same_line (gconstpointer left, gconstpointer right)
{
  const HlWaitLine *a = left, *b = right;
  gboolean call_counts = a->state == HL_STATE_MPI || a->place.function == HL_NONE;

  return a->state == b->state && a->is_between_regions == b->is_between_regions
         && a->place.line == b->place.line && a->place.file == b->place.file
         && (a->place.line != 0 || a->place.function == b->place.function)
         && (!call_counts || g_strcmp0 (a->call, b->call) == 0);
}

static void
free_line (gpointer data)
{
  Line *line = data;

  g_free (line->public.call);
  g_array_unref (line->public.holders);
  g_array_unref (line->samples);
  g_hash_table_unref (line->threads);
  g_hash_table_unref (line->by_stack);
  g_free (line);
}

/* Takes the key's call. */
static Line *
intern_line (Lister *self, HlWaitLine key)
{
  Line *line = g_hash_table_lookup (self->lines, &key);

  if (line)
    {
      g_free (key.call);
      return line;
    }
  line = g_new (Line, 1);
  *line = (Line){ .public = key,
                  .samples = g_array_new (FALSE, FALSE, sizeof (HlId)),
                  .threads = g_hash_table_new (NULL, NULL),
                  .by_stack = hl_sums_new () };
  line->public.holders = g_array_new (FALSE, FALSE, sizeof (HlHolder));
  g_hash_table_add (self->lines, line);
  return line;
}

static Line *
find_line (Lister *self, HlId stack, HlState state)
{
  guint64 group = (guint64) stack * HL_N_STATES + state;
  Line *line = g_hash_table_lookup (self->by_group, &group);
  HlId frame = self->user_frames[stack];
  const HlRegionFrame *region = self->regions ? &self->regions[stack] : NULL;

  if (line)
    return line;
  if (state == HL_STATE_BARRIER && region && region->is_in_team && region->fork == HL_NONE
      && region->body == HL_NONE)
    line = self->pool =
        intern_line (self, (HlWaitLine){ .state = state,
                                         .place = hl_wait_place_of (self->profile, HL_NONE),
                                         .is_between_regions = self->meanwhile != NULL });
  else
    line = intern_line (
        self, (HlWaitLine){ .state = state == HL_STATE_BARE_LOCK ? HL_STATE_LOCK : state,
                            .place = hl_wait_place_of (self->profile, frame),
                            .call = hl_dup_wait_call (self->profile, stack, frame, state) });
  g_hash_table_insert (self->by_group, g_memdup2 (&group, sizeof group), line);
  return line;
}

static void
add_sample (Lister *self, HlId sample, gint64 amount)
{
  const HlProfile *profile = self->profile;
  HlState state = profile->sample_state[sample];
  Line *line = find_line (self, profile->sample_stack[sample], state);

  line->public.total = hl_add_known (line->public.total, amount);
  g_hash_table_add (line->threads,
                    GUINT_TO_POINTER (hl_profile_get_sample_thread (profile, sample)));
  /* One sample may stand for several goroutines. */
  if (self->time.blocked != HL_NONE && profile->sample_length_ns
      && profile->sample_length_ns[sample] > 0)
    line->public.n_threads =
        MAX (line->public.n_threads, CLAMP (profile->sample_values[self->time.blocked][sample]
                                                / profile->sample_length_ns[sample],
                                            0, G_MAXINT));
  if (state == HL_STATE_LOCK || state == HL_STATE_GIL)
    line->named += (double) amount;
  if (hl_state_has_holder (state) && profile->sample_holder)
    hl_sums_add (line->by_stack, profile->sample_holder[sample], (double) amount);
  else if (self->meanwhile && hl_state_is_for_others (state))
    g_array_append_val (line->samples, sample);
}

/* What the path ran meanwhile */

static void
spread_over_path (Lister *self, Line *line, HlMeanwhileFunc function)
{
  for (guint i = 0; i < line->samples->len; i++)
    {
      HlId sample = g_array_index (line->samples, HlId, i);

      hl_meanwhile_add (self->meanwhile, sample, hl_thread_time_weigh (&self->time, sample));
    }
  g_array_set_size (line->samples, 0);
  self->current = line;
  hl_meanwhile_drain (self->meanwhile, function, self);
}

static void
on_meanwhile (HlId sample, double amount, gpointer data)
{
  Lister *self = data;
  HlState state = self->profile->sample_state[sample];

  /* Where the path itself waits in the same way, nothing else was waited for. */
  if (state != self->current->public.state)
    hl_sums_add (self->current->by_stack, self->profile->sample_stack[sample], amount);
}

/* A thread that waits at the end of a region has left it, and has no frame of the user's. The path
 * shows which region that was, or that the program was in none. */
static void
on_pool_meanwhile (HlId sample, double amount, gpointer data)
{
  Lister *self = data;
  HlId stack = self->profile->sample_stack[sample];
  const HlRegionFrame *region = &self->regions[stack];
  HlWaitLine key = { .state = HL_STATE_BARRIER };
  Line *line;

  if (region->body == HL_NONE && region->fork == HL_NONE)
    {
      on_meanwhile (sample, amount, data);
      return;
    }
  if (region->body != HL_NONE)
    key.place = (HlWaitPlace){ .function = region->body,
                               .file = self->profile->functions[region->body].file,
                               .line = self->profile->functions[region->body].line };
  else
    key.place = hl_wait_place_of (self->profile, self->user_frames[region->fork]);
  line = intern_line (self, key);
  line->public.total = hl_add_known (line->public.total, (gint64) amount);
  line->public.n_threads = g_hash_table_size (self->pool->threads);
  self->pool->public.total = MAX (self->pool->public.total - (gint64) amount, 0);
  if (self->profile->sample_state[sample] != HL_STATE_BARRIER)
    hl_sums_add (line->by_stack, stack, amount);
}

/* The result */

static int
compare_holders (gconstpointer left, gconstpointer right)
{
  const HlHolder *a = left, *b = right;

  return hl_compare_descending (a->total, b->total) ?: hl_compare_ascending (a->stack, b->stack);
}

/* A function may hold a lock in several places, so there each line has a row. Holders without a
 * line of the user's are told apart by their innermost function. */
static guint64
make_holder_key (const Lister *self, const Line *line, const HlHolder *holder)
{
  if (holder->place.function != HL_NONE)
    return (guint64) holder->place.function << 32
           | (hl_state_has_holder (line->public.state) ? holder->place.line : 0);
  if (holder->stack == HL_NONE)
    return G_MAXUINT64;
  return (guint64) hl_profile_get_stack_function (self->profile, holder->stack) << 32 | G_MAXUINT32;
}

static void
list_holders (const Lister *self, Line *line)
{
  g_autoptr (GArray) stacks = g_array_new (FALSE, FALSE, sizeof (HlHolder));
  g_autoptr (GHashTable) rows = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  GArray *holders = line->public.holders;
  gpointer stack, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, line->by_stack);
  while (g_hash_table_iter_next (&iter, &stack, &sum))
    {
      HlHolder holder = { .stack = GPOINTER_TO_UINT (stack),
                          .total = (gint64) MIN (*(double *) sum, (double) G_MAXINT64 / 2) };

      holder.place = hl_wait_place_of (
          self->profile, holder.stack == HL_NONE ? HL_NONE : self->user_frames[holder.stack]);
      g_array_append_val (stacks, holder);
    }
  g_array_sort (stacks, compare_holders);
  for (guint i = 0; i < stacks->len; i++)
    {
      const HlHolder *holder = &g_array_index (stacks, HlHolder, i);
      guint64 key = make_holder_key (self, line, holder);
      guint number = GPOINTER_TO_UINT (g_hash_table_lookup (rows, &key));
      HlHolder *row = number > 0 ? &g_array_index (holders, HlHolder, number - 1) : NULL;

      if (row)
        row->total = hl_add_known (row->total, holder->total);
      else
        {
          g_array_append_vals (holders, holder, 1);
          g_hash_table_insert (rows, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (holders->len));
        }
    }
  g_array_sort (holders, compare_holders);
}

static void
finish_line (const Lister *self, Line *line)
{
  HlWaitLine *public = &line->public;

  list_holders (self, line);
  public->n_threads = MAX (public->n_threads, g_hash_table_size (line->threads));
  if (public->holders->len == 0)
  public->holder_source = HL_HOLDERS_NONE;
  else if (!hl_state_has_holder (public->state)) public->holder_source = HL_HOLDERS_MEANWHILE;
  else if (line->named >= LEAST_NAMED_PART * (double) public->total) public->holder_source =
      HL_HOLDERS_NAMED;
  else public->holder_source = HL_HOLDERS_GUESSED;
}

static int
compare_lines (gconstpointer left, gconstpointer right)
{
  const HlWaitLine *a = *(HlWaitLine *const *) left, *b = *(HlWaitLine *const *) right;

  return hl_compare_descending (a->total, b->total)
             ?: hl_compare_ascending (a->place.line, b->place.line);
}

static int
compare_mpi_calls (gconstpointer left, gconstpointer right)
{
  return hl_compare_descending (((const HlMpiCall *) left)->total,
                                ((const HlMpiCall *) right)->total);
}

static void
sum_mpi_calls (HlWaitList *self)
{
  for (guint i = 0; i < self->lines->len; i++)
    {
      const HlWaitLine *line = self->lines->pdata[i];
      guint known = 0;
      HlMpiCall *call;

      if (line->state != HL_STATE_MPI)
        continue;
      while (known < self->mpi_calls->len
             && g_strcmp0 (g_array_index (self->mpi_calls, HlMpiCall, known).name, line->call) != 0)
        known++;
      if (known == self->mpi_calls->len)
        g_array_append_vals (self->mpi_calls, &(HlMpiCall){ .name = line->call }, 1);
      call = &g_array_index (self->mpi_calls, HlMpiCall, known);
      call->total = hl_add_known (call->total, line->total);
    }
  g_array_sort (self->mpi_calls, compare_mpi_calls);
}

static void
collect_lines (HlWaitList *self, Lister *lister)
{
  GHashTableIter iter;
  Line *line;

  if (lister->pool && lister->meanwhile)
    spread_over_path (lister, lister->pool, on_pool_meanwhile);
  g_hash_table_iter_init (&iter, lister->lines);
  while (g_hash_table_iter_next (&iter, (gpointer *) &line, NULL))
    g_ptr_array_add (self->lines, line);
  g_ptr_array_sort (self->lines, compare_lines);
  for (guint i = 0; i < self->lines->len; i++)
    {
      line = self->lines->pdata[i];
      if (line->samples->len > 0 && i < MAX_LINES_WITH_MEANWHILE)
        spread_over_path (lister, line, on_meanwhile);
      finish_line (lister, line);
    }
  while (self->lines->len > 0
         && ((HlWaitLine *) self->lines->pdata[self->lines->len - 1])->total
                < self->thread_time / NEGLIGIBLE_RATIO)
    g_ptr_array_set_size (self->lines, (int) self->lines->len - 1);
}

static void
list_waits (HlWaitList *self, const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  g_autofree HlId *user_frames = hl_find_user_frames (graph);
  g_autofree HlRegionFrame *regions = hl_find_regions (profile);
  g_autoptr (HlMeanwhile) meanwhile = hl_meanwhile_new (profile);
  g_autoptr (GHashTable) lines = g_hash_table_new (hash_line, is_same_line);
  g_autoptr (GHashTable) by_group =
      g_hash_table_new_full (hl_hash_int64, g_int64_equal, g_free, NULL);
  Lister lister = { .profile = profile,
                    .time = hl_thread_time_of (graph),
                    .user_frames = user_frames,
                    .regions = regions,
                    .meanwhile = meanwhile,
                    .lines = lines,
                    .by_group = by_group };

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      gint64 amount = hl_thread_time_weigh (&lister.time, i);

      if (profile->sample_state[i] != HL_STATE_IDLE)
        self->thread_time = hl_add_known (self->thread_time, amount);
      if (amount > 0 && hl_state_is_wait (profile->sample_state[i]))
        add_sample (&lister, i, amount);
    }
  collect_lines (self, &lister);
  sum_mpi_calls (self);
}

HlWaitList *
hl_wait_list_new (const HlCallGraph *graph, GCancellable *cancellable)
{
  g_autoptr (HlWaitList) self = NULL;

  g_return_val_if_fail (graph != NULL, NULL);

  self = g_new (HlWaitList, 1);
  *self = (HlWaitList){ .unit = hl_thread_time_of (graph).unit,
                        .lines = g_ptr_array_new_with_free_func (free_line),
                        .mpi_calls = g_array_new (FALSE, FALSE, sizeof (HlMpiCall)),
                        .critical_ns = hl_call_graph_sum_role (graph, HL_ROLE_CRITICAL_TIME),
                        .guessed_ns = hl_call_graph_sum_role (graph, HL_ROLE_GUESSED_TIME) };
  if (self->critical_ns != HL_UNKNOWN)
    self->guessed_ns = MAX (self->guessed_ns, 0);
  if (graph->profile->sample_state)
    list_waits (self, graph, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
hl_wait_list_free (HlWaitList *self)
{
  g_ptr_array_unref (self->lines);
  g_array_unref (self->mpi_calls);
  g_free (self);
}
