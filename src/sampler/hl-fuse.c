/* Tells a file system by /proc/PID/mountinfo, and a server by its descriptor of /dev/fuse. Neither
 * asks anything of the file system itself. */

#include "sampler/hl-fuse.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/sysmacros.h>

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

/* A line reads "ID PARENT MAJOR:MINOR … - TYPE …". */
static MountKind
find_mount_kind (int tid, dev_t device)
{
  g_autofree char *mounts = hl_procfs_read (tid, "mountinfo", NULL);
  g_autofree char *numbers = g_strdup_printf (" %u:%u ", major (device), minor (device));
  const char *line = mounts ? strstr (mounts, numbers) : NULL;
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

/* Marks all servers but `spared`, which may be NULL. Returns whether there are any. */
static gboolean
mark_servers (HlTraceeSet *set, const HlProcess *spared)
{
  gboolean has_found = FALSE;
  GHashTableIter iter;
  HlProcess *process;

  g_hash_table_iter_init (&iter, set->processes);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &process))
    if (process != spared && is_server (process))
      {
        has_found = TRUE;
        if (!process->is_detaching)
          g_array_append_val (set->fuse_servers, process->pid);
      }
  return has_found;
}

/* `client` is spared unless `may_serve_itself` and the device is surely FUSE's. */
static gboolean
is_safe (HlTraceeSet *set, const HlTracee *client, dev_t device, gboolean may_serve_itself)
{
  /* A device need be looked into only once. But their numbers are used again, so none is trusted in
   * a recording that has had a server. */
  static gboolean is_harmless[MAX_KNOWN_DEVICES]; /* by minor number */
  static gboolean has_had_server;
  gboolean is_listed = minor (device) < MAX_KNOWN_DEVICES;
  MountKind kind;

  /* A file system without a disk of its own has the major number 0. */
  if (major (device) != 0 || (is_listed && is_harmless[minor (device)] && !has_had_server))
    return TRUE;
  kind = find_mount_kind (client->tid, device);
  if (kind != MOUNT_PLAIN
      && mark_servers (set, may_serve_itself && kind == MOUNT_FUSE ? NULL : client->process))
    {
      has_had_server = TRUE;
      return FALSE;
    }
  if (kind != MOUNT_FUSE && is_listed)
    is_harmless[minor (device)] = TRUE;
  return TRUE;
}

static gboolean
may_read (gpointer set, int tid, dev_t device)
{
  const HlTracee *client = hl_tracee_set_find_thread (set, tid);

  return is_safe (set, client, device, client->process->n_threads > 1);
}

HlDeviceGuard
hl_fuse_make_guard (HlTraceeSet *set)
{
  return (HlDeviceGuard){ .may_read = may_read, .data = set };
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
                       _ ("A process that serves a FUSE file system was no longer recorded once "
                          "code was loaded from there."));
  for (guint n = 0; urge_to_leave (set, pid, n == 0) && hl_get_time_ns () < deadline_ns; n++)
    g_usleep (NAP_US);
}

void
hl_fuse_release_servers (HlTraceeSet *set)
{
  while (set->fuse_servers->len > 0)
    {
      int pid = g_array_index (set->fuse_servers, int, 0);

      g_array_remove_index_fast (set->fuse_servers, 0);
      release (set, pid);
    }
}

void
hl_fuse_prepare_exec (HlTraceeSet *set, const HlTracee *client)
{
  g_autofree char *program = g_strdup_printf ("/proc/%d/exe", client->tid);
  struct statx file;

  if (statx (AT_FDCWD, program, AT_STATX_DONT_SYNC, 0, &file) == 0)
    is_safe (set, client, makedev (file.stx_dev_major, file.stx_dev_minor), FALSE);
  hl_fuse_release_servers (set);
}
