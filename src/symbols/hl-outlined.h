/* The symbols of outlined functions. A compiler moves the body of an OpenMP directive into such a
 * function, so that the runtime can have other threads call it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  HL_OUTLINED_NONE,
  HL_OUTLINED_GCC,        /* a parallel region or a task; the symbol does not say which */
  HL_OUTLINED_CLANG,      /* a parallel region; or, if inlined into a task, the task's body */
  HL_OUTLINED_CLANG_BODY, /* with -g, a region only calls this, which does its work */
  HL_OUTLINED_CLANG_TASK,
} HlOutlinedKind;

typedef struct
{
  HlOutlinedKind kind;
  gsize owner_length; /* of the enclosing function's symbol, with which it starts; 0 without one */
  guint number;       /* the compiler's own, plus 1; only GCC's follow the source */
} HlOutlined;

/* `symbol` may be NULL, or demangled, as in "f(int) [clone ._omp_fn.0]". */
HlOutlined hl_outlined_parse (const char *symbol);

/* Returns a name such as "solve::{parallel#1}". `owner` is "" if it is not known. */
char *hl_outlined_format_name (const char *owner, HlOutlinedKind kind, guint number);

G_END_DECLS
