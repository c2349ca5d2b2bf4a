/* What /proc says of the processes that this one can see, and which descends from which. In a
 * Flatpak those are the sandbox's alone, so only helpers on the host call this there. Any process
 * may be gone at any time. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The kernel's names for processes have at most this many bytes. */
#define HL_PROCESS_NAME_BYTES 15

typedef struct
{
  GPid pid;
  GPid parent;
  char name[HL_PROCESS_NAME_BYTES + 1];
  char state;      /* of its first thread, as ps shows it */
  gint64 start_ns; /* since the machine was started */
  gint64 own_ns;   /* the processor time of its threads */

  /* These take in the children that it has waited for. */
  gint64 user_ns;
  gint64 system_ns;
  gint64 n_faults;
} HlProcessStat;

/* Reads the text of a file "stat". */
gboolean hl_process_stat_parse (const char *text, HlProcessStat *stat);
/* Returns FALSE if there is no such process. */
gboolean hl_process_stat_read (GPid pid, HlProcessStat *stat);
/* Reads a file in a process's folder, or returns NULL. `length` may be NULL. */
char *hl_process_read_file (GPid pid, const char *name, gsize *length);
/* Whether the kernel lets us look into it, which is also what perf needs. */
gboolean hl_process_is_open_to_us (GPid pid);

/* Each returns an array of HlProcessStat. */
GArray *hl_process_tree_read_all (void);
/* `root` and its descendants, with each parent before its children. */
GArray *hl_process_tree_read (GPid root);

G_END_DECLS
