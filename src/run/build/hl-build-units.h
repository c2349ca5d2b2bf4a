/* The source files that a private build has compiled one by one, and flags that differ between
 * them. hl-stand-in.sh writes the log, and reads the flags. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The log, at the top of the private folder. */
#define HL_BUILD_UNITS_NAME ".hotline-units"

/* One command that made an object of one source. Paths are those outside the private folder. */
typedef struct
{
  char *source; /* absolute */
  char *folder; /* where the command ran */
  char *object; /* as the command named it */
} HlBuildUnit;

void hl_build_unit_free (HlBuildUnit *self);

/* Returns an array of HlBuildUnit, without the programs by which a build tests its compiler. A
 * source comes more than once if it is compiled to several objects. */
GPtrArray *hl_build_units_parse (const char *log, gsize length);

/* Appends flags that only one source gets, or with NULL, that every other command does. The latter
 * must be among them. What `flags` had before the first such group is for all. */
void hl_build_flags_append_for (GString *flags, const char *source, const char *own);

G_END_DECLS
