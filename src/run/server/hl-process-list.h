/* The host's running processes, described so that a person can choose one. From a Flatpak they are
 * read by the helper hotline-processes. These calls block, and may be made on any thread. */

#pragma once

#include <gio/gio.h>

#include "run/server/hl-process-tree.h"

G_BEGIN_DECLS

typedef struct
{
  GPid pid;
  /* No other process has it, whatever its number: on this machine or another, now or later. */
  char *identity;

  /* A process chooses these itself. Each is one line of UTF-8, and may look like markup. */
  char *name;
  char *command;

  char *folder;  /* its working folder; may be empty */
  GArray *ports; /* guint16: those on which it waits for clients */
  gint64 age_ns;
  double processor_use; /* just now, in cores */
  guint n_children;
} HlProcess;

HlProcess *hl_process_copy (const HlProcess *self);
void hl_process_free (HlProcess *self);

/* Returns the user's own processes that can be recorded, as HlProcess: first those that are busy or
 * have a port, then the youngest. It watches them for a quarter of a second. */
GPtrArray *hl_process_list_own (GCancellable *cancellable, GError **error);
/* Describes a process of any user, but not its processor use and its children. */
HlProcess *hl_process_find (GPid pid, GError **error);

/* For helpers, which are on the host already. */

/* Returns what hotline-processes prints: one process or, for 0, the user's own. */
char *hl_process_list_print (GPid pid);
char *hl_process_dup_identity (const HlProcessStat *stat);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlProcess, hl_process_free)

G_END_DECLS
