/* Asks the kernel for the running program, which follows any link by which it was started. */

#include "base/hl-installation.h"

char *
hl_installation_dup_path (const char *from_bin)
{
  g_return_val_if_fail (from_bin != NULL, NULL);

  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *bin = g_path_get_dirname (program ? program : "/");

  return g_canonicalize_filename (from_bin, bin);
}
