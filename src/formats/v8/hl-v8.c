#include "formats/v8/hl-v8-private.h"

HlV8 *
hl_v8_new (HlBuilder *builder)
{
  HlV8 *self = g_new (HlV8, 1);

  *self = (HlV8){
    .builder = builder,
    .nodes = g_array_new (FALSE, FALSE, sizeof (HlV8Node)),
    .links = g_array_new (FALSE, FALSE, sizeof (HlV8Link)),
    .ticks = g_array_new (FALSE, FALSE, sizeof (HlV8Tick)),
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
      g_array_append_vals (
          self->nodes, &(HlV8Node){ .id = HL_NONE, .parent_id = HL_NONE, .outer = self->node }, 1);
      self->node = self->nodes->len - 1;
    }
  else if (value->kind == HL_JSON_END)
    self->node = g_array_index (self->nodes, HlV8Node, self->node).outer;
  else if (self->node != HL_NONE)
    g_array_append_vals (self->links,
                         &(HlV8Link){ self->node, hl_json_get_natural (value, HL_NONE) }, 1);
}

static void
visit_member (HlV8 *self, HlV8Node *node, const HlJsonValue *value)
{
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
      node->frame.line = hl_json_get_natural (value, G_MAXUINT32) + 1;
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
      self->tick = (HlV8Tick){ 0 };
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
        visit_member (self, &g_array_index (self->nodes, HlV8Node, self->node), value);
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
  guint n_nodes = self->nodes->len;

  for (guint i = 0; i < chunk->nodes->len; i++)
    {
      HlV8Node node = g_array_index (chunk->nodes, HlV8Node, i);

      node.first_tick += self->ticks->len;
      node.outer += node.outer == HL_NONE ? 0 : n_nodes;
      g_array_append_val (self->nodes, node);
    }
  for (guint i = 0; i < chunk->links->len; i++)
    {
      HlV8Link link = g_array_index (chunk->links, HlV8Link, i);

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
  self->start_ns = self->start_ns == HL_UNKNOWN ? chunk->start_ns : self->start_ns;
  self->end_ns = MAX (self->end_ns, chunk->end_ns);
  self->nested_end_ns = MAX (self->nested_end_ns, chunk->nested_end_ns);
}
