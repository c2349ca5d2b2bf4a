/* What each binary in a stack is to Python. It belongs to the tracer's thread. */

#pragma once

#include "sampler/python/hl-python-layout.h"
#include "symbols/elf/hl-image.h"

G_BEGIN_DECLS

typedef enum
{
  HL_PYTHON_PART_NONE,
  HL_PYTHON_PART_C_LIBRARY, /* and the loader */
  HL_PYTHON_PART_CORE,      /* the interpreter, what starts it, or a module of its own library */
  HL_PYTHON_PART_HOST,      /* another program, with the interpreter linked into it */
  HL_PYTHON_PART_EXTENSION,
} HlPythonPart;

/* Addresses are those of the binary. */
typedef struct
{
  HlImageFile *file;
  HlPythonPart part;

  /* If it holds an interpreter. */
  guint32 version;                         /* as PY_VERSION_HEX; or 1, if that is older than 3.9 */
  guint64 runtime;                         /* 0 unless its frames can be read */
  guint64 evaluator_start, evaluator_size; /* of _PyEval_EvalFrameDefault() */
  HlPythonLayout layout;

  GArray *methods; /* as hl-python-methods.h has them; NULL until they are needed */
} HlPythonBinary;

HlPythonBinary *hl_python_binary_new (HlImage *image);
void hl_python_binary_free (HlPythonBinary *self);

/* Whether a file is named as CPython's program or library is. */
gboolean hl_python_is_own_file (const char *path);
/* Returns the note on an interpreter whose frames cannot be read. */
char *hl_python_binary_explain (const HlPythonBinary *self);

G_END_DECLS
