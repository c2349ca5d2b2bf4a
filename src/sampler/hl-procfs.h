/* Reads what /proc and the memory of another process say. Any thread may be gone at any time. It is
 * for the tracer's thread. */

#pragma once

#include <glib.h>
#include <sys/stat.h>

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

/* What the file "status" says of a thread. */
typedef struct
{
  char name[16];
  int pid, parent_pid;
  int inner_pid, inner_tid; /* as its own namespace counts */
  gboolean is_traced, waits_for_tracer, is_asleep;
  gboolean has_memory; /* it is not past that point of its exit */
  guint n_filters;     /* of system calls, by seccomp */
  gint64 n_sleeps;     /* how often it has given up its core, for a stop too */
  /* Sets of signals, as hl_signal_bit() makes them. Those that are blocked are not `pending`. */
  guint64 pending, ignored, caught;
} HlStatus;

static inline guint64
hl_signal_bit (int number)
{
  return G_GUINT64_CONSTANT (1) << (number - 1);
}

/* The monotonic clock, on which all of the sampler's times are. */
gint64 hl_get_time_ns (void);
/* How many cores the sampler may use, and so the program at its start. */
guint hl_count_cores (void);

/* Open or read a file in a thread's folder, and return -1 or NULL on failure. `length` may be NULL.
 */
int hl_procfs_open (int tid, const char *name);
char *hl_procfs_read (int tid, const char *name, gsize *length);

/* Returns FALSE, and clears `status`, if the thread is gone. */
gboolean hl_procfs_read_status (int tid, HlStatus *status);
/* The same, from the open file. */
gboolean hl_procfs_reread_status (int fd, HlStatus *status);
/* Returns the processor time of a process, without that of its children; 0 if it is gone. */
gint64 hl_get_process_cpu_ns (int pid);
/* The result has a mode of 0 if the thread has no such descriptor. */
struct statx hl_procfs_stat_fd (int tid, guint64 fd);
/* Returns what the kernel told the program at exec, for a type such as AT_RANDOM; or 0. */
guint64 hl_procfs_read_auxiliary (int tid, guint64 type);
/* Read a thread's open files "schedstat" and "syscall". Neither disturbs the thread. */
gboolean hl_procfs_read_schedule (int fd, HlSchedule *schedule);
HlActivity hl_procfs_read_activity (int fd, HlBlockage *blockage);

/* Copies from a thread's memory, and returns how many bytes were there to read. */
gsize hl_read_memory (int tid, guint64 address, gpointer buffer, gsize size);
gboolean hl_write_memory (int tid, guint64 address, gconstpointer buffer, gsize size);

G_END_DECLS
