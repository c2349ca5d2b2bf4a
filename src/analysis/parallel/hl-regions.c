/* Goes by what the runtime calls, rather than by the names that compilers give to regions, since a
 * region that ends in a jump to another function has left the stack. */

#include "analysis/parallel/hl-regions.h"

#include "analysis/findings/hl-library-rules.h"
#include "model/waits/hl-runtimes.h"

/* The runtime calls the C library for its own ends. */
static gboolean
is_system (const HlProfile *profile, HlId function)
{
  HlId module = profile->functions[function].module;
  const char *name = hl_profile_get_module_name (profile, function);

  return name && (profile->modules[module].is_kernel || name[0] == '[' || hl_is_c_library (name));
}

HlRegionFrame *
hl_find_regions (const HlProfile *profile)
{
  g_autofree guint8 *runtimes = g_new0 (guint8, profile->n_functions + 1);
  g_autofree guint8 *has_program = NULL;
  HlRegionFrame *frames;

  hl_find_runtimes (profile, runtimes);
  if (!memchr (runtimes, HL_RUNTIME_OPENMP, profile->n_functions))
    return NULL;

  frames = g_new0 (HlRegionFrame, profile->n_stacks + 1);
  has_program = g_new0 (guint8, profile->n_stacks + 1);
  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId function = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];
      gboolean is_runtime = runtimes[function] == HL_RUNTIME_OPENMP;
      gboolean is_program = !is_runtime && !is_system (profile, function);
      HlRegionFrame *frame = &frames[s];

      *frame =
          parent == HL_NONE ? (HlRegionFrame){ .body = HL_NONE, .fork = HL_NONE } : frames[parent];
      has_program[s] = is_program || (parent != HL_NONE && has_program[parent]);
      if (is_runtime && !frame->is_in_team)
        {
          frame->is_in_team = TRUE;
          frame->fork = has_program[s] ? parent : HL_NONE;
        }
      else if (is_program && frame->is_in_team && frame->body == HL_NONE)
        frame->body = function;
    }
  return frames;
}
