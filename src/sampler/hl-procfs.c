/* Parses the files under /proc/PID/task/TID, as proc(5) describes them. */

#include "sampler/hl-procfs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/hl-time.h"

/* The position of "processor" in the file "stat", counting from 1. */
#define CORE_FIELD 39

gint64
hl_get_time_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return hl_timespec_to_ns (now);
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

guint64
hl_procfs_find_field (const char *status, const char *field, guint base)
{
  g_autofree char *label = g_strconcat ("\n", field, ":", NULL);
  const char *found = status ? strstr (status, label) : NULL;

  return found ? g_ascii_strtoull (found + strlen (label), NULL, base) : 0;
}

int
hl_procfs_read_core (int tid)
{
  g_autofree char *text = hl_procfs_read (tid, "stat", NULL);
  const char *at = text ? strrchr (text, ')') : NULL; /* the end of the second field */

  for (guint field = 2; at && field < CORE_FIELD; field++)
    at = strchr (at + 1, ' ');
  return at ? (int) strtol (at, NULL, 10) : -1;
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
