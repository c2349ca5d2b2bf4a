/* The builder's life, the facts about the whole profile, and the checks and reordering that finish
 * it. */

#include "model/hl-builder-private.h"

#include <glib/gi18n.h>

#include "base/hl-cancel.h"
#include "model/hl-profile-private.h"
#include "model/record/hl-record.h"

#define MAX_NOTES 20

void
hl_builder_refuse (HlBuilder *self, const char *format, ...)
{
  va_list arguments;

  if (self->error)
    return;
  va_start (arguments, format);
  self->error = g_error_new_valist (HL_ERROR, HL_ERROR_LIMIT, format, arguments);
  va_end (arguments);
}

void
hl_builder_refuse_overflow (HlBuilder *self)
{
  hl_builder_refuse (self, _ ("The costs add up to more than 64 bits can hold"));
}

HlBuilder *
hl_builder_new (void)
{
  HlBuilder *self = g_new0 (HlBuilder, 1);

  self->chunk = g_string_chunk_new (1 << 16);
  self->tables.recorded_us = HL_UNKNOWN;
  self->tables.function_totals = g_new0 (const gint64 *, HL_MAX_METRICS);
  self->tables.sample_values = g_new0 (const gint64 *, HL_MAX_METRICS);
  self->tables.arc_values = g_new0 (const gint64 *, HL_MAX_METRICS);
  return self;
}

static void
clear_indexes (HlBuilder *self)
{
  hl_id_table_clear (&self->string_index);
  hl_id_table_clear (&self->module_index);
  hl_id_table_clear (&self->function_index);
  hl_id_table_clear (&self->stack_index);
  hl_id_table_clear (&self->thread_index);
  hl_id_table_clear (&self->arc_index);
  for (HlId f = 0; self->location_indexes && f < self->tables.n_functions; f++)
    if (self->location_indexes[f].table.slots)
      hl_id_table_clear (&self->location_indexes[f].table);
  g_clear_pointer (&self->location_indexes, g_free);
  g_clear_pointer (&self->location_root.ids, g_free);
  g_clear_pointer (&self->stack_sample.ids, g_free);
  g_clear_pointer (&self->strings, g_free);
  g_clear_pointer (&self->distinctions, g_free);
}

void
hl_builder_free (HlBuilder *self)
{
  clear_indexes (self);
  hl_profile_clear_tables (&self->tables);
  g_clear_pointer (&self->chunk, g_string_chunk_free);
  g_clear_error (&self->error);
  g_clear_object (&self->cancellable);
  g_free (self);
}

void
hl_builder_set_cancellable (HlBuilder *self, GCancellable *cancellable)
{
  g_return_if_fail (self != NULL);

  g_set_object (&self->cancellable, cancellable);
}

GCancellable *
hl_builder_get_cancellable (HlBuilder *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->cancellable;
}

gboolean
hl_builder_check (HlBuilder *self, GError **error)
{
  const HlProfile *t;

  g_return_val_if_fail (self != NULL, FALSE);

  t = &self->tables;
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (MAX (MAX (t->n_samples, t->n_stacks), MAX (t->n_locations, t->n_arcs)) > HL_MAX_ROWS)
    hl_builder_refuse (self, _ ("The profile has more than %d samples, stacks, places or calls"),
                       HL_MAX_ROWS);
  if (self->error)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}

/* Refuses a column whose values, without their signs, sum to 2^63 or more. */
static void
check_magnitudes (HlBuilder *self, const gint64 *column, guint n)
{
  guint64 sum = 0;
  guint64 seen = 0;

  /* Each term is at most 2^63, so the top bit is set at some step before the sum can wrap. */
  for (guint i = 0; column && i < n; i++)
    {
      sum += column[i] < 0 ? -(guint64) column[i] : (guint64) column[i];
      seen |= sum;
    }
  if (seen > G_MAXINT64)
    hl_builder_refuse_overflow (self);
}

/* Widens the profile's span over the samples. Times and lengths must stay so far from the limits
 * that no sum or difference of two overflows. */
