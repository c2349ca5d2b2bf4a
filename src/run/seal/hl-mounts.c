/* Uses as few mounts as it can: a program cannot rename a file from one to another. */

#include "run/seal/hl-mounts.h"

#include <mntent.h>
#include <stdio.h>

#include "base/hl-path.h"

static GStrv
list_mount_points (void)
{
  g_autoptr (GStrvBuilder) points = g_strv_builder_new ();
  FILE *table = setmntent ("/proc/self/mounts", "re");
  struct mntent entry;
  char buffer[4 * PATH_MAX];

  while (table && getmntent_r (table, &entry, buffer, sizeof buffer))
    g_strv_builder_add (points, entry.mnt_dir);
  if (table)
    endmntent (table);
  return g_strv_builder_end (points);
}

static HlMountKind
choose_kind (const char *folder, GStrv mount_points, const char *ground)
{
  for (; *mount_points; mount_points++)
    if (hl_path_is_within (*mount_points, folder) && !g_str_equal (*mount_points, folder))
      return HL_MOUNT_REFILLED;
  return hl_path_is_within (ground, folder) ? HL_MOUNT_PLAIN : HL_MOUNT_LAYERED;
}

static void
mount_clear (gpointer data)
{
  g_free (((HlMount *) data)->path);
}

GArray *
hl_mounts_plan (const char *const *folders, const char *ground)
{
  g_auto (GStrv) mount_points = list_mount_points ();
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();
  GArray *mounts = g_array_new (FALSE, FALSE, sizeof (HlMount));

  g_array_set_clear_func (mounts, mount_clear);
  for (; *folders; folders++)
    g_ptr_array_add (sorted, (char *) *folders);
  g_ptr_array_sort (sorted, hl_path_compare);
  for (guint i = 0; i < sorted->len; i++)
    {
      const char *folder = sorted->pdata[i];
      const HlMount *outer = hl_mounts_find (mounts, folder);
      HlMount mount;

      if (outer && (outer->kind == HL_MOUNT_LAYERED || g_str_equal (outer->path, folder)))
        continue;
      mount = (HlMount){ .path = g_strdup (folder),
                         .kind = choose_kind (folder, mount_points, ground) };
      g_array_append_val (mounts, mount);
    }
  return mounts;
}

const HlMount *
hl_mounts_find (const GArray *mounts, const char *path)
{
  g_return_val_if_fail (mounts != NULL && path != NULL, NULL);

  for (guint i = mounts->len; i-- > 0;)
    if (hl_path_is_within (path, g_array_index (mounts, HlMount, i).path))
      return &g_array_index (mounts, HlMount, i);
  return NULL;
}
