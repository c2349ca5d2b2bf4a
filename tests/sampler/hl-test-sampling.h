/* What the tests of the sampler share. */

#pragma once

#include "support/hl-test-runner.h"

#define MS G_GINT64_CONSTANT (1000000)

/* The start of a shell command. $S is the sampler, and `await` tries a command for up to a minute.
 */
#define PRELUDE                                                                                    \
  "set -e; S=\"$BUILD/src/helpers/hotline-sampler\"; "                                             \
  "await () { n=0; until eval \"$1\"; do n=$((n + 1)); [ $n -lt 3000 ]; sleep 0.02; done; }; "

/* Compiles a file of tests/programs into the program "w". */
static inline void
build (const char *name, const char *flags)
{
  g_free (hl_test_run ("gcc -g -pthread -o w \"$PROGRAMS/%s\" %s 2>/dev/null", name, flags));
}

static inline HlRunResult *
record (const char *program, const char *arguments)
{
  HlRunResult *result =
      hl_test_record ("recorder", "sampler", "program", program, "arguments", arguments);

  g_assert_nonnull (result->profile);
  return result;
}

/* The total of all functions of that name or, for NULL, of the profile. A NULL metric is "wall". */
static inline gint64
get_total (HlProfile *profile, const char *metric, const char *function)
{
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, metric);
  gint64 total = 0;

  if (!function)
    return graph->total;
  for (HlId id = 0; id < profile->n_functions; id++)
    if (g_str_equal (profile->functions[id].name, function))
      total += graph->costs[id].total;
  return total;
}

static inline double
get_share (HlProfile *profile, const char *metric, const char *function)
{
  return (double) get_total (profile, metric, function) / get_total (profile, metric, NULL);
}

static inline HlProfile *
load (const char *name)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);
  g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);

  return hl_profile_ref (graph->profile);
}
