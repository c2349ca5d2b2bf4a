/* Keeps a V8 profile's nodes and lists as the file has them, since they come in any order and in
 * chunks. Once all are read, the nodes become stacks and the lists become samples. */

#include "formats/v8/hl-v8.h"

#include <glib/gi18n.h>

#include "base/hl-id-table.h"
#include "formats/hl-format.h"
#include "formats/hl-names.h"

typedef struct
{
  const char *name; /* interned; nullable */
  const char *url;  /* interned; nullable */
  guint32 line;     /* the file's number plus 1; 0 if unknown */
  guint32 column;
} Frame;

typedef struct
{
  Frame frame;
  HlId id; /* the file's own, like every id here; HL_NONE if it is not valid */
  HlId parent_id;
  HlId outer; /* the row of the node around it, in an old file */
  guint32 n_hits;
  guint first_tick, n_ticks;
} Node;

typedef struct
{
  HlId parent; /* a row */
  HlId child_id;
} Link;

/* How many of a node's samples were at one line. */
typedef struct
{
  guint32 line;
  guint32 count;
} Tick;

struct _HlV8
{
  HlBuilder *builder;
  GArray *nodes;
  GArray *links;
  GArray *ticks;
  GArray *samples; /* ids of nodes */
  GArray *lines;   /* guint32, of each sample */
  GArray *times;   /* gint64 nanoseconds, or HL_UNKNOWN */
  gboolean has_deltas;
  gboolean is_nested; /* the old layout */
  gint64 start_ns;    /* or HL_UNKNOWN */
  gint64 end_ns;
  gint64 nested_end_ns; /* the end, read as the seconds that the old layout has */

  HlId node; /* the row being read */
  Tick tick;
};

/* Reading */

HlV8 *
hl_v8_new (HlBuilder *builder)
{
  HlV8 *self;

  g_return_val_if_fail (builder != NULL, NULL);

  self = g_new (HlV8, 1);

  *self = (HlV8){
    .builder = builder,
    .nodes = g_array_new (FALSE, FALSE, sizeof (Node)),
    .links = g_array_new (FALSE, FALSE, sizeof (Link)),
    .ticks = g_array_new (FALSE, FALSE, sizeof (Tick)),
    .samples = g_array_new (FALSE, FALSE, sizeof (HlId)),
    .lines = g_array_new (FALSE, TRUE, sizeof (guint32)),
    .times = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .start_ns = HL_UNKNOWN,
    .end_ns = HL_UNKNOWN,
    .nested_end_ns = HL_UNKNOWN,
    .node = HL_NONE,
  };
  return self;
}

void
hl_v8_free (HlV8 *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->links);
  g_array_unref (self->ticks);
  g_array_unref (self->samples);
  g_array_unref (self->lines);
  g_array_unref (self->times);
  g_free (self);
}

static void
visit_node (HlV8 *self, const HlJsonValue *value)
{
  if (value->kind == HL_JSON_OBJECT || value->kind == HL_JSON_ARRAY)
    {
      g_array_append_vals (self->nodes,
                           &(Node){ .id = HL_NONE, .parent_id = HL_NONE, .outer = self->node }, 1);
      self->node = self->nodes->len - 1;
    }
  else if (value->kind == HL_JSON_END)
    self->node = g_array_index (self->nodes, Node, self->node).outer;
  else if (self->node != HL_NONE)
    g_array_append_vals (
        self->links,
        &(Link){ .parent = self->node, .child_id = hl_json_get_natural (value, HL_NONE) }, 1);
}

