/* From the nodes of a V8 profile to stacks, and from its lists to samples. */

#include "formats/hl-format.h"
#include "formats/hl-names.h"
#include "formats/v8/hl-v8-private.h"

#include <glib/gi18n.h>

#include "base/hl-id-table.h"

/* A prime above any count of samples, so its multiples reach each remainder once. */
#define STRIDE G_GUINT64_CONSTANT (2654435761)

/* What is worked out for a node. */
typedef struct
{
  HlId parent;
  HlId location; /* HL_NONE for the root, which is no function */
  HlId stack;
  guint32 n_samples, n_dealt;
  gboolean is_visited;
} Row;

typedef struct
{
  gint64 time_ns;
  HlId stack;
} Sample;

typedef struct
{
  const HlV8 *v8;
  HlBuilder *builder;
  const HlV8Node *nodes;
  guint n_nodes;
  Row *rows;
  HlId *id_rows;      /* plus 1, for ids up to n_nodes, which is all that V8 writes */
  HlIdTable id_index; /* for the rest */
  guint32 *tick_ends; /* running sums within each node */
  HlId *tick_stacks;
} Tree;

static inline gboolean
id_equal (gconstpointer nodes, HlId row, gconstpointer key)
{
  return ((const HlV8Node *) nodes)[row].id == *(const HlId *) key;
}

static inline gboolean
frame_equal (gconstpointer nodes, HlId row, gconstpointer key)
{
  return memcmp (&((const HlV8Node *) nodes)[row].frame, key, sizeof (HlV8Frame)) == 0;
}

/* Returns the first row with this id. If there is none, that becomes `row`. */
static inline HlId
intern_id (Tree *self, HlId id, HlId row)
{
  if (id == HL_NONE)
    return HL_NONE;
  if (id > self->n_nodes)
    return hl_id_table_intern (&self->id_index, hl_hash_pair (id, 0), id_equal, self->nodes, &id,
                               row);
  if (self->id_rows[id] == 0)
    self->id_rows[id] = row + 1;
  return self->id_rows[id] - 1;
}

static HlId
find_row (Tree *self, HlId id)
{
  return intern_id (self, id, HL_NONE);
}

static HlId
intern_frame (Tree *self, const HlV8Frame *frame)
{
  /* The old layout counts lines from 1, unless a converter kept the -1 of the root. */
  guint32 surplus = self->v8->is_nested && self->nodes[0].frame.line > 0 && frame->line > 0;
  const char *symbol = frame->name ? frame->name : "(anonymous)";
  /* WebAssembly keeps the names that its compiler gave. */
  g_autofree char *plain = hl_names_decode (symbol);
  HlFunction function = {
    .name = plain ? plain : symbol,
    .symbol = symbol,
    .module = HL_NONE,
    .file = hl_json_intern_url (self->builder, frame->url),
    .line = frame->line - surplus,
  };
  HlId id;

  if (!frame->url && g_str_equal (function.name, "(root)"))
    return HL_NONE;
  if (!frame->url
      && g_strv_contains ((const char *[]){ "(idle)", "(program)", NULL }, function.name))
    return hl_builder_intern_placeholder (self->builder, function.name);
  id = hl_builder_intern_function (self->builder, &function,
                                   (guint64) frame->line << 32 | frame->column);
  return hl_builder_intern_location (self->builder, &(HlLocation){ id, function.file });
}

static void
link_nodes (Tree *self)
{
  g_auto (HlIdTable) frame_index = { 0 };

  for (HlId i = 0; i < self->n_nodes; i++)
    intern_id (self, self->nodes[i].id, i);
  for (HlId i = 0; i < self->n_nodes; i++)
    {
      const HlV8Node *node = &self->nodes[i];
      const HlV8Frame *frame = &node->frame;
      guint32 hash = hl_hash_pair ((guintptr) frame->name + frame->column,
                                   (guintptr) frame->url + ((guint64) frame->line << 32));
      HlId first = hl_id_table_intern (&frame_index, hash, frame_equal, self->nodes, frame, i);

      self->rows[i] = (Row){
        .parent = node->outer != HL_NONE ? node->outer : find_row (self, node->parent_id),
        .location = first == i ? intern_frame (self, frame) : self->rows[first].location,
        .stack = HL_NONE,
      };
      for (guint t = node->first_tick; t < node->first_tick + node->n_ticks; t++)
        {
          guint32 before = t > node->first_tick ? self->tick_ends[t - 1] : 0;

          self->tick_ends[t] =
              MIN (before + g_array_index (self->v8->ticks, HlV8Tick, t).count, G_MAXINT32);
          self->tick_stacks[t] = HL_NONE;
        }
    }
  for (guint i = 0; i < self->v8->links->len; i++)
    {
      const HlV8Link *link = &g_array_index (self->v8->links, HlV8Link, i);
      HlId child = find_row (self, link->child_id);

      if (child != HL_NONE)
        self->rows[child].parent = link->parent;
    }
}

