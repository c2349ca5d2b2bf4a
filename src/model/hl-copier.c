/* Keeps a map from each of the profile's tables to the builder's, so that no row is copied twice.
 */

#include "model/hl-copier.h"

#include <string.h>

#include "base/hl-cancel.h"
#include "base/hl-error.h"
#include "base/hl-id-table.h"
#include "base/hl-large-array.h"
#include "model/hl-builder-private.h"

struct _HlCopier
{
  HlBuilder *builder;
  const HlProfile *profile;
  GCancellable *cancellable; /* the builder's */
  gint64 shift_ns;
  guint metrics[HL_MAX_METRICS];
  HlId *threads;
  HlId *functions;
  HlId *locations;
  guint32 *ordinals; /* of each function among those with its name, module and file */
};

/* Returns `n` times HL_NONE, all of whose bits are set. */
static HlId *
new_map (guint n)
{
  return memset (g_new (HlId, n + 1), 0xff, n * sizeof (HlId));
}

/* Gives an empty index room for so many rows. */
static void
reserve (HlIdTable *index, guint n_rows, GCancellable *cancellable)
{
  gsize n_slots = capacity_for (n_rows + n_rows / 3 + 8);

  if (index->slots)
    return;
  index->slots = hl_large_array_new (n_slots, sizeof (HlIdSlot));
  index->mask = n_slots - 1;
  /* The kernel clears a huge page when it is first written, which takes up to a millisecond.
   * Hashing would reach all of them within a few rows, and so between two looks at the cancellable.
   */
  for (gsize slot = 0; slot < n_slots && !g_cancellable_is_cancelled (cancellable);
       slot += HL_HUGE_PAGE_BYTES / sizeof (HlIdSlot))
    index->slots[slot] = (HlIdSlot){ 0 };
}

/* An index of a million rows takes tens of milliseconds to grow, and cannot be cancelled meanwhile.
 * So those of a builder that can be cancelled start large enough for a whole copy. */
static void
reserve_indexes (HlBuilder *builder, const HlProfile *profile)
{
  guint n_strings = profile->n_functions + profile->n_files + profile->n_modules;

  /* A symbol is a string of its own only where it is not the name. */
  for (HlId f = 0; f < profile->n_functions; f++)
    if (profile->functions[f].symbol != profile->functions[f].name)
      n_strings++;
  reserve (&builder->string_index, n_strings, builder->cancellable);
  reserve (&builder->function_index, profile->n_functions, builder->cancellable);
  reserve (&builder->arc_index, profile->n_arcs, builder->cancellable);
  if (profile->shape == HL_SHAPE_STACKS)
    reserve (&builder->stack_index, profile->n_stacks, builder->cancellable);
}

static gboolean
is_namesake (gconstpointer rows, HlId id, gconstpointer key)
{
  const HlFunction *a = (const HlFunction *) rows + id;
  const HlFunction *b = key;

  return a->name == b->name && a->module == b->module && a->file == b->file;
}

/* Functions that only their distinction kept apart must stay apart, and the profile has not kept
 * it. */
static guint32 *
number_namesakes (const HlProfile *profile, GCancellable *cancellable)
{
  guint32 *ordinals = g_new0 (guint32, profile->n_functions);
  g_autofree guint32 *counts = g_new0 (guint32, profile->n_functions);
  g_auto (HlIdTable) index = { 0 };

  reserve (&index, profile->n_functions, cancellable);
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    {
      const HlFunction *function = &profile->functions[f];
      guint32 hash = hl_hash_pair ((guintptr) function->name,
                                   (guint64) function->module << 32 | function->file);
      HlId first = hl_id_table_intern (&index, hash, is_namesake, profile->functions, function, f);

      ordinals[f] = counts[first]++;
    }
  return ordinals;
}

