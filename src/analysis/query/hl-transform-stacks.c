/* Reshapes a profile of stacks, exactly: each stack becomes a stack of the builder, or is left out,
 * and the samples follow their stacks. */

#include "analysis/query/hl-transform-private.h"

#include "base/hl-cancel.h"

/* What a frame overwrote in the folded path, to be put back when the walk leaves the frame. */
typedef struct
{
  HlId stack;
  HlId old_cell;
  guint32 position;
  guint32 old_position;
} Step;

/* A folded path holds each function once. Keeping each function's position in it saves a walk up
 * the stack for each frame. */
static void
fold_stacks (const HlReshaping *self, HlId *stacks)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *path = g_new0 (HlId, profile->n_functions); /* the profile's stacks */
  g_autofree guint32 *positions = g_new0 (guint32, profile->n_functions);
  g_autofree Step *steps = g_new0 (Step, profile->n_stacks);
  guint depth = 0;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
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

      steps[depth++] = (Step){
        .stack = s,
        .old_cell = path[at],
        .position = at,
        .old_position = positions[function],
      };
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
    {
      /* A call within one group adds no frame. */
      if (parent != HL_NONE && tables->stack_location[parent] == self->groups[function])
        return parent;
      return hl_builder_intern_stack (self->builder, parent, self->groups[function]);
    }

  return hl_builder_intern_stack (self->builder, parent,
                                  hl_copier_copy_location (self->copier, location));
}

/* Gives the stacks that had only eliminated frames a root, so that their cost is kept. */
static void
place_callerless (const HlReshaping *self, HlId *stacks)
{
  HlId location = hl_builder_intern_placeholder (self->builder, self->callerless_name);
  HlId root = hl_builder_intern_stack (self->builder, HL_NONE, location);

  for (HlId s = 0; s < self->profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    if (stacks[s] == HL_NONE)
      stacks[s] = root;
}

void
hl_reshape_stacks (const HlReshaping *self)
{
  const HlProfile *profile;
  g_autofree HlId *stacks = NULL;

  g_return_if_fail (self != NULL);

  profile = self->profile;
  stacks = g_new0 (HlId, profile->n_stacks);
  if (self->kind == HL_RESHAPE_FOLD)
    fold_stacks (self, stacks);
  else
    for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
      {
        HlId parent = profile->stack_parent[s];

        stacks[s] = reshape_frame (self, s, parent == HL_NONE ? HL_NONE : stacks[parent]);
      }
  if (self->kind == HL_RESHAPE_ELIMINATE)
    place_callerless (self, stacks);
  hl_copier_copy_samples (self->copier, stacks);
}