/* Nodes come in any order. A cycle is cut where it meets itself. */
static void
intern_stacks (Tree *self)
{
  g_autofree HlId *path = g_new (HlId, self->n_nodes);

  for (HlId i = 0; i < self->n_nodes; i++)
    {
      guint depth = 0;
      HlId row, stack;

      for (row = i; row != HL_NONE && !self->rows[row].is_visited; row = self->rows[row].parent)
        {
          self->rows[row].is_visited = TRUE;
          path[depth++] = row;
        }
      for (stack = row == HL_NONE ? HL_NONE : self->rows[row].stack; depth-- > 0;)
        {
          Row *next = &self->rows[path[depth]];

          if (next->location != HL_NONE)
            stack = hl_builder_intern_stack (self->builder, stack, next->location);
          next->stack = stack;
        }
    }
}

static HlId
move_to_line (Tree *self, HlId stack, guint32 line)
{
  const HlProfile *tables = hl_builder_peek (self->builder);
  HlLocation location = tables->locations[tables->stack_location[stack]];

  if (location.file == HL_NONE)
    return stack;
  location.line = line;
  return hl_builder_intern_stack (self->builder, tables->stack_parent[stack],
                                  hl_builder_intern_location (self->builder, &location));
}

static HlId
get_tick_stack (Tree *self, HlId stack, guint tick)
{
  if (self->tick_stacks[tick] == HL_NONE)
    self->tick_stacks[tick] =
        move_to_line (self, stack, g_array_index (self->v8->ticks, HlV8Tick, tick).line);
  return self->tick_stacks[tick];
}

/* Ticks say how often a node was at each line, but not when. Its samples are dealt out among the
 * lines in that proportion, and shuffled so that no line seems to come before another. */
static HlId
deal_stack (Tree *self, HlId id, guint32 line)
{
  const HlV8Node *node = &self->nodes[id];
  Row *row = &self->rows[id];
  guint low = node->first_tick, high = low + node->n_ticks - 1;
  guint64 position;

  if (row->stack == HL_NONE)
    return hl_format_intern_no_stack (self->builder);
  if (line > 0)
    return move_to_line (self, row->stack, line);
  if (node->n_ticks == 0)
    return row->stack;

  position = row->n_dealt++ * STRIDE % row->n_samples * self->tick_ends[high] / row->n_samples;
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (position < self->tick_ends[middle])
        high = middle;
      else
        low = middle + 1;
    }
  return get_tick_stack (self, row->stack, low);
}

static int
compare_times (gconstpointer left, gconstpointer right)
{
  const Sample *a = left, *b = right;

  return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* Returns how many samples, from the first, have a time. They are sorted by it. */
static guint
set_times (const HlV8 *v8, GArray *samples)
{
  gint64 now = v8->start_ns == HL_UNKNOWN ? 0 : v8->start_ns;
  gboolean is_sorted = TRUE;
  guint n = 0;

  for (; n < MIN (samples->len, v8->times->len); n++)
    {
      gint64 time = g_array_index (v8->times, gint64, n);

      if (time == HL_UNKNOWN || (v8->has_deltas && ABS (now + time) > HL_MAX_TIME_NS))
        break;
      time += v8->has_deltas ? now : 0;
      is_sorted &= n == 0 || time >= now;
      g_array_index (samples, Sample, n).time_ns = now = time;
    }
  if (!is_sorted)
    g_array_sort (g_array_set_size (samples, n), compare_times);
  return n;
}

static GArray *
list_samples (Tree *self)
{
  const HlV8 *v8 = self->v8;
  GArray *samples = g_array_sized_new (FALSE, FALSE, sizeof (Sample), v8->samples->len);
  Sample *sample = (Sample *) g_array_set_size (samples, v8->samples->len)->data;
  g_autofree HlId *rows = g_new (HlId, samples->len);
  guint n = samples->len;

  for (guint i = 0; i < n; i++)
    if ((rows[i] = find_row (self, g_array_index (v8->samples, HlId, i))) != HL_NONE)
      self->rows[rows[i]].n_samples++;
  for (guint i = 0; i < n; i++)
    {
      guint32 line = i < v8->lines->len ? g_array_index (v8->lines, guint32, i) : 0;

      if (rows[i] == HL_NONE)
        hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                             _ ("Some samples name a node that the profile lacks."));
      sample[i] =
          (Sample){ HL_UNKNOWN, rows[i] == HL_NONE ? hl_format_intern_no_stack (self->builder)
                                                   : deal_stack (self, rows[i], line) };
    }
  return samples;
}

