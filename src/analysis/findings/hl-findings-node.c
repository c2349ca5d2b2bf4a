/* What Node does for itself, such as starting and compiling. It allocates, copies and searches
 * there, but no change to the user's JavaScript would make it do so differently. */

#include "analysis/findings/hl-detection-private.h"

#include "base/hl-prefix.h"

/* The starts of the names of the functions that begin such work, in Node 18 to 24. */
static const char *const chores[] = {
  "node::InitializeOncePerProcess",
  "node::NodeMainInstance::NodeMainInstance(",
  "node::NodeMainInstance::CreateMainEnvironment(",
  "node::NodeMainInstance::~NodeMainInstance(",
  "node::NewIsolate(",
  "node::CreateEnvironment(",
  "node::TearDownOncePerProcess(",
  "node::builtins::BuiltinLoader::LookupAndCompile",
  "v8::internal::Compiler::Compile",
  "v8::internal::OptimizedCompilationJob::",
  "v8::internal::maglev::MaglevConcurrentDispatcher::",
  /* These write the jitdump, which only the recording has asked for. */
  "v8::internal::PerfJitLogger::",
  "v8::internal::LinuxPerfJitLogger::",
};

void
hl_claim_node_chores (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  g_autofree guint8 *is_chore = g_new (guint8, profile->n_functions);
  g_autofree guint8 *is_within = g_new (guint8, profile->n_stacks);
  gboolean has_chores = FALSE;

  if (profile->shape != HL_SHAPE_STACKS)
    return;
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      is_chore[f] = hl_has_any_prefix (profile->functions[f].name, chores, G_N_ELEMENTS (chores));
      has_chores |= is_chore[f];
    }
  if (!has_chores)
    return;
  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId function = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];

      /* To someone who works on Node itself, its start is as open to change as any other code. */
      is_within[s] = !hl_detection_is_users (self, function)
                     && (is_chore[function] || (parent != HL_NONE && is_within[parent]));
      if (is_within[s])
        hl_detection_claim (self, s);
    }
}