HlCopier *
hl_copier_new (HlBuilder *builder, const HlProfile *profile, guint32 part, gint64 shift_ns)
{
  const HlProfile *so_far;
  gboolean is_first;
  HlCopier *self;

  g_return_val_if_fail (builder != NULL && profile != NULL, NULL);

  so_far = hl_builder_peek (builder);
  is_first = so_far->n_metrics == 0;
  if (hl_builder_get_cancellable (builder))
    reserve_indexes (builder, profile);
  self = g_new (HlCopier, 1);
  *self = (HlCopier){
    .builder = builder,
    .profile = profile,
    .cancellable = hl_builder_get_cancellable (builder),
    .shift_ns = shift_ns,
    .threads = new_map (profile->n_threads),
    .functions = new_map (profile->n_functions),
    .locations = new_map (profile->n_locations),
    .ordinals = number_namesakes (profile, hl_builder_get_cancellable (builder)),
  };
  for (guint m = 0; m < profile->n_metrics; m++)
    self->metrics[m] =
        hl_builder_intern_metric (builder, profile->metrics[m].name,
                                  profile->metrics[m].description, profile->metrics[m].unit);
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      HlThread thread = profile->threads[t];

      if (part != HL_NONE)
        thread.part = part;
      self->threads[t] = hl_builder_intern_thread (builder, &thread);
    }

  if (profile->end_ns > profile->start_ns)
    hl_builder_cover_time (builder, profile->start_ns + shift_ns, profile->end_ns + shift_ns);
  /* A source file that is newer than any of the parts must be flagged. */
  if (is_first || profile->recorded_us < so_far->recorded_us)
    hl_builder_set_recorded (builder, profile->recorded_us);
  if (is_first)
    {
      hl_builder_set_format (builder, profile->format);
      hl_builder_set_command (builder, profile->command);
      hl_builder_set_shape (builder, profile->shape);
      hl_builder_set_record (builder, profile->record);
      hl_builder_set_default_metric (builder, self->metrics[profile->default_metric]);
    }
  return self;
}

void
hl_copier_free (HlCopier *self)
{
  g_free (self->threads);
  g_free (self->functions);
  g_free (self->locations);
  g_free (self->ordinals);
  g_free (self);
}

void
hl_copier_copy_notes (HlCopier *self)
{
  g_return_if_fail (self != NULL);

  for (guint i = 0; i < self->profile->n_notes; i++)
    hl_builder_add_note (self->builder, self->profile->notes[i].kind, "%s",
                         self->profile->notes[i].text);
}

HlId
hl_copier_copy_module (HlCopier *self, HlId module)
{
  return module == HL_NONE
             ? HL_NONE
             : hl_builder_intern_module (self->builder, &self->profile->modules[module]);
}

HlId
hl_copier_copy_file (HlCopier *self, HlId file)
{
  return file == HL_NONE ? HL_NONE
                         : hl_builder_intern_file (self->builder, self->profile->files[file], -1);
}

HlId
hl_copier_copy_function (HlCopier *self, HlId function)
{
  HlFunction copy;

  if (function == HL_NONE)
    return HL_NONE;
  if (self->functions[function] != HL_NONE)
    return self->functions[function];
  copy = self->profile->functions[function];
  copy.module = hl_copier_copy_module (self, copy.module);
  copy.file = hl_copier_copy_file (self, copy.file);
  self->functions[function] =
      hl_builder_intern_function (self->builder, &copy, self->ordinals[function]);
  return self->functions[function];
}

HlId
hl_copier_copy_location (HlCopier *self, HlId location)
{
  HlLocation copy;

  if (location == HL_NONE)
    return HL_NONE;
  if (self->locations[location] != HL_NONE)
    return self->locations[location];
  copy = self->profile->locations[location];
  copy.function = hl_copier_copy_function (self, copy.function);
  copy.file = hl_copier_copy_file (self, copy.file);
  self->locations[location] = hl_builder_intern_location (self->builder, &copy);
  return self->locations[location];
}