/* A sample lasts until the next, and the last until the end. */
static void
add_listed (Tree *self, HlId thread, const char *time_name, const char *count_name)
{
  const HlV8 *v8 = self->v8;
  g_autoptr (GArray) samples = list_samples (self);
  guint n_timed = set_times (v8, samples);
  const Sample *sample = (Sample *) samples->data;
  guint time = n_timed == 0 ? 0
                            : hl_builder_intern_metric (self->builder, time_name,
                                                        _ ("Time in JavaScript's samples"),
                                                        HL_UNIT_NANOSECONDS);
  guint count = hl_builder_intern_metric (self->builder, count_name, NULL, HL_UNIT_COUNT);
  gint64 end_ns = v8->is_nested ? v8->nested_end_ns : v8->end_ns;

  if (n_timed > 0 && n_timed < v8->samples->len)
    {
      hl_builder_add_note (
          self->builder, HL_NOTE_PARTIAL,
          /* Translators: the plural follows the first count */
          ngettext ("Only %u of the %u samples has a time. The rest are left out.",
                    "Only %u of the %u samples have a time. The rest are left out.", n_timed),
          n_timed, v8->samples->len);
      end_ns = HL_UNKNOWN;
    }
  for (guint i = 0; i < (n_timed > 0 ? n_timed : samples->len); i++)
    {
      HlId id = hl_builder_add_sample (self->builder, sample[i].stack, thread, sample[i].time_ns);
      gint64 next_ns = i + 1 < n_timed ? sample[i + 1].time_ns : MAX (end_ns, sample[i].time_ns);

      hl_builder_add_sample_value (self->builder, id, count, 1);
      if (n_timed == 0)
        continue;
      hl_builder_add_sample_value (self->builder, id, time, next_ns - sample[i].time_ns);
      hl_builder_set_sample_length (self->builder, id, next_ns - sample[i].time_ns);
    }
}

/* The counts in the nodes disagree with the list of samples, so they serve only without one. */
static void
add_hits (Tree *self, HlId thread, const char *count_name)
{
  for (HlId i = 0; i < self->n_nodes; i++)
    if (self->nodes[i].n_hits > 0 && self->rows[i].stack != HL_NONE)
      hl_builder_add_sample_value (
          self->builder,
          hl_builder_add_sample (self->builder, self->rows[i].stack, thread, HL_UNKNOWN),
          hl_builder_intern_metric (self->builder, count_name, NULL, HL_UNIT_COUNT),
          self->nodes[i].n_hits);
}

void
hl_v8_add_samples (HlV8 *self, HlId thread, const char *time_name, const char *count_name)
{
  g_autofree Row *rows = g_new0 (Row, self->nodes->len);
  g_autofree HlId *id_rows = g_new0 (HlId, self->nodes->len + 1);
  g_autofree guint32 *tick_ends = g_new (guint32, self->ticks->len);
  g_autofree HlId *tick_stacks = g_new (HlId, self->ticks->len);
  Tree tree = { .v8 = self,
                .builder = self->builder,
                .nodes = (HlV8Node *) self->nodes->data,
                .n_nodes = self->nodes->len,
                .rows = rows,
                .id_rows = id_rows,
                .tick_ends = tick_ends,
                .tick_stacks = tick_stacks };

  link_nodes (&tree);
  intern_stacks (&tree);
  if (self->samples->len > 0)
    add_listed (&tree, thread, time_name, count_name);
  else
    add_hits (&tree, thread, count_name);
  hl_id_table_clear (&tree.id_index);
}
