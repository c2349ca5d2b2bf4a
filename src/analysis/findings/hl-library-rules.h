/* What the functions of common libraries are for, in C, C++, Fortran and Python.
 *
 * To teach Hotline a function, add its name to a row in hl-library-rules.c. A new purpose takes a
 * value here, a row of names there, and a row of words in present/findings/hl-words-library.c.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  HL_PURPOSE_NONE,
  HL_PURPOSE_WAITING,
  HL_PURPOSE_PROFILER_OVERHEAD,
  HL_PURPOSE_SYSTEM_CALLS,
  HL_PURPOSE_PARSING,
  HL_PURPOSE_FORMATTED_OUTPUT,
  HL_PURPOSE_STREAMS,
  HL_PURPOSE_COPYING,
  HL_PURPOSE_ALLOCATION,
  HL_PURPOSE_SORTING,
  HL_PURPOSE_LINEAR_SEARCH,
  HL_PURPOSE_STRING_SEARCH,
  HL_PURPOSE_CONVERSION,

  HL_N_PURPOSES
} HlLibraryPurpose;

#define HL_FIRST_PURPOSE (HL_PURPOSE_NONE + 1)

/* Which calls serve one purpose. */
typedef struct
{
  /* Ended by NULL. A name is bare of parameters, versions, leading underscores and glibc's inner
   * prefixes and suffixes. "*" stands for any text, but cannot come first. The public names are
   * what counts; inner ones serve profiles that have neither callers nor files. */
  const char *const *names;
  /* Parts of the names of modules, or of the paths of source files, that serve nothing else. Ended
   * by NULL; nullable. */
  const char *const *paths;
  /* The calls of a sampled Python program, by the names that python/hl-python-names.h gives them.
   * "*" stands for any text. Ended by NULL; nullable. */
  const char *const *python_names;
  /* A regular expression that the name of the calling function must match in any case; nullable. */
  const char *callers;
  /* The user's code that these functions call, such as a comparison, is part of their cost. */
  gboolean includes_callbacks;
  /* Libraries do this on the way to other ends, so it does not count below a function without a
   * name. */
  gboolean is_incidental;
  /* A function without a name that calls these is taken to have their purpose. */
  gboolean claims_unknown_entries;
} HlLibraryRule;

/* One for each purpose. That of HL_PURPOSE_NONE is all zeros. */
extern const HlLibraryRule hl_library_rules[];

/* `name` is a function's whole name, as a profile has it. */
HlLibraryPurpose hl_find_library_purpose (const char *name);
/* `name` is the public name of what a line of Python calls, such as "np.loadtxt". */
HlLibraryPurpose hl_find_python_purpose (const char *name);
/* `path` is that of a source file, or the name of a module. */
HlLibraryPurpose hl_find_library_purpose_of_path (const char *path);
/* Whether a function of this name and purpose surely calls none of the user's code. */
gboolean hl_library_function_stays_inside (const char *name, HlLibraryPurpose purpose);
/* Whether the C library makes system calls of many kinds through a function of this name. */
gboolean hl_is_system_call_stub (const char *name);
/* Whether a module is part of glibc or musl. The name may be NULL. */
gboolean hl_is_c_library (const char *module_name);
/* `caller` is the name of the calling function, or NULL if that is not known. */
gboolean hl_library_rule_takes_caller (const HlLibraryRule *self, const char *caller);

G_END_DECLS
