/* Tells a file system by /proc/PID/mountinfo, and a server by its descriptor of /dev/fuse. Neither
 * asks anything of the file system itself. */

#include "sampler/hl-fuse.h"

#include <fcntl.h>
#include <glib/gi18n.h>

#include "sampler/clock/hl-cpu-timer.h"
#include "sampler/hl-stops.h"

#define PATIENCE_NS (1000 * HL_NS_PER_MS)
#define NAP_US 100
#define MAX_KNOWN_DEVICES 4096

typedef enum
{
  MOUNT_PLAIN,
  MOUNT_OVERLAY, /* its layers may be of FUSE; also for a mount that is not listed */
  MOUNT_FUSE,
} MountKind;

/* A line reads "ID … - TYPE …". */
static MountKind
find_mount_kind (int tid, const struct statx *file)
{
  g_autofree char *text = hl_procfs_read (tid, "mountinfo", NULL);
  g_autofree char *mounts = g_strconcat ("\n", text, NULL);
  g_autofree char *start = g_strdup_printf ("\n%" G_GUINT64_FORMAT " ", (guint64) file->stx_mnt_id);
  const char *line = file->stx_mask & STATX_MNT_ID ? strstr (mounts, start) : NULL;
  const char *type = line ? strstr (line, " - ") : NULL;

  if (!type || g_str_has_prefix (type, " - overlay "))
    return MOUNT_OVERLAY;
  return g_str_has_prefix (type, " - fuse") ? MOUNT_FUSE : MOUNT_PLAIN;
}

static gboolean
is_server (const HlProcess *process)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/fd", process->pid);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir && (name = g_dir_read_name (dir)))
    {
      g_autofree char *link = g_build_filename (folder, name, NULL);
      g_autofree char *target = g_file_read_link (link, NULL);

      if (target && g_str_has_suffix (target, "/dev/fuse"))
        return TRUE;
    }
  return FALSE;
}

/* Returns the pids of the servers. */
static GArray *
list_servers (HlTraceeSet *set, const HlProcess *client)
{
  GArray *pids = g_array_new (FALSE, FALSE, sizeof (int));
  GHashTableIter iter;
  HlProcess *process;

  g_hash_table_iter_init (&iter, set->processes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &process))
    if (process != client && is_server (process))
      g_array_append_val (pids, process->pid);
  return pids;
}

/* Has each thread of a process stop, and answers those that have. Returns FALSE once it is gone. */
static gboolean
urge_to_leave (HlTraceeSet *set, int pid, gboolean is_first_time)
{
  HlProcess *process = hl_tracee_set_find_process (set, pid);
  g_autoptr (GPtrArray) threads = process ? hl_tracee_set_list_threads (set, process) : NULL;
  g_autoptr (GArray) tids = g_array_new (FALSE, FALSE, sizeof (int));

  if (!process)
    return FALSE;
  if (!process->is_detaching && process->has_timers)
    hl_cpu_timer_collect (process, NULL);
  process->is_detaching = TRUE;
  for (guint i = 0; i < threads->len; i++)
    {
      HlTracee *thread = threads->pdata[i];

      if (is_first_time || process->stale_timers->len == 0)
        hl_tracee_interrupt (thread);
      g_array_append_val (tids, thread->tid);
    }
  /* Answering one thread may free others. */
  for (guint i = 0; i < tids->len; i++)
    hl_stops_handle_next (set, g_array_index (tids, int, i), FALSE);
  return TRUE;
}

static void
release (HlTraceeSet *set, int pid)
{
  gint64 deadline_ns = hl_get_time_ns () + PATIENCE_NS;

  hl_journal_add_note (set->accounts->journal, HL_NOTE_MISSING,
                       _ ("A process that serves a FUSE file system was no longer recorded once a "
                          "program was started from there."));
  for (guint n = 0; urge_to_leave (set, pid, n == 0) && hl_get_time_ns () < deadline_ns; n++)
    g_usleep (NAP_US);
}

void
hl_fuse_release_servers (HlTraceeSet *set, const HlTracee *client)
{
  /* A device need be looked into only once. But their numbers are used again, so none is trusted in
   * a recording that has had a server. */
  static gboolean is_harmless[MAX_KNOWN_DEVICES]; /* by minor number */
  static gboolean has_had_server;
  g_autofree char *program = g_strdup_printf ("/proc/%d/exe", client->tid);
  g_autoptr (GArray) servers = NULL;
  struct statx file;
  MountKind kind;

  /* A file system without a disk of its own has the major number 0. */
  if (statx (AT_FDCWD, program, AT_STATX_DONT_SYNC, STATX_MNT_ID, &file) != 0
      || file.stx_dev_major != 0)
    return;
  if (file.stx_dev_minor < MAX_KNOWN_DEVICES && is_harmless[file.stx_dev_minor] && !has_had_server)
    return;
  kind = find_mount_kind (client->tid, &file);
  if (kind != MOUNT_FUSE && file.stx_dev_minor < MAX_KNOWN_DEVICES)
    is_harmless[file.stx_dev_minor] = TRUE;
  if (kind == MOUNT_PLAIN)
    return;

  servers = list_servers (set, client->process);
  for (guint i = 0; i < servers->len; i++)
    {
      release (set, g_array_index (servers, int, i));
      has_had_server = TRUE;
    }
}
