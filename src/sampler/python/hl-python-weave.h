/* Joins a thread's Python frames and its native frames into one stack. */

#pragma once

#include "sampler/python/hl-python-binaries.h"
#include "sampler/python/hl-python-frames.h"
#include "symbols/unwind/hl-raw-stack.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 address;
  guint64 stack_pointer;
  HlPythonPart part;      /* never that of a host, whose frames are either the core's or none */
  guint64 method;         /* the named frame that stands for it, or 0 */
  gboolean is_evaluating; /* it is known to be in the evaluator */
} HlNativeFrame;

/* The named frames for what the interpreter does besides running code. */
typedef struct
{
  guint64 interpreter, importing, collecting, waiting_for_gil;
} HlPythonChores;

typedef struct
{
  const HlNativeFrame *native; /* innermost first */
  guint n_native;
  gboolean is_native_whole;
  HlPythonStack *python;
  const HlPythonChores *chores;
  gboolean is_blocked;
  gboolean waits_for_gil;
  gboolean keeps_interpreter; /* its C functions are not folded */
} HlWeave;

/* For 3.9, whose frames have no records: gives them those of the native frames of the evaluator. */
void hl_python_match_evaluators (const HlWeave *weave);
/* Replaces the frames of `stack`. Returns FALSE if outer ones did not fit. */
gboolean hl_python_weave (const HlWeave *weave, HlRawStack *stack);

G_END_DECLS
