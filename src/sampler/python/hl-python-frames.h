/* Reads the Python frames of one thread from the memory of its process, which may hold anything. */

#pragma once

#include "sampler/python/hl-python-code.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 address; /* of the named frame, with its line */
  /* An address in the native frame of the evaluator that runs it; 0 in 3.9, which has none. */
  guint64 record;
  gboolean is_importing;
} HlPythonFrame;

/* What tells a thread's states from those of others. */
typedef struct
{
  guint64 inside_pthread; /* an address in the C library's record of the thread; or 0 */
  guint64 native_id;      /* its tid, as its own namespace counts */
  guint64 last_state;     /* the one that was last found, or 0 */
} HlPythonIdentity;

typedef struct
{
  GArray *frames;         /* of HlPythonFrame, innermost first */
  gboolean is_cut;        /* they are too many, and the outer ones are missing */
  gboolean is_torn;       /* the thread was changing them, and they could not be read */
  gboolean is_collecting; /* the garbage collector is at work, and may be so in this thread */
  gboolean holds_gil;
  guint64 gil; /* its address, or 0 if the thread has no state */
} HlPythonStack;

typedef struct
{
  const HlPythonLayout *layout;
  guint64 runtime; /* the address of `_PyRuntime` */
  HlPythonCodes *codes;
  HlRemoteMemory *memory;
} HlPythonSource;

/* Whether the thread's states can be told from others'. */
gboolean hl_python_identity_suffices (const HlPythonIdentity *self, const HlPythonLayout *layout);
/* Replaces what `stack` holds. Its `frames` must be an array. */
void
hl_python_read_stack (const HlPythonSource *source, HlPythonIdentity *thread, HlPythonStack *stack);

G_END_DECLS
