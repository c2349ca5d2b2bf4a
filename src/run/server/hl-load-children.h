/* The processes that hotline-load starts, and all that descend from them. The helper adopts those
 * whose parents end, so that not even a daemon gets out of its sight. There is one such set in a
 * process, which must have no other threads. */

#pragma once

#include <signal.h>

#include "run/server/hl-process-tree.h"

G_BEGIN_DECLS

typedef enum
{
  HL_CHILD_SERVER, /* only where the recorder does not start it */
  HL_CHILD_RECORDER,
  HL_CHILD_LOAD,
  HL_N_CHILD_ROLES,
} HlChildRole;

typedef struct
{
  GPid pid; /* 0 until it is started */
  gboolean is_running;

  /* Once it has ended; as in HlRepeat. */
  gint64 status;
  gint64 user_ns;
  gint64 system_ns;
  gint64 peak_bytes;
  gint64 end_us;
} HlChild;

typedef struct
{
  HlChild of[HL_N_CHILD_ROLES];
  gboolean is_stopped;  /* a signal has asked the helper to end */
  GString *last_output; /* the load's, which is also passed on */

  /* Private. */
  int signal_fd;
  int output_fd;
  sigset_t inherited_mask;
} HlLoadChildren;

void hl_load_children_init (HlLoadChildren *self);
void hl_load_children_clear (HlLoadChildren *self);

/* A command that cannot be started counts as one that has failed, as in a shell. */
void hl_load_children_start (HlLoadChildren *self, HlChildRole role, const char *const *argv);
/* Waits a moment, or until a child ends, the load writes, or `fd` can be read. That may be -1. */
void hl_load_children_wait (HlLoadChildren *self, int fd);
/* Sends a signal to one child, if it runs. */
void hl_load_children_signal (const HlLoadChildren *self, HlChildRole role, int number);

/* Returns the descendants that have not been waited for, as HlProcessStat. */
GArray *hl_load_children_list (void);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlLoadChildren, hl_load_children_clear)

G_END_DECLS
