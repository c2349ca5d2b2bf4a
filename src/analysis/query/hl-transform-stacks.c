#include "analysis/query/hl-transform-private.h"

/* What a frame overwrote in the folded path, to be put back when the walk leaves the frame. */
typedef struct
{
  HlId stack;
  HlId old_cell;
  guint32 position;
  guint32 old_position;
} Step;

/* A folded path holds each function once. Knowing where saves a walk up the stack for each frame.
 */
static void
fold_stacks (const HlReshaping *self, HlId *stacks)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *path = g_new0 (HlId, profile->n_functions); /* the profile's stacks */
  g_autofree guint32 *positions = g_new0 (guint32, profile->n_functions);
  g_autofree Step *steps = g_new0 (Step, profile->n_stacks);
  guint depth = 0;

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId function = hl_profile_get_stack_function (profile, s);
      guint32 length, at;

      for (; depth > 0 && steps[depth - 1].stack != profile->stack_parent[s]; depth--)
        {
          const Step *left = &steps[depth - 1];

          path[left->position] = left->old_cell;
          positions[hl_profile_get_stack_function (profile, left->stack)] = left->old_position;
        }
      length = depth > 0 ? steps[depth - 1].position + 1 : 0;
      at = positions[function];
      if (at >= length || hl_profile_get_stack_function (profile, path[at]) != function)
        at = length;

      steps[depth++] = (Step){ s, path[at], at, positions[function] };
      path[at] = s;
      positions[function] = at;
      stacks[s] = hl_builder_intern_stack (
          self->builder, at > 0 ? stacks[path[at - 1]] : HL_NONE,
          hl_copier_copy_location (self->copier, profile->stack_location[s]));
    }
}

/* `parent` is what became of the stack's parent. Returns what becomes of the stack, or HL_NONE. */
static HlId
reshape_frame (const HlReshaping *self, HlId stack, HlId parent)
{
  const HlProfile *tables = hl_builder_peek (self->builder);
  HlId location = self->profile->stack_location[stack];
  HlId function = self->profile->locations[location].function;
  gboolean is_marked = self->is_marked[function];

  if ((self->kind == HL_RESHAPE_ELIMINATE && is_marked)
      || (self->kind == HL_RESHAPE_FOCUS && !is_marked && parent == HL_NONE))
    return parent;
  if (self->kind == HL_RESHAPE_DROP
      && (is_marked || (parent == HL_NONE && self->profile->stack_parent[stack] != HL_NONE)))
    return HL_NONE;
  if (self->kind == HL_RESHAPE_GROUP)
    return parent != HL_NONE && tables->stack_location[parent] == self->groups[function]
               ? parent
               : hl_builder_intern_stack (self->builder, parent, self->groups[function]);

  return hl_builder_intern_stack (self->builder, parent,
                                  hl_copier_copy_location (self->copier, location));
}

void
hl_reshape_stacks (const HlReshaping *self)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *stacks = g_new (HlId, profile->n_stacks);
  HlId orphans = HL_NONE;

  if (self->kind == HL_RESHAPE_FOLD)
    fold_stacks (self, stacks);
  else
    for (HlId s = 0; s < profile->n_stacks; s++)
      stacks[s] = reshape_frame (
          self, s,
          profile->stack_parent[s] == HL_NONE ? HL_NONE : stacks[profile->stack_parent[s]]);
  if (self->kind == HL_RESHAPE_ELIMINATE)
    orphans = hl_builder_intern_stack (
        self->builder, HL_NONE, hl_builder_intern_placeholder (self->builder, self->orphans));
  for (HlId s = 0; s < profile->n_stacks; s++)
    stacks[s] = stacks[s] == HL_NONE ? orphans : stacks[s];
  hl_copier_copy_samples (self->copier, stacks);
}
