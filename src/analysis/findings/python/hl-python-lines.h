/* The user's Python lines that have cost, each with the signs that its stacks show. A sign is a
 * frame that says what Python, NumPy or pandas is doing there. */

#pragma once

#include "analysis/findings/python/hl-python-calls.h"

G_BEGIN_DECLS

typedef enum
{
  /* The innermost frame is the line itself; or it is any that Python runs, or a built-in one. */
  HL_SIGN_OWN = 1 << 0,
  HL_SIGN_INTERPRETING = 1 << 1,
  HL_SIGN_GARBAGE = 1 << 2,
  HL_SIGN_ORDERS_COLLECTION = 1 << 3, /* by gc.collect() */

  HL_SIGN_IN_LIST = 1 << 4,
  HL_SIGN_IN_TUPLE = 1 << 5,
  HL_SIGN_LIST_SEARCH = 1 << 6,
  HL_SIGN_LIST_SHIFT = 1 << 7,

  HL_SIGN_NUMPY_CORE = 1 << 8,    /* the line calls NumPy's C code itself */
  HL_SIGN_READS_ARRAY = 1 << 9,   /* by an index, or in a loop */
  HL_SIGN_OTHER_PYTHON = 1 << 10, /* Python code of a library other than NumPy */
  HL_SIGN_MAKES_ARRAY = 1 << 11,  /* from any object */
  HL_SIGN_FROM_ARRAY = 1 << 12,   /* from one that is an array, or has one */
  HL_SIGN_SCALAR = 1 << 13,       /* an element becomes an object */
  HL_SIGN_JOINS_ARRAYS = 1 << 14, /* into a new one */
  HL_SIGN_WRITES_ARRAY = 1 << 15, /* by an index */
  HL_SIGN_FLOAT_STATUS =
      1 << 16, /* the processor's flags are read or cleared around an operation */

  HL_SIGN_PANDAS = 1 << 17, /* the line calls it */
  HL_SIGN_ITERROWS = 1 << 18,
  HL_SIGN_APPLY = 1 << 19,
  HL_SIGN_APPLY_TO_ROWS = 1 << 20,
  HL_SIGN_INDEXING = 1 << 21,
  HL_SIGN_ONE_ROW = 1 << 22,
  HL_SIGN_MANY_ROWS = 1 << 23,
  HL_SIGN_NEW_ROW = 1 << 24,
  HL_SIGN_JOINS_FRAMES = 1 << 25,
} HlSigns;

typedef struct
{
  HlId stack;
  HlSigns signs;
  /* Within HL_SIGN_MAKES_ARRAY, the location that says which step of that it is; else HL_NONE. */
  HlId step;
} HlSignedStack;

typedef struct
{
  const HlDetection *detection;
  HlId site;
  const HlStatement *statement;
  double cost;    /* of its stacks */
  GArray *stacks; /* HlSignedStack: those with self cost that no finding has claimed */
} HlPythonLine;

/* Returns an HlPythonLine for each line that has enough cost to matter. The cost of a search
 * includes the user's own __eq__. */
GPtrArray *hl_python_lines_new (const HlDetection *detection);

/* The cost of the stacks that have any of the signs `any`, and none of `none`. */
double hl_python_line_sum (const HlPythonLine *self, HlSigns any, HlSigns none);
/* Whether the times of the samples show that such stacks belong to many calls, and not to a few
 * long ones. */
gboolean hl_python_line_repeats (const HlPythonLine *self, HlSigns any, HlSigns none);

static inline gboolean
hl_signs_match (HlSigns signs, HlSigns any, HlSigns none)
{
  return (signs & any) && !(signs & none);
}

G_END_DECLS
