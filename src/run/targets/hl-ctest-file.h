/* Reads the tests that CMake has written into a build folder for CTest. Running "ctest --show-only"
 * instead would execute those files, which may start the project's programs. This blocks. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  char *name;
  GStrv command;     /* never empty */
  char *folder;      /* where it starts */
  GStrv environment; /* nullable */
} HlCtest;

/* Returns an array of HlCtest. A folder with several configurations has each test once for each. */
GPtrArray *hl_ctest_list (const char *build_folder);

G_END_DECLS
