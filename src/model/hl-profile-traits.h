/* How the tool behind a profile measures, where the profile's own tables cannot tell.
 *
 * Analysis asks for these traits, and never for a format's name. They go by the format, so they
 * hold for any file; HlRecorderTraits, by contrast, says how Hotline drives a tool. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef enum
{
  /* It samples blocked threads too, and says which were waiting. It misses only what was paused. */
  HL_TRAIT_MEASURES_WAITING = 1 << 0,
  /* It samples each thread only while that is on a processor. */
  HL_TRAIT_SAMPLES_RUNNING_THREADS = 1 << 1,
  /* It samples the processor time of the whole process, but only inside the executable. */
  HL_TRAIT_SAMPLES_EXECUTABLE_ONLY = 1 << 2,
  /* It hooks each call in an interpreter, which then runs slower between the calls too. */
  HL_TRAIT_SLOWS_INTERPRETER = 1 << 3,
  /* It times lines with all that they call, so two timed functions may count the same time. */
  HL_TRAIT_LINES_INCLUDE_CALLS = 1 << 4,
  /* The line of a frame is usually just where its function starts. */
  HL_TRAIT_LINES_ARE_MOSTLY_STARTS = 1 << 5,
  /* Some of the tools that write this format give only such lines. */
  HL_TRAIT_LINES_MAY_BE_STARTS = 1 << 6,
  /* It times whole lines, but which line makes which call is Hotline's estimate. */
  HL_TRAIT_CALL_SITES_ARE_ESTIMATED = 1 << 7,
  /* Its functions are R's, whichever functions of other languages have the same names. */
  HL_TRAIT_RUNS_R = 1 << 8,
  /* It is of a JVM, and samples threads while they run Java's own code. */
  HL_TRAIT_SAMPLES_JAVA = 1 << 9,
} HlProfileTrait;

gboolean hl_profile_has_trait (const HlProfile *self, HlProfileTrait trait);

G_END_DECLS
