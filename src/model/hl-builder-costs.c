/* The builder's stacks, threads, samples and arcs. */

#include "model/hl-builder-private.h"

/* Stacks and samples */

static inline gboolean
stack_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlProfile *t = rows;
  const HlId *pair = key;

  return t->stack_parent[id] == pair[0] && t->stack_location[id] == pair[1];
}

HlId
hl_builder_intern_stack (HlBuilder *self, HlId parent, HlId location)
{
  HlProfile *t = &self->tables;
  HlId key[] = { parent, location };
  HlId id;

  if (parent == HL_NONE)
    {
      HlId *root = id_map_at (&self->location_root, location);

      if (*root == HL_NONE)
        *root = t->n_stacks;
      id = *root;
    }
  else
    id = hl_id_table_intern (&self->stack_index, hl_hash_pair (parent, location), stack_equal, t,
                             key, t->n_stacks);

  if (id == t->n_stacks)
    {
      APPEND (t->stack_parent, HlId, id, parent);
      APPEND (t->stack_location, HlId, id, location);
      t->n_stacks++;
    }
  return id;
}

/* The interned name of a thread that has nothing else to go by, or NULL. */
static const char *
get_thread_key_name (const HlThread *thread)
{
  return thread->pid == HL_UNKNOWN && thread->tid == HL_UNKNOWN ? thread->name : NULL;
}

static gboolean
thread_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlThread *a = (const HlThread *) rows + id;
  const HlThread *b = key;

  return a->pid == b->pid && a->tid == b->tid && a->part == b->part
         && get_thread_key_name (a) == get_thread_key_name (b);
}

HlId
hl_builder_intern_thread (HlBuilder *self, const HlThread *thread)
{
  HlProfile *t = &self->tables;
  HlThread key = {
    .name = hl_builder_intern_string (self, thread->name, -1),
    .pid = thread->pid,
    .tid = thread->tid,
    .part = thread->part,
    .has_rank = thread->has_rank,
    .rank = thread->rank,
  };
  guint32 hash = hl_hash_pair (key.pid, key.tid ^ (guintptr) get_thread_key_name (&key));
  HlId id =
      hl_id_table_intern (&self->thread_index, hash, thread_equal, t->threads, &key, t->n_threads);

  if (id == t->n_threads)
    {
      APPEND (t->threads, HlThread, id, key);
      t->n_threads++;
    }
  else if (key.name)
    ((HlThread *) t->threads)[id].name = key.name;
  return id;
}

void
hl_builder_add_wait (HlBuilder *self, const HlWait *wait)
{
  APPEND (self->tables.waits, HlWait, self->tables.n_waits, *wait);
  self->tables.n_waits++;
}

void
hl_builder_add_part (HlBuilder *self, const char *name, HlProfile *profile)
{
  HlPart part;

  g_return_if_fail (self != NULL && profile != NULL);

  part = (HlPart){
    .name = hl_builder_intern_string (self, name, -1),
    .profile = hl_profile_ref (profile),
  };
  APPEND (self->tables.parts, HlPart, self->tables.n_parts, part);
  self->tables.n_parts++;
}

/* Returns a column of `n` rows of HL_NONE, all of whose bits are set. */
static HlId *
new_id_column (guint n)
{
  return memset (g_new (HlId, capacity_for (n)), 0xff, n * sizeof (HlId));
}

HlId
hl_builder_add_sample (HlBuilder *self, HlId stack, HlId thread, gint64 time_ns)
{
  HlProfile *t = &self->tables;
  HlId id = t->n_samples++;

  if (thread != HL_NONE && !t->sample_thread)
    t->sample_thread = new_id_column (id);
  if (time_ns != HL_UNKNOWN && !t->sample_time_ns)
    t->sample_time_ns = new_column (id, HL_UNKNOWN);

  APPEND (t->sample_stack, HlId, id, stack);
  if (t->sample_thread)
    APPEND (t->sample_thread, HlId, id, thread);
  if (t->sample_time_ns)
    APPEND (t->sample_time_ns, gint64, id, time_ns);
  if (t->sample_length_ns)
    APPEND (t->sample_length_ns, gint64, id, 0);
  if (t->sample_state)
    APPEND (t->sample_state, guint8, id, HL_STATE_WORKING);
  if (t->sample_holder)
    APPEND (t->sample_holder, HlId, id, HL_NONE);
  append_to_columns (t->sample_values, t->n_metrics, id, 0);
  return id;
}

