/* What the functions in a sampled Python program are, and what its author calls them. */

#pragma once

#include "analysis/findings/python/hl-python-source.h"

G_BEGIN_DECLS

/* Parts of paths: that of NumPy's main extension module; and, up to NumPy 1.24, that of the
 * generated function which stands before each public one. */
#define HL_NUMPY_CORE "/_multiarray_umath."
#define HL_NUMPY_STUBS "<__array_function__ internals>"

/* How well a library's frame tells what the user's line has called. */
typedef enum
{
  HL_CALLEE_INTERPRETER, /* the C library or the kernel, at work for the interpreter itself */
  HL_CALLEE_NATIVE,      /* a C function, whose name the user has never seen */
  HL_CALLEE_WRAPPER,     /* it passes the call on, as a decorator or the import machinery does */
  HL_CALLEE_KNOWN,       /* a Python function, a built-in one, or the loop of a NumPy ufunc */
} HlCalleeKind;

/* Whether it holds Python's own frames among native ones, as the sampler records them. */
gboolean hl_profile_has_python (const HlProfile *profile);

/* A function's name without its class, which Python did not keep before 3.11. */
const char *hl_python_get_bare_name (const HlProfile *profile, HlId function);
/* Whether the path of a Python function's file, or of a native one's module, holds a text. */
gboolean hl_python_path_holds (const HlProfile *profile, HlId function, const char *text);

HlCalleeKind hl_python_classify_callee (const HlProfile *profile, HlId function);
/* A name such as "np.linalg.solve" or "DataFrame.merge" for a function that `caller` calls. Failing
 * that, the name of its package; or NULL for the interpreter's own work. */
char *
hl_python_dup_public_name (const HlProfile *profile, HlId function, const HlStatement *caller);

G_END_DECLS
