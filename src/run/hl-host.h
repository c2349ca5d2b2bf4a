/* The machine that builds and runs the user's programs. All processes are started here.
 *
 * These calls block, and may be made on any thread.
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct
{
  const char *const *argv;
  const char *const *environment; /* NAME=VALUE, on top of our own; nullable */
  const char *folder;
  const char *input;   /* a file for standard input; nullable */
  int terminal_fd;     /* the program's side of a pty, or -1 to use our own streams */
  GString *transcript; /* nullable; gets a copy of the first megabytes of output */
} HlHostCommand;

typedef struct
{
  GPid pid;
  int wait_status;
  gint64 wall_ns;
  gint64 cpu_ns; /* user and system, with the children that it waited for */
} HlHostExit;

/* Runs a command in a session of its own, to its end. Fails only if it cannot start or is
 * cancelled. Cancelling ends its whole process group, by force if asking does not help. */
gboolean hl_host_run (const HlHostCommand *command,
                      HlHostExit *outcome,
                      GCancellable *cancellable,
                      GError **error);

/* Shows a line of our own among the output of commands. */
void hl_host_announce (int terminal_fd, const char *line);

/* Returns NULL if there is no such program on PATH. */
char *hl_host_find_program (const char *name);

/* Replaces a file atomically, making its folder if need be. */
gboolean hl_host_write_file (const char *path, const char *text, int mode, GError **error);

G_END_DECLS
