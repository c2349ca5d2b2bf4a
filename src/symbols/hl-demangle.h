/* From the names that linkers see to those that people wrote. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Decodes a name of C++, Rust or gfortran, and drops the suffix of a compiler's clone, such as
 * ".constprop.0", or of a symbol's version. OpenMP's "f._omp_fn.0" becomes "f::{parallel#1}".
 * Returns NULL if the name stays as it is. */
char *hl_demangle (const char *symbol);

/* Returns a function's name as it stands before that of something in it: decoded, and without its
 * parameters. It may have been decoded already. */
char *hl_demangle_as_scope (const char *symbol);

/* The length of the symbol without the suffix of a clone or a version. */
gsize hl_measure_base_symbol (const char *symbol);

G_END_DECLS