static void
cover_samples (HlBuilder *self)
{
  const HlProfile *t = &self->tables;
  const gint64 limit = G_MAXINT64 / 4;

  for (HlId i = 0;
       t->sample_time_ns && i < t->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      gint64 time = t->sample_time_ns[i];
      gint64 length = t->sample_length_ns ? t->sample_length_ns[i] : 0;

      if (time == HL_UNKNOWN)
        continue;
      if (time < -limit || time > limit || length < 0 || length > limit)
        hl_builder_refuse (self, _ ("A time is more than 70 years from the start of its clock"));
      else
        hl_builder_cover_time (self, time, time + MAX (length, 1));
    }
}

static void
check_depth (HlBuilder *self)
{
  const HlProfile *t = &self->tables;
  g_autofree guint32 *depths = t->n_stacks > HL_MAX_DEPTH ? g_new (guint32, t->n_stacks) : NULL;

  for (HlId s = 0;
       depths && s < t->n_stacks && !self->error && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      depths[s] = t->stack_parent[s] == HL_NONE ? 1 : depths[t->stack_parent[s]] + 1;
      if (depths[s] > HL_MAX_DEPTH)
        hl_builder_refuse (self, _ ("A stack has more than %d frames"), HL_MAX_DEPTH);
    }
}

static void
check_calls (HlBuilder *self)
{
  const HlProfile *t = &self->tables;
  gint64 calls = 0;

  for (HlId arc = 0; arc < t->n_arcs && !hl_is_cancelled_at (self->cancellable, arc); arc++)
    add_to_known (self, &calls, t->arcs[arc].count);
}

/* Renumbers the stacks into depth-first order, and makes stack_end. If it is cancelled, the tables
 * are fit only to be freed. */
static void
order_stacks (HlProfile *t, GCancellable *cancellable)
{
  guint n = t->n_stacks;
  g_autofree HlId *old_parent = (HlId *) t->stack_parent;
  g_autofree HlId *old_location = (HlId *) t->stack_location;
  g_autofree HlId *position = g_new0 (HlId, n);
  g_autofree HlId *size = g_new0 (HlId, n);
  HlId *parent = g_new (HlId, n);
  HlId *location = g_new (HlId, n);
  HlId *end = g_new (HlId, n);
  HlId *sample_stack = (HlId *) t->sample_stack;
  HlId *sample_holder = (HlId *) t->sample_holder;
  HlId next_root = 0;

  t->stack_parent = parent;
  t->stack_location = location;
  t->stack_end = end;
  for (HlId s = n; s-- > 0 && !hl_is_cancelled_at (cancellable, s);)
    {
      size[s]++;
      if (old_parent[s] != HL_NONE)
        size[old_parent[s]] += size[s];
    }

  /* A stack that is placed needs its size no more, so the cell then says where its next child goes.
   */
  for (HlId s = 0; s < n && !hl_is_cancelled_at (cancellable, s); s++)
    {
      gboolean is_root = old_parent[s] == HL_NONE;
      HlId *next = is_root ? &next_root : &size[old_parent[s]];
      HlId at = *next;

      *next += size[s];
      position[s] = at;
      parent[at] = is_root ? HL_NONE : position[old_parent[s]];
      location[at] = old_location[s];
      end[at] = at + size[s];
      size[s] = at + 1;
    }

  for (HlId i = 0; i < t->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      sample_stack[i] = position[sample_stack[i]];
      if (sample_holder && sample_holder[i] != HL_NONE)
        sample_holder[i] = position[sample_holder[i]];
    }
}

HlProfile *
hl_builder_finish (HlBuilder *self, GError **error)
{
  HlProfile *t;
  HlProfile *profile;

  g_return_val_if_fail (self != NULL, NULL);

  t = &self->tables;
  if (t->n_metrics == 0)
    hl_builder_intern_metric (self, "samples", NULL, HL_UNIT_COUNT);
  for (guint metric = 0; metric < t->n_metrics && !g_cancellable_is_cancelled (self->cancellable);
       metric++)
    {
      check_magnitudes (self, t->sample_values[metric], t->n_samples);
      check_magnitudes (self, t->arc_values[metric], t->n_arcs);
    }
  check_calls (self);
  cover_samples (self);
  check_depth (self);
  if (!hl_builder_check (self, error))
    return NULL;

  clear_indexes (self);
  order_stacks (t, self->cancellable);
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return NULL;
  profile = hl_profile_new_take (t, g_steal_pointer (&self->chunk));
  *t = (HlProfile){ 0 };
  return profile;
}

