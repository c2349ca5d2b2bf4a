/* Writes a mixture of options as text for the user's build system. It reads a few of the project's
 * files, and so blocks briefly. */

#pragma once

#include "run/build/hl-build-units.h"

G_BEGIN_DECLS

typedef struct
{
  const char *project;    /* the folder from which comments name files */
  const GPtrArray *units; /* HlBuildUnit: all that the build compiles; not empty */
  const char *usual;      /* the options of most files, and of the linker */
  GHashTable *options;    /* from the path of each other source to what it gets in their place */
} HlSnippetRequest;

/* Whether every build system can take the unit's names as mere text. */
gboolean hl_snippet_can_name (const HlBuildUnit *unit);

/* Tells the build system by the units, and sets `system` as in HlMixture. */
char *hl_snippet_write (const HlSnippetRequest *request, char **system);

G_END_DECLS
