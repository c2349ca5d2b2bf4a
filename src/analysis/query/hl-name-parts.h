/* What a function's name tells by itself, in the ways in which profilers write it. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* Leaves out the return type, template arguments and parameters of a C++ name. */
char *hl_shorten_name (const char *name);

/* A function's short name. Code without symbols goes by its module, as in "[libz.so.1]". */
char *hl_dup_short_name (const HlProfile *profile, HlId function);

/* Formats that hold only names often have the source file in them, as in "fit (model.py:10)".
 * Returns the function's own name and sets `file`, or returns NULL if the name holds no file. */
char *hl_name_split_file (const char *name, char **file);

/* The class of a method, or else the namespace, module or package of a function; or NULL. A closure
 * belongs where the function around it does. */
char *hl_name_dup_class (const char *name);

/* Whether it is Python's name for a lambda, a comprehension or a generator expression. */
gboolean hl_is_python_expression (const char *name);

G_END_DECLS
