/* Parses the files under /proc/PID/task/TID, as proc(5) describes them. */

#include "sampler/hl-procfs.h"

#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/hl-time.h"

gint64
hl_get_time_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return hl_timespec_to_ns (now);
}

guint
hl_count_cores (void)
{
  static guint n_cores;
  cpu_set_t cores;

  /* g_get_num_processors() heeds the affinity only from GLib 2.80. */
  if (n_cores == 0)
    n_cores = sched_getaffinity (0, sizeof cores, &cores) == 0 ? (guint) CPU_COUNT (&cores)
                                                               : g_get_num_processors ();
  return n_cores;
}

static char *
build_path (int tid, const char *name)
{
  return g_strdup_printf ("/proc/%d/task/%d/%s", tid, tid, name);
}

int
hl_procfs_open (int tid, const char *name)
{
  g_autofree char *path = build_path (tid, name);

  return open (path, O_RDONLY | O_CLOEXEC);
}

char *
hl_procfs_read (int tid, const char *name, gsize *length)
{
  g_autofree char *path = build_path (tid, name);
  char *text = NULL;

  g_file_get_contents (path, &text, length, NULL);
  return text;
}

/* Returns the last number on the line of "status" that starts with `label`, or 0. */
static guint64
find_field (const char *text, const char *label, guint base)
{
  const char *start = strstr (text, label);
  const char *at = start ? strchrnul (start + 1, '\n') : NULL;

  if (!start)
    return 0;
  while (at > start && at[-1] != '\t')
    at--;
  return g_ascii_strtoull (at, NULL, base);
}

gboolean
hl_procfs_reread_status (int fd, HlStatus *status)
{
  /* Only the list of groups is long, which has up to 65,536 numbers. */
  static char text[1 << 20];
  gssize length = pread (fd, text, sizeof text - 1, 0);

  *status = (HlStatus){ 0 };
  if (length <= 0)
    return FALSE;
  text[length] = '\0';
  *status = (HlStatus){
    .pid = (int) find_field (text, "\nTgid:", 10),
    .parent_pid = (int) find_field (text, "\nPPid:", 10),
    .inner_pid = (int) (find_field (text, "\nNStgid:", 10) ?: find_field (text, "\nTgid:", 10)),
    .inner_tid = (int) (find_field (text, "\nNSpid:", 10) ?: find_field (text, "\nPid:", 10)),
    .is_traced = find_field (text, "\nTracerPid:", 10) != 0,
    .waits_for_tracer = strstr (text, "\nState:\tt") != NULL,
    .is_asleep = strstr (text, "\nState:\tS") != NULL,
    .has_memory = strstr (text, "\nVmSize:") != NULL,
    /* Before Linux 5.9 it only says whether there are any. */
    .n_filters = find_field (text, "\nSeccomp_filters:", 10) ?: find_field (text, "\nSeccomp:", 10),
    .n_sleeps = (gint64) find_field (text, "\nvoluntary_ctxt_switches:", 10),
    .pending = (find_field (text, "\nSigPnd:", 16) | find_field (text, "\nShdPnd:", 16))
               & ~find_field (text, "\nSigBlk:", 16),
    .ignored = find_field (text, "\nSigIgn:", 16),
    .caught = find_field (text, "\nSigCgt:", 16),
  };
  sscanf (text, "Name:%*c%15[^\n]", status->name);
  return TRUE;
}

gboolean
hl_procfs_read_status (int tid, HlStatus *status)
{
  int fd = hl_procfs_open (tid, "status");
  gboolean is_read = hl_procfs_reread_status (fd, status);

  close (fd);
  return is_read;
}

gint64
hl_get_process_cpu_ns (int pid)
{
  struct timespec time = { 0 };
  clockid_t clock;

  if (clock_getcpuclockid (pid, &clock) == 0)
    clock_gettime (clock, &time);
  return hl_timespec_to_ns (time);
}

/* Asking the file system could hang, if a stopped thread serves it through FUSE. */
struct statx
hl_procfs_stat_fd (int tid, guint64 fd)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/fd/%d", tid, (int) fd);
  struct statx info;

  if (statx (AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &info) != 0)
    return (struct statx){ 0 };
  return info;
}

guint64
hl_procfs_read_auxiliary (int tid, guint64 type)
{
  gsize length = 0;
  g_autofree Elf64_auxv_t *entries = (Elf64_auxv_t *) hl_procfs_read (tid, "auxv", &length);

  for (gsize i = 0; i < length / sizeof *entries; i++)
    if (entries[i].a_type == type)
      return entries[i].a_un.a_val;
  return 0;
}

/* Reads the numbers with which a file starts. Returns how many there are, or -1. */
static int
read_numbers (int fd, guint64 *numbers, int n_wanted)
{
  char text[256], *at = text, *end;
  gssize length = pread (fd, text, sizeof text - 1, 0);
  int n = 0;

  if (length <= 0)
    return -1;
  text[length] = '\0';
  for (; n < n_wanted; n++)
    {
      numbers[n] = strtoull (at, &end, 0);
      if (end == at)
        break;
      at = end;
    }
  return n;
}

gboolean
hl_procfs_read_schedule (int fd, HlSchedule *schedule)
{
  guint64 numbers[3];

  if (read_numbers (fd, numbers, 3) != 3)
    return FALSE;
  *schedule = (HlSchedule){ .cpu_ns = numbers[0], .queued_ns = numbers[1], .n_slices = numbers[2] };
  return TRUE;
}

/* The file reads "running", "-1 SP PC", or "NUMBER ARGUMENT… SP PC" */
HlActivity
hl_procfs_read_activity (int fd, HlBlockage *blockage)
{
  guint64 numbers[9] = { 0 };
  int n = read_numbers (fd, numbers, 9);

  if (n < 3)
    return n == 0 ? HL_ACTIVITY_RUNNING : HL_ACTIVITY_HIDDEN;
  *blockage = (HlBlockage){ .number = numbers[0], .sp = numbers[n - 2], .pc = numbers[n - 1] };
  memcpy (blockage->arguments, numbers + 1, sizeof blockage->arguments);
  return HL_ACTIVITY_BLOCKED;
}

gsize
hl_read_memory (int tid, guint64 address, gpointer buffer, gsize size)
{
  struct iovec local = { .iov_base = buffer, .iov_len = size };
  struct iovec remote = { .iov_base = GSIZE_TO_POINTER (address), .iov_len = size };
  gssize n = process_vm_readv (tid, &local, 1, &remote, 1, 0);

  return MAX (n, 0);
}

gboolean
hl_write_memory (int tid, guint64 address, gconstpointer buffer, gsize size)
{
  struct iovec local = { .iov_base = (gpointer) buffer, .iov_len = size };
  struct iovec remote = { .iov_base = GSIZE_TO_POINTER (address), .iov_len = size };

  return process_vm_writev (tid, &local, 1, &remote, 1, 0) == (gssize) size;
}