HlId *
hl_copier_copy_stacks (HlCopier *self)
{
  const HlProfile *profile;
  HlId *stacks;

  g_return_val_if_fail (self != NULL, NULL);

  profile = self->profile;
  stacks = g_new (HlId, profile->n_stacks);
  for (HlId s = 0; s < profile->n_stacks; s++)
    stacks[s] = hl_builder_intern_stack (
        self->builder,
        profile->stack_parent[s] == HL_NONE ? HL_NONE : stacks[profile->stack_parent[s]],
        hl_copier_copy_location (self, profile->stack_location[s]));
  return stacks;
}

static HlId
add_sample (HlCopier *self, HlId sample, HlId stack)
{
  const HlProfile *profile = self->profile;
  HlId thread = hl_profile_get_sample_thread (profile, sample);
  gint64 time_ns = profile->sample_time_ns ? profile->sample_time_ns[sample] : HL_UNKNOWN;
  HlId copy;

  /* Samples in different states must stay apart, though their stacks may have become one. */
  if (thread == HL_NONE && time_ns == HL_UNKNOWN && !profile->sample_state)
    return hl_builder_intern_sample (self->builder, stack);
  copy = hl_builder_add_sample (self->builder, stack,
                                thread == HL_NONE ? HL_NONE : self->threads[thread],
                                time_ns == HL_UNKNOWN ? HL_UNKNOWN : time_ns + self->shift_ns);
  if (profile->sample_length_ns)
    hl_builder_set_sample_length (self->builder, copy, profile->sample_length_ns[sample]);
  return copy;
}

void
hl_copier_copy_state (HlCopier *self, HlId sample, HlId to, const HlId *stacks)
{
  HlId holder = hl_profile_get_sample_holder (self->profile, sample);

  if (self->profile->sample_state)
    hl_builder_set_sample_state (self->builder, to, self->profile->sample_state[sample]);
  if (holder != HL_NONE)
    hl_builder_set_sample_holder (self->builder, to, stacks[holder]);
}

static void
copy_wait (HlCopier *self, const HlWait *wait)
{
  const HlProfile *profile = self->profile;
  HlWait copy = {
    .thread = self->threads[wait->thread],
    .start_ns = CLAMP (wait->start_ns, profile->start_ns, profile->end_ns) + self->shift_ns,
    .end_ns = CLAMP (wait->end_ns, profile->start_ns, profile->end_ns) + self->shift_ns,
  };

  hl_builder_add_wait (self->builder, &copy);
}

void
hl_copier_copy_samples (HlCopier *self, const HlId *stacks)
{
  const HlProfile *profile;

  g_return_if_fail (self != NULL);

  profile = self->profile;
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      HlId stack = stacks[profile->sample_stack[i]];
      HlId copy;

      if (stack == HL_NONE)
        continue;
      copy = add_sample (self, i, stack);
      hl_copier_copy_state (self, i, copy, stacks);
      for (guint m = 0; m < profile->n_metrics; m++)
        hl_builder_add_sample_value (self->builder, copy, self->metrics[m],
                                     profile->sample_values[m][i]);
    }
  for (guint i = 0; i < profile->n_waits && !hl_is_cancelled_at (self->cancellable, i); i++)
    copy_wait (self, &profile->waits[i]);
}

void
hl_copier_copy_arc_values (HlCopier *self, HlId arc, HlId to)
{
  for (guint m = 0; m < self->profile->n_metrics; m++)
    if (self->profile->arc_values[m])
      hl_builder_add_arc_value (self->builder, to, self->metrics[m],
                                self->profile->arc_values[m][arc]);
}

void
hl_copier_copy_stated (HlCopier *self, HlId function, HlId to)
{
  const HlProfile *profile = self->profile;

  if (profile->function_calls)
    hl_builder_add_function_calls (self->builder, to, profile->function_calls[function]);
  for (guint m = 0; m < profile->n_metrics; m++)
    if (profile->function_totals[m])
      hl_builder_add_function_total (self->builder, to, self->metrics[m],
                                     profile->function_totals[m][function]);
}
