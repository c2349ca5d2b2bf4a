/* A container sees all processors of its host, so its quota is read as well. */

#include "run/experiment/hl-cores.h"

#include <math.h>
#include <sched.h>

/* Returns "" for a file that cannot be read. */
static char *
read_text (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : g_strdup ("");
}

/* Returns INFINITY without a quota, which cgroups write as "max" or -1. Their second version has
 * both numbers in one file. */
static double
read_quota (const char *sys_folder)
{
  g_autofree char *both = read_text (sys_folder, "fs/cgroup/cpu.max");
  g_autofree char *quota = read_text (sys_folder, "fs/cgroup/cpu/cpu.cfs_quota_us");
  g_autofree char *period = read_text (sys_folder, "fs/cgroup/cpu/cpu.cfs_period_us");
  char *rest;
  double quota_us = g_ascii_strtod (*both ? both : quota, &rest);
  double period_us = g_ascii_strtod (*both ? rest : period, NULL);

  return quota_us > 0 && period_us > 0 ? fmax (floor (quota_us / period_us), 1) : INFINITY;
}

HlCores
hl_cores_read (const char *sys_folder)
{
  g_autoptr (GHashTable) cores = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  cpu_set_t allowed;
  double quota;

  g_return_val_if_fail (sys_folder != NULL, (HlCores){ 0 });

  if (sched_getaffinity (0, sizeof allowed, &allowed) != 0)
    return (HlCores){ 0 };
  for (guint i = 0; i < CPU_SETSIZE; i++)
    if (CPU_ISSET (i, &allowed))
      {
        g_autofree char *name =
            g_strdup_printf ("devices/system/cpu/cpu%u/topology/thread_siblings_list", i);
        g_autofree char *siblings = read_text (sys_folder, name);

        g_hash_table_add (cores, g_strdup (*siblings ? siblings : name));
      }
  quota = read_quota (sys_folder);
  return (HlCores){ .n_processors = (guint) fmin (CPU_COUNT (&allowed), quota),
                    .n_whole = (guint) fmin (g_hash_table_size (cores), quota) };
}