void
hl_builder_set_sample_length (HlBuilder *self, HlId sample, gint64 length_ns)
{
  gint64 *column = ensure_column (&self->tables.sample_length_ns, 0, self->tables.n_samples, 0);

  column[sample] = length_ns;
}

void
hl_builder_set_sample_state (HlBuilder *self, HlId sample, HlState state)
{
  HlProfile *t = &self->tables;

  if (!t->sample_state)
    t->sample_state = g_new0 (guint8, capacity_for (t->n_samples));
  ((guint8 *) t->sample_state)[sample] = state;
}

void
hl_builder_set_sample_holder (HlBuilder *self, HlId sample, HlId stack)
{
  HlProfile *t = &self->tables;

  if (!t->sample_holder && stack == HL_NONE)
    return;
  if (!t->sample_holder)
    t->sample_holder = new_id_column (t->n_samples);
  ((HlId *) t->sample_holder)[sample] = stack;
}

HlId
hl_builder_intern_sample (HlBuilder *self, HlId stack)
{
  HlId *sample = id_map_at (&self->stack_sample, stack);

  if (*sample == HL_NONE)
    *sample = hl_builder_add_sample (self, stack, HL_NONE, HL_UNKNOWN);
  return *sample;
}

HlId
hl_builder_intern_self_sample (HlBuilder *self, HlId location)
{
  return hl_builder_intern_sample (self, hl_builder_intern_stack (self, HL_NONE, location));
}

void
hl_builder_add_sample_value (HlBuilder *self, HlId sample, guint metric, gint64 value)
{
  add_checked (self, (gint64 *) &self->tables.sample_values[metric][sample], value);
}

void
hl_builder_set_sample_value (HlBuilder *self, HlId sample, guint metric, gint64 value)
{
  ((gint64 *) self->tables.sample_values[metric])[sample] = value;
}

void
hl_builder_add_sample_values (HlBuilder *self, HlId sample, const gint64 *values, guint n_values)
{
  for (guint metric = 0; metric < n_values; metric++)
    if (values[metric] != 0)
      hl_builder_add_sample_value (self, sample, metric, values[metric]);
}

gint64
hl_builder_scale (HlBuilder *self, gint64 value, gint64 factor)
{
  if (G_LIKELY (!__builtin_mul_overflow (value, factor, &value)))
    return value;
  hl_builder_refuse_overflow (self);
  return 0;
}

/* Arcs, and figures stated for functions */

static inline gboolean
arc_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlArc *a = (const HlArc *) rows + id;
  const HlArc *b = key;

  return a->site == b->site && a->callee == b->callee;
}

HlId
hl_builder_add_arc (HlBuilder *self, HlId site, HlId callee, gint64 count)
{
  HlProfile *t = &self->tables;
  HlArc arc = { .site = site, .callee = callee, .count = count };

  APPEND (t->arcs, HlArc, t->n_arcs, arc);
  append_to_columns (t->arc_values, t->n_metrics, t->n_arcs, 0);
  return t->n_arcs++;
}

HlId
hl_builder_intern_arc (HlBuilder *self, HlId site, HlId callee, gint64 count)
{
  HlProfile *t = &self->tables;
  HlArc key = { .site = site, .callee = callee, .count = count };
  HlId id = hl_id_table_intern (&self->arc_index, hl_hash_pair (site, callee), arc_equal, t->arcs,
                                &key, t->n_arcs);

  if (id == t->n_arcs)
    hl_builder_add_arc (self, site, callee, count);
  else
    add_to_known (self, (gint64 *) &t->arcs[id].count, count);
  return id;
}

void
hl_builder_add_arc_value (HlBuilder *self, HlId arc, guint metric, gint64 value)
{
  const HlProfile *t = &self->tables;

  add_checked (self, &ensure_column (t->arc_values, metric, t->n_arcs, 0)[arc], value);
}

void
hl_builder_add_function_calls (HlBuilder *self, HlId function, gint64 calls)
{
  const HlProfile *t = &self->tables;
  gint64 *column = ensure_column (&t->function_calls, 0, t->n_functions, HL_UNKNOWN);

  add_to_known (self, &column[function], calls);
}

void
hl_builder_add_function_total (HlBuilder *self, HlId function, guint metric, gint64 total)
{
  const HlProfile *t = &self->tables;
  gint64 *column = ensure_column (t->function_totals, metric, t->n_functions, HL_UNKNOWN);

  add_to_known (self, &column[function], total);
}
