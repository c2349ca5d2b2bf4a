/* The build step of a run. It gives a program that suits the recorder, with all that is needed to
 * start it. That is immutable, and may be executed any number of times. These calls block. */

#pragma once

#include "run/hl-scratch.h"

G_BEGIN_DECLS

typedef struct
{
  const HlRunSetup *setup;
  const HlScratch *scratch;

  char *path; /* NULL when attaching to a running process */
  /* The setup's and the scratch folder's, led to the products of a private build. */
  GStrv arguments;
  GStrv environment;

  GPtrArray *instrumented; /* the executables that may write a gmon.out, likeliest first */
  gboolean may_be_wrapper; /* as "taskset" is, so that the real program is another process */
} HlBuiltProgram;

/* Returns NULL after failing the result. The setup and the scratch folder must outlive the program.
 */
HlBuiltProgram *hl_built_program_new (const HlRunSetup *setup,
                                      const HlScratch *scratch,
                                      const HlRunControls *controls,
                                      HlRunResult *result);
void hl_built_program_free (HlBuiltProgram *self);

/* Runs the configuration's test command, and warns if it fails. Returns its exit status, or
 * HL_UNKNOWN if there is none or it was stopped. */
gint64 hl_built_program_test (const HlBuiltProgram *self,
                              const HlRunControls *controls,
                              HlRunResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlBuiltProgram, hl_built_program_free)

G_END_DECLS
