/* Reads what /proc and the memory of another process say. Any thread may be gone at any time. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define HL_NS_PER_MS G_GINT64_CONSTANT (1000000)

/* What the scheduler has counted for a thread. It is exact while the thread is off its core. */
typedef struct
{
  gint64 cpu_ns;
  gint64 queued_ns; /* ready to run, but without a core */
  gint64 n_slices;  /* how often it has been given a core */
} HlSchedule;

/* Where a thread is blocked. */
typedef struct
{
  gint64 number; /* of the system call; -1 outside one */
  guint64 arguments[6];
  guint64 sp, pc;
} HlBlockage;

typedef enum
{
  HL_ACTIVITY_HIDDEN, /* the thread is gone, or may not be looked at */
  HL_ACTIVITY_RUNNING,
  HL_ACTIVITY_BLOCKED,
} HlActivity;

/* The monotonic clock, on which all of the sampler's times are. */
gint64 hl_get_time_ns (void);

/* Open or read a file in a thread's folder, and return -1 or NULL on failure. `length` may be NULL.
 */
int hl_procfs_open (int tid, const char *name);
char *hl_procfs_read (int tid, const char *name, gsize *length);

/* Returns a number in the text of the file "status", which may be NULL; 0 if it is missing. */
guint64 hl_procfs_find_field (const char *status, const char *field, guint base);
/* The core on which a thread last ran, or -1. */
int hl_procfs_read_core (int tid);
/* Read a thread's open files "schedstat" and "syscall". Neither disturbs the thread. */
gboolean hl_procfs_read_schedule (int fd, HlSchedule *schedule);
HlActivity hl_procfs_read_activity (int fd, HlBlockage *blockage);

/* Copies from a thread's memory, and returns how many bytes were there to read. */
gsize hl_read_memory (int tid, guint64 address, gpointer buffer, gsize size);

G_END_DECLS
