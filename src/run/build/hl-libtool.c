/* Reads the program's name and the library path out of the script. */

#include "run/build/hl-libtool.h"

#include "run/build/hl-build-compilers.h"
#include "run/build/hl-build-files.h"
#include "run/record/hl-program.h"
#include "run/targets/hl-project-files.h"

char *
hl_libtool_unwrap (const char *path, GStrv *environment)
{
  g_return_val_if_fail (path != NULL, NULL);

  gboolean is_wrapper = g_file_test (path, G_FILE_TEST_IS_REGULAR) && !hl_program_inspect (path)
                        && hl_build_file_classify (path) == HL_BUILD_FILE_COMPILED;
  g_autofree char *script = is_wrapper ? hl_project_file_read (path, NULL) : NULL;
  g_autofree char *name = hl_text_find (script, "temporary wrapper script for (.+)$");
  g_autofree char *libraries =
      hl_text_find (script, "^ *LD_LIBRARY_PATH=\"(.*):\\$LD_LIBRARY_PATH\"");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *program = name ? g_build_filename (folder, name, NULL) : NULL;

  /* Where a run path outranks the library path, the script links the program anew, and must run. */
  if (!program || !hl_program_inspect (program)
      || hl_text_matches (script, "^relink_command=\"[^\"]"))
    return g_strdup (path);
  if (environment && libraries)
    {
      const char *own = hl_build_getenv (*environment, "LD_LIBRARY_PATH");
      g_autofree char *both = g_strjoin (":", libraries, *own ? own : NULL, NULL);

      *environment = g_environ_setenv (*environment, "LD_LIBRARY_PATH", both, TRUE);
    }
  return g_steal_pointer (&program);
}
