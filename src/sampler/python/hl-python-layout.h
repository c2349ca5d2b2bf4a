/* Where one build of CPython keeps what the sampler reads. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define HL_OLDEST_PYTHON 9
#define HL_NEWEST_PYTHON 15

/* Each is named by its struct. A field that a version lacks has the offset 0. */
typedef enum
{
  HL_PY_RUNTIME_INTERPRETERS,
  HL_PY_RUNTIME_GIL, /* up to 3.11 */

  HL_PY_INTERPRETER_NEXT,
  HL_PY_INTERPRETER_THREADS,
  HL_PY_INTERPRETER_GC,
  HL_PY_INTERPRETER_GIL, /* a pointer; from 3.12 */
  HL_PY_GC_COLLECTING,
  HL_PY_GIL_START, /* from which the next two count */
  HL_PY_GIL_LOCKED,
  HL_PY_GIL_HOLDER,

  HL_PY_THREAD_NEXT,
  HL_PY_THREAD_INTERPRETER,
  HL_PY_THREAD_ID,        /* a pthread_t */
  HL_PY_THREAD_NATIVE_ID, /* from 3.11 */
  HL_PY_THREAD_FRAME,     /* but for 3.11 and 3.12, where the cframe has it */
  HL_PY_THREAD_CFRAME,    /* 3.10 to 3.12 */
  HL_PY_CFRAME_FRAME,
  HL_PY_CFRAME_PREVIOUS,

  HL_PY_FRAME_PREVIOUS,
  HL_PY_FRAME_CODE,
  HL_PY_FRAME_INSTRUCTION,
  HL_PY_FRAME_ENTRY_MARK, /* from 3.12 */
  HL_PY_FRAME_COPY,       /* which copy of the bytecode it runs; free-threaded, from 3.14 */

  HL_PY_CODE_FILE,
  HL_PY_CODE_NAME,
  HL_PY_CODE_FIRST_LINE,
  HL_PY_CODE_LINES,
  HL_PY_CODE_BYTECODE, /* from 3.11 */
  HL_PY_CODE_COPIES,

  HL_PY_OBJECT_TYPE,
  HL_PY_TYPE_NAME,
  HL_PY_BYTES_SIZE,
  HL_PY_BYTES_DATA,
  HL_PY_STRING_STATE,
  HL_PY_STRING_LENGTH,
  HL_PY_STRING_HEADER, /* where the text of an ASCII string starts */

  HL_PY_N_FIELDS
} HlPythonField;

typedef struct
{
  guint minor; /* of the version */
  gboolean is_free_threaded;
  guint32 at[HL_PY_N_FIELDS];
} HlPythonLayout;

/* This many bytes at the start of `_PyRuntime` hold its table of offsets, from 3.13. */
#define HL_PYTHON_TABLE_BYTES 1024

/* `version` is as PY_VERSION_HEX, and `table` may be NULL. Returns FALSE for a version that is not
 * known, and for a pre-release, whose structs may be any. */
gboolean hl_python_layout_init (HlPythonLayout *self, guint32 version, const guint8 *table);

G_END_DECLS
