/* What the functions of common libraries are for, in C, C++, Fortran and Python. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  const char *kind;
  const char *purpose; /* to be translated, like the next; it completes "… goes to" */
  const char *advice;
  gboolean takes_callbacks; /* the user's code that it calls is part of its cost */
  /* Parted by "|". A name is bare of parameters, versions, leading underscores and glibc's inner
   * prefixes, and may hold "*". */
  const char *names;
  const char
      *callers; /* nullable; it applies only to calls from a function with one of these words */
} HlLibraryRule;

/* These two are known by their place. */
enum
{
  HL_RULE_BLOCKED = 1,
  HL_RULE_OVERHEAD,
};

/* Rule 0 is none. */
extern const HlLibraryRule hl_library_rules[];
extern const guint hl_n_library_rules;

guint hl_find_library_rule (const char *name);
gboolean hl_library_rule_takes_caller (guint rule, const char *caller);

G_END_DECLS
