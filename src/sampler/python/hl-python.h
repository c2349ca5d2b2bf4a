/* Puts Python's frames into the stacks of the threads that run it. Like a stack reader, it takes
 * two steps, and holds one stack at a time. It belongs to the tracer's thread. */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

typedef struct _HlPython HlPython;

/* What a thread has to do with the global interpreter lock. */
typedef enum
{
  HL_GIL_UNINVOLVED,
  HL_GIL_HELD,
  HL_GIL_AWAITED,
} HlGilState;

/* With `keeps_interpreter`, the interpreter's C functions and the import machinery stay in. */
HlPython *hl_python_new (HlJournal *journal, gboolean keeps_interpreter);
void hl_python_free (HlPython *self);

/* Reads the frames of a thread that stands still. `wait` is NULL unless it is blocked, and
 * `mappings` may be NULL. This is quick for a process without Python. */
void
hl_python_copy (HlPython *self, HlTracee *thread, HlMappings *mappings, const HlBlockage *wait);
/* Adds them to its native stack, whose frames have these stack pointers. The stack is left empty if
 * they cannot be had. Returns whether the result is right only if the thread really stood still. */
gboolean hl_python_join (HlPython *self,
                         HlTracee *thread,
                         HlMappings *mappings,
                         HlImageSet *images,
                         const guint64 *stack_pointers,
                         HlRawStack *stack);
/* Of the thread that was last copied. */
HlGilState hl_python_get_gil_state (const HlPython *self);

void hl_python_process_free (HlPythonProcess *self);
void hl_python_thread_free (HlPythonThread *self);

G_END_DECLS
