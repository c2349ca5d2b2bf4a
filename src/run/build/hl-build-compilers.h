/* Stand-ins for the compilers, by which flags reach a build. CFLAGS would not do: a Makefile may
 * set it or ignore it, and a plain "gcc" command never reads it.
 *
 * A stand-in adds $HOTLINE_COMPILE_FLAGS and $HOTLINE_LINK_FLAGS, but only inside the private
 * folder of a build. Anywhere else it is the compiler itself. hl-stand-in.sh is their text.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Stand-ins leave these files at the top of the private folder: the first with the paths of what
 * they made with flags, and the second with the paths of what they linked although it was built
 * without. */
#define HL_BUILD_FLAGGED_NAME ".hotline-flagged"
#define HL_BUILD_UNFLAGGED_NAME ".hotline-unflagged"
/* An empty file there, with the date of every compiled file that is still the user's own. */
#define HL_BUILD_LONG_AGO_NAME ".hotline-long-ago"

/* A regular expression for the name of a compiler. */
#define HL_COMPILER_PATTERN                                                                        \
  "(?:[\\w.-]+-linux-(?:gnu|musl)-)?"                                                              \
  "(?:g?cc|[cg]\\+\\+|clang(?:\\+\\+)?|gfortran|f77|f95)(?:-[0-9.]+)?"

/* The same for every tool with a stand-in. The others would put products outside the folder. */
#define HL_TOOL_PATTERN                                                                            \
  "(?:" HL_COMPILER_PATTERN "|cp|mv|ln|rm|install|(?:gcc-|llvm-)?(?:ar|ranlib|strip))"

/* CMake remembers where it found a compiler, so stand-ins stay in this one folder. */
char *hl_build_dup_stand_in_folder (void);
/* Changes an environment, which is on top of the host's, for a build in `folder`. That stands for
 * `origin` in debug information. */
gboolean
hl_build_use_stand_ins (GStrv *environment, const char *folder, const char *origin, GError **error);
/* Returns a stand-in for the compiler at an absolute path, or NULL if there can be none. */
char *hl_build_make_stand_in (const char *compiler);

/* A variable of such an environment; "" if it is not set. */
const char *hl_build_getenv (GStrv environment, const char *name);

G_END_DECLS
