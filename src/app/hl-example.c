/* The example's source is a resource, which is copied to where it can be built and edited. */

#include "config.h"

#include "app/hl-example.h"

#include "run/host/hl-host.h"
#include "run/project/hl-project.h"

HlRunConfig *
hl_example_prepare (GError **error)
{
  g_autofree char *path =
      g_build_filename (g_get_user_data_dir (), "hotline", "example", "primes.c", NULL);
  g_autoptr (GBytes) source = g_resources_lookup_data (HL_RESOURCE_PATH "/primes.c", 0, NULL);

  /* The user may have edited the example. */
  if (g_file_test (path, G_FILE_TEST_EXISTS))
    return hl_project_propose (path);
  if (!hl_host_write_file (path, g_bytes_get_data (source, NULL), 0644, error))
    return NULL;
  return hl_project_propose (path);
}