static void
visit_member (HlV8 *self, Node *node, const HlJsonValue *value)
{
  guint32 line;

  switch (value->place)
    {
    case HL_V8_ID:
      node->id = hl_json_get_natural (value, HL_NONE);
      break;
    case HL_V8_PARENT:
      node->parent_id = hl_json_get_natural (value, HL_NONE);
      break;
    case HL_V8_HITS:
      node->n_hits = hl_json_get_natural (value, 0);
      break;
    case HL_V8_NAME:
      node->frame.name = hl_json_intern_string (value, self->builder);
      break;
    case HL_V8_URL:
      node->frame.url = hl_json_intern_string (value, self->builder);
      break;
    case HL_V8_LINE:
      line = hl_json_get_natural (value, HL_NONE);
      node->frame.line = line == HL_NONE ? 0 : line + 1;
      break;
    case HL_V8_COLUMN:
      node->frame.column = hl_json_get_natural (value, 0);
      break;
    case HL_V8_TICK_LINE:
      self->tick.line = hl_json_get_natural (value, 0);
      break;
    case HL_V8_TICK_COUNT:
      self->tick.count = hl_json_get_natural (value, 0);
      break;
    case HL_V8_TICK:
      if (value->kind == HL_JSON_END && self->tick.count > 0)
        {
          /* A node's ticks must lie together, even if its member is repeated. */
          if (node->first_tick + node->n_ticks != self->ticks->len)
            node->first_tick = self->ticks->len;
          g_array_append_val (self->ticks, self->tick);
          node->n_ticks = self->ticks->len - node->first_tick;
        }
      self->tick = (Tick){ 0 };
      break;
    default:
      break;
    }
}

const char *
hl_v8_visit (const HlJsonValue *value, gpointer data)
{
  HlV8 *self = data;

  switch (value->place)
    {
    case HL_V8_HEAD:
    case HL_V8_NODE:
      self->is_nested |= value->place == HL_V8_HEAD;
      visit_node (self, value);
      break;
    case HL_V8_SAMPLE:
      g_array_append_vals (self->samples, &(HlId){ hl_json_get_natural (value, HL_NONE) }, 1);
      break;
    case HL_V8_SAMPLE_LINE:
      g_array_append_vals (self->lines, &(guint32){ hl_json_get_natural (value, 0) }, 1);
      break;
    case HL_V8_DELTA:
    case HL_V8_TIME:
      /* Of a file with both, the later list counts. */
      if (value->index == 0)
        g_array_set_size (self->times, 0);
      self->has_deltas = value->place == HL_V8_DELTA;
      g_array_append_vals (self->times, &(gint64){ hl_json_get_microseconds_as_ns (value) }, 1);
      break;
    case HL_V8_START:
      self->start_ns = hl_json_get_microseconds_as_ns (value);
      break;
    case HL_V8_END:
      self->end_ns = hl_json_get_microseconds_as_ns (value);
      if (!hl_json_get_fixed (value, 9, &self->nested_end_ns)
          || self->nested_end_ns > HL_MAX_TIME_NS)
        self->nested_end_ns = HL_UNKNOWN;
      break;
    default:
      if (self->node != HL_NONE)
        visit_member (self, &g_array_index (self->nodes, Node, self->node), value);
      break;
    }
  return NULL;
}

static void
append_all (GArray *to, const GArray *from)
{
  g_array_append_vals (to, from->data, from->len);
}

void
hl_v8_append (HlV8 *self, const HlV8 *chunk)
{
  guint n_nodes;

  g_return_if_fail (self != NULL);
  g_return_if_fail (chunk != NULL);

  n_nodes = self->nodes->len;

  for (guint i = 0; i < chunk->nodes->len; i++)
    {
      Node node = g_array_index (chunk->nodes, Node, i);

      node.first_tick += self->ticks->len;
      if (node.outer != HL_NONE)
        node.outer += n_nodes;
      g_array_append_val (self->nodes, node);
    }
  for (guint i = 0; i < chunk->links->len; i++)
    {
      Link link = g_array_index (chunk->links, Link, i);

      link.parent += n_nodes;
      g_array_append_val (self->links, link);
    }
  /* Only some chunks have lines. */
  g_array_set_size (self->lines, self->samples->len);
  append_all (self->lines, chunk->lines);
  append_all (self->ticks, chunk->ticks);
  append_all (self->samples, chunk->samples);
  append_all (self->times, chunk->times);
  self->has_deltas |= chunk->has_deltas;
  self->is_nested |= chunk->is_nested;
  if (self->start_ns == HL_UNKNOWN)
    self->start_ns = chunk->start_ns;
  self->end_ns = MAX (self->end_ns, chunk->end_ns);
  self->nested_end_ns = MAX (self->nested_end_ns, chunk->nested_end_ns);
}

