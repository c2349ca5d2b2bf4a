/* The machine that builds and runs the user's programs. All processes are started here,
 * and from a Flatpak they are started outside its sandbox. Paths are as that machine has them.
 *
 * These calls block, and may be made on any thread.
 */

#pragma once

#include <gio/gio.h>

#include "model/record/hl-record.h"

G_BEGIN_DECLS

#define HL_MAX_TRANSCRIPT_BYTES (16 << 20)

/* In place of a terminal: all the descriptors that this process inherited, or none at all. */
#define HL_HOST_OWN_STREAMS (-1)
#define HL_HOST_NO_STREAMS (-2)

typedef struct
{
  const char *const *argv;
  const char *const *environment; /* NAME=VALUE, on top of the host's; nullable */
  const char *folder;
  const char *input; /* a file for standard input; nullable */
  int terminal_fd;   /* the program's side of a pty, or one of the values above */
  int channel_fd;    /* unless 0, a socket that is its standard input and output instead */
  /* Nullable: words that run the rest of their command line, such as a seal's. Their own time is
   * not counted, the command is ended at once when it is cancelled, and it leaves no process
   * behind. If they fail before it, the error is G_IO_ERROR_NOT_MOUNTED. */
  const char *const *wrapper;

  /* Nullable. It gets the start of standard output and, unless that is digested, of standard error.
   */
  GString *transcript;
  GChecksum *digest; /* nullable; it gets all of standard output, which needs a transcript */
  gboolean is_quiet; /* what goes to the transcript is not shown */
  guint n_columns;   /* unless 0, digested output goes to a terminal that is so wide */

  /* Nullable. It is called ten times a second; returning FALSE interrupts the command. */
  gboolean (*tick) (gpointer data);
  gpointer data;
} HlHostCommand;

/* What a command's digest and transcript have got. */
typedef enum
{
  HL_OUTPUT_SEEN,             /* its standard output */
  HL_OUTPUT_SEEN_WITH_ERRORS, /* that and its standard error, which are one file or pipe */
  HL_OUTPUT_UNSEEN,           /* nothing, or only a part: they say nothing of its result */
} HlOutputCapture;

typedef struct
{
  GPid pid;
  HlRepeat repeat; /* without a digest; its times take in the children that it waited for */
  HlOutputCapture output;
} HlHostExit;

/* Runs a command to its end, and fails only if it cannot start. With a terminal it has a session of
 * its own, and cancelling ends its whole process group, by force if asking does not help.
 * Processes that it leaves behind live on, and can write to its streams for as long as they do. */
gboolean hl_host_run (const HlHostCommand *command,
                      HlHostExit *outcome,
                      GCancellable *cancellable,
                      GError **error);
/* Returns what a quick command writes, errors too, and sets `has_succeeded`. */
char *hl_host_ask (const char *folder,
                   const char *const *argv,
                   gboolean *has_succeeded,
                   GCancellable *cancellable);

/* Returns FALSE, with errno, if it cannot. It raises no SIGPIPE, which would lose the run. */
gboolean hl_host_write_all (int fd, const char *text, gssize length);
/* Shows a line of our own among the output of commands. */
void hl_host_announce (int terminal_fd, const char *line);
/* Returns what a program has printed, without colours and carriage returns. `length` may be -1. */
char *hl_host_strip_styles (const char *output, gssize length);

/* Starts a process that takes what is written to a pipe, a pty or a file in memory, for as long as
 * anyone writes to it. It copies that to `sink_fd`, unless that is -1. The caller closes both. */
gboolean hl_host_drain (int source_fd, int sink_fd);

/* As g_getenv(), for the environment that commands inherit. */
const char *hl_host_getenv (const char *name);
/* Returns NULL if there is no such program on PATH. */
char *hl_host_find_program (const char *name);
/* Finds a program or library that comes with Hotline; or NULL. */
char *hl_host_find_helper (const char *name);

/* Replaces a file atomically, making its folder if need be. */
gboolean hl_host_write_file (const char *path, const char *text, int mode, GError **error);
/* The copy has the mode and the date of the original, and replaces any other file. */
gboolean hl_host_copy_file (const char *from, const char *to, GError **error);
/* Removes a file, or a folder with all in it. It follows no link. */
void hl_host_remove (const char *path);
/* Removes a folder only once no process has the folder in its arguments, which may be after Hotline
 * has ended. Valgrind kills a process that was left behind if its output has nowhere to go. */
void hl_host_remove_when_unused (const char *folder);

G_END_DECLS
