#include "sampler/hl-procfs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#define CORE_FIELD 39

gint64
hl_get_time_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 * HL_NS_PER_MS + now.tv_nsec;
}

int
hl_procfs_open (int tid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task/%d/%s", tid, tid, name);

  return open (path, O_RDONLY | O_CLOEXEC);
}

char *
hl_procfs_read (int tid, const char *name, gsize *length)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task/%d/%s", tid, tid, name);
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

/* Returns how many numbers the file starts with, or -1. */
static int
read_numbers (int fd, guint64 *numbers, int n_wanted)
{
  char text[256], *at = text, *end;
  gssize length = pread (fd, text, sizeof text - 1, 0);
  int n = 0;

  if (length <= 0)
    return -1;
  text[length] = '\0';
  for (; n < n_wanted; n++, at = end)
    {
      numbers[n] = strtoull (at, &end, 0);
      if (end == at)
        break;
    }
  return n;
}

gboolean
hl_procfs_read_schedule (int fd, HlSchedule *schedule)
{
  guint64 numbers[3];

  if (read_numbers (fd, numbers, 3) != 3)
    return FALSE;
  *schedule = (HlSchedule){ numbers[0], numbers[1], numbers[2] };
  return TRUE;
}

/* "running", "-1 SP PC", or "NUMBER ARGUMENT… SP PC" */
HlActivity
hl_procfs_read_activity (int fd, HlBlockage *blockage)
{
  guint64 numbers[9] = { 0 };
  int n = read_numbers (fd, numbers, 9);

  if (n < 3)
    return n == 0 ? HL_ACTIVITY_RUNNING : HL_ACTIVITY_HIDDEN;
  *blockage = (HlBlockage){ numbers[0], .sp = numbers[n - 2], .pc = numbers[n - 1] };
  memcpy (blockage->arguments, numbers + 1, sizeof blockage->arguments);
  return HL_ACTIVITY_BLOCKED;
}

gsize
hl_read_memory (int tid, guint64 address, gpointer buffer, gsize size)
{
  gssize n = process_vm_readv (tid, &(struct iovec){ buffer, size }, 1,
                               &(struct iovec){ GSIZE_TO_POINTER (address), size }, 1, 0);

  return MAX (n, 0);
}