/* From nodes to stacks, and from lists to samples */

/* A prime above any count of samples, so its multiples reach each remainder once. */
#define STRIDE G_GUINT64_CONSTANT (2654435761)

/* What is worked out for a node. */
typedef struct
{
  HlId parent;
  HlId location; /* HL_NONE for the root, which is no function */
  HlId stack;
  guint32 n_samples;
  guint32 n_placed; /* of those, how many have been given a line */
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
  const Node *nodes;
  guint n_nodes;
  Row *rows;
  HlId *id_rows;      /* for ids up to n_nodes, which is all that V8 writes */
  HlIdTable id_index; /* for the rest */
  guint32 *tick_ends; /* running sums within each node */
  HlId *tick_stacks;
} Tree;

static inline gboolean
id_equal (gconstpointer nodes, HlId row, gconstpointer key)
{
  return ((const Node *) nodes)[row].id == *(const HlId *) key;
}

static inline gboolean
frame_equal (gconstpointer nodes, HlId row, gconstpointer key)
{
  return memcmp (&((const Node *) nodes)[row].frame, key, sizeof (Frame)) == 0;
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
  if (self->id_rows[id] == HL_NONE)
    self->id_rows[id] = row;
  return self->id_rows[id];
}

static HlId
find_row (Tree *self, HlId id)
{
  return intern_id (self, id, HL_NONE);
}

static HlId
intern_frame (Tree *self, const Frame *frame)
{
  /* The old layout counts lines from 1, unless a converter kept the -1 of the root. */
  gboolean counts_from_one = self->v8->is_nested && self->nodes[0].frame.line > 0;
  HlFunction function = {
    .name = frame->name ? frame->name : "(anonymous)",
    .module = HL_NONE,
    .file = hl_json_intern_url (self->builder, frame->url),
    .line = counts_from_one && frame->line > 0 ? frame->line - 1 : frame->line,
  };
  HlId id;

  if (!frame->url && g_str_equal (function.name, "(root)"))
    return HL_NONE;
  if (!frame->url
      && g_strv_contains ((const char *[]){ "(idle)", "(program)", NULL }, function.name))
    return hl_builder_intern_placeholder (self->builder, function.name);
  /* WebAssembly keeps the mangled names that its compiler gave. */
  id = hl_names_intern_function (self->builder, function,
                                 (guint64) frame->line << 32 | frame->column);
  return hl_builder_intern_location (self->builder,
                                     &(HlLocation){ .function = id, .file = function.file });
}

static void
link_nodes (Tree *self)
{
  g_auto (HlIdTable) frame_index = { 0 };

  for (HlId i = 0; i < self->n_nodes; i++)
    intern_id (self, self->nodes[i].id, i);
  for (HlId i = 0; i < self->n_nodes; i++)
    {
      const Node *node = &self->nodes[i];
      const Frame *frame = &node->frame;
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
              MIN (before + g_array_index (self->v8->ticks, Tick, t).count, G_MAXINT32);
          self->tick_stacks[t] = HL_NONE;
        }
    }
  for (guint i = 0; i < self->v8->links->len; i++)
    {
      const Link *link = &g_array_index (self->v8->links, Link, i);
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
        move_to_line (self, stack, g_array_index (self->v8->ticks, Tick, tick).line);
  return self->tick_stacks[tick];
}

