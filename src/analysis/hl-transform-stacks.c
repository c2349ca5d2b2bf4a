#include "analysis/hl-transform-private.h"

/* Of the builder's stacks: the parent of the outermost one of `function` from `stack` up, if there
 * is one; or else `stack`. */
static HlId
unwind_to (const HlProfile *tables, HlId stack, HlId function)
{
  for (HlId s = stack; s != HL_NONE; s = tables->stack_parent[s])
    if (hl_profile_get_stack_function (tables, s) == function)
      return tables->stack_parent[s];
  return stack;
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

  location = hl_copier_copy_location (self->copier, location);
  if (self->kind == HL_RESHAPE_FOLD)
    parent = unwind_to (tables, parent, tables->locations[location].function);
  return hl_builder_intern_stack (self->builder, parent, location);
}

void
hl_reshape_stacks (const HlReshaping *self)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *stacks = g_new (HlId, profile->n_stacks);
  HlId orphans = HL_NONE;

  for (HlId s = 0; s < profile->n_stacks; s++)
    stacks[s] = reshape_frame (
        self, s, profile->stack_parent[s] == HL_NONE ? HL_NONE : stacks[profile->stack_parent[s]]);
  if (self->kind == HL_RESHAPE_ELIMINATE)
    orphans = hl_builder_intern_stack (
        self->builder, HL_NONE, hl_builder_intern_placeholder (self->builder, self->orphans));
  for (HlId s = 0; s < profile->n_stacks; s++)
    stacks[s] = stacks[s] == HL_NONE ? orphans : stacks[s];
  hl_copier_copy_samples (self->copier, stacks);
}
