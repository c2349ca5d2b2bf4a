/* Writes and removes the files that runs and builds leave. */

#include "run/host/hl-host.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#define MAX_OPEN_FOLDERS 16

gboolean
hl_host_write_file (const char *path, const char *text, int mode, GError **error)
{
  g_return_val_if_fail (path != NULL && text != NULL, FALSE);

  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, mode, error);
}

gboolean
hl_host_copy_file (const char *from, const char *to, GError **error)
{
  g_return_val_if_fail (from != NULL && to != NULL, FALSE);

  g_autoptr (GFile) original = g_vfs_get_file_for_path (g_vfs_get_local (), from);
  g_autoptr (GFile) copy = g_vfs_get_file_for_path (g_vfs_get_local (), to);

  return g_file_copy (original, copy, G_FILE_COPY_OVERWRITE | G_FILE_COPY_ALL_METADATA, NULL, NULL,
                      NULL, error);
}

static int
remove_entry (const char *path, const struct stat *info, int kind, struct FTW *place)
{
  remove (path);
  return 0;
}

static int
unlock_folder (const char *path, const struct stat *info, int kind, struct FTW *place)
{
  if (kind == FTW_D || kind == FTW_DNR)
    chmod (path, S_IRWXU);
  return 0;
}

void
hl_host_remove (const char *path)
{
  g_return_if_fail (path != NULL);

  struct stat info;

  if (remove (path) == 0 || errno == ENOENT)
    return;
  nftw (path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
  /* Overlays, and programs such as Go, leave folders that their own user cannot write to. */
  if (lstat (path, &info) != 0)
    return;
  nftw (path, unlock_folder, MAX_OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
  nftw (path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void
hl_host_remove_when_unused (const char *folder)
{
  g_return_if_fail (folder != NULL);

  g_autofree char *sweeper = hl_host_find_helper ("hotline-sweep");
  g_autofree char *variable = g_strconcat ("HOTLINE_SWEPT=", folder, NULL);
  HlHostCommand command = { .argv = (const char *[]){ sweeper, NULL },
                            .environment = (const char *[]){ variable, NULL },
                            .folder = "/",
                            .terminal_fd = HL_HOST_NO_STREAMS };
  HlHostExit outcome;

  if (!sweeper || !hl_host_run (&command, &outcome, NULL, NULL) || outcome.repeat.status != 0)
    hl_host_remove (folder);
}