/* Returns the stack of a node's next sample. `line` is 0 unless the file gives one for each sample.
 *
 * Ticks say how often a node was at each line, but not when. Its samples are shared among the lines
 * in that proportion, and shuffled so that no line seems to come before another. */
static HlId
place_sample (Tree *self, HlId id, guint32 line)
{
  const Node *node = &self->nodes[id];
  Row *row = &self->rows[id];
  guint low = node->first_tick, high = low + node->n_ticks - 1;
  guint64 position;

  if (row->stack == HL_NONE)
    return hl_format_intern_no_stack (self->builder);
  if (line > 0)
    return move_to_line (self, row->stack, line);
  if (node->n_ticks == 0)
    return row->stack;

  position = row->n_placed * STRIDE % row->n_samples * self->tick_ends[high] / row->n_samples;
  row->n_placed++;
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
      if (v8->has_deltas)
        time += now;
      is_sorted &= n == 0 || time >= now;
      g_array_index (samples, Sample, n).time_ns = time;
      now = time;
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
    {
      rows[i] = find_row (self, g_array_index (v8->samples, HlId, i));
      if (rows[i] != HL_NONE)
        self->rows[rows[i]].n_samples++;
    }
  for (guint i = 0; i < n; i++)
    {
      guint32 line = i < v8->lines->len ? g_array_index (v8->lines, guint32, i) : 0;

      sample[i].time_ns = HL_UNKNOWN;
      if (rows[i] != HL_NONE)
        {
          sample[i].stack = place_sample (self, rows[i], line);
          continue;
        }
      hl_builder_add_note (self->builder, HL_NOTE_PARTIAL,
                           _ ("Some samples name a node that the profile lacks."));
      sample[i].stack = hl_format_intern_no_stack (self->builder);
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
  gint64 end_ns = v8->is_nested ? v8->nested_end_ns : v8->end_ns;
  guint time = HL_NONE;
  guint count;

  if (n_timed > 0)
    time = hl_builder_intern_metric (self->builder, time_name, _ ("Time in JavaScript's samples"),
                                     HL_UNIT_NANOSECONDS);
  count = hl_builder_intern_metric (self->builder, count_name, NULL, HL_UNIT_COUNT);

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
      {
        guint count = hl_builder_intern_metric (self->builder, count_name, NULL, HL_UNIT_COUNT);
        HlId sample =
            hl_builder_add_sample (self->builder, self->rows[i].stack, thread, HL_UNKNOWN);

        hl_builder_add_sample_value (self->builder, sample, count, self->nodes[i].n_hits);
      }
}

static void
init_tree (Tree *self, const HlV8 *v8)
{
  *self = (Tree){
    .v8 = v8,
    .builder = v8->builder,
    .nodes = (Node *) v8->nodes->data,
    .n_nodes = v8->nodes->len,
    .rows = g_new0 (Row, v8->nodes->len),
    .id_rows = g_new (HlId, v8->nodes->len + 1),
    .tick_ends = g_new (guint32, v8->ticks->len),
    .tick_stacks = g_new (HlId, v8->ticks->len),
  };
  for (HlId id = 0; id <= self->n_nodes; id++)
    self->id_rows[id] = HL_NONE;
}

static void
clear_tree (Tree *self)
{
  g_free (self->rows);
  g_free (self->id_rows);
  g_free (self->tick_ends);
  g_free (self->tick_stacks);
  hl_id_table_clear (&self->id_index);
}

void
hl_v8_add_samples (HlV8 *self, HlId thread, const char *time_name, const char *count_name)
{
  Tree tree;

  g_return_if_fail (self != NULL);
  g_return_if_fail (time_name != NULL);
  g_return_if_fail (count_name != NULL);

  init_tree (&tree, self);
  link_nodes (&tree);
  intern_stacks (&tree);
  if (self->samples->len > 0)
    add_listed (&tree, thread, time_name, count_name);
  else
    add_hits (&tree, thread, count_name);
  clear_tree (&tree);
}
