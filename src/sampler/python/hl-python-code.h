/* The code objects of one process, each read once. */

#pragma once

#include "sampler/python/hl-python-layout.h"
#include "sampler/python/hl-remote-memory.h"
#include "symbols/unwind/hl-named-frames.h"

G_BEGIN_DECLS

typedef struct _HlPythonCodes HlPythonCodes;

typedef struct
{
  guint64 frame; /* the named frame of its function */
  guint32 first_line;
  GArray *lines;         /* as hl-python-lines.h has them */
  gboolean is_importing; /* it is part of the import machinery */
} HlPythonCode;

/* `layout` and `frames` must outlive it. Relative paths are taken from the working folder of
 * process `pid`. */
HlPythonCodes *hl_python_codes_new (const HlPythonLayout *layout, HlNamedFrames *frames, int pid);
void hl_python_codes_free (HlPythonCodes *self);

/* Returns NULL if there is no code object at the address, or one that tracebacks never show. The
 * result lasts until the next call. */
const HlPythonCode *
hl_python_codes_find (HlPythonCodes *self, HlRemoteMemory *memory, guint64 address);

/* Returns what the top level of a file is called, as "<module numpy.linalg>". */
char *hl_python_name_module (const char *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlPythonCodes, hl_python_codes_free)

G_END_DECLS
