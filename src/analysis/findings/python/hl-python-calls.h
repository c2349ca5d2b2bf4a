/* For each stack of a sampled Python program: the user's line that it works for, and what that line
 * has called. */

#pragma once

#include "analysis/findings/hl-detection-private.h"
#include "analysis/findings/python/hl-python-names.h"

G_BEGIN_DECLS

typedef struct
{
  /* The location of the user's innermost frame. HL_NONE if there is none, or if it is native. A
   * forked worker does not work for the frames that it has inherited. A lambda or a comprehension
   * that its own line has called is part of that line. */
  HlId site;
  HlId callee; /* the function that best tells what the site calls; HL_NONE for its own work */
  /* The innermost frame that Python ran, the user's or a library's; a function, or HL_NONE. */
  HlId interpreted;
  guint8 is_python : 1; /* rather than the user's native code, or another program */
  guint8 is_import : 1; /* the import machinery lies between the site and here */
} HlPythonCall;

struct _HlPythonCalls
{
  HlPythonCall *stacks;
  HlPythonSources *sources;
  gboolean has_users_code;
  /* The graph's total without the libraries' own threads. Those of BLAS spin when they are idle, so
   * on many cores they would put all else below any threshold. */
  double total;
  double work; /* that, without imports and without what runs the user's code */
};

/* Sets `python`, if the profile is of sampled Python. */
void hl_detection_find_python_calls (HlDetection *self);
void hl_python_calls_free (HlPythonCalls *self);

/* Returns NULL unless the stack is Python's work, so for any other profile too. */
static inline const HlPythonCall *
hl_detection_get_python_call (const HlDetection *self, HlId stack)
{
  return self->python && self->python->stacks[stack].is_python ? &self->python->stacks[stack]
                                                               : NULL;
}

/* Whether a stack is the work of what runs the user's Python code, such as pytest, or of a
 * library's own thread. No line of the user's can be blamed for it. */
static inline gboolean
hl_detection_is_around_python (const HlDetection *self, HlId stack)
{
  const HlPythonCall *call = hl_detection_get_python_call (self, stack);

  return call && call->site == HL_NONE && self->python->has_users_code;
}

/* The same, for a thread that runs no Python. */
static inline gboolean
hl_detection_is_in_library_thread (const HlDetection *self, HlId stack)
{
  return hl_detection_is_around_python (self, stack)
         && self->python->stacks[stack].interpreted == HL_NONE;
}

/* The statement at a location, which may be HL_NONE. Its text is empty if it is not known. */
const HlStatement *hl_detection_find_statement (const HlDetection *self, HlId location);

G_END_DECLS
