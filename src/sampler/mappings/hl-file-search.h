/* Opens the very file that a process has mapped, with no more rights than those of its tracer. */

#pragma once

#include <glib.h>
#include <sys/types.h>

G_BEGIN_DECLS

#define HL_HEAD_BYTES 4096

/* A line of /proc/PID/maps. */
typedef struct
{
  guint64 start, end, offset;
  dev_t device;
  guint64 inode;
  char *path; /* without " (deleted)" */
  gboolean is_deleted;
  guint64 head_address; /* where the start of the same file is mapped; or 0 */
} HlMapsLine;

/* The start of a file as it is in memory. A binary has its headers and its build id there. */
typedef struct
{
  gsize length; /* 0 if it cannot be read */
  guint8 bytes[HL_HEAD_BYTES];
} HlFileHead;

void hl_file_head_read (HlFileHead *self, int tid, const HlMapsLine *line);
/* Whether an open file starts with these bytes. */
gboolean hl_file_head_matches (const HlFileHead *self, int fd);

/* Returns a descriptor, or -1. If the file is in a container, `root` is set to a path of that
 * container's "/", and otherwise to NULL. */
int hl_open_mapped_file (int tid, const HlMapsLine *line, const HlFileHead *head, char **root);

G_END_DECLS