const HlProfile *
hl_builder_peek (HlBuilder *self)
{
  return &self->tables;
}

/* Facts about the whole */

void
hl_builder_set_shape (HlBuilder *self, HlShape shape)
{
  g_return_if_fail (self != NULL);

  self->tables.shape = shape;
}

void
hl_builder_set_format (HlBuilder *self, const char *format)
{
  g_return_if_fail (self != NULL);

  self->tables.format = hl_builder_intern_string (self, format, -1);
}

void
hl_builder_set_command (HlBuilder *self, const char *command)
{
  g_return_if_fail (self != NULL);

  self->tables.command = hl_builder_intern_string (self, command, -1);
}

void
hl_builder_set_recorded (HlBuilder *self, gint64 recorded_us)
{
  g_return_if_fail (self != NULL);

  self->tables.recorded_us = recorded_us;
}

void
hl_builder_cover_time (HlBuilder *self, gint64 start_ns, gint64 end_ns)
{
  HlProfile *t = &self->tables;
  gboolean is_first = t->start_ns == t->end_ns;

  t->start_ns = is_first ? start_ns : MIN (t->start_ns, start_ns);
  t->end_ns = is_first ? end_ns : MAX (t->end_ns, end_ns);
}

void
hl_builder_set_record (HlBuilder *self, HlRecord *record)
{
  g_return_if_fail (self != NULL && !self->tables.record);

  self->tables.record = record ? hl_record_ref (record) : NULL;
}

void
hl_builder_set_estimated (HlBuilder *self)
{
  g_return_if_fail (self != NULL);

  self->tables.is_estimated = TRUE;
}

void
hl_builder_set_may_be_forked (HlBuilder *self)
{
  g_return_if_fail (self != NULL);

  self->tables.may_be_forked = TRUE;
}

void
hl_builder_set_default_metric (HlBuilder *self, guint metric)
{
  g_return_if_fail (metric < self->tables.n_metrics);

  self->tables.default_metric = metric;
}

void
hl_builder_add_note (HlBuilder *self, HlNoteKind kind, const char *format, ...)
{
  HlProfile *t;
  g_autofree char *text = NULL;
  HlNote note = { .kind = kind };
  va_list arguments;

  g_return_if_fail (self != NULL && format != NULL);

  t = &self->tables;
  /* A flood of notes helps nobody, but the mark of a partial profile must not be lost in it. */
  if (t->n_notes >= MAX_NOTES && (kind != HL_NOTE_PARTIAL || hl_profile_is_partial (t)))
    return;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  note.text = hl_builder_intern_string (self, text, -1);
  for (guint i = 0; i < t->n_notes; i++)
    if (t->notes[i].text == note.text)
      return;
  APPEND (t->notes, HlNote, t->n_notes, note);
  t->n_notes++;
}

guint
hl_builder_intern_metric (HlBuilder *self, const char *name, const char *description, HlUnit unit)
{
  HlProfile *t;
  HlMetric metric;
  HlId id;

  g_return_val_if_fail (self != NULL && name != NULL, 0);

  t = &self->tables;
  metric = (HlMetric){
    .name = hl_builder_intern_string (self, name, -1),
    .description = hl_builder_intern_string (self, description, -1),
    .unit = unit,
  };
  id = hl_profile_find_metric (t, metric.name);
  if (id != HL_NONE)
    return id;
  if (t->n_metrics == HL_MAX_METRICS)
    {
      hl_builder_refuse (self, _ ("The profile has more than %d metrics"), HL_MAX_METRICS);
      return 0;
    }
  APPEND (t->metrics, HlMetric, t->n_metrics, metric);
  ensure_column (t->sample_values, t->n_metrics, t->n_samples, 0);
  return t->n_metrics++;
}
